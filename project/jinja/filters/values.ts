import { Float } from '../../values.ts';
import { fail } from '../errors.ts';
import { shown } from '../meter.ts';
import { attributeOf, missing } from '../python/access.ts';
import { equals } from '../python/compare.ts';
import { fixed } from '../python/format.ts';
import { type Builtins, define, takingUndefined } from '../python/functions.ts';
import {
  asNumber,
  calculate,
  integer,
  isNumeric,
  parseDecimal,
  parseInteger,
  round,
  scaledDigits,
  truncate,
} from '../python/numbers.ts';
import { described, str } from '../python/print.ts';
import { asInteger, asText, type Py, truthy, typeName, Undefined, wrongType } from '../python/types.ts';

const SIZE_LETTERS = 'BKMGTPEZY';
const SIZE_WORDS = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zeta', 'yotta'];

function toFloat(value: Py): number | undefined {
  return typeof value === 'string' ? parseDecimal(value) : isNumeric(value) ? asNumber(value) : undefined;
}

function toInteger(value: Py, fallback: Py = 0, base: Py = 10): Py {
  if (typeof value === 'bigint') return value;
  const exact = typeof value === 'string' ? parseInteger(value, asInteger(base)) : undefined;
  const number = toFloat(value);
  return exact ?? (number !== undefined && Number.isFinite(number) ? truncate(number) : fallback);
}

function roundFilter(value: Py, precision: Py = 0, method: Py = 'common'): Py {
  if (!isNumeric(value)) return wrongType(value, 'a number');
  if (method === 'common') return round(value, asInteger(precision));
  if (method !== 'ceil' && method !== 'floor') return fail('The method must be "common", "ceil" or "floor".');
  const scale = asNumber(calculate('**', 10, asInteger(precision)));
  return new Float((Math[method](asNumber(value) * scale) + 0) / scale);
}

function real(value: number): Float {
  return Number.isFinite(value) ? new Float(value) : fail('The result is not a real number.');
}

function withPlaces(value: number, places: number): string {
  return (value < 0 ? '-' : '') + fixed(Math.abs(real(value).value), places);
}

function fileSize(value: Py, binary: Py = false): string {
  const bytes = toFloat(value) ?? wrongType(value, 'a number');
  const base = truthy(binary) ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncate(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power++;
  const letter = SIZE_LETTERS.charAt(power);
  return `${withPlaces((base * bytes) / base ** (power + 1), 1)} ${base === 1024 ? `${letter}i` : letter.replace('K', 'k')}B`;
}

function humanReadable(size: Py, isBits: Py = false, unit: Py = null): string {
  const fits = (power: number): boolean =>
    unit === null ? asNumber(size) >= 1024 ** power : asText(unit).toUpperCase() === SIZE_LETTERS[power];
  const power = [8, 7, 6, 5, 4, 3, 2, 1].find(fits) ?? 0;
  const word = truthy(isBits) ? 'bits' : 'Bytes';
  return `${withPlaces(asNumber(size) / 1024 ** power, 2)} ${power > 0 ? SIZE_LETTERS.charAt(power) + word.charAt(0) : word}`;
}

function humanToBytes(size: Py, defaultUnit: Py = null, isBits: Py = false): Py {
  const refuse = (): never => fail(`${described(size)} is not a size in ${truthy(isBits) ? 'bits' : 'bytes'}.`);
  const [, number, written] = /^(\d{1,300}(?:\.\d+)?|\.\d+)\s*([A-Za-z]+)?$/.exec(str(size).trimEnd()) ?? refuse();
  const unit = written ?? (defaultUnit === null ? 'B' : asText(defaultUnit));
  const letter = unit.charAt(0).toUpperCase();
  const power = SIZE_LETTERS.indexOf(letter);
  const [short, long] = truthy(isBits) ? ['b', 'bit'] : ['B', 'byte'];
  const known =
    unit.length === 1 || (power > 0 && unit === letter + short) || unit.toLowerCase() === SIZE_WORDS[power] + long;
  return power >= 0 && known ? integer(scaledDigits(real(Number(number) * 1024 ** power).value, 0)) : refuse();
}

const defaultFilter = takingUndefined(
  define('value default_value? boolean?', (value, fallback = '', boolean = false) => {
    if (typeof boolean !== 'boolean') return wrongType(boolean, 'true or false as the second argument of "default"');
    return value instanceof Undefined || (boolean && !truthy(value)) ? fallback : value;
  }),
);

export const VALUE_FILTERS: Builtins = {
  default: defaultFilter,
  d: defaultFilter,
  mandatory: takingUndefined(
    define('a msg?', (value, message = null) => {
      if (!(value instanceof Undefined)) return value;
      return fail(
        message === null ? `A mandatory value is missing: ${value.message}` : shown(str(message)),
        value.hint(),
      );
    }),
  ),
  ternary: takingUndefined(
    define('value true_val false_val none_val?', (value, yes, no, none = null) => {
      if (value === null && none !== null) return none;
      return truthy(value) ? yes : no;
    }),
  ),
  type_debug: takingUndefined(
    define('obj', (value) => (value instanceof Undefined ? 'UndefinedMarker' : typeName(value))),
  ),
  attr: define('obj name', (value, name) => {
    const found = attributeOf(value, asText(name));
    return found === undefined ? missing(value, name) : found;
  }),
  bool: define('value', (value) => (typeof value === 'string' ? /^(yes|on|true|1)$/i.test(value) : equals(value, 1))),
  string: define('value', str),
  int: define('value default? base?', toInteger),
  float: define('value default?', (value, fallback = new Float(0)) => {
    const number = toFloat(value);
    return number === undefined ? fallback : new Float(number);
  }),
  abs: define('x', (value) => {
    if (value instanceof Float) return new Float(Math.abs(value.value));
    return isNumeric(value) ? calculate('*', value, asNumber(value) < 0 ? -1 : 1) : wrongType(value, 'a number');
  }),
  round: define('value precision? method?', roundFilter),
  log: define('x base?', (value, base = new Float(Math.E)) =>
    real(asNumber(base) === 10 ? Math.log10(asNumber(value)) : Math.log(asNumber(value)) / Math.log(asNumber(base))),
  ),
  pow: define('x y', (value, power) => real(asNumber(value) ** asNumber(power))),
  root: define('x base?', (value, base = 2) =>
    real(asNumber(base) === 2 ? Math.sqrt(asNumber(value)) : asNumber(value) ** (1 / asNumber(base))),
  ),
  filesizeformat: define('value binary?', fileSize),
  human_readable: define('size isbits? unit?', humanReadable),
  human_to_bytes: define('size default_unit? isbits?', humanToBytes),
};
