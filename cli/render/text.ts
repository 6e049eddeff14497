/** Controls but the tab, line separators, and the marks that reorder text. */
const UNPRINTABLE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r' };

/** Users' or hosts' text as one line that a terminal shows and does not act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return NAMED[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, '0')}`);
  });
}

/** The same for text whose line breaks are meant. */
export function printableLines(text: string): string[] {
  return text.replace(/\n$/, '').split('\n').map(printable);
}

export function indent(lines: readonly string[], columns = 2): string[] {
  const margin = ' '.repeat(columns);
  return lines.map((line) => (line === '' ? line : margin + line));
}

export function count(n: number, noun: string, plural = `${noun}s`): string {
  // `toLocaleString` would load ICU's data, which takes longer than most plans.
  return `${String(n).replace(/\B(?=(\d{3})+$)/g, ',')} ${n === 1 ? noun : plural}`;
}

/** Blocks of lines with a blank line between them; empty blocks leave no gap. */
export function paragraphs(blocks: readonly (readonly string[])[]): string[] {
  return blocks.flatMap((block) => (block.length > 0 ? ['', ...block] : [])).slice(1);
}

/** The first `limit` lines, and a line that counts the rest. */
export function atMost(lines: readonly string[], limit: number, rest: (left: number) => string): string[] {
  return lines.length <= limit + 1 ? [...lines] : [...lines.slice(0, limit), rest(lines.length - limit)];
}

export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…` : text;
}

/** "a", "a and b", "a, b and c". */
export function series(items: readonly (string | number)[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

const DOUBLE_WIDTH = /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/gu;

/** The columns that printable text takes on a terminal. */
export function widthOf(text: string): number {
  return [...text.replace(/\p{Mn}/gu, '').replace(DOUBLE_WIDTH, '  ')].length;
}

/** One of picocolors' escape sequences, captured. Printable text holds none. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: that is what it looks for
export const COLOUR = /(\x1b\[\d+m)/;

/** A coloured line, cut to fit. */
export function fitted(line: string, columns: number): string {
  let room = columns;
  const fit = (character: string): string => {
    if (room < 1) return '';
    room -= widthOf(character);
    return room > 0 ? character : '…';
  };
  const parts = line.replaceAll('\t', ' ').split(COLOUR);
  return parts.map((part, at) => (at % 2 === 1 ? part : [...part.slice(0, 2 * columns)].map(fit).join(''))).join('');
}
