import { compareText } from '../../../core/collections.ts';
import { Float } from '../../values.ts';
import { fail } from '../errors.ts';
import { nested, spend } from '../meter.ts';
import type { Comparison } from '../syntax/ast.ts';
import { isNumeric, type Numeric } from './numbers.ts';
import { joinEach } from './print.ts';
import { asKey, asText, defined, isMapping, itemsOf, type Py, PyObject, Tuple, typeName } from './types.ts';

function magnitude(value: Numeric): number | bigint {
  return value instanceof Float ? value.value : typeof value === 'boolean' ? Number(value) : value;
}

function ranks(a: Py, b: Py): [Py, Py] | undefined {
  if (!(a instanceof PyObject && b instanceof PyObject) || a.typeName !== b.typeName) return undefined;
  return a.rank && b.rank && [a.rank(), b.rank()];
}

function areSequences(a: Py[], b: Py): b is Py[] {
  return Array.isArray(b) && a instanceof Tuple === b instanceof Tuple;
}

export function equals(a: Py, b: Py): boolean {
  spend(typeof a === 'string' ? 1 + (a.length >> 8) : 1);
  defined(a);
  defined(b);
  if (isNumeric(a) && isNumeric(b)) return order(a, b) === 0;
  if (a === b) return true;
  if (Array.isArray(a)) {
    return (
      areSequences(a, b) && a.length === b.length && nested(() => a.every((item, i) => equals(item, b[i] ?? null)))
    );
  }
  if (isMapping(a) && isMapping(b)) {
    return (
      a.size === b.size && nested(() => [...a].every(([key, item]) => b.has(key) && equals(item, b.get(key) ?? null)))
    );
  }
  const ranked = ranks(a, b);
  return ranked !== undefined && equals(...ranked);
}

/** Negative, zero or positive; NaN where a number is NaN. */
export function order(a: Py, b: Py): number {
  spend(typeof a === 'string' ? 1 + (a.length >> 8) : 1);
  if (isNumeric(a) && isNumeric(b)) {
    const [x, y] = [magnitude(a), magnitude(b)];
    return x < y ? -1 : x > y ? 1 : x <= y ? 0 : Number.NaN;
  }
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (Array.isArray(a) && areSequences(a, b)) {
    const index = a.findIndex((item, i) => i < b.length && !equals(item, b[i] ?? null));
    return index < 0 ? a.length - b.length : nested(() => order(a[index] ?? null, b[index] ?? null));
  }
  const ranked = ranks(a, b);
  if (ranked) return order(...ranked);
  const hint = typeof a === 'string' || typeof b === 'string' ? 'Turn text into a number with "| int".' : undefined;
  return fail(`Cannot put ${typeName(defined(a))} and ${typeName(defined(b))} in order.`, hint);
}

export function contains(container: Py, item: Py): boolean {
  if (typeof container === 'string') {
    spend(container.length >> 6);
    return container.includes(asText(item));
  }
  if (isMapping(container)) return container.has(asKey(item));
  return itemsOf(container).some((held) => equals(held, item));
}

export function compare(operator: Comparison, a: Py, b: Py): boolean {
  if (operator === '==' || operator === '!=') return equals(a, b) === (operator === '==');
  if (operator === 'in' || operator === 'not in') return contains(b, a) === (operator === 'in');
  const sign = order(a, b);
  return operator === '<' ? sign < 0 : operator === '<=' ? sign <= 0 : operator === '>' ? sign > 0 : sign >= 0;
}

export function sorted<T extends Py>(
  items: readonly T[],
  keyOf: (item: T) => Py = (item) => item,
  reverse = false,
): T[] {
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (reverse ? order(b.key, a.key) : order(a.key, b.key)))
    .map(({ item }) => item);
}

/** Text that is the same for equal values, so that they can be found without comparing each pair. */
export function identity(value: Py): string {
  spend();
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (isNumeric(value)) return String(magnitude(value));
  if (Array.isArray(value)) return `${typeName(value)}(${joinEach(value, identity, ',')})`;
  if (isMapping(value)) {
    const entries = nested(() => [...value].map((pair) => joinEach(pair, identity, ':')));
    return `{${joinEach(entries.sort(), String, ',')}}`;
  }
  return typeName(defined(value)) + (value instanceof PyObject && value.rank ? identity(value.rank()) : '');
}
