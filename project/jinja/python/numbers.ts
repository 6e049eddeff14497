import { Float, integer as narrowed } from '../../values.ts';
import { fail } from '../errors.ts';
import { allowText, LIMITS, limitError, spend } from '../meter.ts';
import { strip } from './text.ts';
import { type Py, wrongType } from './types.ts';

export type Integer = number | bigint;
export type Numeric = Integer | boolean | Float;

const MOST_BITS = Math.ceil(LIMITS.digits * Math.log2(10));
const TOO_LARGE = 1n << BigInt(MOST_BITS);
const PREFIXES: Readonly<Record<string, number>> = { '0b': 2, '0o': 8, '0x': 16 };

export function isNumeric(value: Py): value is Numeric {
  return typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint' || value instanceof Float;
}

export function asNumber(value: Py): number {
  if (value instanceof Float) return value.value;
  return isNumeric(value) ? Number(value) : wrongType(value, 'a number');
}

function tooManyDigits(): never {
  throw limitError(`An integer has more digits than the limit of ${LIMITS.digits}.`);
}

export function integer(value: bigint): Integer {
  spend(20);
  return value >= TOO_LARGE || -value >= TOO_LARGE ? tooManyDigits() : narrowed(value);
}

export function truncate(value: number): Integer {
  return Number.isFinite(value) ? integer(BigInt(Math.trunc(value))) : fail('Infinity and NaN are not integers.');
}

export function calculate(operator: string, left: Numeric, right: Numeric): Py {
  const [a, b] = [asNumber(left), asNumber(right)];
  const divides = operator === '/' || operator === '//' || operator === '%';
  if ((divides && b === 0) || (operator === '**' && a === 0 && b < 0)) fail('Division by zero.');
  if (left instanceof Float || right instanceof Float || operator === '/' || (operator === '**' && b < 0)) {
    return new Float(calculateFloat(operator, a, b));
  }
  if (operator !== '**' && typeof left === 'number' && typeof right === 'number') {
    const result = calculateFloat(operator, a, b);
    if (Number.isSafeInteger(result) && Math.abs(a) < 2 ** 51) return result + 0;
  }
  return integer(calculateInteger(operator, BigInt(left), BigInt(right)));
}

function calculateInteger(operator: string, a: bigint, b: bigint): bigint {
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*') return a * b;
  if (operator === '**') {
    if (a >= -1n && a <= 1n) return a ** (b > 2n ? 2n + (b % 2n) : b);
    return (a.toString(2).length - 2 || 1) * Number(b) > MOST_BITS ? tooManyDigits() : a ** b;
  }
  const remainder = ((a % b) + b) % b;
  return operator === '%' ? remainder : (a - remainder) / b;
}

function calculateFloat(operator: string, a: number, b: number): number {
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*') return a * b;
  if (operator === '/') return a / b;
  if (operator === '**') {
    const power = a ** b;
    const lost = !Number.isFinite(power) && Number.isFinite(a) && Number.isFinite(b);
    return lost ? fail('The power is too large, or not a real number.') : power;
  }
  const rest = a % b;
  const wraps = rest !== 0 && rest < 0 !== b < 0;
  if (operator === '%') return wraps ? rest + b : rest === 0 ? 0 * Math.sign(b) : rest;
  const quotient = Math.round((a - rest) / b - (wraps ? 1 : 0));
  return quotient === 0 ? 0 * (a / b) : quotient;
}

/** Python's `int(text, base)`; undefined if it is no integer. */
export function parseInteger(text: string, base = 10): Integer | undefined {
  const [, sign, body = ''] = /^([-+]?)(.*)$/s.exec(strip(text).toLowerCase()) ?? [];
  const prefixed = PREFIXES[body.slice(0, 2)];
  const radix = base === 0 ? (prefixed ?? 10) : base;
  const digits = prefixed === radix ? body.slice(2).replace(/^_/, '') : body;
  if (digits.length > LIMITS.digits || !/^[\da-z]+(_[\da-z]+)*$/.test(digits) || radix < 2 || radix > 36)
    return undefined;
  let value = 0n;
  for (const character of digits.replaceAll('_', '')) {
    const digit = Number.parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    value = value * BigInt(radix) + BigInt(digit);
  }
  return integer(sign === '-' ? -value : value);
}

/** Python's `float(text)`; undefined if it is no number. */
export function parseDecimal(text: string): number | undefined {
  const word = strip(text)
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[-+]?nan$/.test(word)) return Number.NaN;
  if (/^[-+]?inf(inity)?$/.test(word)) return Number(word.replace(/inf.*/, 'Infinity'));
  return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/.test(word) ? Number(word) : undefined;
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** Python's `repr` of a float. */
export function floatText(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (isNegative(value)) return `-${floatText(-value)}`;
  if (!Number.isFinite(value)) return 'inf';
  if (value !== 0 && (value < 1e-4 || value >= 1e16)) return value.toExponential().replace(/e([-+])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twiceRest = (numerator % denominator) * 2n;
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `|value| × 10^places` rounded from the exact binary value, halves to even. JavaScript rounds halves up. */
export function scaledDigits(value: number | bigint, places: number): bigint {
  if (Math.abs(places) > LIMITS.digits) tooManyDigits();
  allowText(Math.abs(places) * 32);
  let [whole, halvings] = [value < 0 ? -value : value, 0n];
  for (; typeof whole === 'number' && !Number.isInteger(whole); halvings++) whole *= 2;
  const scale = 10n ** BigInt(Math.abs(places));
  return divideToEven(BigInt(whole) * (places > 0 ? scale : 1n), (1n << halvings) * (places < 0 ? scale : 1n));
}

/** Python's `round(value, places)`. */
export function round(value: Numeric, places: number): Py {
  const number = asNumber(value);
  if (value instanceof Float) {
    if (!Number.isFinite(number)) return value;
    return new Float(Number(`${isNegative(number) ? '-' : ''}${scaledDigits(number, places)}e${-places}`));
  }
  if (places >= 0) return integer(BigInt(value));
  return integer(scaledDigits(BigInt(value), places) * 10n ** BigInt(-places) * (number < 0 ? -1n : 1n));
}
