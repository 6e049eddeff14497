import type { Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { braced, isTemplated, literalFlag, literalText, transformed } from '../jinja.ts';
import { LOOSE_KEYS } from '../supplied.ts';
import { labelOf } from './edits.ts';

function user(call: Call): void {
  const name = call.required('name|user');
  for (const flag of ['local', 'non_unique', 'move_home', 'generate_ssh_key', 'remove']) call.only(flag, false);
  call.ignore('force|append|update_password|ssh_key_bits|ssh_key_type|ssh_key_file|ssh_key_comment');
  const password = call.text('password');
  if (password !== undefined) call.only('update_password', 'always');
  const system = call.flag('system');
  const fields = {
    uid: call.integer('uid'),
    group: call.text('group'),
    groups: groupsOf(call),
    shell: call.text('shell'),
    home: call.text('home'),
    comment: call.text('comment'),
    password,
    locked: call.flag('password_lock'),
    system,
    // Ansible gives a system user a home too.
    create_home: call.flag('create_home|createhome') ?? (system ? true : undefined),
  };
  call.choose('state', 'present', {
    present: () => {
      call.goal('user', name, { exists: true, ...fields });
      limitHomeless(call);
    },
    absent: () => call.goal('user', name, { exists: false }),
  });
}

/** Ansible makes the missing home of an account that exists, and Ordain only that of a new one. */
function limitHomeless(call: Call): void {
  const creates = call.get('create_home|createhome') ?? true;
  if (literalFlag(creates) === false) return;
  const present = `query('.user[$name].home', name=${call.expression('name|user')})`;
  const home = call.get('home') === undefined ? present : `${call.unlessOmitted('home', 'none')} or ${present}`;
  const asked = isTemplated(creates) ? `${call.unlessOmitted('create_home|createhome', 'true')} | bool and ` : '';
  call.limit(
    `${asked}${present} and not query('.file[$path].exists', path=${home})`,
    'the account is there without its home, which Ansible would make',
  );
}

/** Without `append`, the user leaves all other groups. */
function groupsOf(call: Call): Value | undefined {
  const [groups, append] = [call.list('groups'), call.get('append')];
  if (groups === undefined || literalFlag(append)) return groups;
  if (!isTemplated(groups) && !isTemplated(append)) return new Map([['$exact', groups]]);
  call.bind('wanted_groups', groups);
  const exact = "{'$exact': wanted_groups}";
  const appends = `${call.unlessOmitted('append', 'false')} | bool`;
  const chosen = isTemplated(append) ? `wanted_groups if ${appends} else ${exact}` : exact;
  return braced(/\bomit\b/.test(String(groups)) ? `omit if wanted_groups == omit else (${chosen})` : chosen);
}

function group(call: Call): void {
  const name = call.required('name');
  for (const flag of ['local', 'non_unique', 'force']) call.only(flag, false);
  const fields = { exists: true, gid: call.integer('gid'), system: call.flag('system') };
  call.choose('state', 'present', {
    present: () => call.goal('group', name, fields),
    absent: () => call.goal('group', name, { exists: false }),
  });
}

function authorizedKey(call: Call): void {
  const key = call.get('key');
  if (/^(https?|file):/.test(String(key)))
    throw new Unconvertible(
      'Its keys come from a URL.',
      "Keep them in the role's files/, and read them with lookup('file').",
    );
  call.ignore('manage_dir|validate_certs|follow|exclusive');
  const owner = { user: call.required('user'), path: call.text('path') };
  const own = { options: call.text('key_options'), comment: call.text('comment') };
  const eachKey = (fields: object) => (): void => {
    const declare = (one: Value): void => call.goal('authorized_key', labelOf(call), { ...owner, key: one, ...fields });
    if (literalText(key)?.trim().includes('\n') === false) declare(literalText(key)?.trim() ?? '');
    else
      call.each(
        'public_key',
        transformed(call.expression('key'), (given) => `${given}.splitlines() | map('trim') | select('match', '[^#]')`),
        declare,
      );
  };
  const exclusive = (): void => {
    if (call.guards.loops.length > 0)
      call.note('With "exclusive", two turns for one user are a conflict, where in Ansible the last wins.');
    call.goal('authorized_key', labelOf(call), { ...owner, key, ...own, exclusive: true });
  };
  call.choose('state', 'present', {
    present: () => call.either('exclusive', false, exclusive, eachKey(own)),
    absent: eachKey({ exists: false }),
  });
  limitLooseKeys(call);
}

/** Whenever Ansible writes the keys, it closes their file and its folder to others. Ordain does so only to new ones. */
function limitLooseKeys(call: Call): void {
  const given = (name: string, fallback: string): string =>
    call.get(name) === undefined ? fallback : call.unlessOmitted(name, fallback);
  const variables = {
    account: call.expression('user'),
    keys: given('path', "''"),
    manage_dir: `${given('manage_dir', 'true')} | bool | string`,
  };
  call.limit(
    `${call.printedBy(LOOSE_KEYS, variables)} | length > 0`,
    "the file of keys is not the user's with mode 0600, or its folder with 0700, as Ansible would make them",
  );
}

export const ACCOUNTS: Readonly<Record<string, Converter>> = { user, group, authorized_key: authorizedKey };
