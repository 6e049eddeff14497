import { fail } from '../errors.ts';
import { allowItems, allowText } from '../meter.ts';
import type { Arithmetic } from '../syntax/ast.ts';
import { percentFormat } from './format.ts';
import { calculate, isNumeric } from './numbers.ts';
import { repeat } from './text.ts';
import { asInteger, defined, type Py, PyObject, Tuple, tuple, typeName } from './types.ts';

export function operate(operator: Arithmetic, left: Py, right: Py): Py {
  if (isNumeric(left) && isNumeric(right)) return calculate(operator, left, right);
  if (operator === '%' && typeof left === 'string') return percentFormat(left, right);
  const result =
    (operator === '+' ? concatenate(left, right) : undefined) ??
    (operator === '*' ? (multiply(left, right) ?? multiply(right, left)) : undefined) ??
    (left instanceof PyObject ? left.operate?.(operator, right, false) : undefined) ??
    (right instanceof PyObject ? right.operate?.(operator, left, true) : undefined);
  if (result !== undefined) return result;
  const hasText = typeof left === 'string' || typeof right === 'string';
  const hint = hasText ? 'Join text with "~", or turn it into a number with "| int".' : undefined;
  return fail(`Cannot apply "${operator}" to ${typeName(defined(left))} and ${typeName(defined(right))}.`, hint);
}

function concatenate(left: Py, right: Py): Py | undefined {
  if (typeof left === 'string' && typeof right === 'string') {
    allowText(left.length + right.length);
    return left + right;
  }
  if (!Array.isArray(left) || !Array.isArray(right) || left instanceof Tuple !== right instanceof Tuple)
    return undefined;
  allowItems(left.length + right.length);
  return likeSequence(left, left.concat(right));
}

function multiply(sequence: Py, times: Py): Py | undefined {
  if (!isNumeric(times)) return undefined;
  if (typeof sequence === 'string') return repeat(sequence, asInteger(times));
  if (!Array.isArray(sequence)) return undefined;
  const length = sequence.length * Math.max(0, asInteger(times));
  allowItems(length);
  return likeSequence(
    sequence,
    Array.from({ length }, (_, index) => sequence[index % sequence.length] ?? null),
  );
}

export function likeSequence(model: Py, items: Py[]): Py[] {
  return model instanceof Tuple ? tuple(items) : items;
}
