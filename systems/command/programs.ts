import type { Call } from '../../core/definition.ts';
import { isList, type Json } from '../../core/json.ts';
import { parseDuration, quote, type Script } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { exportsOf } from '../file/validator.ts';
import commandText from './command.sh';
import usersText from './users.sh';

const SECONDS_FOR_A_CHECK = 30;

/** Shell that runs a script or an argument vector with the command's variables, in its folder. */
export function programOf(body: Json | undefined, { env, cwd }: Fields): string {
  const enter = typeof cwd === 'string' ? `cd -- ${quote(cwd)}\n` : '';
  const text = isList(body) ? `exec ${body.map((word) => quote(String(word))).join(' ')}` : String(body);
  return `set -eu\nexec </dev/null\n${exportsOf(env)}${enter}${text}\n`;
}

export function isGuarded({ check, creates }: Fields): boolean {
  return check !== undefined || creates !== undefined;
}

export function checkSeconds({ timeout }: Fields): number {
  return Math.ceil(parseDuration(timeout) ?? SECONDS_FOR_A_CHECK);
}

/** The user, the check and its time limit, as command.sh takes them. */
export function probeOf(inputs: Fields): string[] {
  const { user, check, creates } = inputs;
  const path = quote(String(creates));
  const program = check === undefined ? `[ -e ${path} ] || [ -L ${path} ]` : programOf(check, inputs);
  return [String(user ?? ''), isGuarded(inputs) ? program : '', String(checkSeconds(inputs))];
}

export function calling(name: string): string {
  return `${usersText}\n${commandText}\n${name} "$@"`;
}

/** Has the shell function `name` run the command's `run` or `undo`. */
export function body(name: string, field: 'run' | 'undo'): (call: Call) => Script {
  return ({ args }) => ({
    text: calling(name),
    args: [...probeOf(args), programOf(args[field] ?? 'false', args), field === 'run' ? 'yes' : 'no'],
    timeout: parseDuration(args.timeout),
  });
}
