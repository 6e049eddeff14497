import { fail, unsupported } from '../errors.ts';
import { isUndefined } from '../globals.ts';
import { allowItems } from '../meter.ts';
import { regexFlags } from '../predicates.ts';
import { percentFormat } from '../python/format.ts';
import { type Builtins, define, variadic } from '../python/functions.ts';
import { described, joinEach, repr, str } from '../python/print.ts';
import { capitalize, center, optionalText, replace, split } from '../python/string-methods.ts';
import { codePoints, joinText, repeat, SPACE, sliceText, splitLines, strip, stripEnd } from '../python/text.ts';
import { asInteger, asMapping, asText, type Py, truthy, tuple } from '../python/types.ts';
import { Pattern } from '../regex/pattern.ts';

const TITLE_WORD = new RegExp(`[^-${SPACE}({[<]+`, 'g');
const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  "'": '&#39;',
  '"': '&#34;',
};
const NAMED_ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0' }));
const COMMENT_STYLES: ReadonlyMap<Py, readonly string[]> = new Map([
  ['plain', ['# ']],
  ['erlang', ['% ']],
  ['c', ['// ']],
  ['cblock', [' * ', '/*', ' */']],
  ['xml', [' - ', '<!--', '-->']],
]);

/** Where Python's `textwrap` may break a line: at spaces, after a word's hyphen, and around a dash. */
const CHUNK =
  /[\t-\r ]+|(?<=[\p{L}\p{N}_!"'&.,?])-{2,}(?=[\p{L}\p{N}_])|[^\t-\r ]+?(?:-(?:(?<=[\p{L}_]{2}-)|(?<=[\p{L}_]-[\p{L}_]-))(?=[\p{L}_]-?[\p{L}_])|(?=[\t-\r ]|$)|(?<=[\p{L}\p{N}_!"'&.,?])(?=-{2,}[\p{L}\p{N}_]))/gu;

function escapeHtml(value: Py): string {
  return str(value).replace(/[&<>'"]/g, (character) => ENTITIES[character] ?? character);
}

function stripTags(value: Py): string {
  const cut = (text: string, open: string, close: string): string => {
    const end = text.lastIndexOf(close) + close.length;
    return end < close.length
      ? text
      : text.slice(0, end).replace(new RegExp(`${open}[^]*?${close}`, 'g'), '') + text.slice(end);
  };
  const text = split(cut(cut(str(value), '<!--', '-->'), '<', '>')).join(' ');
  return text.replace(
    /&(?:#(\d{1,6})|#x([\da-f]{1,5})|(\w{1,32}));/gi,
    (whole, decimal?: string, hex?: string, name?: string) => {
      if (name === undefined) return String.fromCodePoint(Number(decimal ?? `0x${hex}`));
      return NAMED_ENTITIES.get(name) ?? unsupported(`The entity ${described(whole)}`);
    },
  );
}

function indent(value: Py, width: Py = 4, first: Py = false, blank: Py = false): string {
  const margin = typeof width === 'string' ? width : repeat(' ', asInteger(width));
  const indents = (line: string, index: number): boolean =>
    index === 0 ? truthy(first) : line !== '' || truthy(blank);
  return joinEach(
    splitLines(`${asText(value)}\n`).entries(),
    ([index, line]) => (indents(line, index) ? margin + line : line),
    '\n',
  );
}

function truncate(value: Py, length: Py = 255, killWords: Py = false, end: Py = '...', leeway: Py = null): string {
  const [text, room] = [asText(value), asInteger(length) - codePoints(asText(end)).length];
  if (room < 0) fail('The length is less than that of the ending.');
  if (codePoints(text).length <= asInteger(length) + asInteger(leeway ?? 5)) return text;
  const kept = sliceText(text, 0, room);
  return (truthy(killWords) || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + asText(end);
}

function wrapLine(text: string, width: number, breakWords: boolean, atHyphens: boolean): string[] {
  const chunks = (text.match(atHyphens ? CHUNK : /[\t-\r ]+|[^\t-\r ]+/g) ?? []).map((chunk) => [...chunk]).reverse();
  const isBlank = (chunk: readonly string[] | undefined): boolean =>
    chunk !== undefined && strip(chunk.join('')) === '';
  const lines: string[] = [];
  while (chunks.length > 0) {
    if (lines.length > 0 && isBlank(chunks.at(-1))) chunks.pop();
    const line: string[][] = [];
    let room = width;
    let next = chunks.pop();
    for (; next && next.length <= room; next = chunks.pop()) {
      line.push(next);
      room -= next.length;
    }
    allowItems(next?.length ?? 1);
    if (next && next.length > width && breakWords && room > 0) {
      const hyphen = atHyphens ? next.lastIndexOf('-', room - 1) : -1;
      line.push(next.splice(0, hyphen > 0 && next.slice(0, hyphen).some((c) => c !== '-') ? hyphen + 1 : room));
    } else if (next && line.length === 0) [line[0], next] = [next, undefined];
    if (next) chunks.push(next);
    if (isBlank(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.flat().join(''));
  }
  return lines;
}

function wordWrap(value: Py, width: Py = 79, breakWords: Py = true, lineEnd: Py = null, atHyphens: Py = true): string {
  if (asInteger(width) < 1) fail('The width must be at least 1.');
  allowItems(asText(value).length);
  const ending = asText(lineEnd ?? '\n');
  const wrap = (line: string): string =>
    joinText(wrapLine(line, asInteger(width), truthy(breakWords), truthy(atHyphens)), ending);
  return joinEach(splitLines(asText(value)), wrap, ending);
}

function comment(value: Py, style: Py = 'plain', ...options: Py[]): string {
  const [usual = '', opening = '', closing = ''] =
    COMMENT_STYLES.get(style) ?? fail(`There is no comment style ${described(style)}.`);
  const [decorated = usual, lineEnd = '\n', beginning = opening, end = closing, ...around] = options;
  const [decoration, newline] = [asText(decorated), asText(lineEnd)];
  const bare = stripEnd(decoration);
  const [prefix = bare, prefixCount = 1, postfix = bare, postfixCount = 1] = around;
  const lines = decoration + replace(asText(value), newline, newline + decoration, -1);
  return joinText([
    truthy(beginning) ? str(beginning) + newline : '',
    truthy(prefix) ? repeat(prefix === newline ? newline : str(prefix) + newline, asInteger(prefixCount)) : '',
    replace(lines, decoration + newline, bare + newline, -1),
    repeat(newline + asText(postfix), asInteger(postfixCount)),
    truthy(end) ? newline + str(end) : '',
  ]);
}

function regexReplace(value: Py, pattern: Py = '', by: Py = '', ...options: Py[]): string {
  const [ignoreCase = false, multiline = false, most = 0, required = 0] = options;
  const compiled = Pattern.compile(asText(pattern), regexFlags(ignoreCase, multiline));
  const { text, count } = compiled.replace(str(value), asText(by), asInteger(most));
  return truthy(required) && required !== count
    ? fail(`The pattern matches ${count} times, not ${described(required)}.`)
    : text;
}

function regexSearch(
  [value = null, pattern = null, ...groups]: readonly Py[],
  ignoreCase: Py = false,
  multiline: Py = false,
): Py {
  const compiled = Pattern.compile(asText(pattern), regexFlags(ignoreCase, multiline));
  const names = groups.map(
    (group) =>
      /^\\(?:g<(\S+)>|(\d+))/.exec(asText(group))?.slice(1).join('') ?? fail(`${described(group)} names no group.`),
  );
  const found = compiled.find(str(value), 'search');
  if (!found) return null;
  return names.length > 0 ? names.map((name) => found[compiled.groupNumber(name)] ?? null) : (found[0] ?? null);
}

function regexFindAll(value: Py, pattern: Py, multiline: Py = false, ignoreCase: Py = false): Py {
  return Pattern.compile(asText(pattern), regexFlags(ignoreCase, multiline))
    .findAll(str(value))
    .map((groups) => (groups.length > 2 ? tuple(groups.slice(1).map((group) => group ?? '')) : (groups.at(-1) ?? '')));
}

export const TEXT_FILTERS: Builtins = {
  upper: define('s', (value) => str(value).toUpperCase()),
  lower: define('s', (value) => str(value).toLowerCase()),
  capitalize: define('s', (value) => capitalize(str(value))),
  title: define('s', (value) => str(value).replace(TITLE_WORD, capitalize)),
  trim: define('value chars?', (value, characters = null) => strip(str(value), optionalText(characters))),
  center: define('value width?', (value, width = 80) => center(str(value), asInteger(width))),
  replace: define('s old new count?', (value, old, by, count = null) =>
    replace(str(value), str(old), str(by), asInteger(count ?? -1)),
  ),
  split: define('value sep? maxsplit?', (value, separator, most) => split(asText(value), separator, most)),
  format: ([value = null, ...args], named) => {
    if (args.length > 0 && named.size > 0) fail('"format" takes arguments with names or without, not both.');
    return percentFormat(str(value), named.size > 0 ? new Map(named) : tuple(args));
  },
  indent: define('s width? first? blank?', indent),
  truncate: define('s length? killwords? end? leeway?', truncate),
  wordwrap: define('s width? break_long_words? wrapstring? break_on_hyphens?', wordWrap),
  wordcount: define('s', (value) => str(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  comment: define(
    'text style? decoration? newline? beginning? end? prefix? prefix_count? postfix? postfix_count?',
    comment,
  ),
  quote: define('a', (value) => {
    const text = str(value ?? '');
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  }),
  escape: define('s', escapeHtml),
  e: define('s', escapeHtml),
  forceescape: define('value', escapeHtml),
  safe: define('value', str),
  striptags: define('value', stripTags),
  pprint: define('value', repr),
  xmlattr: define('d autospace?', (attributes, space = true) => {
    const given = [...asMapping(attributes)].filter(([, value]) => value !== null && !isUndefined(value));
    if (given.some(([name]) => /[\s/>=]/.test(asText(name))))
      fail('The name of an attribute holds a character that it may not.');
    const text = joinEach(given, ([name, value]) => `${escapeHtml(name)}="${escapeHtml(value)}"`, ' ');
    return truthy(space) && text !== '' ? ` ${text}` : text;
  }),
  regex_replace: define('value pattern? replacement? ignorecase? multiline? count? mandatory_count?', regexReplace),
  regex_search: variadic('ignorecase? multiline?', regexSearch),
  regex_findall: define('value regex multiline? ignorecase?', regexFindAll),
  regex_escape: define('string re_type?', (value, kind = 'python') => {
    if (kind !== 'python' && kind !== 'posix_basic') fail('"re_type" must be "python" or "posix_basic".');
    return str(value).replace(kind === 'python' ? /[()[\]{}?*+\-|^$\\.&~# \t-\r]/g : /[\][.^$*\\]/g, '\\$&');
  }),
};
