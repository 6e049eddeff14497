import { GoalError } from '../../../core/definition.ts';
import type { Json } from '../../../core/json.ts';
import type { Fields } from '../../../core/state.ts';
import { canonicalPath, isStorable } from '../../file/path.ts';
import { VALIDATION } from '../../file/state.ts';
import { normalizeValidation } from '../../file/validator.ts';
import { FLAG, input, TEXT } from '../contracts.ts';
import { checkPatterns } from './placement.ts';

/** The inputs of a part of any file that the goal names. */
export const IN_FILE = {
  path: input(TEXT, 'The file.'),
  create: input(FLAG, 'Make the file if it is missing.'),
  ...VALIDATION,
};

/** Checks those inputs and the patterns. */
export function inFile(given: Fields, what: string): Fields & { readonly path: string } {
  const { create, ...fields } = normalizeValidation(given);
  if (typeof fields.path !== 'string') throw new GoalError(`A ${what} needs the \`path\` of its file.`);
  const path = canonicalPath(fields.path, 'path');
  checkPatterns(fields);
  return { ...fields, path, ...(create === true && fields.exists !== false && { create }) };
}

/** Text that can stand in one line of a file. One final newline is dropped. */
export function oneLine(value: Json | undefined, field: string, hint?: string): string {
  if (typeof value !== 'string' && typeof value !== 'number') {
    throw new GoalError(`\`${field}\` must be a plain value here.`, { field });
  }
  const text = String(value).replace(/\r?\n$/, '');
  if (/\n|\r$/.test(text)) throw new GoalError(`\`${field}\` holds more than one line.`, { field, hint });
  if (!isStorable(text)) throw new GoalError(`\`${field}\` holds a character that no text file can.`, { field });
  return text;
}

export function accountName(value: Json | undefined): string {
  if (typeof value === 'string' && /^[^\s:/\\\p{Cc}-][^\s:/\p{Cc}]*$/u.test(value) && !/^\d+$/.test(value))
    return value;
  throw new GoalError(`${JSON.stringify(value)} is not the name of a user.`, { field: 'user' });
}

/** The text in a field; empty if there is none. */
export function textIn(value: Json | undefined): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
