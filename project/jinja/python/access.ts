import { Float } from '../../values.ts';
import { fail } from '../errors.ts';
import { allowItems, LIMITS, spend } from '../meter.ts';
import { DICT_METHODS, LIST_METHODS, TUPLE_METHODS } from './collection-methods.ts';
import { type Builtin, type Builtins, define, methodOf } from './functions.ts';
import { asNumber, floatText, integer, isNumeric } from './numbers.ts';
import { likeSequence } from './operators.ts';
import { described } from './print.ts';
import { STRING_METHODS } from './string-methods.ts';
import { codePoints, sliceText } from './text.ts';
import { asInteger, isMapping, itemsOf, type Py, PyObject, Tuple, typeName, Undefined, wrongType } from './types.ts';

function bitwise(run: (a: bigint, b: bigint) => bigint): Builtin {
  const exact = (value: Py): bigint => (typeof value === 'bigint' ? value : BigInt(asInteger(value)));
  return define('self other', (a, b) => integer(run(exact(a), exact(b))));
}

function shiftCount(count: bigint): bigint {
  return count >= 0n && count <= LIMITS.digits * 4 ? count : fail('The shift is negative or too large.');
}

/** Ansible's sandbox lets these through, since Jinja has no operators for bits. */
const INTEGER_METHODS: Builtins = {
  __and__: bitwise((a, b) => a & b),
  __or__: bitwise((a, b) => a | b),
  __xor__: bitwise((a, b) => a ^ b),
  __lshift__: bitwise((a, b) => a << shiftCount(b)),
  __rshift__: bitwise((a, b) => a >> shiftCount(b)),
  bit_length: define('self', (value) => BigInt(String(value)).toString(2).replace(/^-|^0/, '').length),
};

const FLOAT_METHODS: Builtins = { is_integer: define('self', (value) => Number.isInteger(asNumber(value))) };

export function attributeOf(value: Py, name: string): Py | undefined {
  if (isMapping(value)) return methodOf(DICT_METHODS, name, value);
  if (typeof value === 'string') return methodOf(STRING_METHODS, name, value);
  if (value instanceof Tuple) {
    return value.fields?.includes(name) ? value[value.fields.indexOf(name)] : methodOf(TUPLE_METHODS, name, value);
  }
  if (Array.isArray(value)) return methodOf(LIST_METHODS, name, value);
  if (value instanceof PyObject) return value.attribute?.(name);
  if (value instanceof Float) return methodOf(FLOAT_METHODS, name, value);
  return isNumeric(value)
    ? methodOf(INTEGER_METHODS, name, typeof value === 'boolean' ? Number(value) : value)
    : undefined;
}

function itemOf(value: Py, key: Py): Py | undefined {
  if (isMapping(value)) {
    if (key instanceof Float) return value.get(value.has(key.value) ? key.value : floatText(key.value));
    return typeof key === 'object' && key !== null ? undefined : value.get(key);
  }
  if (typeof key !== 'number' && typeof key !== 'boolean') return undefined;
  if (typeof value === 'string') {
    spend(value.length >> 6);
    return codePoints(value).at(Number(key));
  }
  return (Array.isArray(value) ? value : value instanceof PyObject ? value.items?.() : undefined)?.at(Number(key));
}

export function missing(value: Py, key: Py): Undefined {
  const what = isMapping(value) ? 'key' : typeof key === 'string' ? 'attribute' : 'item';
  const message = `The ${typeName(value)} has no ${what} ${described(key)}.`;
  return Undefined.among(message, typeof key === 'string' ? key : '', () => (isMapping(value) ? value.keys() : []));
}

/** `value.name`: a method comes before a key. */
export function getAttribute(value: Py, name: string): Py {
  if (value instanceof Undefined) return value;
  let found = attributeOf(value, name);
  if (found === undefined) found = itemOf(value, name);
  return found === undefined ? missing(value, name) : found;
}

/** `value[key]`: a key comes before a method. */
export function getItem(value: Py, key: Py): Py {
  if (value instanceof Undefined) return value;
  if (key instanceof Undefined) return key;
  let found = itemOf(value, key);
  if (found === undefined && typeof key === 'string') found = attributeOf(value, key);
  return found === undefined ? missing(value, key) : found;
}

export function getSlice(value: Py, [start = null, stop = null, stride = null]: readonly Py[]): Py {
  if (value instanceof Undefined) return value;
  if (isMapping(value)) return wrongType(value, 'a list or a string to slice');
  const step = asInteger(stride ?? 1) || fail('The step of a slice cannot be zero.');
  const [from, to] = [start, stop].map((bound) => (bound === null ? undefined : asInteger(bound)));
  if (typeof value === 'string' && step === 1) {
    spend(value.length >> 6);
    return sliceText(value, from, to);
  }
  const items = itemsOf(value);
  allowItems(items.length);
  const mirrored = (bound: number | undefined): number | undefined => (bound === undefined ? bound : -1 - bound);
  const span = step > 0 ? items.slice(from, to) : items.toReversed().slice(mirrored(from), mirrored(to));
  const picked = span.filter((_, index) => index % step === 0);
  return typeof value === 'string' ? picked.join('') : likeSequence(value, picked);
}
