import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { entry } from '../../core/collections.ts';
import { type Contents, digestOf } from '../../core/contents.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import type { Secrets } from '../../core/secrets.ts';
import { namesIn, shownPath, statOf } from '../paths.ts';
import { readText, reasonOf } from '../text.ts';
import type { Written } from '../written.ts';
import type { Decrypter } from '../yaml/index.ts';

const CHUNK_BYTES = 2 ** 20;
const VAULT_HEADER = '$ANSIBLE_VAULT;';

export type Folder = 'files' | 'templates';

/** Gives each content its digest, and keeps what is needed to send it. */
export class ContentStore {
  readonly contents: Contents = new Map();
  private readonly digests = new Map<string, string>();
  private chunk: Buffer | undefined;

  constructor(
    private readonly secrets: Secrets,
    private readonly vault: Decrypter,
  ) {}

  addText(text: string, secret: boolean): string {
    const bytes = Buffer.from(text);
    const digest = digestOf(bytes);
    if (!this.contents.has(digest)) this.contents.set(digest, { bytes });
    // A digest lets anyone test guesses at the text.
    if (secret || this.secrets.has(text)) this.secrets.add(digest);
    return digest;
  }

  /** Hashed once in a run, and never held in memory unless it is a vault. */
  addFile(path: string, written: Written): string {
    return entry(this.digests, path, () => {
      const { digest, size, isVault } = this.scan(path, written);
      if (isVault) return this.addText(this.vault.decrypt(readText(path), written.source()), true);
      if (!this.contents.has(digest)) this.contents.set(digest, { path, size });
      return digest;
    });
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

/** The path of a role's file: in its `files/` or `templates/`, or else beside the role file. */
export function findRoleFile(name: string, folder: Folder, directory: string, written: Written): string {
  const candidates = [...new Set([resolve(directory, folder, name), resolve(directory, name)])];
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
  const hint = statOf(resolve(directory, other, name))
    ? `It is in ${other}/; move it to ${folder}/.`
    : (didYouMean(name, neighbours) ?? `Looked for ${candidates.map(shownPath).join(' and ')}.`);
  const what = folder === 'files' ? 'file' : 'template';
  throw written.error('missing_file', `The role has no ${what} "${name}".`, hint);
}
