import { digestOf } from '../core/contents.ts';
import type { Json } from '../core/json.ts';
import type { Secrets } from '../core/secrets.ts';

/** A JSON document with each secret replaced by a salted hash, and the secrets by those hashes. */
interface Sealed {
  readonly text: string;
  readonly secrets: { readonly [hash: string]: string };
}

export const SEAL = 'ordain-secret:';

/** Replaces each string of a JSON text, keys included, since addresses are keys. */
export function mapTexts(json: string, replace: (text: string) => string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (literal) => {
    const text: string = literal.includes('\\') ? JSON.parse(literal) : literal.slice(1, -1);
    const replaced = replace(text);
    return replaced === text ? literal : JSON.stringify(replaced);
  });
}

/** Only text is sealed: a number can be told from any hash by trying. */
export function seal(document: unknown, secrets: Secrets, salt: string): Sealed {
  const sealed: Record<string, string> = {};
  const text = mapTexts(JSON.stringify(document), (value) => {
    if (!secrets.has(value) && !value.startsWith(SEAL)) return value;
    const hash = digestOf(`${salt}${value}`);
    sealed[hash] = value;
    return `${SEAL}${hash}`;
  });
  return { text, secrets: sealed };
}

/** The document again. Its secrets are masked from now on. */
export function unseal({ text, secrets: sealed }: Sealed, secrets: Secrets): Json {
  const open = (value: string): string => {
    if (!value.startsWith(SEAL)) return value;
    const secret = sealed[value.slice(SEAL.length)];
    if (secret === undefined) throw new Error('a secret value that it needs is missing');
    secrets.add(secret);
    return secret;
  };
  return JSON.parse(text.includes(SEAL) ? mapTexts(text, open) : text);
}

/** One file that holds both halves, for what lives beside the saved contents anyway. */
export function packSealed(document: unknown, secrets: Secrets, salt: string): Buffer {
  const sealed = seal(document, secrets, salt);
  return Buffer.from(`${sealed.text}\n${JSON.stringify(sealed.secrets)}\n`);
}

/** Undefined where the file is torn. */
export function unpackSealed<T>(data: Buffer | undefined, secrets: Secrets): T | undefined {
  try {
    const [text = '', sealed = ''] = `${data}`.split('\n');
    return unseal({ text, secrets: JSON.parse(sealed) }, secrets) as T;
  } catch {
    return undefined;
  }
}
