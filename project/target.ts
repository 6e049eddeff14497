import { basename, resolve } from 'node:path';
import { didYouMean, type Source } from '../core/diagnostics.ts';
import type { Json } from '../core/json.ts';
import type { Secrets } from '../core/secrets.ts';
import type { OwnChannel, Target } from '../core/target.ts';
import {
  absolutePath,
  hostAsAddress,
  notSecret,
  onlySudo,
  plainName,
  programAt,
  sshWords,
  textOf,
  wholeNumber,
  yesOrNo,
} from './connection-values.ts';
import { type Container, environmentIn, execChannel } from './containers.ts';
import { expandPath } from './inventory/config.ts';
import { Fault, Problems } from './inventory/faults.ts';
import type { Host, Inventory } from './inventory/model.ts';
import { splitWords } from './inventory/words.ts';
import { shortName } from './plugins.ts';
import { toJson } from './values.ts';

export interface ConnectionFlags {
  readonly connection?: string | undefined;
  readonly user?: string | undefined;
  readonly privateKey?: string | undefined;
  /** The seconds that a host may take to answer a login. */
  readonly loginTimeout?: number | undefined;
  readonly become?: boolean | undefined;
  readonly becomeUser?: string | undefined;
  readonly becomePassword?: string | undefined;
}

/** The other names of each variable. As in Ansible, a later name outranks an earlier one wherever it is set. */
const ALIASES: Readonly<Record<string, readonly string[]>> = {
  ansible_host: ['ansible_ssh_host'],
  ansible_port: ['ansible_ssh_port'],
  ansible_user: ['ansible_ssh_user'],
  ansible_password: ['ansible_ssh_pass', 'ansible_ssh_password'],
  ansible_private_key_file: ['ansible_ssh_private_key_file'],
  ansible_private_key: ['ansible_ssh_private_key'],
  ansible_timeout: ['ansible_ssh_timeout'],
  ansible_host_key_checking: ['ansible_ssh_host_key_checking'],
  ansible_become_user: ['ansible_sudo_user'],
  ansible_become_password: ['ansible_become_pass', 'ansible_sudo_pass'],
  ansible_become_exe: ['ansible_sudo_exe'],
  ansible_become_flags: ['ansible_sudo_flags'],
};

const CHANNELS = new Map([
  ['local', 'local'],
  ['ssh', 'ssh'],
  ['smart', 'ssh'],
  ['paramiko', 'ssh'],
  ['paramiko_ssh', 'ssh'],
  ['chroot', 'chroot'],
  ['community.general.chroot', 'chroot'],
  ['docker', 'docker'],
  ['community.docker.docker', 'docker'],
  ['community.general.docker', 'docker'],
  ['podman', 'podman'],
  ['containers.podman.podman', 'podman'],
]);

const IMAGE_CHANNELS = ['chroot', 'docker', 'podman'];

/** Reads one setting, and has `parse` check it. A host's variable outranks the flag, and the flag `ansible.cfg`. */
type Read = <T>(name: string, parse: (text: string, name: string) => T, flag?: string) => T | undefined;

/** How to reach `host`. `variable` gives its rendered variables. */
export function targetOf(
  host: Host,
  inventory: Inventory,
  variable: (name: string) => Json | undefined,
  flags: ConnectionFlags,
  secrets: Secrets,
  own: ReadonlyMap<string, () => OwnChannel> = new Map(),
): Target {
  const problems = new Problems();
  const lookUp = (name: string, flag?: string): { name: string; value: Json; locate(): Source } | undefined => {
    for (const alias of [name, ...(ALIASES[name] ?? [])].reverse()) {
      const value = variable(alias);
      const written = inventory.extraVariables.get(alias) ?? host.variables().get(alias);
      if (value !== undefined && value !== null)
        return { name: alias, value, locate: () => written?.source ?? COMMAND_LINE };
    }
    if (flag !== undefined) return { name, value: flag, locate: () => COMMAND_LINE };
    const setting = inventory.config.connection.get(name);
    return setting && { name, value: toJson(setting.value), locate: () => setting.source };
  };
  const read: Read = (name, parse, flag) => {
    const found = lookUp(name, flag);
    if (!found || found.value === '') return undefined;
    return problems.attempt(() => parse(textOf(found.value, found.name), found.name), found.locate);
  };
  const readOpenly: Read = (name, parse, flag) =>
    read(name, (text, variable) => parse(notSecret(text, variable, secrets), variable), flag);
  const password = (text: string): string => {
    secrets.add(text);
    return text;
  };

  const connection = (text: string): string => unlessImageIsMeant(channelOf(text, [...own.keys()]), host.name, flags);
  const channel = read('ansible_connection', connection, flags.connection) ?? 'ssh';
  const isImage = read('ordain_image', yesOrNo);
  const builtIn = (): Omit<Target, 'name' | 'channel'> | undefined => {
    if (channel === 'ssh') return sshOf(read, host.name, flags, password);
    if (channel === 'chroot') return chrootOf(readOpenly, host.name);
    if (channel !== 'docker' && channel !== 'podman') return undefined;
    const extra = lookUp(`ansible_${channel}_extra_env`);
    const env = (extra && problems.attempt(() => environmentIn(extra.value, extra.name), extra.locate)) ?? {};
    const container = { ...containerOf(channel, readOpenly, host.name, flags), env };
    const image = isImage === false ? undefined : 'without_init';
    return { address: container.name, sshArgs: [], own: execChannel(container), image };
  };
  const local = channel === 'local';
  const ownState = local && process.env.ORDAIN_STATE_DIR ? resolve(process.env.ORDAIN_STATE_DIR) : undefined;
  const target = withoutUndefined({
    name: host.name,
    channel,
    own: own.get(channel)?.(),
    ...((own.has(channel) ? undefined : builtIn()) ?? { address: host.name, sshArgs: [] }),
    ...(isImage && { image: 'always' as const }),
    timeout: read('ansible_timeout', wholeNumber, flags.loginTimeout?.toString()),
    become: becomeOf(read, flags, password),
    stateDir: read('ordain_state_dir', absolutePath) ?? ownState,
  });
  problems.raise();
  return withoutUndefined({ ...target, concealed: concealedIn(target, secrets) });
}

function concealedIn(target: Target, secrets: Secrets): Target['concealed'] {
  const { name, address, port, user, privateKey, sshArgs } = target;
  if (address !== name && secrets.has(address)) return 'address';
  // Split into words, a secret line of options is no longer found as a whole.
  const options = [port, user, privateKey, sshArgs.join(' '), ...sshArgs];
  return options.some((option) => secrets.has(option)) ? 'options' : undefined;
}

const COMMAND_LINE: Source = { file: '(command line)', line: 0 };

function sshOf(
  read: Read,
  name: string,
  flags: ConnectionFlags,
  password: (text: string) => string,
): Omit<Target, 'name' | 'channel'> {
  read('ansible_private_key', (_, variable) => {
    throw new Fault(`${variable} is not supported.`, 'Use ssh-agent, or ansible_private_key_file.', 'connection');
  });
  return {
    address: read('ansible_host', plainName) ?? hostAsAddress(name),
    port: read('ansible_port', wholeNumber),
    user: read('ansible_user', plainName, flags.user),
    privateKey: read('ansible_private_key_file', (path) => resolve(expandPath(path)), flags.privateKey),
    password: read('ansible_password', password),
    sshExecutable: read('ansible_ssh_executable', (path) => expandPath(path)),
    sshArgs: [
      ...(read('ansible_ssh_args', sshWords) ?? []),
      ...(read('ansible_host_key_checking', yesOrNo) === false ? ['-o', 'StrictHostKeyChecking=no'] : []),
      ...(read('ansible_ssh_common_args', sshWords) ?? []),
      ...(read('ansible_ssh_extra_args', sshWords) ?? []),
    ],
  };
}

function chrootOf(read: Read, name: string): Omit<Target, 'name' | 'channel'> {
  return {
    address: resolve(expandPath(read('ansible_host', String) ?? name)),
    sshArgs: [],
    chrootExecutable: read('ansible_chroot_exe', programAt),
    image: 'always',
  };
}

function containerOf(engine: string, read: Read, name: string, flags: ConnectionFlags): Omit<Container, 'env'> {
  return {
    program: read(`ansible_${engine}_executable`, programAt) ?? engine,
    extraArgs: read(`ansible_${engine}_extra_args`, (text) => splitWords(text)) ?? [],
    name: read(`ansible_${engine}_host`, plainName) ?? read('ansible_host', plainName) ?? hostAsAddress(name),
    user: read(`ansible_${engine}_user`, plainName) ?? read('ansible_user', plainName, flags.user),
    isPrivileged: read(`ansible_${engine}_privileged`, yesOrNo) ?? false,
  };
}

function becomeOf(read: Read, flags: ConnectionFlags, password: (text: string) => string): Target['become'] {
  if (!read('ansible_become', yesOrNo, flags.become ? 'yes' : undefined)) return undefined;
  read('ansible_become_method', onlySudo);
  read('ansible_become_exe', (path, name) => onlySudo(basename(path), name));
  // The channel decides for itself how sudo asks for a password.
  const sudoFlags = read('ansible_become_flags', (text) => splitWords(text))?.filter(
    (flag) => !['-S', '--stdin', '-n', '--non-interactive'].includes(flag),
  );
  return withoutUndefined({
    user: read('ansible_become_user', plainName, flags.becomeUser) ?? 'root',
    password: read('ansible_become_password', password, flags.becomePassword),
    flags: sudoFlags,
  });
}

function withoutUndefined<T extends object>(record: T): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;
}

function channelOf(text: string, own: readonly string[]): string {
  const channel = own.find((name) => name === text) ?? CHANNELS.get(shortName(text));
  if (channel) return channel;
  const hint =
    didYouMean(text, [...CHANNELS.keys(), ...own]) ??
    'Use ssh, local, chroot, docker or podman, add it to "channels" in ordain.yaml, or leave the host out with -l.';
  throw new Fault(`The connection "${text}" is not supported.`, hint, 'connection');
}

/** A variable outranks `-c`, and what was meant for an image would then change the machine that builds it. */
function unlessImageIsMeant(channel: string, host: string, { connection = '' }: ConnectionFlags): string {
  if (channel !== 'local' || !IMAGE_CHANNELS.includes(CHANNELS.get(connection) ?? '')) return channel;
  throw new Fault(
    `${host} is this machine, whatever "-c ${connection}" says: its connection is "local".`,
    'Name the image, as in -i "/srv/image," or -i "container,", and set no ansible_connection for it.',
    'connection',
  );
}
