import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entry } from '../../core/collections.ts';
import { type Contents, digestOf } from '../../core/contents.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import type { Secrets } from '../../core/secrets.ts';
import { resolveFile } from '../controller.ts';
import { namesIn, shownPath, statOf } from '../paths.ts';
import { reasonOf } from '../text.ts';
import type { Vault } from '../vault/index.ts';
import type { Written } from '../written.ts';

const CHUNK_BYTES = 2 ** 20;
const VAULT_HEADER = '$ANSIBLE_VAULT;';

export type Folder = 'files' | 'templates';

/** Gives each content its digest, and keeps what is needed to send it. */
export class ContentStore {
  readonly contents: Contents = new Map();
  private readonly digests = new Map<string, string>();
  private readonly unchecked = new Map<string, Buffer>();
  private chunk: Buffer | undefined;

  constructor(
    private readonly secrets: Secrets,
    private readonly vault: Vault,
  ) {}

  /** The digest of a secret is secret too: it would let anyone test their guesses. */
  add(data: string | Buffer, secret: boolean): string {
    const bytes = Buffer.from(data);
    const digest = digestOf(bytes);
    if (!this.contents.has(digest)) this.contents.set(digest, { bytes });
    if (secret) this.secrets.add(digest);
    else this.unchecked.set(digest, bytes);
    return digest;
  }

  textOf(digest: string): string {
    const content = this.contents.get(digest);
    const text = content && Buffer.from('bytes' in content ? content.bytes : readFileSync(content.path)).toString();
    if (text && this.secrets.has(digest)) this.secrets.addIncidental(text);
    return text ?? '';
  }

  /** Marks the contents that spell out a secret. It is done last, when a host's secrets are all known. */
  markSecrets(): void {
    this.secrets.add(
      [...this.unchecked].flatMap(([digest, bytes]) => (this.secrets.has(bytes.toString()) ? [digest] : [])),
    );
    this.unchecked.clear();
  }

  /** Hashed once in a run, and never held in memory unless it is a vault. */
  addFile(path: string, written: Written): string {
    return entry(this.digests, path, () => {
      const { digest, size, isVault } = this.scan(path, written);
      if (isVault) return this.addVault(path);
      if (!this.contents.has(digest)) this.contents.set(digest, { path, size });
      return digest;
    });
  }

  /** A step or a check may print the file, so its lines are masked too. */
  private addVault(path: string): string {
    const { bytes } = this.vault.readFile(shownPath(path));
    if (isUtf8(bytes)) this.secrets.addIncidental(bytes.toString());
    return this.add(bytes, true);
  }

  private scan(path: string, written: Written): { digest: string; size: number; isVault: boolean } {
    this.chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
    const { chunk } = this;
    const hash = createHash('sha256');
    let [size, isVault] = [0, false];
    let descriptor: number | undefined;
    try {
      descriptor = openSync(path, 'r');
      for (let count = readSync(descriptor, chunk); count > 0; count = readSync(descriptor, chunk)) {
        if (size === 0) isVault = chunk.toString('latin1', 0, Math.min(count, VAULT_HEADER.length)) === VAULT_HEADER;
        hash.update(chunk.subarray(0, count));
        size += count;
      }
    } catch (error) {
      throw written.error('unreadable', `Cannot read ${shownPath(path)}: ${reasonOf(error)}.`);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
    return { digest: hash.digest('hex'), size, isVault };
  }
}

/** Where a role's files are looked for: its own folder, then the project's. */
export function homesOf(directory: string, { root }: { readonly root?: string }): string[] {
  return root === undefined ? [directory] : [directory, root];
}

/** In each home's `files/` or `templates/`, then in the home itself. */
export function candidatesFor(name: string, folder: Folder, homes: readonly string[]): string[] {
  return [...new Set(homes.flatMap((home) => [resolveFile(home, folder, name), resolveFile(home, name)]))];
}

export function findRoleFile(name: string, folder: Folder, homes: readonly string[], written: Written): string {
  const candidates = candidatesFor(name, folder, homes);
  const found = candidates.find((path) => statOf(path)?.isFile());
  if (found) return found;
  if (candidates.some(statOf)) {
    throw written.error(
      'missing_file',
      `"${name}" is not a plain file.`,
      'Declare each file of a folder, with for_each.',
    );
  }
  const other = folder === 'files' ? 'templates' : 'files';
  const neighbours = candidates.flatMap((path) => namesIn(dirname(path))).map((near) => join(dirname(name), near));
  const hint = homes.some((home) => statOf(resolveFile(home, other, name)))
    ? `It is in ${other}/; move it to ${folder}/.`
    : (didYouMean(name, neighbours) ?? `Looked for ${candidates.map(shownPath).join(' and ')}.`);
  const what = folder === 'files' ? 'file' : 'template';
  throw written.error('missing_file', `The role has no ${what} "${name}".`, hint);
}
