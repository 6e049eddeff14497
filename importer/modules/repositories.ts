import type { Value } from '../../project/values.ts';
import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated, literalFlag, loneExpression } from '../jinja.ts';
import { labelOf } from './edits.ts';

/** The very line and file that Ansible writes, so that a host which has them does not get the source twice. */
function aptRepository(call: Call): void {
  const line = call.required('repo');
  call.ignore(
    'update_cache|update-cache|validate_certs|install_python_apt|update_cache_retries|update_cache_retry_max_delay',
  );
  call.only('mode', '420', '0644', '644');
  if (line.startsWith('ppa:'))
    throw new Unconvertible('A PPA is looked up on Launchpad.', 'Declare a "repository" with its URL and its key.');
  const name = call.get('filename') === undefined ? fileNameFor(call, line) : call.required('filename');
  const path = `/etc/apt/sources.list.d/${name}.list`;
  const env = { line: call.expression('repo'), own: call.expression('path', path) };
  const others = 'grep -rlsxF --include=*.list -- "$line" /etc/apt | grep -vxF -- "$own"';
  call.limit(`${call.printedBy(`'${others}'`, env)} | length > 0`, 'another file of apt has the same source');
  call.choose('state', 'present', {
    present: () => call.goal('line', labelOf(call), { path, line, create: true }),
    absent: () => call.goal('line', labelOf(call), { path, line, exists: false }),
  });
}

/** Ansible names the file after the URL, without its scheme and its user. */
function fileNameFor(call: Call, line: string): string {
  const address = '^\\s*deb(?:-src)?\\s+(?:\\[[^\\]]*\\]\\s*)?(?:\\w+://)?(?:\\S*@)?(\\S+).*$';
  if (!isTemplated(line))
    return (
      line
        .replace(new RegExp(address), '$1')
        .match(/[a-zA-Z0-9]+/g)
        ?.join('_') ?? ''
    );
  return call.derived(
    'repo',
    (given) => `${given} | regex_replace('${address}', '\\1') | regex_findall('[a-zA-Z0-9]+') | join('_')`,
  );
}

function deb822(call: Call): void {
  const key = call.get('signed_by');
  const [name, url] = [call.required('name'), call.list('uris')];
  const words = (argument: string): Value => call.derived(argument, (given) => `[${given}] | flatten | join(' ')`);
  const options = new Map<string, Value>(
    call.get('types') === undefined || call.get('types') === 'deb' ? [] : [['Types', words('types')]],
  );
  const isArmored = typeof key === 'string' && key.includes('BEGIN PGP');
  if (typeof key === 'string' && key.startsWith('/')) options.set('Signed-By', key);
  else if (key !== undefined && !isArmored) {
    call.unsettled(
      'Its key may be a URL, which Ordain trusts only with a fingerprint.',
      'Give the repository "key_url" and "fingerprint".',
    );
  }
  const lists = {
    suites: call.list('suites'),
    components: call.list('components'),
    architectures: call.list('architectures'),
  };
  const fields = {
    url: Array.isArray(url) ? url.join(' ') : words('uris'),
    ...lists,
    enabled: call.flag('enabled'),
    trusted: call.flag('trusted'),
    key: isArmored ? key : undefined,
    options: options.size > 0 ? options : undefined,
  };
  call.choose('state', 'present', {
    present: () => call.goal('repository', name, fields),
    absent: () => call.goal('repository', name, { exists: false }),
  });
}

function yumRepository(call: Call): void {
  const name = call.required('name');
  call.only('file', name);
  const flags = ['gpgcheck', 'repo_gpgcheck', 'sslverify', 'module_hotfixes', 'skip_if_unavailable'];
  const texts = ['gpgkey', 'mirrorlist', 'metalink', 'priority', 'exclude', 'includepkgs', 'metadata_expire'];
  const number = (flag: string): Value =>
    loneExpression(call.get(flag)) === undefined
      ? Number(literalFlag(call.get(flag)))
      : call.derived(flag, (given) => `${given} | bool | int`);
  const given = (option: string): boolean => call.get(option) !== undefined;
  const options = new Map<string, Value>([
    ['name', call.text('description') ?? name],
    ...flags.filter(given).map((flag) => [flag, number(flag)] as const),
    ...texts.filter(given).map((option) => [option, call.text(option) ?? ''] as const),
  ]);
  const fields = { url: call.text('baseurl'), enabled: call.flag('enabled'), options };
  call.choose('state', 'present', {
    present: () => call.goal('repository', name, fields),
    absent: () => call.goal('repository', name, { exists: false }),
  });
}

export const REPOSITORIES: Readonly<Record<string, Converter>> = {
  apt_repository: aptRepository,
  deb822_repository: deb822,
  yum_repository: yumRepository,
};
