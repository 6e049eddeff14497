import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Decrypter, Encrypter } from 'age-encryption';
import { isObject, parsed } from '../../core/json.ts';
import { Refusal } from './refusal.ts';

// A bundle is three lines and an age file: the format, the signature of all that follows it, and the header.

const BUNDLE_FORMAT = 1;
/** Of a bundle, and of what it unpacks to. */
export const MOST_BYTES = 288 * 2 ** 20;

const MAGIC = 'ordain-bundle ';
const SIGNER_PREFIX = 'ed25519:';
export const SIGNER = /^ed25519:[\w-]{43}$/;
const SIGNATURE_LINE = 89;

/** It is signed, and not encrypted. */
export interface Header {
  readonly project: string;
  readonly host: string;
  /** When it was made, in milliseconds. A later bundle has a higher one. */
  readonly serial: number;
}

export function signerOf(key: KeyObject): string {
  return SIGNER_PREFIX + createPublicKey(key).export({ format: 'jwk' }).x;
}

export async function seal(header: Header, payload: Buffer, recipient: string, key: KeyObject): Promise<Buffer> {
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  const first = Buffer.from(`${MAGIC}${BUNDLE_FORMAT}\n`);
  const rest = [Buffer.from(`${JSON.stringify(header)}\n`), await encrypter.encrypt(gzipSync(payload, { level: 3 }))];
  const signature = sign(null, Buffer.concat([first, ...rest]), key).toString('base64');
  return Buffer.concat([first, Buffer.from(`${signature}\n`), ...rest]);
}

/** Of the bytes, only the first line and the signature are looked at before the signature has been verified. */
export function verified(bundle: Buffer, signers: readonly string[]): { header: Header; ciphertext: Buffer } {
  const [first, format] = /^ordain-bundle (\d{1,6})\n/.exec(bundle.toString('latin1', 0, 32)) ?? [];
  if (!first) {
    const hint = "Does the address lead to an error page, or an index? A folder's address ends with a slash.";
    throw new Refusal('not_a_bundle', 'This is not a bundle.', hint);
  }
  if (format !== String(BUNDLE_FORMAT)) {
    const message = `The bundle has format ${format}, and this version of Ordain reads format ${BUNDLE_FORMAT}.`;
    throw new Refusal('unknown_format', message, 'Bring Ordain up to date on this host, with "ordain apply".');
  }
  const line = bundle.toString('latin1', first.length, first.length + SIGNATURE_LINE);
  const signature = Buffer.from(line, 'base64');
  const rest = bundle.subarray(first.length + SIGNATURE_LINE);
  const signed = Buffer.concat([bundle.subarray(0, first.length), rest]);
  const isBy = (signer: string): boolean => {
    const key = createPublicKey({
      format: 'jwk',
      key: { kty: 'OKP', crv: 'Ed25519', x: signer.slice(SIGNER_PREFIX.length) },
    });
    return verify(null, signed, key, signature);
  };
  if (line !== `${signature.toString('base64')}\n` || !signers.some(isBy)) {
    const message = 'The bundle is not signed by a key that this host trusts, or was altered or cut short since.';
    throw new Refusal(
      'bad_signature',
      message,
      'A new signing key must reach the host in a bundle that an old one signs.',
    );
  }
  const end = rest.indexOf('\n');
  return { header: headerIn(rest.toString('utf8', 0, Math.max(0, end))), ciphertext: rest.subarray(end + 1) };
}

function headerIn(line: string): Header {
  const header = parsed(line);
  if (isObject(header)) {
    const { project, host, serial } = header;
    if (typeof project === 'string' && typeof host === 'string' && Number.isSafeInteger(serial))
      return { project, host, serial: Number(serial) };
  }
  throw new Refusal('bad_bundle', "The bundle's header cannot be read.");
}

export async function decrypted(ciphertext: Buffer, identities: readonly string[]): Promise<Buffer> {
  const decrypter = new Decrypter();
  for (const identity of identities) decrypter.addIdentity(identity);
  const packed = await decrypter.decrypt(ciphertext).catch(() => {
    const hint = 'If the host has a new key, run "ordain keys collect --replace", and bundle again.';
    throw new Refusal('wrong_key', "The bundle is not encrypted to this host's key.", hint);
  });
  try {
    return gunzipSync(packed, { maxOutputLength: MOST_BYTES });
  } catch {
    throw new Refusal('bad_bundle', `The bundle is damaged, or unpacks to more than ${MOST_BYTES / 2 ** 20} MiB.`);
  }
}
