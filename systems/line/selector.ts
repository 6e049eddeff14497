import type { Fields } from '../../core/state.ts';
import { indexesOf, type Line } from '../shared/edits/document.ts';
import { compilePattern } from '../shared/edits/pattern.ts';

/** Which lines a key stands for. It has both parts only where the declared text does not fit the pattern. */
interface Selector {
  readonly path: string;
  readonly match?: string;
  readonly text?: string;
}

export function keyOf({ path, match, text }: Selector): string {
  return `${path}${match === undefined ? '' : ` ~ ${match}`}${text === undefined ? '' : ` = ${text}`}`;
}

/** The inputs tell where the parts end; a key that no goal names is split at the first sign. */
export function selectorOf(key: string, inputs: Fields): Selector {
  const path = typeof inputs.path === 'string' ? inputs.path : key.replace(/ [=~] .*/s, '');
  const rest = key.slice(path.length);
  if (!rest.startsWith(' ~ ')) return { path, text: rest.slice(3) };
  const match = typeof inputs.match === 'string' ? inputs.match : rest.slice(3);
  const tail = rest.slice(3 + match.length);
  return tail === '' ? { path, match } : { path, match, text: tail.slice(3) };
}

/** The indexes of its lines. The last is the one that is observed and replaced. */
export function select(lines: readonly Line[], { match, text }: Selector): number[] {
  const exact = text === undefined ? [] : indexesOf(lines, (line) => line.text === text);
  if (match === undefined || exact.length > 0) return exact;
  const pattern = compilePattern(match);
  return indexesOf(lines, (line) => pattern.test(line.text));
}
