import { elementsOf } from '../../core/conditions.ts';
import { GoalError, type Schema } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import { input, TEXTS } from '../shared/contracts.ts';

export const patterns = (description: string): Schema => input(TEXTS, description);

/**
 * An expression, for awk and JavaScript alike, that matches `./PATH` for what the globs name and all beneath that.
 * A glob without a slash is a name at any depth. Empty where there are none.
 */
export function expressionOf(globs: Json | undefined): string {
  const each = elementsOf(globs).map((glob) => {
    const text = String(glob).replace(/\/+$/, '');
    const start = text.includes('/') ? '^[.]/' : '/';
    const pieces = text.replace(/^\.?\/+/, '').match(/\*\*\/|\*\*|\[!?[\w.-]+\]|./gsu) ?? [];
    return `${start}${pieces.map(translated).join('')}(/|$)`;
  });
  return each.join('|');
}

function translated(piece: string): string {
  const wild = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' }[piece];
  if (wild) return wild;
  if (/^\[./.test(piece)) return piece.replace('[!', '[^/');
  return /[\\^[]/.test(piece) ? `\\${piece}` : piece.replace(/[.+$(){}|]/, '[$&]');
}

export function checkPatterns(field: string, globs: Json | undefined): void {
  for (const glob of elementsOf(globs).map(String)) {
    if (/^[./]*$|\p{Cc}|(^|\/)\.\.(\/|$)/u.test(glob) || !compiles(expressionOf([glob]))) {
      throw new GoalError(`${JSON.stringify(glob)} is not a pattern for paths in the folder.`, {
        field,
        hint: 'Write a name such as "*.log", or a path from the folder such as "cache/**/*.tmp".',
      });
    }
  }
}

function compiles(expression: string): boolean {
  try {
    return Boolean(new RegExp(expression));
  } catch {
    return false;
  }
}
