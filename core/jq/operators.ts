import { isList, isObject, type Json } from '../json.ts';
import type { Meter } from './limits.ts';
import type { Operator } from './tree.ts';
import { cannot, compare, JqError, NeedsFullJq, objectOf, wholeNumber } from './values.ts';

type Operation = (left: Json, right: Json, meter: Meter) => Json;

export const OPERATIONS: Readonly<Record<Operator, Operation>> = {
  '==': isEqual,
  '!=': (left, right, meter) => !isEqual(left, right, meter),
  '<': (left, right, meter) => compare(left, right, meter) < 0,
  '<=': (left, right, meter) => compare(left, right, meter) <= 0,
  '>': (left, right, meter) => compare(left, right, meter) > 0,
  '>=': (left, right, meter) => compare(left, right, meter) >= 0,
  '+': add,
  '-': subtract,
  '*': onNumbers((left, right) => left * right),
  '/': onNumbers((left, right) => left / divisor(right)),
  '%': onNumbers((left, right) => (wholeNumber(left) % divisor(wholeNumber(right))) + 0),
};

export function isEqual(left: Json, right: Json, meter: Meter): boolean {
  return left === right || (typeof left === 'object' && typeof right === 'object' && compare(left, right, meter) === 0);
}

export function add(left: Json, right: Json, meter: Meter): Json {
  if (left === null || right === null) return left ?? right;
  if (typeof left === 'number' && typeof right === 'number') return finite(left + right);
  if (typeof left === 'string' && typeof right === 'string') {
    meter.copy(left.length + right.length);
    return left + right;
  }
  if (isList(left) && isList(right)) {
    meter.copy(left.length + right.length);
    return left.concat(right);
  }
  if (!isObject(left) || !isObject(right)) throw cannot('add', left, right);
  const entries = Object.entries(left).concat(Object.entries(right));
  // jq extends a large map in place, where copying it at each step of a `reduce` would take quadratic time.
  if (entries.length > LARGEST_COPIED_MAP) throw new NeedsFullJq();
  meter.step(entries.length);
  return objectOf(entries);
}

const LARGEST_COPIED_MAP = 500;

function subtract(left: Json, right: Json, meter: Meter): Json {
  if (typeof left === 'number' && typeof right === 'number') return finite(left - right);
  if (!isList(left) || !isList(right)) throw cannot('subtract', left, right);
  meter.copy(left.length * (right.length + 1));
  return left.filter((item) => !right.some((other) => isEqual(item, other, meter)));
}

/** On other types these repeat, merge, split or fail, which is rare enough to leave to the full jq. */
function onNumbers(operation: (left: number, right: number) => number): Operation {
  return (left, right) => {
    if (typeof left !== 'number' || typeof right !== 'number') throw new NeedsFullJq();
    return finite(operation(left, right));
  };
}

function divisor(value: number): number {
  if (value === 0) throw new JqError('cannot divide by zero');
  return value;
}

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new NeedsFullJq();
  return value;
}
