import { createHash, getHashes } from 'node:crypto';
import { fail, unsupported } from '../errors.ts';
import { Bytes } from '../python/bytes.ts';
import { type Builtins, define } from '../python/functions.ts';
import { integer } from '../python/numbers.ts';
import { described, str } from '../python/print.ts';
import { Random } from '../python/random.ts';
import { asInteger, asText, itemsOf, type Py, truthy } from '../python/types.ts';
import { passwordHash } from './crypt.ts';

const ANSIBLE_NAMESPACE = '361e6d51-faec-444a-9079-341386da8e2e';
const HASH_NAMES: ReadonlyMap<string, string> = new Map([
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);

function bytesOf(value: Py, encoding: Py = 'utf-8'): Buffer {
  return (value instanceof Bytes ? value : Bytes.encode(str(value), asText(encoding))).data;
}

function hash(value: Py, type: Py = 'sha1'): string {
  const written = asText(type).toLowerCase().replace('_', '-');
  const name = HASH_NAMES.get(written) ?? written;
  if (!getHashes().includes(name)) unsupported(`The hash ${described(type)}`);
  return createHash(name).update(bytesOf(value)).digest('hex');
}

function toUuid(value: Py, namespace: Py = ANSIBLE_NAMESPACE): string {
  const digits = asText(namespace).replace(/[{}-]/g, '');
  if (!/^[\da-f]{32}$/i.test(digits)) fail(`${described(namespace)} is not a UUID.`);
  const bytes = createHash('sha1').update(digits, 'hex').update(bytesOf(value)).digest();
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function decodeBase64(value: Py, encoding: Py = 'utf-8', urlSafe: Py = false): string {
  const text = bytesOf(value)
    .toString('latin1')
    .replace(truthy(urlSafe) ? /[^\w+/=-]/g : /[^A-Za-z\d+/=]/g, '');
  const digits = text.replaceAll('=', '').length;
  if (digits % 4 === 1 || text.length < Math.ceil(digits / 4) * 4) fail('The text is not valid base64.');
  return new Bytes(Buffer.from(text, 'base64')).decode(asText(encoding));
}

function random(end: Py, start: Py = null, step: Py = null, seed: Py = null): Py {
  const generator = new Random(seed);
  if (typeof end !== 'number' && typeof end !== 'bigint') {
    if (truthy(start) || truthy(step)) fail('"start" and "step" need a number to choose below.');
    return generator.choose(itemsOf(end)) ?? null;
  }
  const [from, stride] = [BigInt(asInteger(start ?? 0)), BigInt(asInteger(step ?? 1) || 1)];
  return integer(from + stride * generator.below((BigInt(end) - from + stride + (stride > 0n ? -1n : 1n)) / stride));
}

export const ENCODING_FILTERS: Builtins = {
  b64encode: define('string encoding? urlsafe?', (value, encoding, urlSafe = false) => {
    const text = bytesOf(value, encoding).toString('base64');
    return truthy(urlSafe) ? text.replaceAll('+', '-').replaceAll('/', '_') : text;
  }),
  b64decode: define('string encoding? urlsafe?', decodeBase64),
  hash: define('data hashtype?', hash),
  md5: define('data', (value) => hash(value, 'md5')),
  sha1: define('data', hash),
  checksum: define('data', hash),
  password_hash: define('password hashtype? salt? salt_size? rounds? ident?', passwordHash),
  to_uuid: define('string namespace?', toUuid),
  random: define('end start? step? seed?', random),
  shuffle: define('mylist seed?', (items, seed = null) =>
    new Random(truthy(seed) ? seed : null).shuffled(itemsOf(items)),
  ),
};
