import { Float } from '../../values.ts';
import { fail } from '../errors.ts';
import { allowScan, allowText, shown } from '../meter.ts';
import { asNumber, floatText, isNegative, isNumeric, scaledDigits, truncate } from './numbers.ts';
import { described, escapeCharacter, repr, str } from './print.ts';
import { codePoints, pad, sliceText } from './text.ts';
import { asInteger, asMapping, defined, isMapping, type Py, Tuple, typeName, wrongType } from './types.ts';

/** What `%` and `format` both say about one value. */
interface Spec {
  readonly fill: string;
  readonly align?: string;
  readonly sign?: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string;
  readonly precision?: number;
  readonly type: string;
}

const PERCENT = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;
const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16, d: 10, i: 10, u: 10, n: 10, '': 10 };

/** Python's `template % values`. */
export function percentFormat(template: string, values: Py): string {
  allowScan(template);
  const queue = values instanceof Tuple ? values : [values];
  let [used, length] = [0, 0];
  const next = (): Py =>
    used < queue.length ? (queue[used++] ?? null) : fail('The format has more fields than values.');
  const keyed = (key: string): Py => {
    const value = asMapping(values).get(key);
    return value === undefined ? fail(`The format names ${described(key)}, which it was not given.`) : value;
  };
  const field = (whole: string, key: string | undefined, flags: string, w = '0', p?: string, type = ''): string => {
    if (whole === '%%') return '%';
    const width = w === '*' ? asInteger(next()) : Number(w);
    const precision = p === '*' ? Math.max(0, asInteger(next())) : p === undefined ? undefined : Number(p);
    const left = flags.includes('-') || width < 0;
    const zeros = flags.includes('0') && !left && !'srac'.includes(type);
    const text = percentField(key === undefined ? next() : keyed(key), {
      fill: zeros ? '0' : ' ',
      align: left ? '<' : zeros ? '=' : '>',
      sign: ['+', ' '].find((sign) => flags.includes(sign)),
      alternate: flags.includes('#'),
      width: Math.abs(width),
      precision,
      type,
    });
    length += text.length;
    allowText(length);
    return text;
  };
  const result = template.replace(PERCENT, field);
  const mayBeUnused = isMapping(values) || (Array.isArray(values) && !(values instanceof Tuple));
  return used < queue.length && !mayBeUnused ? fail('The format has fewer fields than values.') : result;
}

function percentField(value: Py, spec: Spec): string {
  if (/[sra]/.test(spec.type)) return formatText(convert(value, spec.type), spec);
  if (spec.type === 'c')
    return formatText(typeof value === 'string' && codePoints(value).length === 1 ? value : character(value), spec);
  if (/[eEfFgG]/.test(spec.type)) return formatFloat(asNumber(value), spec);
  if (!/[diuoxX]/.test(spec.type))
    return fail(`"%${shown(spec.type)}" is not a format.`, 'Write "%%" for a percent sign.');
  const whole = value instanceof Float && /[diu]/.test(spec.type) ? truncate(value.value) : value;
  return isNumeric(whole) && !(whole instanceof Float)
    ? formatInteger(BigInt(whole), spec)
    : wrongType(value, 'an integer');
}

export function convert(value: Py, conversion: string): string {
  if (conversion === 's') return str(value);
  return conversion === 'r' ? repr(value) : repr(value).replace(/\P{ASCII}/gu, escapeCharacter);
}

/** Python's `format(value, spec)`. */
export function formatValue(value: Py, written: string): string {
  if (written === '') return str(value);
  const refuse = (): never => fail(`The format ${described(written)} does not suit ${typeName(defined(value))}.`);
  const [, fill, align, sign, alternate, zero, width, grouping, precision, type = ''] = SPEC.exec(written) ?? refuse();
  const spec: Spec = {
    fill: fill ?? zero ?? ' ',
    align: align ?? (typeof value === 'string' ? '<' : zero ? '=' : '>'),
    sign,
    alternate: alternate !== undefined,
    width: Number(width ?? 0),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
  if (typeof value === 'string') {
    return /^s?$/.test(type) && !sign && !alternate && !grouping && align !== '=' ? formatText(value, spec) : refuse();
  }
  if (!isNumeric(value)) return refuse();
  if (/[eEfFgG%]/.test(type) || (value instanceof Float && /^n?$/.test(type)))
    return formatFloat(asNumber(value), spec);
  if (value instanceof Float || precision !== undefined || !/^[bcdnoxX]?$/.test(type)) return refuse();
  if (grouping === ',' && !/^d?$/.test(type)) return refuse();
  return type === 'c' ? formatText(character(value), spec) : formatInteger(BigInt(value), spec);
}

function character(value: Py): string {
  const code = asInteger(value);
  return code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : fail('No character has that number.');
}

function formatText(text: string, spec: Spec): string {
  return pad(sliceText(text, 0, spec.precision), spec.width, spec.align ?? '<', spec.fill);
}

function formatInteger(value: bigint, spec: Spec): string {
  const radix = RADIXES[spec.type] ?? 10;
  const digits = pad((value < 0n ? -value : value).toString(radix), spec.precision ?? 0, '>', '0');
  const prefix = spec.alternate && radix !== 10 ? `0${spec.type}` : '';
  return layOut({ negative: value < 0n, prefix, digits, rest: '', group: radix === 10 ? 3 : 4 }, spec);
}

function formatFloat(value: number, spec: Spec): string {
  const size = Math.abs(spec.type === '%' ? value * 100 : value);
  const text = (Number.isFinite(size) ? floatDigits(size, spec) : floatText(size)) + (spec.type === '%' ? '%' : '');
  const digits = /^\d*/.exec(text)?.[0] ?? '';
  return layOut({ negative: isNegative(value), prefix: '', digits, rest: text.slice(digits.length), group: 3 }, spec);
}

export function fixed(size: number, places: number): string {
  const digits = String(scaledDigits(size, places)).padStart(places + 1, '0');
  return places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
}

function scientific(size: number, places: number): { mantissa: string; exponent: number } {
  let exponent = Number(size.toExponential(30).split('e')[1]);
  let digits = String(scaledDigits(size, places - exponent)).padStart(places + 1, '0');
  if (digits.length > places + 1) [digits, exponent] = [digits.slice(0, -1), exponent + 1];
  return { mantissa: places > 0 ? `${digits[0]}.${digits.slice(1)}` : digits, exponent };
}

function floatDigits(size: number, { type, precision, alternate }: Spec): string {
  if (type === '' && precision === undefined) return floatText(size).replace(/^\d(?=e)/, alternate ? '$&.' : '$&');
  const places = precision ?? 6;
  const pointed = (text: string): string => (alternate && !text.includes('.') ? `${text}.` : text);
  const power = (exponent: number): string =>
    `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  if (/[fF%]/.test(type)) return pointed(fixed(size, places));
  const significant = /[eE]/.test(type) ? places + 1 : Math.max(1, places);
  const { mantissa, exponent } = scientific(size, significant - 1);
  if (/[eE]/.test(type)) return pointed(mantissa) + power(exponent);
  const short = (text: string): string =>
    alternate || !text.includes('.') ? pointed(text) : text.replace(/\.?0*$/, '');
  if (exponent < -4 || exponent >= significant - (type === '' ? 1 : 0)) return short(mantissa) + power(exponent);
  const plain = short(fixed(size, significant - 1 - exponent));
  return type === '' && !plain.includes('.') ? `${plain}.0` : plain;
}

interface Numeral {
  readonly negative: boolean;
  readonly prefix: string;
  readonly digits: string;
  readonly rest: string;
  readonly group: number;
}

function layOut({ negative, prefix, digits, rest, group }: Numeral, spec: Spec): string {
  const cased = (text: string): string => (/[A-Z]/.test(spec.type) ? text.toUpperCase() : text);
  const head = (negative ? '-' : spec.sign === '-' ? '' : (spec.sign ?? '')) + cased(prefix);
  let whole = digits;
  if (spec.grouping && digits !== '') {
    const room = spec.fill === '0' && spec.align === '=' ? spec.width - head.length - rest.length : 0;
    const filled = pad(digits, room - Math.floor((room - 1) / (group + 1)), '>', '0');
    const first = filled.length % group || group;
    whole = filled.slice(0, first) + filled.slice(first).replace(new RegExp(`.{${group}}`, 'g'), `${spec.grouping}$&`);
  }
  const body = cased(whole + rest);
  if (spec.align === '=') return head + pad(body, spec.width - head.length, '>', spec.fill);
  return pad(head + body, spec.width, spec.align ?? '>', spec.fill);
}
