import { fail } from '../errors.ts';
import { allowItems, allowText, LIMITS } from '../meter.ts';
import { Bytes } from './bytes.ts';
import { convert, formatValue } from './format.ts';
import { type Builtin, type Builtins, define } from './functions.ts';
import { described, joinEach } from './print.ts';
import { codePoints, pad, repeat, SPACE, sliceText, splitLines, strip, stripEnd, stripStart } from './text.ts';
import {
  asInteger,
  asMapping,
  asText,
  isMapping,
  itemsOf,
  type Named,
  type Py,
  Tuple,
  truthy,
  tuple,
} from './types.ts';

const WORD = new RegExp(`[^${SPACE}]+`, 'g');
const FIELD = /\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*)\}|[{}]/g;

function method(signature: string, run: (text: string, ...args: Py[]) => Py): Builtin {
  return define(`self ${signature}`.trim(), (text, ...args) => run(asText(text), ...args));
}

export function optionalText(value: Py): string | undefined {
  return value === null ? undefined : asText(value);
}

function matches(pattern: RegExp): Builtin {
  return method('', (text) => pattern.test(text));
}

function separatorOf(value: Py): string {
  return asText(value) || fail('The separator is empty.');
}

export function split(text: string, separator: Py = null, most: Py = -1): string[] {
  const limit = asInteger(most) < 0 ? LIMITS.items + 1 : Math.min(asInteger(most), LIMITS.items + 1);
  const parts: string[] = [];
  if (separator === null) {
    for (const word of text.matchAll(WORD)) {
      if (parts.length === limit) return [...parts, text.slice(word.index)];
      parts.push(word[0]);
    }
    return parts;
  }
  const between = separatorOf(separator);
  let start = 0;
  for (let end = text.indexOf(between); end >= 0 && parts.length < limit; end = text.indexOf(between, start)) {
    parts.push(text.slice(start, end));
    start = end + between.length;
  }
  return [...parts, text.slice(start)];
}

export function reverseText(text: string): string {
  allowItems(text.length);
  return [...text].reverse().join('');
}

export function replace(text: string, old: string, replacement: string, count: number): string {
  if (old !== '') {
    const parts = split(text, old, count);
    allowItems(parts.length);
    return joinEach(parts, String, replacement);
  }
  const parts = ['', ...itemsOf(text).map(String), ''];
  const cut = count < 0 ? parts.length : count + 1;
  return joinEach(parts.slice(0, cut), String, replacement) + parts.slice(cut).join('');
}

export function capitalize(text: string): string {
  return text.toLowerCase().replace(/^./su, (first) => first.toUpperCase());
}

export function center(text: string, width: number, fill = ' '): string {
  const missing = width - codePoints(text).length;
  const before = Math.floor(missing / 2) + (missing & width & 1);
  return missing > 0 ? repeat(fill, before) + text + repeat(fill, missing - before) : text;
}

function title(text: string): string {
  return text.replace(/\p{Cased}+/gu, capitalize);
}

function fillOf(value: Py): string {
  return codePoints(asText(value)).length === 1 ? asText(value) : fail('The fill must be one character.');
}

/** A method that looks only between `start` and `end`. */
function searching(search: (part: string, wanted: Py, offset: number) => Py, outside: () => Py): Builtin {
  return method('sub start? end?', (text, wanted, start = null, end = null) => {
    const { length } = codePoints(text);
    const clamp = (bound: Py): number =>
      asInteger(bound) < 0 ? Math.max(0, length + asInteger(bound)) : asInteger(bound);
    const [from, to] = [clamp(start ?? 0), Math.min(length, clamp(end ?? length))];
    return from > to ? outside() : search(sliceText(text, from, to), wanted, from);
  });
}

function finding(direction: 'indexOf' | 'lastIndexOf', missing: () => Py): Builtin {
  return searching((part, wanted, offset) => {
    const index = part[direction](asText(wanted));
    return index < 0 ? missing() : offset + codePoints(part.slice(0, index)).length;
  }, missing);
}

function bounded(side: 'startsWith' | 'endsWith'): Builtin {
  return searching(
    (part, wanted) => (wanted instanceof Tuple ? wanted : [wanted]).some((option) => part[side](asText(option))),
    () => false,
  );
}

function partition(text: string, separator: string, index: number): Py | undefined {
  return index < 0 ? undefined : tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
}

/** `{0.name}` and `{0[key]}` reach keys and items only. */
function fieldValue(path: string, root: (name: string) => Py | undefined): Py {
  const [name = '', ...steps] = path.replaceAll(']', '').split(/[.[]/);
  let value = root(name);
  for (const step of steps) {
    const key = /^\d+$/.test(step) ? Number(step) : step;
    value = value === undefined ? value : isMapping(value) ? value.get(key) : itemsOf(value)[Number(key)];
  }
  return value === undefined ? fail(`The format has a field ${described(`{${path}}`)} with no value.`) : value;
}

function format(template: string, args: readonly Py[], named: Pick<Named, 'get'>): string {
  let [automatic, length] = [0, 0];
  const root = (name: string): Py | undefined =>
    name === '' ? args[automatic++] : /^\d+$/.test(name) ? args[Number(name)] : named.get(name);
  const expand = (text: string): string =>
    text.replace(FIELD, (whole, field?: string) => {
      if (field === undefined) return whole.length === 2 ? whole.charAt(0) : fail(`The format has a lone "${whole}".`);
      const [, path = '', conversion, spec = ''] =
        /^([^!:]*)(?:!([sra]))?(?::(.*))?$/s.exec(field) ?? fail(`The field ${described(whole)} is not valid.`);
      const value = fieldValue(path, root);
      const result = formatValue(conversion ? convert(value, conversion) : value, expand(spec));
      length += result.length;
      allowText(length);
      return result;
    });
  return expand(template);
}

function expandTabs(text: string, size: number): string {
  let [column, length] = [0, 0];
  return text.replace(/[^\t\r\n]+|./gs, (part) => {
    const expanded = part === '\t' ? repeat(' ', size > 0 ? size - (column % size) : 0) : part;
    column = part === '\n' || part === '\r' ? 0 : column + codePoints(expanded).length;
    length += expanded.length;
    allowText(length);
    return expanded;
  });
}

const notFound = (): never => fail('The substring was not found.');

export const STRING_METHODS: Builtins = {
  upper: method('', (text) => text.toUpperCase()),
  lower: method('', (text) => text.toLowerCase()),
  casefold: method('', (text) => text.toUpperCase().toLowerCase()),
  capitalize: method('', capitalize),
  title: method('', title),
  swapcase: method('', (text) =>
    text.replace(/\p{Cased}/gu, (c) => (c === c.toLowerCase() ? c.toUpperCase() : c.toLowerCase())),
  ),
  strip: method('chars?', (text, characters = null) => strip(text, optionalText(characters))),
  lstrip: method('chars?', (text, characters = null) => stripStart(text, optionalText(characters))),
  rstrip: method('chars?', (text, characters = null) => stripEnd(text, optionalText(characters))),
  removeprefix: method('prefix', (text, part) =>
    text.startsWith(asText(part)) ? text.slice(asText(part).length) : text,
  ),
  removesuffix: method('suffix', (text, part) =>
    text.endsWith(asText(part)) ? text.slice(0, text.length - asText(part).length) : text,
  ),
  split: method('sep? maxsplit?', split),
  rsplit: method('sep? maxsplit?', (text, separator = null, most = -1) =>
    split(reverseText(text), separator === null ? null : reverseText(asText(separator)), most)
      .map(reverseText)
      .reverse(),
  ),
  splitlines: method('keepends?', (text, keepEnds = false) => splitLines(text, truthy(keepEnds))),
  partition: method(
    'sep',
    (text, by) => partition(text, separatorOf(by), text.indexOf(asText(by))) ?? tuple([text, '', '']),
  ),
  rpartition: method(
    'sep',
    (text, by) => partition(text, separatorOf(by), text.lastIndexOf(asText(by))) ?? tuple(['', '', text]),
  ),
  join: method('iterable', (text, items) => joinEach(itemsOf(items), asText, text)),
  replace: method('old new count?', (text, old, by, count = -1) =>
    replace(text, asText(old), asText(by), asInteger(count)),
  ),
  startswith: bounded('startsWith'),
  endswith: bounded('endsWith'),
  find: finding('indexOf', () => -1),
  rfind: finding('lastIndexOf', () => -1),
  index: finding('indexOf', notFound),
  rindex: finding('lastIndexOf', notFound),
  count: searching(
    (part, wanted) => (wanted === '' ? codePoints(part).length + 1 : part.split(asText(wanted)).length - 1),
    () => 0,
  ),
  center: method('width fillchar?', (text, width, fill = ' ') => center(text, asInteger(width), fillOf(fill))),
  ljust: method('width fillchar?', (text, width, fill = ' ') => pad(text, asInteger(width), '<', fillOf(fill))),
  rjust: method('width fillchar?', (text, width, fill = ' ') => pad(text, asInteger(width), '>', fillOf(fill))),
  zfill: method('width', (text, width) => {
    const sign = /^[-+]?/.exec(text)?.[0] ?? '';
    return sign + pad(text.slice(sign.length), asInteger(width) - sign.length, '>', '0');
  }),
  expandtabs: method('tabsize?', (text, size = 8) => expandTabs(text, asInteger(size))),
  format: ([text = null, ...args], named) => format(asText(text), args, named),
  format_map: method('mapping', (text, values) => format(text, [], asMapping(values))),
  encode: method('encoding? errors?', (text, encoding = 'utf-8') => Bytes.encode(text, asText(encoding))),
  isalnum: matches(/^[\p{L}\p{N}]+$/u),
  isalpha: matches(/^\p{L}+$/u),
  isascii: matches(/^\p{ASCII}*$/u),
  isdecimal: matches(/^\p{Nd}+$/u),
  isdigit: matches(/^[\p{Nd}²³¹⁰⁴-⁹₀-₉]+$/u),
  isnumeric: matches(/^\p{N}+$/u),
  isidentifier: matches(/^[\p{XID_Start}_]\p{XID_Continue}*$/u),
  isprintable: matches(/^(?:[^\p{C}\p{Z}]| )*$/u),
  isspace: method('', (text) => text !== '' && strip(text) === ''),
  islower: method('', (text) => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text)),
  isupper: method('', (text) => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text)),
  istitle: method('', (text) => /\p{Cased}/u.test(text) && title(text) === text),
};
