import { Float, type Scalar } from '../../values.ts';
import { fail } from '../errors.ts';
import { Range } from '../globals.ts';
import { allowScan, nested, spend } from '../meter.ts';
import { unpack } from '../python/collection-methods.ts';
import { sorted } from '../python/compare.ts';
import { DateTime } from '../python/datetime.ts';
import { type Builtins, define, variadic } from '../python/functions.ts';
import { floatText, parseInteger } from '../python/numbers.ts';
import { hex, joinEach } from '../python/print.ts';
import { repeat } from '../python/text.ts';
import { asInteger, asText, isMapping, type Py, truthy, wrongType } from '../python/types.ts';

interface Layout {
  readonly indent: string | undefined;
  readonly sortKeys: boolean;
  readonly ascii: boolean;
  readonly comma: string;
  readonly colon: string;
}

const TOKEN = /[ \t\r\n]*("[^"\\]*(?:\\.[^"\\]*)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|-?[A-Za-z]+|.|$)/sy;
const WORDS: ReadonlyMap<string, Py> = new Map<string, Py>([
  ['true', true],
  ['false', false],
  ['null', null],
  ...['NaN', 'Infinity', '-Infinity'].map((word): [string, Py] => [word, new Float(Number(word))]),
]);

function layoutOf(indent: Py, sortKeys: Py, ascii: Py, separators: Py): Layout {
  const [comma = '', colon = ''] =
    separators === null ? [indent === null ? ', ' : ',', ': '] : unpack(separators, 2).map(asText);
  const margin = indent === null ? undefined : typeof indent === 'string' ? indent : repeat(' ', asInteger(indent));
  return { indent: margin, sortKeys: truthy(sortKeys), ascii: truthy(ascii), comma, colon };
}

/** Python's `json.dumps`. */
function dump(value: Py, layout: Layout, margin = '\n'): string {
  if (typeof value === 'string') {
    allowScan(value);
    const text = JSON.stringify(value);
    return layout.ascii ? text.replace(/[^ -~]/g, (character) => `\\u${hex(character.charCodeAt(0), 4)}`) : text;
  }
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Float) return Number.isFinite(value.value) ? floatText(value.value) : String(value.value);
  if (value instanceof Range) return dump(value.items(), layout, margin);
  if (value instanceof DateTime) return `"${value.iso('T')}"`;
  const [inner, outer] = layout.indent === undefined ? ['', ''] : [margin + layout.indent, margin];
  const enclose = <T>(open: string, items: readonly T[], print: (item: T) => string, close: string): string =>
    items.length === 0 ? open + close : open + inner + joinEach(items, print, layout.comma + inner) + outer + close;
  if (Array.isArray(value)) return enclose('[', value, (item) => dump(item, layout, inner), ']');
  if (!isMapping(value)) return wrongType(value, 'data that JSON can hold');
  const member = (key: Scalar): string =>
    dump(String(key), layout) + layout.colon + dump(value.get(key) ?? null, layout, inner);
  return enclose('{', layout.sortKeys ? sorted([...value.keys()]) : [...value.keys()], member, '}');
}

/** `JSON.parse` would lose the order of keys, long integers, and 1.0 as against 1. */
function parse(text: string): Py {
  let position = 0;
  let token = '';
  const refuse = (): never => fail(`The text is not valid JSON, near character ${position}.`);
  const advance = (): string => {
    const taken = token;
    spend();
    TOKEN.lastIndex = position;
    token = TOKEN.exec(text)?.[1] ?? '';
    position = TOKEN.lastIndex;
    return taken;
  };
  const until = <T>(closer: string, read: () => T): T[] => {
    const items: T[] = [];
    while (token !== closer) {
      if (items.length > 0 && advance() !== ',') refuse();
      items.push(read());
    }
    advance();
    return items;
  };
  const member = (): [string, Py] => {
    const key = value();
    return typeof key === 'string' && advance() === ':' ? [key, value()] : refuse();
  };
  const value = (): Py => {
    const word = advance();
    if (word === '[') return nested(() => until(']', value));
    if (word === '{') return nested(() => new Map(until('}', member)));
    if (/^-?\d/.test(word)) return /[.eE]/.test(word) ? new Float(Number(word)) : (parseInteger(word) ?? refuse());
    if (WORDS.has(word)) return WORDS.get(word) ?? null;
    try {
      return String(JSON.parse(word));
    } catch {
      return refuse();
    }
  };
  advance();
  const result = value();
  return token === '' ? result : refuse();
}

export const JSON_FILTERS: Builtins = {
  to_json: variadic(
    'indent? sort_keys? ensure_ascii? separators? vault_to_text? preprocess_unsafe?',
    ([value = null, ...extra], indent = null, sortKeys = false, ascii = true, separators = null) =>
      extra.length > 0
        ? fail('The arguments of "to_json" need names.')
        : dump(value, layoutOf(indent, sortKeys, ascii, separators)),
  ),
  to_nice_json: define(
    'a indent? sort_keys? ensure_ascii? separators? vault_to_text? preprocess_unsafe?',
    (value, indent = 4, sortKeys = true, ascii = true) => dump(value, layoutOf(indent, sortKeys, ascii, [',', ': '])),
  ),
  tojson: define('value indent?', (value, indent = null) =>
    dump(value, layoutOf(indent, true, true, null)).replace(
      /[<>&']/g,
      (character) => `\\u${hex(character.charCodeAt(0), 4)}`,
    ),
  ),
  from_json: define('a', (text) => parse(asText(text))),
};
