import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../core/private-folder.ts';
import { quote } from '../../core/script.ts';
import type { OwnChannel, Target } from '../../core/target.ts';
import { inChroot, markedAsImage } from './images.ts';
import { connectTimeoutArgs } from './login-clock.ts';
import { concealed } from './ssh-config.ts';

/** The process to start on the controller so that a command runs on the target. */
export interface Launch {
  readonly argv: readonly string[];
  /** In a session of its own, where Ctrl-C on the terminal does not reach it. */
  readonly detached: boolean;
  /** To write to descriptor 3. */
  readonly password?: string;
  /** Laid over the controller's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** It holds secrets, and is to be removed once the login has succeeded or failed. */
  readonly folder?: string;
}

export interface LaunchOptions {
  /** Share no connection that is already open, so that success proves that a login still works. */
  readonly fresh?: boolean;
  /** Fail where ssh would ask a person something. */
  readonly unattended?: boolean;
  /** So much may be sent that compressing it would take longer than it saves. */
  readonly bulky?: boolean;
}

export const SUDO_PROMPT = '[ordain: sudo password]';

/** BatchMode does not reach a jump host's ssh, so with one this gives up before it connects. */
const UNATTENDED = `shift; case $(ssh -G "$@" 2>&1 </dev/null) in *proxyjump\\ * | *proxycommand\\ *) exit 255 ;; esac
exec ssh -o BatchMode=yes "$@"`;

export function launchOf(target: Target, script: string, options: LaunchOptions): Launch {
  const command = [...sudo(target), 'sh', '-c', markedAsImage(target, script)];
  if (target.own) return overOwn(target.own, command);
  if (target.channel === 'chroot') return inChroot(target, command);
  return target.channel === 'local' ? { argv: command, detached: true } : overSsh(target, command, options);
}

/** One who already is the user to become needs no sudo. */
function sudo({ become, image }: Target): string[] {
  if (!become) return [];
  const asking = become.password === undefined ? ['-n'] : ['-S', '-p', SUDO_PROMPT];
  const flags = (become.flags ?? []).filter((flag) => flag !== '-n' && flag !== '-S');
  const words = ['sudo', '-H', ...flags, ...asking, '-u', become.user, '--'];
  // Few images have sudo, and in those that do it would drop the variables that the build was given.
  const isWanted = image ? '' : 'command -v sudo >/dev/null || ';
  const script = `${isWanted}if [ "$(id -un)" = "$0" ]; then shift ${words.length}; fi; exec "$@"`;
  return ['sh', '-c', script, become.user, ...words];
}

function overOwn({ argv, env, joins }: OwnChannel, command: readonly string[]): Launch {
  return { argv: [...argv, ...(joins ? [command.map(quote).join(' ')] : command)], env, detached: true };
}

function overSsh(target: Target, command: readonly string[], { fresh, unattended, bulky }: LaunchOptions): Launch {
  // ssh takes the first value of an option, so the user's arguments come before our defaults.
  const options = [
    ...(target.port === undefined ? [] : ['-p', String(target.port)]),
    ...(target.user === undefined ? [] : ['-l', target.user]),
    ...(target.privateKey === undefined ? [] : ['-i', target.privateKey]),
    ...target.sshArgs,
    ...['-T', ...connectTimeoutArgs(target), '-o', 'RemoteCommand=none'],
    // Scripts and ledgers then fit in TCP's first window, which saves three round trips on a distant host.
    ...(bulky ? [] : ['-o', 'Compression=yes']),
  ];
  const { args, destination, folder } = argumentsFor(target, options);
  const ssh = [
    ...[target.sshExecutable ?? 'ssh', ...args, ...(fresh ? ['-S', 'none'] : [])],
    ...['--', destination, command.map(quote).join(' ')],
  ];
  const program = target.password === undefined ? ssh : ['sshpass', '-d3', ...ssh];
  // ssh keeps the terminal, to ask about host keys and passphrases, but must outlive Ctrl-C to report the rollback.
  const argv = ['sh', '-c', `trap '' INT; ${unattended ? UNATTENDED : 'exec "$@"'}`, 'sh', ...program];
  return { argv, detached: false, password: target.password, folder };
}

function argumentsFor(
  target: Target,
  options: readonly string[],
): { args: readonly string[]; destination: string; folder?: string } {
  if (!target.concealed) return { args: options, destination: target.address };
  const { config, args, destination } = concealed(options, target.address, target.concealed === 'address');
  const folder = makePrivateFolder();
  writeFileSync(join(folder, 'config'), config, { mode: 0o600 });
  return { args: ['-F', join(folder, 'config'), ...args], destination, folder };
}
