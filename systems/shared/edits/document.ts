import { isUtf8 } from 'node:buffer';

export type Line = {
  readonly text: string;
  /** Empty for a last line that has none. */
  readonly ending: string;
};

/** A text file, such that writing it again gives the same bytes. */
export interface Document {
  readonly byteOrderMark: string;
  readonly lines: readonly Line[];
}

const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const ESCAPES = 0xdc00;

/** `bytes` has one character for each byte. */
export function readDocument(bytes: string): Document {
  const byteOrderMark = bytes.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const pieces = bytes.slice(byteOrderMark.length).split('\n');
  const last = pieces.pop();
  const lines = pieces.map((piece) =>
    piece.endsWith('\r') ? { text: decode(piece.slice(0, -1)), ending: '\r\n' } : { text: decode(piece), ending: '\n' },
  );
  return { byteOrderMark, lines: last ? [...lines, { text: decode(last), ending: '' }] : lines };
}

export function writeDocument({ byteOrderMark, lines }: Document): Buffer {
  return Buffer.from(byteOrderMark + lines.map(({ text, ending }) => encode(text) + ending).join(''), 'latin1');
}

/** The line ending that most of the file uses. */
export function usualEnding(lines: readonly Line[]): string {
  const count = (wanted: string): number => lines.filter(({ ending }) => ending === wanted).length;
  return count('\r\n') > count('\n') ? '\r\n' : '\n';
}

/** Ends each line that another follows. */
export function ended(lines: readonly Line[], ending: string): readonly Line[] {
  const isOpen = (line: Line, index: number): boolean => line.ending === '' && index < lines.length - 1;
  return lines.some(isOpen) ? lines.map((line, index) => (isOpen(line, index) ? { ...line, ending } : line)) : lines;
}

export function indexesOf<T>(items: readonly T[], test: (item: T, index: number) => boolean): number[] {
  const found: number[] = [];
  for (const [index, item] of items.entries()) if (test(item, index)) found.push(index);
  return found;
}

/** Works a thing out once for each line or list of lines, however many goals ask. */
export function once<K extends object, V>(work: (of: K) => V): (of: K) => V {
  const known = new WeakMap<K, { value: V }>();
  return (of) => {
    const result = known.get(of) ?? { value: work(of) };
    known.set(of, result);
    return result.value;
  };
}

/** In a line that is not UTF-8, each high byte becomes a lone surrogate, as in Python. */
function decode(bytes: string): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes;
  const buffer = Buffer.from(bytes, 'latin1');
  if (isUtf8(buffer)) return buffer.toString();
  return bytes.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPES + byte.charCodeAt(0)));
}

/** Writing as Latin-1 keeps only the low byte of each surrogate. */
function encode(text: string): string {
  return /^\p{ASCII}*$/u.test(text) || /\p{Surrogate}/u.test(text) ? text : Buffer.from(text).toString('latin1');
}
