import { GoalError } from '../../../core/definition.ts';
import { messageOf } from '../../../core/diagnostics.ts';
import type { Fields } from '../../../core/state.ts';
import { input, TEXT } from '../contracts.ts';
import { type Line, once } from './document.ts';
import { compilePattern } from './pattern.ts';

const PATTERNS = ['match', 'before', 'after'];

export const ANCHORS = {
  before: input(TEXT, 'If it is new, it goes before the first line that matches this; BOF is the top.'),
  after: input(TEXT, 'If it is new, it goes after the last line that matches this.'),
  pick: input({ enum: ['first', 'last'] }, 'Which of the lines that match `before` or `after` counts instead.'),
};

/**
 * By default before the first match, so that a setting stays ahead of every `Match` block; after the last.
 * Undefined where nothing matches.
 */
export function anchoredPlace(lines: readonly Line[], { before, after, pick }: Fields): number | undefined {
  const indexOf = (pattern: string, usual: string): number => {
    const fits = (line: Line): boolean => compilePattern(pattern).test(line.text);
    return (pick ?? usual) === 'first' ? lines.findIndex(fits) : lines.findLastIndex(fits);
  };
  if (before === 'BOF') return 0;
  if (typeof before === 'string') {
    const index = indexOf(before, 'first');
    return index < 0 ? undefined : index;
  }
  if (typeof after !== 'string' || after === 'EOF') return lines.length;
  return indexOf(after, 'last') + 1 || undefined;
}

/** The marked blocks of a text, whoever wrote them, each as the indexes of its two markers. */
export const blocksIn = once((lines: readonly Line[]): readonly (readonly [first: number, last: number])[] => {
  const open = new Map<string, number>();
  return lines.flatMap(({ text }, index) => {
    if (text.includes('BEGIN') && /^\s*[^\w\s]/.test(text)) open.set(text.replace('BEGIN', 'END'), index);
    const first = open.get(text);
    return first !== undefined && open.delete(text) ? [[first, index] as const] : [];
  });
});

/** A line inside a block would be overwritten with it. */
export function outsideBlocks(lines: readonly Line[], at: number, side: 'before' | 'after' = 'after'): number {
  const block = blocksIn(lines).findLast(([first, last]) => first < at && at <= last);
  return !block ? at : side === 'before' ? block[0] : block[1] + 1;
}

/** A pattern with no choice and no repetition never backtracks. */
export function mayMatchSlowly(inputs: Fields): boolean {
  return PATTERNS.some((field) => /[*+?{|]/.test(String(inputs[field] ?? '')));
}

export function checkPatterns(fields: Fields): void {
  if (fields.before !== undefined && fields.after !== undefined) {
    throw new GoalError('Give `before` or `after`, not both.', { field: 'after' });
  }
  for (const field of PATTERNS) {
    const pattern = fields[field];
    if (typeof pattern !== 'string') continue;
    if (pattern === '') throw new GoalError(`\`${field}\` is empty, so it would match every line.`, { field });
    try {
      compilePattern(pattern);
    } catch (error) {
      const reason = messageOf(error).replace(/^Invalid regular expression: \/.*\/\w*: /s, '');
      throw new GoalError(`\`${field}\` is not a regular expression: ${reason}.`, { field });
    }
  }
}
