import type { JsonObject } from './json.ts';

/** A place in a file that a user wrote. Lines and columns count from 1. */
export interface Source {
  readonly file: string;
  readonly line: number;
  readonly column?: number;
  /** The text of that line; left out where it is secret. */
  readonly text?: string;
}

export interface Problem {
  /** Stable, for scripts: lower case with underscores, such as `unknown_key`. */
  readonly kind: string;
  /** One sentence that says what is wrong. */
  readonly message: string;
  readonly sources: readonly Source[];
  /** Lines that explain it, shown as they are: a chain of causes, a step's output, a contract. */
  readonly details?: readonly string[];
  /** What to do about it. */
  readonly hint?: string;
  /** From the planner: the addresses of the goals that it keeps from being met. */
  readonly goals?: readonly string[];
  /** From the planner: what could be taught, so that there is a plan. */
  readonly lacks?: Lack;
  /** There may be a plan despite it, though another problem makes the host `impossible`. */
  readonly unproved?: true;
}

/** A part of a system that a goal needs, and that nobody has written. */
export interface Lack {
  /** A whole action; the body of one that has a contract; or an implementation for this platform. */
  readonly part: 'action' | 'body' | 'implementation';
  readonly system: string;
  /** The implementation that the host uses. */
  readonly implementation?: string;
  /** Left out where it is the observer that an implementation must give. */
  readonly action?: string;
  /** The action's `params`, `pre` and `post`; for an observer, the types of the `state`. */
  readonly contract: JsonObject;
  /** The same, as lines of YAML. */
  readonly lines: readonly string[];
  /** The resource that needs it, and the arguments that it would take. Left out where they are secret. */
  readonly key?: string;
  readonly wanted?: JsonObject;
}

/** Bad input or usage. It carries every problem found, and is shown without a stack trace. */
export class InputError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: Problem | readonly Problem[]);
  /** A fault in the flags or the arguments of a call, which have no place in a file. Its kind is `usage`. */
  constructor(message: string, hint?: string);
  constructor(given: Problem | readonly Problem[] | string, hint?: string) {
    const all = typeof given === 'string' ? [{ kind: 'usage', message: given, hint, sources: [] }] : [given].flat();
    super(all.map((problem) => problem.message).join('\n'));
    this.name = 'InputError';
    this.problems = all;
  }
}

export function formatSource(source: Source): string {
  return `${source.file}:${source.line}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A system error without its code and call: "no such file or directory". */
export function reasonOf(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*$/s, '$1');
}

/** `Did you mean "x"?` for the nearest candidate, if one is near enough to be a slip. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > 200) return undefined;
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor((word.length + 1) / 3)) + 1;
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best === undefined ? undefined : `Did you mean "${best}"?`;
}

/** Insertions, deletions, substitutions and swaps of neighbours each count as one. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  const at = (row: number[], j: number): number => row[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(older, j - 2) + 1 : i + j;
      const replaced = at(previous, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(at(previous, j) + 1, at(row, j - 1) + 1, replaced, swapped));
    }
    [older, previous] = [previous, row];
  }
  return at(previous, b.length);
}
