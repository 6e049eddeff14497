import { isUtf8 } from 'node:buffer';
import { InputError, reasonOf, type Source } from '../core/diagnostics.ts';
import { readWhole } from '../core/whole-file.ts';

export const MAX_FILE_BYTES = 32 * 2 ** 20;
const LONGEST_EXCERPT = 400;
/** Ansible's login and sudo passwords. A line that names one is never quoted. */
export const PASSWORD_VARIABLE = /ansible_(?:\w+_)?pass(?:word|phrase)?\b/;

/** A file that a user wrote, in UTF-8 or UTF-16, without its byte order mark. Line endings stay as they are. */
export function readText(path: string): string {
  return decodeText(readBytes(path), path);
}

/** 0 is standard input. */
export function readBytes(file: string | 0): Buffer {
  const path = file === 0 ? 'standard input' : file;
  try {
    const bytes = readWhole(file, MAX_FILE_BYTES);
    if (bytes) return bytes;
  } catch (error) {
    throw new InputError({ kind: 'unreadable', message: `Cannot read ${path}: ${reasonOf(error)}.`, sources: [] });
  }
  throw new InputError({
    kind: 'limit',
    message: `${path} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`,
    sources: [{ file: path, line: 1 }],
    hint: 'Split it into several files.',
  });
}

export { reasonOf };

export function decodeText(bytes: Buffer, file: string): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  const fault = encoding === 'utf-8' && !isUtf8(bytes) ? text.indexOf('\uFFFD') : text.indexOf('\0');
  if (fault < 0) return text;
  const cause = text.includes('\0')
    ? 'has a zero byte: it is binary, or UTF-16 without a byte order mark'
    : 'is not valid UTF-8';
  throw new InputError({
    kind: 'encoding',
    message: `${file} ${cause}.`,
    sources: [new Lines(text, file, true).at(fault)],
    hint: 'Save it as UTF-8.',
  });
}

/** Finds the line and column of an offset. The index is built when it is first needed. */
export class Lines {
  private starts: number[] | undefined;

  constructor(
    private readonly text: string,
    private readonly file: string,
    private readonly secret = false,
  ) {}

  at(offset: number): Source {
    const starts = this.index();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { ...this.line(low + 1), column: offset - (starts[low] ?? 0) + 1 };
  }

  line(line: number): Source {
    if (this.secret) return { file: this.file, line };
    const starts = this.index();
    const [start = 0, end = this.text.length] = [starts[line - 1], starts[line]];
    const text = this.text.slice(start, Math.min(end, start + LONGEST_EXCERPT + 2)).replace(/\r?\n?$/, '');
    // A cut could fall inside a password, whose first half would then escape masking.
    const hidden = text.length > LONGEST_EXCERPT || PASSWORD_VARIABLE.test(text);
    return hidden ? { file: this.file, line } : { file: this.file, line, text };
  }

  private index(): readonly number[] {
    if (this.starts) return this.starts;
    this.starts = [0];
    const lineBreak = /\r\n?|\n/g;
    while (lineBreak.test(this.text)) this.starts.push(lineBreak.lastIndex);
    return this.starts;
  }
}
