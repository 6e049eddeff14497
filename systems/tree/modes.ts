import { GoalError } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import { canonicalMode } from '../file/normalize.ts';

const ALL = 0o7777;
const CLAUSES = /^[ugoa]+[-+=][rwxXst]*(,[ugoa]+[-+=][rwxXst]*)*$/;
const WHO: Readonly<Record<string, number>> = { u: 0o4700, g: 0o2070, o: 0o1007, a: ALL };
const WHAT: Readonly<Record<string, number>> = { r: 0o444, w: 0o222, x: 0o111, X: 0o111, s: 0o6000, t: 0o1000 };

/** Four octal digits, or clauses as chmod takes them. */
export function treeMode(field: string, mode: Json): string {
  if (typeof mode === 'string' && CLAUSES.test(mode)) return mode;
  try {
    return String(canonicalMode(String(mode)));
  } catch {
    throw new GoalError(`${JSON.stringify(mode)} is not a mode.`, {
      field,
      hint: 'Write octal digits in quotes, such as "0644", or clauses such as "u=rwX,g=rX,o=".',
    });
  }
}

/** The bits that `mode` makes of `bits`. `X` counts for a folder or a program. */
export function applyMode(mode: string, bits: number, runs: boolean): number {
  if (!CLAUSES.test(mode)) return Number.parseInt(mode, 8);
  const union = (letters: string, table: typeof WHO): number =>
    [...letters].reduce((all, letter) => all | (table[letter] ?? 0), 0);
  return mode.split(',').reduce((now, clause) => {
    const [who = '', operator, what = ''] = clause.split(/([-+=])/);
    const named = union(who, WHO) & union(runs ? what : what.replaceAll('X', ''), WHAT);
    return operator === '-' ? now & ~named : (operator === '=' ? now & ~union(who, WHO) : now) | named;
  }, bits);
}

/** For each of the twelve bits, highest first: `1` or `0` where the mode decides it, and `.` where it stays. */
export function stencilOf(mode: Json | undefined, runs: boolean): string {
  if (typeof mode !== 'string') return '.'.repeat(12);
  const [low = '', high = ''] = [0, ALL].map((bits) => applyMode(mode, bits, runs).toString(2).padStart(12, '0'));
  return [...low].map((bit, index) => (bit === high[index] ? bit : '.')).join('');
}
