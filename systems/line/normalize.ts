import { type Declared, GoalError } from '../../core/definition.ts';
import { messageOf } from '../../core/diagnostics.ts';
import type { Fields } from '../../core/state.ts';
import { canonicalPath, isStorable } from '../file/path.ts';
import { normalizeValidation } from '../file/validator.ts';
import { compilePattern, withTimeLimit } from './pattern.ts';
import { keyOf } from './selector.ts';

/** The key is the line's identity, not its name: two roles that want the same line share one claim. */
export function normalize(goal: Declared): Declared {
  const { line, create, ...fields } = normalizeValidation(goal.fields);
  if (typeof fields.path !== 'string') throw new GoalError('A line needs the `path` of its file.');
  const path = canonicalPath(fields.path, 'path');
  const match = typeof fields.match === 'string' ? fields.match : undefined;
  const text = typeof line === 'string' ? oneLine(line) : undefined;
  checkPatterns(fields);
  if (fields.exists === false) {
    if (match === undefined && text === undefined)
      throw new GoalError('Say which line must go: add `line` or `match`.');
    return { key: keyOf(match === undefined ? { path, text } : { path, match }), fields: { ...fields, path } };
  }
  if (text === undefined) throw new GoalError('A line needs its text.', { hint: 'Add `line`, or `exists: false`.' });
  const foundByPattern = match !== undefined && fits(match, text);
  return {
    key: keyOf(foundByPattern ? { path, match } : { path, match, text }),
    fields: { ...fields, path, line: text, ...(create === true && { create }) },
  };
}

function oneLine(line: string): string {
  const text = line.replace(/\r?\n$/, '');
  if (/\n|\r$/.test(text)) {
    throw new GoalError('`line` holds more than one line.', {
      field: 'line',
      hint: 'Declare each line by itself, or put the block in a `file` of its own, with `content` or `template`.',
    });
  }
  if (!isStorable(text)) throw new GoalError('`line` holds a character that no text file can.', { field: 'line' });
  return text;
}

function checkPatterns(fields: Fields): void {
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

function fits(match: string, text: string): boolean {
  const test = (): boolean => compilePattern(match).test(text);
  try {
    // Only a repeated group can take long on one line.
    return /\)[*+{]/.test(match) ? withTimeLimit(test) : test();
  } catch (error) {
    throw new GoalError(`\`match\` cannot be used: ${messageOf(error)}.`, { field: 'match' });
  }
}
