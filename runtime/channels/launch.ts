import { quote } from '../../core/script.ts';
import type { Target } from '../../core/target.ts';

/** The process to start on the controller so that a command runs on the target. */
export interface Launch {
  readonly argv: readonly string[];
  /** In a session of its own, where Ctrl-C on the terminal does not reach it. */
  readonly detached: boolean;
  /** To write to descriptor 3. */
  readonly password?: string;
}

export interface LaunchOptions {
  /** Share no connection that is already open, so that success proves that a login still works. */
  readonly fresh?: boolean;
}

export const SUDO_PROMPT = '[ordain: sudo password]';
const CONNECT_SECONDS = 15;

export function launchOf(target: Target, script: string, options: LaunchOptions): Launch {
  const command = [...sudo(target), 'sh', '-c', script];
  return target.channel === 'local' ? { argv: command, detached: true } : overSsh(target, command, options);
}

function sudo({ become }: Target): string[] {
  if (!become) return [];
  const asking = become.password === undefined ? ['-n'] : ['-S', '-p', SUDO_PROMPT];
  const flags = (become.flags ?? []).filter((flag) => flag !== '-n' && flag !== '-S');
  return ['sudo', '-H', ...flags, ...asking, '-u', become.user, '--'];
}

function overSsh(target: Target, command: readonly string[], { fresh }: LaunchOptions): Launch {
  // ssh takes the first value of an option, so the user's arguments come before our defaults.
  const ssh = [
    target.sshExecutable ?? 'ssh',
    ...(target.port === undefined ? [] : ['-p', String(target.port)]),
    ...(target.user === undefined ? [] : ['-l', target.user]),
    ...(target.privateKey === undefined ? [] : ['-i', target.privateKey]),
    ...target.sshArgs,
    ...(fresh ? ['-S', 'none'] : []),
    ...['-T', '-o', `ConnectTimeout=${CONNECT_SECONDS}`, '-o', 'RemoteCommand=none'],
    ...['--', target.address, command.map(quote).join(' ')],
  ];
  const program = target.password === undefined ? ssh : ['sshpass', '-d3', ...ssh];
  // ssh keeps the terminal, to ask about host keys and passphrases, but must outlive Ctrl-C to report the rollback.
  return { argv: ['sh', '-c', `trap '' INT; exec "$@"`, 'sh', ...program], detached: false, password: target.password };
}
