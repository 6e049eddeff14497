import { allowItems, allowScan, allowText } from '../meter.ts';

/** What Python counts as white space, as the inside of a character class. */
export const SPACE = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';

/** What a backslash and one character stand for, in a string and in a regular expression alike. */
export const CONTROLS: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
);

const ONE_SPACE = new RegExp(`[${SPACE}]`);
const SURROGATE = /[\ud800-\udfff]/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends lines at these too
const LINE = /([^\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*)(\r\n|.|$)/gs;

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\/]/g, '\\$&');
}

/** Python counts code points; a string that holds only short ones can be indexed as it is. */
export function codePoints(text: string): string | string[] {
  if (!SURROGATE.test(text)) return text;
  allowScan(text);
  return [...text];
}

export function sliceText(text: string, start?: number, end?: number): string {
  const part = codePoints(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

function isSpace(character: string): boolean {
  return ONE_SPACE.test(character);
}

export function stripStart(text: string, characters?: string): string {
  let start = 0;
  for (const character of text) {
    if (!(characters?.includes(character) ?? isSpace(character))) break;
    start += character.length;
  }
  return text.slice(start);
}

export function stripEnd(text: string, characters?: string): string {
  let end = text.length;
  while (end > 0) {
    const character = text.slice((text.codePointAt(end - 2) ?? 0) > 0xffff ? end - 2 : end - 1, end);
    if (!(characters?.includes(character) ?? isSpace(character))) break;
    end -= character.length;
  }
  return text.slice(0, end);
}

export function strip(text: string, characters?: string): string {
  return stripEnd(stripStart(text, characters), characters);
}

export function splitLines(text: string, keepEnds = false): string[] {
  const lines: string[] = [];
  for (const [whole, line = ''] of text.matchAll(LINE)) {
    if (whole !== '') lines.push(keepEnds ? whole : line);
    if (lines.length % 65_536 === 0) allowItems(lines.length);
  }
  return lines;
}

export function repeat(text: string, times: number): string {
  if (times <= 0 || text === '') return '';
  allowText(text.length * times);
  return text.repeat(times);
}

export function joinText(parts: readonly string[], separator = ''): string {
  allowText(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

export function pad(text: string, width: number, align: string, fill = ' '): string {
  const missing = width - codePoints(text).length;
  const before = align === '<' ? 0 : align === '^' ? Math.floor(missing / 2) : missing;
  return missing > 0 ? repeat(fill, before) + text + repeat(fill, missing - before) : text;
}
