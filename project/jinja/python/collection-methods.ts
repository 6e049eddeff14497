import { fail } from '../errors.ts';
import { allowItems, LIMITS, spend } from '../meter.ts';
import { equals, sorted } from './compare.ts';
import { type Builtin, type Builtins, define, variadic } from './functions.ts';
import { described } from './print.ts';
import {
  asInteger,
  asKey,
  asMapping,
  isMapping,
  itemsOf,
  type Named,
  type Py,
  type PyDict,
  truthy,
  tuple,
  wrongType,
} from './types.ts';

function listMethod(signature: string, run: (list: Py[], ...args: Py[]) => Py): Builtin {
  return define(`self ${signature}`.trim(), (list, ...args) =>
    Array.isArray(list) ? run(list, ...args) : wrongType(list, 'a list'),
  );
}

/** A method that changes the list, and gives None. */
function changing(signature: string, change: (list: Py[], ...args: Py[]) => unknown): Builtin {
  return listMethod(signature, (list, ...args) => {
    change(list, ...args);
    if (list.length > LIMITS.items) allowItems(list.length);
    return null;
  });
}

function dictMethod(signature: string, run: (dict: PyDict, ...args: Py[]) => Py): Builtin {
  return define(`self ${signature}`.trim(), (dict, ...args) => run(asMapping(dict), ...args));
}

function indexIn(list: readonly Py[], wanted: Py, start = 0): number {
  const from = start < 0 ? start + list.length : start;
  const index = list.findIndex((item, at) => at >= from && equals(item, wanted));
  return index < 0 ? fail(`${described(wanted)} is not in the list.`) : index;
}

function splice(list: Py[], start: number, count: number, ...items: Py[]): Py[] {
  spend(list.length >> 4);
  return list.splice(start, count, ...items);
}

export function pairsOf(dict: PyDict): Py[][] {
  return [...dict].map(tuple);
}

export function unpack(value: Py, count: number): readonly Py[] {
  const items = itemsOf(value);
  return items.length === count ? items : fail(`Expected ${count} values to unpack, but got ${items.length}.`);
}

/** Python's `dict.update`. */
export function update(dict: PyDict, [source, ...extra]: readonly Py[], named: Named): PyDict {
  if (extra.length > 0) fail('Expected one mapping, but got several.');
  const pairs =
    source === undefined ? [] : isMapping(source) ? [...source] : itemsOf(source).map((pair) => unpack(pair, 2));
  spend(pairs.length);
  for (const [key = null, value = null] of [...pairs, ...named]) dict.set(asKey(key), value);
  if (dict.size > LIMITS.items) allowItems(dict.size);
  return dict;
}

export const TUPLE_METHODS: Builtins = {
  index: listMethod('value start?', (list, wanted, start = 0) => indexIn(list, wanted, asInteger(start))),
  count: listMethod('value', (list, wanted) => list.filter((item) => equals(item, wanted)).length),
};

export const LIST_METHODS: Builtins = {
  ...TUPLE_METHODS,
  append: changing('object', (list, item) => list.push(item)),
  extend: changing('iterable', (list, items) => {
    for (const item of [...itemsOf(items)]) list.push(item);
  }),
  insert: changing('index object', (list, index, item) => splice(list, asInteger(index), 0, item)),
  remove: changing('value', (list, item) => splice(list, indexIn(list, item), 1)),
  clear: changing('', (list) => list.splice(0)),
  reverse: changing('', (list) => {
    spend(list.length);
    list.reverse();
  }),
  sort: variadic('reverse?', ([list = null], reverse = false) => {
    Object.assign(itemsOf(list), sorted(itemsOf(list), undefined, truthy(reverse)));
    return null;
  }),
  pop: listMethod('index?', (list, index = -1) => {
    if (list.at(asInteger(index)) === undefined) fail('There is no such item to pop.');
    return splice(list, asInteger(index), 1)[0] ?? null;
  }),
  copy: listMethod('', (list) => [...list]),
};

export const DICT_METHODS: Builtins = {
  keys: dictMethod('', (dict) => [...dict.keys()]),
  values: dictMethod('', (dict) => [...dict.values()]),
  items: dictMethod('', pairsOf),
  get: dictMethod('key default?', (dict, key, fallback = null) =>
    dict.has(asKey(key)) ? (dict.get(asKey(key)) ?? null) : fallback,
  ),
  copy: dictMethod('', (dict) => update(new Map(), [dict], new Map())),
  update: ([dict = null, ...args], named) => {
    update(asMapping(dict), args, named);
    return null;
  },
  setdefault: dictMethod('key default?', (dict, key, fallback = null) => {
    if (!dict.has(asKey(key))) dict.set(asKey(key), fallback);
    return dict.get(asKey(key)) ?? null;
  }),
  pop: dictMethod('key default?', (dict, key, fallback?: Py) => {
    const value = dict.has(asKey(key)) ? dict.get(asKey(key)) : fallback;
    dict.delete(asKey(key));
    return value === undefined ? fail(`The mapping has no key ${described(key)}.`) : value;
  }),
  popitem: dictMethod('', (dict) => {
    spend(dict.size);
    const last = [...dict].at(-1) ?? fail('The mapping is empty.');
    dict.delete(last[0]);
    return tuple(last);
  }),
  clear: dictMethod('', (dict) => {
    dict.clear();
    return null;
  }),
};
