import { fail } from '../errors.ts';
import { NOTHING } from '../globals.ts';
import { allowItems, spend, tolerant } from '../meter.ts';
import { applyTest } from '../predicates.ts';
import { getItem } from '../python/access.ts';
import { pairsOf } from '../python/collection-methods.ts';
import { equals, order, sorted } from '../python/compare.ts';
import { type Builtin, type Builtins, define, variadic } from '../python/functions.ts';
import { operate } from '../python/operators.ts';
import { joinEach, str } from '../python/print.ts';
import { reverseText } from '../python/string-methods.ts';
import {
  asInteger,
  asMapping,
  asText,
  defined,
  itemsOf,
  lengthOf,
  type Py,
  truthy,
  tuple,
  Undefined,
} from '../python/types.ts';
import { applyFilter } from './index.ts';
import { distinct } from './structures.ts';

type Getter = (item: Py) => Py;

/** Follows `a.b.0` into an item. */
function getter(attribute: Py, fallback: Py = null): Getter {
  if (attribute === null) return (item) => item;
  const keys =
    typeof attribute === 'string'
      ? attribute.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key))
      : [attribute];
  const step = (value: Py, key: Py): Py => {
    const found = getItem(value, key);
    return fallback !== null && found instanceof Undefined ? fallback : found;
  };
  return (item) => keys.reduce(step, item);
}

function folding(get: Getter, caseSensitive: Py): Getter {
  if (truthy(caseSensitive)) return get;
  return (item) => {
    const value = get(item);
    return typeof value === 'string' ? value.toLowerCase() : value;
  };
}

/** Every item, none of which may be undefined. */
function definedItems(value: Py): Py[] {
  return itemsOf(value).map(defined);
}

function end(index: number): Builtin {
  return define('seq', (value) => {
    const item = itemsOf(value).at(index);
    return item === undefined ? new Undefined('The list is empty, so it has no first or last item.') : item;
  });
}

function extreme(sign: number): Builtin {
  return define('value case_sensitive? attribute?', (value, caseSensitive = false, attribute = null) => {
    const keyOf = folding(getter(attribute), caseSensitive);
    const items = itemsOf(value);
    if (items.length === 0) return new Undefined('The list is empty, so it has no least or greatest item.');
    return items.reduce((best, item) => (order(keyOf(item), keyOf(best)) * sign > 0 ? item : best));
  });
}

function selecting(keep: boolean, byAttribute: boolean): Builtin {
  return ([value = null, ...args], named, name) => {
    if (!truthy(value)) return [];
    const get = byAttribute ? getter(args.shift() ?? fail(`"${name}" needs the name of an attribute.`)) : getter(null);
    const [test, ...rest] = args;
    const passes = (item: Py): Py => (test === undefined ? item : applyTest(asText(test), item, rest, named));
    return itemsOf(value).filter((item) => tolerant(() => truthy(passes(get(item)))) === keep);
  };
}

const map: Builtin = ([value = null, filter, ...args], named, name) => {
  if (!truthy(value)) return [];
  if (filter !== undefined) return itemsOf(value).map((item) => applyFilter(asText(filter), item, args, named));
  return define('attribute default?', (attribute, fallback = null) => itemsOf(value).map(getter(attribute, fallback)))(
    [],
    named,
    name,
  );
};

function groupBy(value: Py, attribute: Py, fallback: Py = null, caseSensitive: Py = false): Py {
  const get = getter(attribute, fallback);
  const keyOf = folding(get, caseSensitive);
  const groups: Py[][] = [];
  for (const item of sorted(itemsOf(value), keyOf)) {
    const last = groups.at(-1);
    if (last && equals(keyOf(last[0] ?? null), keyOf(item))) last.push(item);
    else groups.push([item]);
  }
  return groups.map((group) => Object.assign(tuple([get(group[0] ?? null), group]), { fields: ['grouper', 'list'] }));
}

function listOf<T>(length: number, make: (index: number) => T): T[] {
  allowItems(length);
  return Array.from({ length }, (_, index) => {
    spend();
    return make(index);
  });
}

function positive(value: Py): number {
  return asInteger(value) > 0 ? asInteger(value) : fail('The count must be at least 1.');
}

function batch(value: Py, size: Py, fill: Py = null): Py {
  const [items, count] = [itemsOf(value), positive(size)];
  return listOf(Math.ceil(items.length / count), (row) => {
    const part = items.slice(row * count, (row + 1) * count);
    return fill === null ? part : [...part, ...listOf(count - part.length, () => fill)];
  });
}

function slice(value: Py, slices: Py, fill: Py = null): Py {
  const [items, count] = [itemsOf(value), positive(slices)];
  const longer = items.length % count;
  const start = (column: number): number => column * Math.floor(items.length / count) + Math.min(column, longer);
  return listOf(count, (column) => {
    const part = items.slice(start(column), start(column + 1));
    return fill !== null && column >= longer ? [...part, fill] : part;
  });
}

function zip(values: readonly Py[], pick: (...lengths: number[]) => number, fill: Py): Py {
  const lists = values.map(definedItems);
  return listOf(pick(...lists.map((list) => list.length)), (index) =>
    tuple(lists.map((list) => (index < list.length ? (list[index] ?? null) : fill))),
  );
}

/** Every way to pick one item from each list, as far as `allows` lets the picked positions follow each other. */
function arrangements(
  lists: readonly (readonly Py[])[],
  allows: (picked: readonly number[], next: number) => boolean,
): Py {
  let rows: number[][] = [[]];
  for (const list of lists) {
    const longer: number[][] = [];
    for (const row of rows) {
      spend(list.length * (row.length + 1));
      for (const index of list.keys())
        if (allows(row, index) && longer.push([...row, index]) % 65_536 === 0) allowItems(longer.length);
    }
    rows = longer;
  }
  return rows.map((row) => {
    spend(row.length * 4);
    return tuple(row.map((index, column) => lists[column]?.[index] ?? null));
  });
}

function repeated<T>(item: T, times: Py): T[] {
  return asInteger(times) < 0 ? fail('The count cannot be negative.') : listOf(asInteger(times), () => item);
}

export const SEQUENCE_FILTERS: Builtins = {
  length: define('obj', lengthOf),
  count: define('obj', lengthOf),
  list: define('value', (value) => [...itemsOf(value)]),
  items: define('value', (value) => (value === NOTHING ? [] : pairsOf(asMapping(value)))),
  first: end(0),
  last: end(-1),
  min: extreme(-1),
  max: extreme(1),
  reverse: define('value', (value) => (typeof value === 'string' ? reverseText(value) : definedItems(value).reverse())),
  join: define('value d? attribute?', (value, separator = '', attribute = null) =>
    joinEach(itemsOf(value).map(getter(attribute)), str, str(separator)),
  ),
  sum: define('iterable attribute? start?', (value, attribute = null, start = 0) => {
    if (typeof start === 'string') fail('"sum" cannot add strings.', 'Use "join".');
    return itemsOf(value)
      .map(getter(attribute))
      .reduce((total, item) => operate('+', total, item), start);
  }),
  sort: define(
    'value reverse? case_sensitive? attribute?',
    (value, reverse = false, caseSensitive = false, attribute = null) => {
      const keys = (typeof attribute === 'string' ? attribute.split(',') : [attribute]).map((key) =>
        folding(getter(key), caseSensitive),
      );
      return sorted(definedItems(value), (item) => keys.map((keyOf) => keyOf(item)), truthy(reverse));
    },
  ),
  dictsort: define(
    'value case_sensitive? by? reverse?',
    (value, caseSensitive = false, by = 'key', reverse = false) => {
      if (by !== 'key' && by !== 'value') fail('"by" must be "key" or "value".');
      return sorted(pairsOf(asMapping(value)), folding(getter(by === 'key' ? 0 : 1), caseSensitive), truthy(reverse));
    },
  ),
  unique: define('a case_sensitive? attribute?', (value, caseSensitive = false, attribute = null) => {
    const items = itemsOf(value);
    // Python cannot hash these, and Ansible then compares the items as they are.
    const unhashable = attribute === null && items.some((item) => item instanceof Map || Array.isArray(item));
    return distinct(items, folding(getter(attribute), unhashable || caseSensitive));
  }),
  groupby: define('value attribute default? case_sensitive?', groupBy),
  map,
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
  batch: define('value linecount fill_with?', batch),
  slice: define('value slices fill_with?', slice),
  zip: variadic('strict?', (values, strict = false) => {
    if (truthy(strict) && new Set(values.map(lengthOf)).size > 1) fail('The lists differ in length.');
    return zip(values, Math.min, null);
  }),
  zip_longest: variadic('fillvalue?', (values, fill = null) => zip(values, Math.max, fill)),
  product: variadic('repeat?', (values, times = 1) =>
    arrangements(repeated(values.map(definedItems), times).flat(), () => true),
  ),
  permutations: define('iterable r?', (value, count = null) =>
    arrangements(repeated(definedItems(value), count ?? lengthOf(value)), (picked, next) => !picked.includes(next)),
  ),
  combinations: define('iterable r', (value, count) =>
    arrangements(repeated(definedItems(value), count), (picked, next) => next > (picked.at(-1) ?? -1)),
  ),
};
