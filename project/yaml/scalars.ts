import { Float, integer, Timestamp, type Value } from '../values.ts';

/** What an unquoted scalar means. */
export type Resolver = (text: string) => Value;

/** Longer runs of digits stay text: Python refuses them, and converting them takes quadratic time. */
const LONGEST_NUMBER = 4300;

function spellings(value: Value, ...words: string[]): [string, Value][] {
  return words.flatMap((word) =>
    [word, word.toUpperCase(), word.replace(/[a-z]/, (first) => first.toUpperCase())].map((form): [string, Value] => [
      form,
      value,
    ]),
  );
}

const CORE_WORDS = new Map([
  ...spellings(null, '', '~', 'null'),
  ...spellings(true, 'true'),
  ...spellings(false, 'false'),
  ...spellings(new Float(Number.POSITIVE_INFINITY), '.inf', '+.inf'),
  ...spellings(new Float(Number.NEGATIVE_INFINITY), '-.inf'),
  ...['.nan', '.NaN', '.NAN'].map((word): [string, Value] => [word, new Float(Number.NaN)]),
]);
const ANSIBLE_WORDS = new Map([...CORE_WORDS, ...spellings(true, 'yes', 'on'), ...spellings(false, 'no', 'off')]);

function resolver(words: ReadonlyMap<string, Value>, numeric: Resolver): Resolver {
  return (text) => {
    const word = text.length <= 5 ? words.get(text) : undefined;
    if (word !== undefined) return word;
    return text.charCodeAt(0) <= 0x39 && text.length <= LONGEST_NUMBER ? numeric(text) : text;
  };
}

/** YAML 1.2, which holds JSON. */
export const resolveCore: Resolver = resolver(CORE_WORDS, (text) => {
  if (/^(?:[-+]?\d+|0o[0-7]+|0x[\da-fA-F]+)$/.test(text)) return integer(BigInt(text));
  return /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/.test(text) ? new Float(Number(text)) : text;
});

const INTEGER = /^[-+]?(?:0b_*[01][01_]*|0[0-7_]*|0x_*[\da-fA-F][\da-fA-F_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT = /^(?:(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?)(:\d\d:\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?)(?<!Z(?=:))(:\d\d)?)?$/;

/** YAML 1.1 as PyYAML reads it: `yes`, octal `0644`, and `22:22` in base 60. */
export const resolveAnsible: Resolver = resolver(ANSIBLE_WORDS, (text) => {
  const isInteger = INTEGER.test(text);
  if (!isInteger && !FLOAT.test(text)) return timestamp(text) ?? text;
  const negative = text.startsWith('-');
  const places = text.replace(/^[-+]|_/g, '').split(':');
  if (!isInteger) {
    const size = places.reduce((sum, place) => sum * 60 + Number(place), 0);
    return new Float(negative ? -size : size);
  }
  if (places.length === 1) places[0] = places.join().replace(/^0(?=\d)/, '0o');
  const size = places.reduce((sum, place) => sum * 60n + BigInt(place), 0n);
  return integer(negative ? -size : size);
});

function timestamp(text: string): Timestamp | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year, month = '', day = '', hour = '', rest, fraction = '', zone, zoneMinutes = ':00'] = match;
  const two = (digits: string): string => digits.padStart(2, '0');
  const micro = fraction.slice(0, 6).padEnd(6, '0');
  const offset = zone === undefined ? '' : zone === 'Z' ? '+00:00' : `${zone[0]}${two(zone.slice(1))}${zoneMinutes}`;
  const time = `${two(hour)}${rest}${Number(micro) > 0 ? `.${micro}` : ''}`;
  return new Timestamp(`${year}-${two(month)}-${two(day)}T${time}${offset.replace('-00:00', '+00:00')}`);
}
