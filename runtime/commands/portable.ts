import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { entry } from '../../core/collections.ts';
import { digestOf } from '../../core/contents.ts';
import { InputError, messageOf } from '../../core/diagnostics.ts';
import { isObject } from '../../core/json.ts';
import type { Secrets } from '../../core/secrets.ts';
import { readStart, readWhole, writeWhole, writing } from '../../core/whole-file.ts';
import { mapTexts, SEAL } from '../sealed.ts';

// Snapshots and saved plans leave the host, so they hold no secret at all: each is replaced by a slow,
// salted hash, and is filled in again only if the project, with its vault open, gives the same value.

const ROUNDS = 20_000;
/** Numbers that Ordain puts in, which equal a secret only by chance. */
const OWN_NUMBERS: ReadonlySet<string> = new Set(['line', 'column', 'priority']);

export interface Portable {
  readonly ordain: 'snapshot' | 'plan';
  readonly format: number;
  readonly salt: string;
  /** Of the rest, so that a file that was damaged or edited is refused. */
  readonly digest?: string;
}

export class Veil {
  private readonly hashes = new Map<string, string>();

  constructor(
    private readonly secrets: Secrets,
    readonly salt = randomBytes(16).toString('hex'),
  ) {}

  hash(text: string): string {
    return entry(
      this.hashes,
      text,
      () => `${SEAL}${pbkdf2Sync(text, this.salt, ROUNDS, 32, 'sha256').toString('hex')}`,
    );
  }

  cover<T>(document: T): T {
    return this.withSecrets(document, (secret) => this.hash(JSON.stringify(secret)));
  }

  /** Fills in the secrets that are found in `source`. */
  uncover<T>(document: T, source: unknown): T {
    const known = new Map<string, string | number>();
    this.withSecrets(source, (secret) => {
      known.set(this.hash(JSON.stringify(secret)), secret);
      return '';
    });
    const keyed = mapTexts(JSON.stringify(document), (text) =>
      typeof known.get(text) === 'string' ? `${known.get(text)}` : text,
    );
    return JSON.parse(keyed, (_, value) => known.get(value) ?? value);
  }

  private withSecrets<T>(document: T, replace: (secret: string | number) => string): T {
    const texts = mapTexts(JSON.stringify(document), (text) => (this.secrets.has(text) ? replace(text) : text));
    return JSON.parse(texts, (key, value) =>
      typeof value === 'number' && !OWN_NUMBERS.has(key) && this.secrets.has(value) ? replace(value) : value,
    );
  }
}

export function isCovered(document: unknown): boolean {
  return JSON.stringify(document).includes(`"${SEAL}`);
}

/** Node holds no longer text. */
const MAX_MIB = 512;

export function writePortable(path: string, document: Portable): void {
  const text = `${JSON.stringify({ ...document, digest: digestOf(JSON.stringify(document)) }, null, 1)}\n`;
  writing(path, () => writeWhole(path, text, 0o600));
}

/** A slip of the hand must not put a plan in the place of a role or an inventory. */
export function requireReplaceable(path: string, kind: Portable['ordain']): void {
  const found = writing(path, () => statSync(path, { throwIfNoEntry: false }));
  if (!found?.isFile() || found.size === 0) return;
  const head = writing(path, () => readStart(path, 100)).toString();
  if (!head.replace(/\s/g, '').startsWith(`{"ordain":"${kind}"`))
    throw new InputError(`${path} exists, and is not a saved ${kind}.`, 'Name another file, or remove it first.');
}

export function readPortable<T extends Portable>(path: string, kind: T['ordain'], format: number): T {
  const refuse = (why: string, hint: string): never => {
    throw new InputError({
      kind: `bad_${kind}`,
      message: `This ${kind} cannot be used: ${why}.`,
      hint,
      sources: [{ file: path, line: 1 }],
    });
  };
  const anew = `Make a new one with ${kind === 'plan' ? 'ordain plan --out FILE' : 'ordain snapshot'}.`;
  let parsed: unknown;
  try {
    const bytes = readWhole(path, MAX_MIB * 2 ** 20);
    if (!bytes) throw new Error(`it is larger than the limit of ${MAX_MIB} MiB`);
    parsed = JSON.parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
  } catch (error) {
    refuse(error instanceof SyntaxError ? 'it is not JSON, or is cut off' : messageOf(error), anew);
  }
  if (!isObject(parsed) || parsed.ordain !== kind) return refuse(`it is not one that Ordain saved`, anew);
  if (parsed.format !== format)
    refuse(`it has format ${parsed.format}, and this version of Ordain reads format ${format}`, 'Upgrade Ordain.');
  const { digest, ...rest } = parsed;
  if (kind === 'plan' && digest !== digestOf(JSON.stringify(rest)))
    refuse('it has been changed since it was saved', anew);
  return rest as unknown as T;
}
