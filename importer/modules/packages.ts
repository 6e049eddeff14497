import { isValueList, type Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated, literalFlag, literalText, loneExpression, operand } from '../jinja.ts';
import type { Fields } from '../model.ts';

const NAME = 'name|pkg|package';

/** Declares each package of a list, of a text with commas, or of whatever a variable gives. */
function eachPackage(call: Call, fields: Fields): void {
  const declare = (name: Value): void => {
    const lone = loneExpression(name);
    if (isValueList(name)) for (const each of name) declare(each);
    else if (lone !== undefined && !isOneName(call, lone)) {
      const list = `[${lone}] | flatten${/\bjoin\(/.test(lone) ? " | join(',') | split(',') | select" : ''}`;
      call.each('package', list, (each) => call.goal('package', each, fields));
    } else
      for (const each of String(literalText(name) ?? name).split(/\s*,\s*(?![^{]*\}\})/))
        declareOne(call, each, fields);
  };
  declare(call.get(NAME) ?? []);
}

/** An element of a list of plain names. */
function isOneName({ guards }: Call, expression: string): boolean {
  const list = guards.loops.find(([name]) => name === expression)?.[1];
  return isValueList(list) && list.every((each) => typeof each === 'string' && loneExpression(each) === undefined);
}

function declareOne(call: Call, written: string, fields: Fields): void {
  if (/[*<>@/]|\.(rpm|deb)$/.test(written.replace(/\{\{.*?\}\}/g, ''))) {
    throw new Unconvertible(
      `"${written}" is a pattern, a group or a file, and no package's name.`,
      'Declare each package by its name.',
    );
  }
  const [name = '', version] = written.split(/=(?![^{]*\}\})/);
  call.goal('package', name, fields.exists === false ? fields : { ...fields, version });
}

function packages(call: Call): void {
  call.ignore(
    'update_cache|update-cache|cache_valid_time|update_cache_retries|update_cache_retry_max_delay|force_apt_get|use_backend',
  );
  call.ignore('allow_downgrade|allow-downgrade|allow_downgrades|purge|lock_timeout');
  call.only('use', 'auto', 'apt', 'dnf', 'yum');
  call.only('policy_rc_d', '101');
  call.only('upgrade', false, 'no');
  call.only('install_recommends|install-recommends', true);
  for (const name of ['autoremove', 'autoclean', 'force', 'only_upgrade', 'allow_unauthenticated', 'disable_gpg_check'])
    call.only(name, false);
  if (call.get(NAME) === undefined) {
    if (call.get('state') !== undefined) call.note('It names no package.');
    call.reportUnread();
    // Ordain refreshes the index when it needs to.
    if (call.outcome.unsettled.length + call.limits.length === 0) call.unneeded();
    return;
  }
  // rpm's packages start nothing, and apt's do unless a policy forbids it.
  const start = /^(apt|package)$/.test(call.task.module) && call.get('policy_rc_d') === undefined ? true : undefined;
  const present = (): void => {
    eachPackage(call, { exists: true, start, lock_timeout: call.integer('lock_timeout') });
    const recommends = 'install_recommends|install-recommends';
    if (literalFlag(call.get(recommends) ?? false) === false) return;
    const setting = call.printedBy("'apt-config shell on APT::Install-Recommends/b'");
    call.limit(`'false' in ${setting}`, 'apt is set to leave recommended packages out');
  };
  call.choose('state', 'present', {
    'present|installed|latest': present,
    'absent|removed': () => eachPackage(call, { exists: false, purge: call.flag('purge') }),
  });
  const state = call.get('state');
  const reason = 'It asks for the latest version, and Ordain upgrades only to one that is named.';
  if (state === 'latest') call.unsettled(reason, 'Its goal takes any version. Add "version" if that matters.');
  if (isTemplated(state))
    call.limit(`${operand(call.expression('state'))} == 'latest'`, '"state" is latest, as nothing is upgraded');
}

function selections(call: Call): void {
  call.choose('selection', '', {
    hold: () => eachPackage(call, { held: true }),
    install: () => eachPackage(call, { held: false }),
  });
}

function debconf(call: Call): void {
  const field = call.get('vtype') === 'password' ? 'password' : 'value';
  const unseen =
    call.get('unseen') === undefined ? undefined : call.derived('unseen', (given) => `not ${given} | bool`);
  const fields = { [field]: call.get('value|answer') ?? '', package: call.required('name|pkg'), seen: unseen };
  call.goal('debconf', call.required('question|selection|setting'), fields);
}

export const PACKAGES: Readonly<Record<string, Converter>> = {
  package: packages,
  apt: packages,
  dnf: packages,
  yum: packages,
  dpkg_selections: selections,
  debconf,
};
