import type { Fields } from '../../core/state.ts';
import { indexesOf, type Line, once } from '../shared/edits/document.ts';
import type { Editor, Part } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import { spanning } from '../shared/edits/spans.ts';

/** What is mounted, and how. */
export type Volume = { readonly source: string; readonly type: string; readonly options: string };

/** A line of fstab, or of the kernel's table. */
type Entry = Volume & { readonly point: string; readonly dump: number; readonly pass: number };

const SWAP = 'swap ';
const COLUMNS = ['source', 'point', 'type', 'options', 'dump', 'pass'] as const;

/** All swap has the mount point "none", so it is known by its source. */
export function keyOf({ source, point, type }: Pick<Entry, 'source' | 'point' | 'type'>): string {
  return type === 'swap' ? SWAP + source : point.replace(/\/+/g, '/').replace(/(?<=.)\/$/, '');
}

export function swapIn(key: string): string | undefined {
  return key.startsWith(SWAP) ? key.slice(SWAP.length) : undefined;
}

export function unescaped(word: string): string {
  return word.replace(/\\([01][0-7]{2})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
}

function escaped(text: string): string {
  return text.replace(/[ \t\\]|^#/g, (sign) => `\\${sign.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

/** The words with the white space after each, and the comment that may follow. */
function piecesOf(text: string): { indent: string; words: string[]; comment: string } {
  const [, indent = '', body = '', comment = ''] = /^([ \t]*)(.*?)((?:(?<![^ \t])#.*)?)$/s.exec(text) ?? [];
  return { indent, words: body.match(/[^ \t]+[ \t]*/g) ?? [], comment };
}

/** The last three columns may be left out. */
export function parseEntry(text: string): Entry | undefined {
  const words = piecesOf(text).words.map((word) => unescaped(word.trimEnd()));
  const [source = '', point = '', type, options = 'defaults', dump, pass] = words;
  return type === undefined
    ? undefined
    : { source, point, type, options, dump: Number(dump) || 0, pass: Number(pass) || 0 };
}

/** Changes only the columns that differ, and adds those that are needed to reach them. */
function amended(text: string, old: Entry, wanted: Fields): string {
  const { indent, words, comment } = piecesOf(text);
  const differs = (column: (typeof COLUMNS)[number]): boolean => (wanted[column] ?? old[column]) !== old[column];
  const written = COLUMNS.slice(0, COLUMNS.findLastIndex(differs) + 1).map((column, index) => {
    const word = words[index];
    const fresh = escaped(textIn(wanted[column] ?? old[column]));
    if (word !== undefined) return differs(column) ? fresh + word.slice(word.trimEnd().length) : word;
    return `${index === words.length && !/\s$/.test(words.join('')) ? ' ' : ''}${fresh} `;
  });
  const body = [...written, ...words.slice(written.length)].join('');
  return indent + (comment === '' && written.length > words.length ? body.trimEnd() : body) + comment;
}

const entryAt = once(({ text }: Line) => {
  const entry = parseEntry(text);
  return entry && { entry, key: keyOf(entry) };
});

const selectedBy = (lines: readonly Line[], key: string): number[] =>
  indexesOf(lines, (line) => entryAt(line)?.key === key);

function rewrite(old: readonly string[], fields: Fields, { key }: Part): string[] {
  const last = old.at(-1) ?? '';
  const entry = parseEntry(last);
  if (entry) return [...old.slice(0, -1), amended(last, entry, fields)];
  const all: Fields = { point: swapIn(key) ? 'none' : key, options: 'defaults', dump: 0, pass: 0, ...fields };
  if (!all.source || !all.type) throw new Error('it is not in fstab, so it needs a `source` and a `type`');
  return [COLUMNS.map((column) => escaped(textIn(all[column]))).join(' ')];
}

export const editor: Editor = spanning({
  find(lines, { key }) {
    const selected = selectedBy(lines, key);
    const last = lines[selected.at(-1) ?? -1];
    const { point, ...fields } = (last && entryAt(last)?.entry) ?? { point: undefined };
    return { selected, fields: point === undefined ? undefined : fields };
  },

  rewrite,

  // `mount -a` goes down the file, so a mount must stand ahead of those inside it.
  insert(lines, fields, part) {
    const inner = lines.findIndex((line) => entryAt(line)?.key.startsWith(`${part.key}/`));
    return { at: inner < 0 ? lines.length : inner, texts: rewrite([], fields, part) };
  },

  objection(lines, { key, aim, inputs }) {
    const numbers = selectedBy(lines, key).map((index) => index + 1);
    if (aim === null || inputs.memory || numbers.length < 2) return undefined;
    return `lines ${numbers.join(' and ')} of ${inputs.path} are all for it; remove all but one`;
  },
});

/** Commas between quotes, as in an SELinux context, separate nothing. */
export function optionsIn(options: string): string[] {
  return options.match(/(?:[^,"]|"[^"]*")+/g) ?? [];
}
