import { GoalError } from '../../../core/definition.ts';
import { messageOf } from '../../../core/diagnostics.ts';
import type { Fields } from '../../../core/state.ts';
import { input, TEXT } from '../contracts.ts';
import type { Line } from './document.ts';
import { compilePattern } from './pattern.ts';

export const ANCHORS = {
  before: input(TEXT, 'If it is new, it goes before the first line that matches this; BOF is the top.'),
  after: input(TEXT, 'If it is new, it goes after the last line that matches this.'),
};

/**
 * Before the first match, so that a setting stays ahead of every `Match` block; after the last.
 * Undefined where nothing matches.
 */
export function anchoredPlace(lines: readonly Line[], { before, after }: Fields): number | undefined {
  const fits = (pattern: string) => (line: Line) => compilePattern(pattern).test(line.text);
  if (before === 'BOF') return 0;
  if (typeof before === 'string') {
    const index = lines.findIndex(fits(before));
    return index < 0 ? undefined : index;
  }
  if (typeof after !== 'string' || after === 'EOF') return lines.length;
  return lines.findLastIndex(fits(after)) + 1 || undefined;
}

/** The marked block that a new line at `at` would land in, and be overwritten with, as the places on either side. */
function blockAround(lines: readonly Line[], at: number): { before: number; after: number } | undefined {
  const isMarker = ({ text }: Line): boolean => /^\s*[^\w\s].*\b(?:BEGIN|END)\b/.test(text);
  const before = lines.findLastIndex((line, index) => index < at && isMarker(line));
  const opening = lines[before]?.text ?? '';
  if (!/\bBEGIN\b/.test(opening)) return undefined;
  const closing = opening.replace(/\bBEGIN\b/, 'END');
  const last = lines.findIndex(({ text }, index) => index >= at && text === closing);
  return last < 0 ? undefined : { before, after: last + 1 };
}

export function outsideBlocks(lines: readonly Line[], at: number, side: 'before' | 'after' = 'after'): number {
  return blockAround(lines, at)?.[side] ?? at;
}

export function checkPatterns(fields: Fields): void {
  if (fields.before !== undefined && fields.after !== undefined) {
    throw new GoalError('Give `before` or `after`, not both.', { field: 'after' });
  }
  for (const field of ['match', 'before', 'after']) {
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
