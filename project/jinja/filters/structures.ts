import { fail } from '../errors.ts';
import { allowItems, nested, spend } from '../meter.ts';
import { getItem } from '../python/access.ts';
import { contains, equals, identity } from '../python/compare.ts';
import { type Builtin, type Builtins, define, variadic } from '../python/functions.ts';
import { IntegerSet } from '../python/integer-set.ts';
import { described } from '../python/print.ts';
import {
  asInteger,
  asKey,
  asMapping,
  asText,
  defined,
  dictOf,
  isMapping,
  itemsOf,
  orUndefined,
  type Py,
  type PyDict,
  truthy,
  tuple,
  wrongType,
} from '../python/types.ts';

const LIST_MERGES: ReadonlyMap<Py, (low: Py[], high: Py[]) => Py[]> = new Map(
  Object.entries({
    replace: (_: Py[], high: Py[]) => high,
    keep: (low: Py[]) => low,
    append: (low: Py[], high: Py[]) => [...low, ...high],
    prepend: (low: Py[], high: Py[]) => [...high, ...low],
    append_rp: (low: Py[], high: Py[]) => [...low.filter((item) => !contains(high, item)), ...high],
    prepend_rp: (low: Py[], high: Py[]) => [...high, ...low.filter((item) => !contains(high, item))],
  }),
);

export function flatten(items: readonly Py[], levels: number | null, skipNulls: boolean, into: Py[] = []): Py[] {
  spend(items.length);
  for (const item of items) {
    if (skipNulls && (defined(item) === null || item === 'None' || item === 'null')) continue;
    if (Array.isArray(item) && (levels ?? 1) >= 1) nested(() => flatten(item, levels && levels - 1, skipNulls, into));
    else if (into.push(item) % 65_536 === 0) allowItems(into.length);
  }
  return into;
}

function merge(low: PyDict, high: PyDict, recursive: boolean, mergeLists: (low: Py[], high: Py[]) => Py[]): PyDict {
  allowItems(low.size + high.size);
  // Ansible returns early, so equal mappings keep the later one's order and no list is doubled.
  if (orUndefined(() => equals(low, high)) === true) return new Map(high);
  const merged = new Map(low);
  for (const [key, value] of high) {
    const old = merged.get(key);
    if (recursive && isMapping(old) && isMapping(value))
      merged.set(
        key,
        nested(() => merge(old, value, true, mergeLists)),
      );
    else merged.set(key, Array.isArray(old) && Array.isArray(value) ? mergeLists(old, value) : value);
  }
  return merged;
}

function required(item: Py, key: Py): Py {
  const value = asMapping(item).get(asKey(key));
  return value === undefined ? fail(`An item has no key ${described(key)}.`) : value;
}

function elementsOf(value: Py): readonly Py[] {
  return isMapping(value)
    ? [...value.values()]
    : Array.isArray(value)
      ? value
      : wrongType(value, 'a list or a mapping');
}

export function distinct(items: readonly Py[], keyOf: (item: Py) => Py = (item) => item): Py[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(identity(keyOf(item))).size);
}

function areSmallIntegers(items: readonly Py[]): items is readonly number[] {
  return items.every((item) => typeof item === 'number' && item >= 0 && item < 2 ** 48);
}

/** Ansible's order is that of Python's hashes. For text it changes from run to run, so there the given order is kept. */
function setOperation(
  name: Exclude<keyof IntegerSet, 'items'>,
  keep: (inFirst: boolean, inSecond: boolean) => boolean,
): Builtin {
  return define('a b', (a, b) => {
    const [left, right] = [itemsOf(a), itemsOf(b)];
    if (areSmallIntegers(left) && areSmallIntegers(right))
      return new IntegerSet(left)[name](new IntegerSet(right)).items;
    const [first, second] = [new Set(left.map(identity)), new Set(right.map(identity))];
    const all = distinct([...left, ...right]);
    return all.filter((item) => keep(first.has(identity(item)), second.has(identity(item))));
  });
}

function subelements(value: Py, path: Py, skipMissing: Py = false): Py {
  const keys = Array.isArray(path) ? path : asText(path).split('.');
  return elementsOf(value).flatMap((element) => {
    let found = element;
    for (const key of keys) {
      if (truthy(skipMissing) && !asMapping(found).has(asKey(key))) return [];
      found = required(found, key);
    }
    if (!Array.isArray(found)) return wrongType(found, 'a list of subelements');
    spend(found.length);
    return found.map((item) => tuple([element, item]));
  });
}

export const STRUCTURE_FILTERS: Builtins = {
  combine: variadic('recursive? list_merge?', (terms, recursive = false, listMerge = 'replace') => {
    const mergeLists =
      LIST_MERGES.get(listMerge) ?? fail(`"list_merge" must be one of ${[...LIST_MERGES.keys()].join(', ')}.`);
    const dicts = flatten(terms, 1, true);
    if (dicts.length === 0) return new Map();
    return dicts.reduceRight((high, low) => merge(asMapping(low), asMapping(high), truthy(recursive), mergeLists));
  }),
  flatten: define('mylist levels? skip_nulls?', (items, levels = null, skipNulls = true) =>
    flatten(itemsOf(items), levels === null ? null : asInteger(levels), truthy(skipNulls)),
  ),
  dict2items: define('mydict key_name? value_name?', (dict, keyName = 'key', valueName = 'value') =>
    [...asMapping(dict)].map(([key, value]) => dictOf({ [asText(keyName)]: key, [asText(valueName)]: value })),
  ),
  items2dict: define('mylist key_name? value_name?', (items, keyName = 'key', valueName = 'value') => {
    if (!Array.isArray(items)) return wrongType(items, 'a list');
    return new Map(items.map((item) => [asKey(required(item, keyName)), required(item, valueName)]));
  }),
  rekey_on_member: define('data key duplicates?', (data, key, duplicates = 'error') => {
    if (duplicates !== 'error' && duplicates !== 'overwrite') fail('"duplicates" must be "error" or "overwrite".');
    const items = elementsOf(data);
    const result = new Map(items.map((item) => [asKey(required(item, key)), item]));
    return result.size < items.length && duplicates === 'error'
      ? fail(`Two items have the same ${described(key)}.`)
      : result;
  }),
  extract: define('item container morekeys?', (key, container, more = null) =>
    [key, ...(more === null ? [] : Array.isArray(more) ? more : [more])].reduce(getItem, container),
  ),
  subelements: define('obj subelements skip_missing?', subelements),
  union: setOperation('union', () => true),
  intersect: setOperation('intersect', (inFirst, inSecond) => inFirst && inSecond),
  difference: setOperation('difference', (_, inSecond) => !inSecond),
  symmetric_difference: setOperation('symmetric_difference', (inFirst, inSecond) => inFirst !== inSecond),
};
