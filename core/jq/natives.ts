import { compareText } from '../collections.ts';
import { isList, isObject, type Json } from '../json.ts';
import type { Meter } from './limits.ts';
import { add, isEqual } from './operators.ts';
import { matches } from './regex.ts';
import {
  cannot,
  compare,
  itemsOf,
  JqError,
  Lazy,
  NeedsFullJq,
  objectOf,
  own,
  plain,
  toJson,
  typeOf,
  type Value,
} from './values.ts';

/** A built-in function with one output and at most one argument. */
type Native = (input: Value, argument: Json, meter: Meter) => Json;

type Typed<Input, Argument = Json> = (input: Input, argument: Argument, meter: Meter) => Json;
type List = readonly Json[];

const onPlain =
  (native: Typed<Json>): Native =>
  (input, argument, meter) =>
    native(plain(input, meter), argument, meter);

/** What a function does with a type that it is not meant for differs from one to the next: the full jq knows. */
function on<Input extends Json>(accepts: (input: Value) => input is Input, native: Typed<Input>): Native {
  return (input, argument, meter) => {
    if (!accepts(input)) throw new NeedsFullJq();
    if (typeof input === 'string' || isList(input)) meter.copy(input.length);
    return native(input, argument, meter);
  };
}

const onList = (native: Typed<List>): Native => on(isList, native);
const onText = (native: Typed<string>): Native => on((input) => typeof input === 'string', native);
const onNumber = (native: (input: number) => number): Native => on((input) => typeof input === 'number', native);

function onTexts(native: Typed<string, string>): Native {
  return (input, argument, meter) => {
    if (typeof input !== 'string' || typeof argument !== 'string') throw cannot('match', input, argument);
    meter.copy(input.length);
    return native(input, argument, meter);
  };
}

function trimming(trim: (text: string, affix: string) => string): Native {
  return onPlain((input, affix) =>
    typeof input === 'string' && typeof affix === 'string' ? trim(input, affix) : input,
  );
}

/** Each of these takes a list and the sort key of each item. */
const ORDERINGS: Readonly<Record<string, Typed<List, List>>> = {
  sort: (list, keys, meter) => groups(list, keys, meter).flat(1),
  group: groups,
  unique: (list, keys, meter) => groups(list, keys, meter).map((group) => group[0] ?? null),
  min: (list, keys, meter) => best(list, keys, (key, least) => compare(key, least, meter) < 0),
  max: (list, keys, meter) => best(list, keys, (key, most) => compare(key, most, meter) >= 0),
};

export const NATIVES: ReadonlyMap<string, Native> = new Map<string, Native>([
  ['type/0', typeOf],
  ['length/0', length],
  ['keys/0', (input, _, meter) => keysOf(input, meter, true)],
  ['keys_unsorted/0', (input, _, meter) => keysOf(input, meter, false)],
  ['has/1', has],
  ['error/0', onPlain(fail)],
  ['add/0', onPlain(sum)],
  ['contains/1', onPlain(containsAlike)],
  ['to_entries/0', onPlain(toEntries)],
  ['from_entries/0', onList(fromEntries)],
  ['tojson/0', onPlain((input, _, meter) => toJson(input, meter))],
  ['tostring/0', onPlain((input, _, meter) => (typeof input === 'string' ? input : toJson(input, meter)))],
  ['tonumber/0', toNumber],
  ['_negate/0', onNumber((input) => -input)],
  ['floor/0', onNumber(Math.floor)],
  ['ceil/0', onNumber(Math.ceil)],
  ['abs/0', onNumber((input) => (input < 0 ? -input : input))],
  ['reverse/0', onList((list) => list.toReversed())],
  ['flatten/0', onList((list, _, meter) => flatten(list, [], meter))],
  ['join/1', onList(join)],
  ['index/1', indexOf],
  ['test/1', test],
  ['split/1', onTexts((text, by) => (text === '' || by === '' ? [...text] : text.split(by)))],
  ['startswith/1', onTexts((text, start) => text.startsWith(start))],
  ['endswith/1', onTexts((text, end) => text.endsWith(end))],
  ['ltrimstr/1', trimming((text, start) => (text.startsWith(start) ? text.slice(start.length) : text))],
  ['rtrimstr/1', trimming((text, end) => (text.endsWith(end) ? text.slice(0, text.length - end.length) : text))],
  ['ascii_downcase/0', onText((text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()))],
  ['ascii_upcase/0', onText((text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()))],
  ...Object.entries(ORDERINGS).flatMap(([name, order]): [string, Native][] => {
    const byKeys: [string, Native] = [
      `_${name}_by/1`,
      onList((list, keys, meter) => order(list, itemsOf(keys), meter)),
    ];
    return name === 'group' ? [byKeys] : [byKeys, [`${name}/0`, onList((list, _, meter) => order(list, list, meter))]];
  }),
]);

function length(input: Value, _: Json, meter: Meter): number {
  if (typeof input === 'boolean') throw cannot('take the length of', input);
  if (input === null || typeof input === 'number') return Math.abs(input ?? 0);
  if (isList(input)) return input.length;
  const parts = input instanceof Lazy ? input.keys() : typeof input === 'string' ? [...input] : Object.keys(input);
  meter.copy(parts.length);
  return parts.length;
}

function keysOf(input: Value, meter: Meter, sorted: boolean): List {
  if (typeof input !== 'object' || input === null) throw cannot('take the keys of', input);
  const keys = input instanceof Lazy ? input.keys() : Object.keys(input);
  meter.step(keys.length);
  if (isList(input)) return keys.map(Number);
  return sorted ? keys.toSorted(compareText) : keys;
}

function has(input: Value, key: Json): boolean {
  if (input === null) return false;
  if (typeof key === 'string' && input instanceof Lazy) return input.has(key);
  if (typeof key === 'string' && isObject(input)) return Object.hasOwn(input, key);
  if (typeof key === 'number' && isList(input)) return Math.trunc(key) >= 0 && key < input.length;
  throw new JqError(`cannot check whether ${typeOf(input)} has a ${typeOf(key)} key`);
}

function fail(message: Json, _: Json, meter: Meter): never {
  throw new JqError(typeof message === 'string' ? message : toJson(message, meter));
}

function sum(input: Json, _: Json, meter: Meter): Json {
  const items = itemsOf(input);
  meter.step(items.length);
  const isText = (item: Json): item is string => typeof item === 'string';
  if (items.length === 0 || !(items.every(isList) || items.every(isText))) {
    return items.reduce((total, item) => add(total, item, meter), null);
  }
  for (const item of items) meter.copy(item.length);
  return items.every(isText) ? items.join('') : items.flat(1);
}

function containsAlike(whole: Json, part: Json, meter: Meter): boolean {
  const isAlike = typeOf(whole) === typeOf(part) && (typeof whole !== 'boolean' || whole === part);
  if (!isAlike) throw cannot('check the containment of', whole, part);
  return contains(whole, part, meter);
}

function contains(whole: Json, part: Json, meter: Meter): boolean {
  meter.step();
  if (isList(whole) && isList(part)) return part.every((item) => whole.some((held) => contains(held, item, meter)));
  if (isObject(whole) && isObject(part)) {
    return Object.entries(part).every(
      ([key, item]) => Object.hasOwn(whole, key) && contains(own(whole, key), item, meter),
    );
  }
  if (typeof whole !== 'string' || typeof part !== 'string') return whole === part;
  meter.copy(whole.length);
  return whole.includes(part);
}

function toEntries(input: Json, _: Json, meter: Meter): List {
  const keys = keysOf(input, meter, false);
  return itemsOf(input).map((value, place) => ({ key: keys[place] ?? null, value }));
}

function fromEntries(list: List, _: Json, meter: Meter): Json {
  meter.step(list.length);
  return objectOf(
    list.map((item) => {
      if (!isObject(item) || typeof item.key !== 'string' || item.value === undefined) throw new NeedsFullJq();
      return [item.key, item.value];
    }),
  );
}

function toNumber(input: Value): number {
  if (typeof input === 'number') return input;
  if (typeof input !== 'string' || !/^(0|-?[1-9]\d{0,14})$/.test(input)) throw new NeedsFullJq();
  return Number(input);
}

function flatten(list: List, into: Json[], meter: Meter): List {
  meter.step(list.length);
  for (const item of list) {
    if (isList(item)) flatten(item, into, meter);
    else into.push(item);
  }
  return into;
}

function join(list: List, separator: Json, meter: Meter): string {
  if (typeof separator !== 'string') throw new NeedsFullJq();
  const texts = list.map((item) => {
    if (typeof item === 'object' && item !== null) throw cannot('join', item);
    const text = typeof item === 'string' ? item : item === null ? '' : toJson(item, meter);
    meter.copy(text.length + separator.length);
    return text;
  });
  return texts.join(separator);
}

function indexOf(input: Value, item: Json, meter: Meter): Json {
  if (input === null && typeof item === 'string') return null;
  if (!isList(input) || isList(item)) throw new NeedsFullJq();
  meter.copy(input.length);
  const place = input.findIndex((held) => isEqual(held, item, meter));
  return place < 0 ? null : place;
}

function test(input: Value, pattern: Json, meter: Meter): boolean {
  if (typeof pattern !== 'string') throw new NeedsFullJq();
  if (typeof input !== 'string') throw cannot('match', input, pattern);
  return matches(input, pattern, meter);
}

/** The items in the order of their keys, those with equal keys together. */
function groups(list: List, keys: List, meter: Meter): Json[][] {
  const pairs = list.map((item, place) => ({ item, key: keys[place] ?? null }));
  const found: Json[][] = [];
  let previous: Json | undefined;
  for (const { item, key } of pairs.sort((a, b) => compare(a.key, b.key, meter))) {
    if (previous === undefined || !isEqual(previous, key, meter)) found.push([]);
    found.at(-1)?.push(item);
    previous = key;
  }
  return found;
}

function best(list: List, keys: List, beats: (key: Json, champion: Json) => boolean): Json {
  const place = keys.reduce((champion: number, key, next) => (beats(key, keys[champion] ?? null) ? next : champion), 0);
  return list[place] ?? null;
}
