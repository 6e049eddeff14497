import { createCipheriv, createDecipheriv, createHmac, randomBytes, scryptSync } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { mapValues } from '../../core/collections.ts';
import { canonical } from '../../core/json.ts';
import type { Orders, Sealed } from './protocol.ts';

const [NONCE, TAG] = [12, 16];
const PART_DIGITS = 4;

/** What the starter and its workers share, and Temporal has not. */
export interface Edition {
  readonly project: string;
  /** A digest of each part of the project's files. */
  readonly parts: { readonly [part: string]: string };
  /** The vault passwords, the one to seal with first. */
  readonly passwords: readonly Buffer[];
}

export function compress(bytes: Uint8Array): Buffer {
  return brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
}

export function partsOf({ parts }: Edition): Orders['parts'] {
  return mapValues(parts, (digest) => digest.slice(-PART_DIGITS));
}

/** The keys that an edition gives. One with a password has none without, so it obeys nobody who lacks that. */
export function keysOf({ parts, passwords }: Edition): [Key, ...Key[]] {
  const given = process.env.ORDAIN_TEMPORAL_KEY;
  const [first = Buffer.alloc(0), ...others] = given ? [Buffer.from(given)] : passwords;
  const keyOf = (password: Buffer): Key => new Key(scryptSync(password, canonical(parts), 64));
  return [keyOf(first), ...others.map(keyOf)];
}

export class Key {
  constructor(private readonly bytes: Buffer) {}

  seal(value: unknown): Sealed {
    const nonce = randomBytes(NONCE);
    const cipher = createCipheriv('aes-256-gcm', this.bytes.subarray(0, 32), nonce);
    const body = [cipher.update(compress(Buffer.from(JSON.stringify(value)))), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** Undefined if another key sealed it, or it was altered. */
  open<T>(sealed: Sealed): T | undefined {
    const bytes = Buffer.from(sealed, 'base64');
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.bytes.subarray(0, 32), bytes.subarray(0, NONCE), {
        authTagLength: TAG,
      }).setAuthTag(bytes.subarray(NONCE, NONCE + TAG));
      const packed = Buffer.concat([decipher.update(bytes.subarray(NONCE + TAG)), decipher.final()]);
      return JSON.parse(brotliDecompressSync(packed).toString()) as T;
    } catch {
      return undefined;
    }
  }

  /** Equal for equal texts, and of no use for guessing one. */
  tag(text: string): string {
    return createHmac('sha256', this.bytes.subarray(32)).update(text).digest('hex').slice(0, 16);
  }
}
