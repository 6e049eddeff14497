import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { isFolder } from '../paths.ts';
import { readText } from '../text.ts';
import type { Variable, Variables } from './model.ts';

/** What Ordain takes from `ansible.cfg` and from Ansible's environment variables, which win. */
export interface AnsibleConfig {
  readonly inventory: readonly string[];
  /** `vault_identity_list` and `vault_password_file`, as `LABEL@FILE`. */
  readonly vaultIds: readonly string[];
  /** `hash_behaviour = merge`. */
  readonly mergeMaps: boolean;
  /** `inventory_ignore_extensions`. */
  readonly ignoredEndings: readonly string[] | undefined;
  /** `inventory_ignore_patterns`. */
  readonly ignoredPatterns: readonly string[];
  readonly connection: Variables;
  /** `ansible_managed`. */
  readonly managed?: Setting | undefined;
}

interface Setting extends Variable {
  readonly value: string;
  /** What a relative path in it starts from. */
  readonly base: string;
}

/** The variable that each setting is the default of; then its environment variable, and its keys in the file. */
const CONNECTION: Readonly<Record<string, readonly [string, ...string[]]>> = {
  ansible_connection: ['ANSIBLE_TRANSPORT', 'defaults.transport'],
  ansible_user: ['ANSIBLE_REMOTE_USER', 'defaults.remote_user'],
  ansible_port: ['ANSIBLE_REMOTE_PORT', 'defaults.remote_port'],
  ansible_private_key_file: ['ANSIBLE_PRIVATE_KEY_FILE', 'defaults.private_key_file'],
  ansible_timeout: ['ANSIBLE_TIMEOUT', 'ssh_connection.timeout', 'defaults.timeout'],
  ansible_host_key_checking: [
    'ANSIBLE_HOST_KEY_CHECKING',
    'ssh_connection.host_key_checking',
    'defaults.host_key_checking',
  ],
  ansible_ssh_args: ['ANSIBLE_SSH_ARGS', 'ssh_connection.ssh_args'],
  ansible_ssh_common_args: ['ANSIBLE_SSH_COMMON_ARGS', 'ssh_connection.ssh_common_args'],
  ansible_ssh_extra_args: ['ANSIBLE_SSH_EXTRA_ARGS', 'ssh_connection.ssh_extra_args'],
  ansible_ssh_executable: ['ANSIBLE_SSH_EXECUTABLE', 'ssh_connection.ssh_executable'],
  ansible_become: ['ANSIBLE_BECOME', 'privilege_escalation.become'],
  ansible_become_method: ['ANSIBLE_BECOME_METHOD', 'privilege_escalation.become_method'],
  ansible_become_user: ['ANSIBLE_BECOME_USER', 'privilege_escalation.become_user'],
  ansible_become_flags: ['ANSIBLE_BECOME_FLAGS', 'privilege_escalation.become_flags'],
};

export function readAnsibleConfig(cwd: string, env: NodeJS.ProcessEnv = process.env): AnsibleConfig {
  const file = findConfig(cwd, env);
  const written = file ? parseConfig(file) : new Map<string, Setting>();
  const setting = (variable: string, ...keys: string[]): Setting | undefined => {
    const value = env[variable];
    if (value) return { value, base: cwd, source: { file: `$${variable}`, line: 0 } };
    return keys.map((key) => written.get(key)).find((found) => found?.value);
  };
  const pathIn = (found: Setting | undefined, path: string): string =>
    resolve(found?.base ?? cwd, expandPath(path, env));

  const connection = new Map<string, Variable>();
  for (const [name, places] of Object.entries(CONNECTION)) {
    const found = setting(...places);
    if (found) connection.set(name, name.endsWith('_file') ? { ...found, value: pathIn(found, found.value) } : found);
  }
  const inventory = setting('ANSIBLE_INVENTORY', 'defaults.inventory');
  const identities = setting('ANSIBLE_VAULT_IDENTITY_LIST', 'defaults.vault_identity_list');
  const passwordFile = setting('ANSIBLE_VAULT_PASSWORD_FILE', 'defaults.vault_password_file');
  const endings = setting(
    'ANSIBLE_INVENTORY_IGNORE',
    'defaults.inventory_ignore_extensions',
    'inventory.ignore_extensions',
  );
  return {
    inventory: listOf(inventory).map((path) => pathIn(inventory, path)),
    vaultIds: [
      ...listOf(identities).filter((id) => !/(?:^|@)prompt$/.test(id)),
      ...(passwordFile ? [`default@${pathIn(passwordFile, passwordFile.value)}`] : []),
    ],
    mergeMaps: setting('ANSIBLE_HASH_BEHAVIOUR', 'defaults.hash_behaviour')?.value === 'merge',
    ignoredEndings: endings && listOf(endings),
    ignoredPatterns: listOf(
      setting('ANSIBLE_INVENTORY_IGNORE_REGEX', 'defaults.inventory_ignore_patterns', 'inventory.ignore_patterns'),
    ),
    connection,
    managed: written.get('defaults.ansible_managed'),
  };
}

/** Expands `~` and the environment's variables, as Ansible does in paths. */
export function expandPath(path: string, env: NodeJS.ProcessEnv = process.env): string {
  return path
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? whole)
    .replace(/^~(?=\/|$)/, () => env.HOME ?? homedir());
}

export function unquote(text: string): string {
  return /^(["']).*(?<!\\)\1$/s.test(text) ? text.slice(1, -1) : text;
}

function listOf(setting: Setting | undefined): string[] {
  return (setting?.value.split(',') ?? []).map((item) => unquote(item.trim())).filter((item) => item !== '');
}

function findConfig(cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const named = env.ANSIBLE_CONFIG && resolve(cwd, expandPath(env.ANSIBLE_CONFIG, env));
  // In a folder that anyone may write, anyone could name a script for us to run.
  const trusted = isFolder(cwd) && (statSync(cwd).mode & 0o002) === 0;
  return [
    named && isFolder(named) ? join(named, 'ansible.cfg') : named,
    trusted ? join(cwd, 'ansible.cfg') : undefined,
    expandPath('~/.ansible.cfg', env),
    '/etc/ansible/ansible.cfg',
  ].find((path) => path && existsSync(path));
}

/** Python's configparser: `=` or `:`, `;` comments after a space, and values that go on in indented lines. */
function parseConfig(file: string): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  let section: string | undefined;
  let last: { key: string; indent: number; text: string; line: number } | undefined;
  for (const [index, raw] of readText(file)
    .split(/\r\n?|\n/)
    .entries()) {
    const line = raw.replace(/^\s*[#;].*|\s;.*/, '').trim();
    if (line === '') continue;
    const indent = raw.search(/\S/);
    const header = /^\[(.+)\]/.exec(line);
    const split = line.search(/[=:]/);
    if (last && indent > last.indent) last.text += `\n${line}`;
    else if (header) [section, last] = [header[1], undefined];
    else if (section !== undefined && split > 0) {
      const key = `${section}.${line.slice(0, split).trim().toLowerCase()}`;
      last = { key, indent, text: line.slice(split + 1), line: index + 1 };
    } else {
      const message = section === undefined ? 'Expected a section such as [defaults].' : 'Expected "key = value".';
      throw new InputError({ kind: 'syntax', message, sources: [{ file, line: index + 1, text: raw }] });
    }
    if (!last) continue;
    settings.set(last.key, {
      value: unquote(last.text.trim()),
      base: dirname(file),
      source: { file, line: last.line },
    });
  }
  return settings;
}
