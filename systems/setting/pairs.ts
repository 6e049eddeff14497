import { entry } from '../../core/collections.ts';
import type { Fields } from '../../core/state.ts';
import { type Line, once } from '../shared/edits/document.ts';
import { textIn } from '../shared/edits/goals.ts';
import { wordsOf } from '../shared/output.ts';

/** How one file of keys and values is spelt. */
export interface Dialect {
  /** Tells dialects apart. */
  readonly id: string;
  /** Its groups are the indentation, the key, the separator and the value. */
  readonly pair: RegExp;
  readonly separator: string;
  readonly indent: string;
  sectionIn(text: string): string | undefined;
  heading(section: string): string;
  /** The form in which keys and sections are compared. */
  fold(name: string): string;
}

export interface Pair {
  readonly first: number;
  last: number;
  readonly indent: string;
  readonly name: string;
  /** Empty for a key that stands alone. */
  readonly separator: string;
  value: string;
}

/** The lines from a heading, or the top of the file, to the next. */
export interface Section {
  readonly name: string;
  /** -1 for the top. */
  readonly heading: number;
  end: number;
  readonly pairs: Pair[];
}

const SIGNS = /[\\^$.*+?()[\]{}|]/g;
const OF_SSH = /sshd?_config|\/\.ssh\//;

export const isComment = (text: string): boolean => /^\s*[#;]/.test(text);
export const isBlank = (text: string): boolean => text.trim() === '';

export function dialectOf({ format, path, separator, ignore_case }: Fields): Dialect {
  if (format === 'ini') {
    const sign = textIn(separator).trim() || '=';
    return {
      id: `${sign} ${ignore_case}`,
      pair: new RegExp(String.raw`^(\s*)(\S.*?)(?:(\s*${sign.replace(SIGNS, '\\$&')}\s*)(.*))?$`, 's'),
      separator: ` ${sign} `,
      indent: '',
      sectionIn: (text) => /^\s*\[(.*?)\]\s*(?:[#;].*)?$/s.exec(text)?.[1]?.trim(),
      heading: (section) => `[${section}]`,
      fold: (name) => (ignore_case ? name.toLowerCase() : name),
    };
  }
  const isSsh = OF_SSH.test(textIn(path));
  const opening = isSsh ? /^\s*(?:match|host)[\s=]/i : /^Match\s/;
  return {
    id: `${isSsh ? 'ssh' : 'words'} ${ignore_case}`,
    pair: isSsh ? /^(\s*)([^\s=]+)(?:(\s*=\s*|\s+)(.*))?$/s : /^(\s*)(\S+)(?:(\s+)(.*))?$/s,
    separator: ' ',
    indent: '    ',
    sectionIn: (text) => (opening.test(text) ? wordsOf(text).join(' ') : undefined),
    heading: (section) => section,
    fold: (name) => ((ignore_case ?? isSsh) ? name.replace(/^\S+/, (word) => word.toLowerCase()) : name),
  };
}

const parsed = once((_: readonly Line[]) => new Map<string, Section[]>());

type MeaningOf = (line: Line) => { readonly section: string | undefined; readonly pair: Pair } | undefined;

const meanings = new Map<string, MeaningOf>();

/** Each edit makes a new list of mostly the same lines. */
function meaningsIn(dialect: Dialect): MeaningOf {
  return entry(meanings, dialect.id, () =>
    once(({ text }: Line) =>
      isBlank(text) || isComment(text)
        ? undefined
        : { section: dialect.sectionIn(text), pair: pairIn(text, 0, dialect) },
    ),
  );
}

export function sectionsIn(lines: readonly Line[], dialect: Dialect): readonly Section[] {
  return entry(parsed(lines), dialect.id, () => {
    let section: Section = { name: '', heading: -1, end: lines.length, pairs: [] };
    const sections = [section];
    const meaningOf = meaningsIn(dialect);
    for (const [index, line] of lines.entries()) {
      const meaning = meaningOf(line);
      if (!meaning) continue;
      const [name, open] = [meaning.section, section.pairs.at(-1)];
      const pair = { ...meaning.pair, first: index, last: index };
      if (name !== undefined) {
        section.end = index;
        section = { name: dialect.fold(name), heading: index, end: lines.length, pairs: [] };
        sections.push(section);
      } else if (open?.last === index - 1 && continues(open, pair, dialect)) {
        open.last = index;
        open.value += `\n${line.text.trim()}`;
      } else {
        section.pairs.push(pair);
      }
    }
    return sections;
  });
}

export function pairIn(text: string, index: number, dialect: Dialect): Pair {
  const [, indent = '', name = '', separator = '', value = ''] = dialect.pair.exec(text) ?? [];
  return { first: index, last: index, indent, name: name.trimEnd(), separator, value: value.trimEnd() };
}

/** After a backslash, as systemd has it; or indented further and no key of its own, as Python and Postfix have it. */
function continues(open: Pair, next: Pair, dialect: Dialect): boolean {
  const isDeeper = next.indent.length > open.indent.length;
  if (open.value.endsWith('\\')) return isDeeper || /\s\\$/.test(open.value);
  const isIni = dialect.separator !== ' ';
  return isIni && isDeeper && open.separator !== '' && (next.separator === '' || /^$|^\n|,$/.test(open.value));
}
