import { createHash } from 'node:crypto';
import { hashSync } from 'bcryptjs';
import { entry } from '../../../core/collections.ts';
import { fail, unsupported } from '../errors.ts';
import { slowByDesign } from '../meter.ts';
import { described } from '../python/print.ts';
import { Random } from '../python/random.ts';
import { asInteger, asText, type Py, truthy } from '../python/types.ts';

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const LONGEST_PASSWORD = 4096;
const UNSTATED_ROUNDS = 5000;

interface Scheme {
  readonly saltSize: number;
  /** The least, Ansible's default, and the most that we compute. */
  readonly rounds: readonly [number, number, number];
  hash(password: string, salt: string, rounds: number, ident: string): string;
}

const bcrypt: Scheme = {
  saltSize: 22,
  rounds: [4, 12, 16],
  hash: (password, salt, rounds, ident) => {
    if (salt.length !== 22 || !/^2[aby]$/.test(ident))
      fail('bcrypt needs a salt of 22 characters, and the ident 2a, 2b or 2y.');
    return hashSync(password, `$${ident}$${String(rounds).padStart(2, '0')}$${salt}`);
  },
};

const SCHEMES: ReadonlyMap<string, Scheme> = new Map([
  ['md5', { saltSize: 8, rounds: [1000, 1000, 1000], hash: md5Crypt }],
  ['sha256', { saltSize: 16, rounds: [1000, 535_000, 5_000_000], hash: shaCrypt.bind(null, 'sha256') }],
  ['sha512', { saltSize: 16, rounds: [1000, 656_000, 5_000_000], hash: shaCrypt.bind(null, 'sha512') }],
  ['bcrypt', bcrypt],
  ['blowfish', bcrypt],
]);

/** Each takes about a second, and a host is rendered several times. */
const hashes = new Map<string, string>();

export function passwordHash(password: Py, type: Py = 'sha512', ...options: Py[]): string {
  const [salt = null, saltSize = null, rounds = null, ident = null] = options;
  const scheme =
    SCHEMES.get(asText(type).replace(/_crypt$/, '')) ?? unsupported(`The password hash ${described(type)}`);
  const [least, usual, most] = scheme.rounds;
  const count = truthy(rounds) ? asInteger(rounds) : usual;
  if (count < least || count > most) fail(`The rounds must be from ${least} to ${most}.`);
  if (asText(password).length > LONGEST_PASSWORD) fail(`The password is longer than ${LONGEST_PASSWORD} characters.`);
  const chosen = truthy(salt)
    ? asText(salt)
    : randomSalt(Math.min(asInteger(saltSize ?? scheme.saltSize), scheme.saltSize));
  if (chosen.length > scheme.saltSize || /[^./\dA-Za-z]/.test(chosen)) {
    fail(`The salt must be up to ${scheme.saltSize} letters, digits, dots and slashes.`);
  }
  const args = [asText(password), chosen, count, asText(ident ?? '2b')] as const;
  return entry(hashes, JSON.stringify([type, args]), () => slowByDesign(() => scheme.hash(...args)));
}

function randomSalt(length: number): string {
  const random = new Random(null);
  return Array.from({ length }, () => random.choose([...ALPHABET])).join('');
}

function digest(algorithm: string, parts: readonly Buffer[]): Buffer {
  const hash = createHash(algorithm);
  for (const part of parts) hash.update(part);
  return hash.digest();
}

/** One part for each bit of `length`, the lowest first. */
function byBits(length: number, one: Buffer, zero: Buffer): Buffer[] {
  return length === 0 ? [] : [...length.toString(2)].reverse().map((bit) => (bit === '1' ? one : zero));
}

function stretch(algorithm: string, start: Buffer, password: Buffer, salt: Buffer, rounds: number): Buffer {
  // The rounds repeat every 42, so what surrounds the last digest is joined once.
  const middles = Array.from({ length: 42 }, (_, round) => [
    ...(round % 3 ? [salt] : []),
    ...(round % 7 ? [password] : []),
  ]);
  const inputs = middles.map((middle, round) =>
    Buffer.concat(round % 2 ? [password, ...middle, start] : [start, ...middle, password]),
  );
  let last = start;
  for (let round = 0; round < rounds; round++) {
    const input = inputs[round % 42] ?? start;
    input.set(last, round % 2 ? input.length - last.length : 0);
    last = createHash(algorithm).update(input).digest();
  }
  return last;
}

/** Each group names the bytes of one number, the highest first. */
function encode(bytes: Buffer, groups: readonly (readonly number[])[]): string {
  return groups
    .flatMap((group) => {
      const number = group.reduce((sum, index) => sum * 256 + (bytes[index] ?? 0), 0);
      return Array.from({ length: group.length + 1 }, (_, place) => ALPHABET[(number >> (6 * place)) & 63]);
    })
    .join('');
}

function md5Crypt(text: string, saltText: string): string {
  const [password, salt] = [Buffer.from(text), Buffer.from(saltText)];
  const filler = Buffer.alloc(password.length, digest('md5', [password, salt, password]));
  const bits = byBits(password.length, Buffer.alloc(1), password.subarray(0, 1));
  const start = digest('md5', [password, Buffer.from('$1$'), salt, filler, ...bits]);
  const groups = [...[0, 1, 2, 3].map((index) => [index, index + 6, index + 12]), [4, 10, 5], [11]];
  return `$1$${saltText}$${encode(stretch('md5', start, password, salt, 1000), groups)}`;
}

function shaCrypt(algorithm: 'sha256' | 'sha512', text: string, saltText: string, rounds: number): string {
  const [password, salt] = [Buffer.from(text), Buffer.from(saltText)];
  const alternate = digest(algorithm, [password, salt, password]);
  const bits = byBits(password.length, alternate, password);
  const start = digest(algorithm, [password, salt, Buffer.alloc(password.length, alternate), ...bits]);
  const spread = (part: Buffer, times: number): Buffer =>
    Buffer.alloc(part.length, digest(algorithm, Array(times).fill(part)));
  const last = stretch(algorithm, start, spread(password, password.length), spread(salt, 16 + (start[0] ?? 0)), rounds);
  const [id, third, turn, rest] = algorithm === 'sha256' ? [5, 10, 2, [31, 30]] : [6, 21, 1, [63]];
  const groups = Array.from({ length: third }, (_, index) =>
    [0, 1, 2].map((place) => index + ((place + index * turn) % 3) * third),
  );
  return `$${id}$${rounds === UNSTATED_ROUNDS ? '' : `rounds=${rounds}$`}${saltText}$${encode(last, [...groups, rest])}`;
}
