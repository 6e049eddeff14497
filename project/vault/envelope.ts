import { createCipheriv, createHmac, pbkdf2Sync, randomBytes, timingSafeEqual } from 'node:crypto';

const MARK = '$ANSIBLE_VAULT';

/** Ansible's vault format: AES-256-CTR and HMAC-SHA256, with keys from PBKDF2. */
interface Envelope {
  /** The vault id of format 1.2. */
  readonly label: string | undefined;
  readonly salt: Buffer;
  readonly hmac: Buffer;
  readonly ciphertext: Buffer;
}

/** Whether a file is a vault, even if an editor has given it a byte order mark or saved it as UTF-16. */
export function isVault(bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, 2 * MARK.length + 2).replaceAll('\0', '');
  return start.replace(/^[\x80-\xff]{2,3}/, '').startsWith(MARK);
}

/** The envelope, or what is wrong with it. */
export function parseEnvelope(text: string): Envelope | string {
  const [header = '', ...body] = text.trim().split(/\r\n?|\n/);
  const [mark, version, cipher, label] = header.split(';').map((part) => part.trim());
  if (mark !== MARK) return `it does not begin with ${MARK}`;
  if (body.length === 0) return 'it is all on one line (in YAML, write "!vault |" before it)';
  if ((version !== '1.1' && version !== '1.2') || cipher !== 'AES256')
    return 'its format is not 1.1 or 1.2 with AES256';
  const parts = fromHex(body.join('').replace(/\s/g, ''))?.toString('latin1').split('\n').map(fromHex) ?? [];
  const [salt, hmac, ciphertext] = parts;
  if (!salt || hmac?.length !== 32 || !ciphertext?.length || ciphertext.length % 16 !== 0 || parts.length > 3) {
    return 'it is cut short or damaged';
  }
  return { label, salt, hmac, ciphertext };
}

/** Nothing if the password is wrong, or the text was altered. */
export function unseal({ salt, hmac, ciphertext }: Envelope, password: Buffer): Buffer | undefined {
  const keys = keysFor(password, salt);
  if (!timingSafeEqual(keys.sign(ciphertext), hmac)) return undefined;
  const padded = keys.transform(ciphertext);
  return padded.subarray(0, padded.length - (padded.at(-1) ?? 0));
}

export function seal(plaintext: Buffer, password: Buffer, label?: string): string {
  const salt = randomBytes(32);
  const keys = keysFor(password, salt);
  const padding = 16 - (plaintext.length % 16);
  const ciphertext = keys.transform(Buffer.concat([plaintext, Buffer.alloc(padding, padding)]));
  const inner = [salt, keys.sign(ciphertext), ciphertext].map((part) => part.toString('hex')).join('\n');
  const header = label && label !== 'default' ? `${MARK};1.2;AES256;${label}` : `${MARK};1.1;AES256`;
  return `${header}\n${Buffer.from(inner)
    .toString('hex')
    .replace(/.{1,80}/g, '$&\n')}`;
}

function keysFor(password: Buffer, salt: Buffer): { sign(data: Buffer): Buffer; transform(data: Buffer): Buffer } {
  const key = pbkdf2Sync(password, salt, 10_000, 80, 'sha256');
  return {
    sign: (data) => createHmac('sha256', key.subarray(32, 64)).update(data).digest(),
    // In counter mode, encrypting and decrypting are the same operation.
    transform: (data) => createCipheriv('aes-256-ctr', key.subarray(0, 32), key.subarray(64)).update(data),
  };
}

function fromHex(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'hex');
  return bytes.length * 2 === text.length ? bytes : undefined;
}
