import { type Declared, GoalError } from '../../core/definition.ts';
import { messageOf } from '../../core/diagnostics.ts';
import { inFile, oneLine } from '../shared/edits/goals.ts';
import { compilePattern, withTimeLimit } from '../shared/edits/pattern.ts';
import { keyOf } from './selector.ts';

const SEVERAL = 'Declare each line by itself, or all of them as a `block`.';

/** The key is the line's identity, not its name: two roles that want the same line share one claim. */
export function normalize(goal: Declared): Declared {
  const { line, ...fields } = inFile(goal.fields, 'line');
  const { path } = fields;
  const match = typeof fields.match === 'string' ? fields.match : undefined;
  const text = typeof line === 'string' ? oneLine(line, 'line', SEVERAL) : undefined;
  if (fields.exists === false) {
    if (match === undefined && text === undefined)
      throw new GoalError('Say which line must go: add `line` or `match`.');
    return { key: keyOf(match === undefined ? { path, text } : { path, match }), fields };
  }
  if (text === undefined) throw new GoalError('A line needs its text.', { hint: 'Add `line`, or `exists: false`.' });
  const foundByPattern = match !== undefined && fits(match, text);
  return { key: keyOf(foundByPattern ? { path, match } : { path, match, text }), fields: { ...fields, line: text } };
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
