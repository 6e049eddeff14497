import { type Body, GoalError, type Observed, type ObserveRequest } from '../../core/definition.ts';
import { isList, type Json } from '../../core/json.ts';

/** The fields of a line of /etc/passwd, /etc/group or /etc/shadow. */
export type Entry = readonly string[];

export const ID = { type: 'integer', minimum: 0, maximum: 4294967294 } as const;

const LONGEST_NAME = 32;

export function entriesOf(lines: readonly string[]): Entry[] {
  return lines.filter((line) => /^[^#+-].*:/.test(line)).map((line) => line.split(':'));
}

/** By one of their fields. The first wins, as it does for the C library. */
export function indexBy(entries: readonly Entry[], field: number): ReadonlyMap<string, Entry> {
  return new Map([...entries].reverse().map((entry) => [entry[field] ?? '', entry]));
}

export function checkName(name: Json, kind: 'user' | 'group', field?: string): void {
  if (typeof name !== 'string') return;
  const refuse = (reason: string): never => {
    throw new GoalError(`${JSON.stringify(name)} cannot be the name of a ${kind}: ${reason}.`, { field });
  };
  if (/^(\d*|\.\.?)$/.test(name)) refuse('it could be taken for a number or a folder');
  if (/^[-+~#]/.test(name)) refuse(`it starts with ${name[0]}`);
  if (/[\s\p{Cc}:,/\\]/u.test(name)) refuse('it holds white space, a control character or one of : , / \\');
  if (Buffer.byteLength(name) > LONGEST_NAME) refuse(`it is longer than ${LONGEST_NAME} bytes`);
}

/** An absent account, which knows the numbers that goals declare, so that its own is chosen clear of them. */
export function absentBeside(request: ObserveRequest, field: 'uid' | 'gid'): Observed {
  return {
    exists: false,
    $detail: request.keys.map((key) => request.wanted(key)?.[field]).filter((id) => typeof id === 'number'),
  };
}

/** The body that makes an account. */
export function creating(text: string): Body {
  return ({ args, detail }) => ({
    text,
    args: isList(detail) && (args.uid ?? args.gid) === undefined ? detail.map(String) : [],
  });
}
