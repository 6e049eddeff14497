import { InputError } from '../../core/diagnostics.ts';
import { parseDuration, type Script } from '../../core/script.ts';
import type { Connection } from '../connection.ts';
import { isVariableName, ShellWriter } from '../shell/scripts.ts';
import { sectionOf } from '../shell/sections.ts';
import { timeLimitOf } from '../transaction/bodies.ts';
import execText from './exec.sh';

/** A script for `sh -eu`, or a program and its arguments. */
export type Command = string | readonly string[];

export interface CommandOptions extends Pick<Script, 'env' | 'cwd'> {
  /** Seconds, or text such as "90s", "5m" or "1h". */
  readonly timeout?: number | string;
}

export interface CommandResult {
  readonly exit: number;
  readonly stdout: string;
  readonly stderr: string;
}

const MOST_BYTES = 1 << 20;
const LONGEST_TIMEOUT = 7 * 86_400;

/** Throws `InputError` for what no shell can be given. */
export function scriptFor(command: Command, { env = {}, cwd, timeout }: CommandOptions): Script {
  const words = [command].flat();
  const odd = Object.keys(env).find((name) => !isVariableName(name));
  const fault =
    (!words[0]?.trim() && 'The command is empty.') ||
    (odd !== undefined && `${JSON.stringify(odd)} cannot name a variable.`) ||
    ([...words, ...Object.values(env), cwd].join().includes('\0') && 'No command can be given a NUL character.');
  if (fault) throw new InputError(fault);
  // With a user, if only our own, it has a shell to itself.
  return {
    ...(typeof command === 'string' ? { text: command } : { text: '"$@"', args: command }),
    env,
    cwd,
    timeout: timeout === undefined ? undefined : secondsIn(timeout),
    user: '',
  };
}

function secondsIn(timeout: number | string): number {
  const seconds = parseDuration(timeout);
  if (seconds && seconds <= LONGEST_TIMEOUT) return seconds;
  throw new InputError(
    `The timeout cannot be ${JSON.stringify(timeout)}.`,
    'Give seconds, or text such as 90s, 5m or 1h, up to a week.',
  );
}

/** A command that passes its time limit ends the connection, which is what stops it. */
export async function execOn({ session, site }: Connection, script: Script): Promise<CommandResult> {
  const text = new ShellWriter().line(execText).script(script, `ordain_exec ${MOST_BYTES}`);
  const sections = await session.job(text.toString(), { limit: timeLimitOf(script) });
  const [stdout = '', errors = ''] = ['out', 'err'].map((tag) => textWithin(sectionOf(sections, tag)?.data));
  const end = errors.lastIndexOf('\n');
  return {
    exit: Number.parseInt(errors.slice(end + 1), 10),
    stdout: site.secrets.mask(stdout),
    stderr: site.secrets.mask(errors.slice(0, end)),
  };
}

/** The line that was cut goes too: half a secret would not be masked. */
function textWithin(data: Buffer = Buffer.alloc(0)): string {
  return data.length < MOST_BYTES ? `${data}` : `(earlier output left out)\n${data.subarray(data.indexOf('\n') + 1)}`;
}
