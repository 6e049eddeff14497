import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from '../../core/contents.ts';
import { InputError } from '../../core/diagnostics.ts';
import { readStart } from '../../core/whole-file.ts';
import { isFolder, shownPath, statOf } from '../paths.ts';
import { readText, reasonOf } from '../text.ts';
import { isVault } from '../vault/envelope.ts';
import type { Vault } from '../vault/index.ts';
import type { StoredEntry } from './model.ts';

const MOST_BUNDLED_BYTES = 256 * 2 ** 20;

const VAULT_HEAD = '$ANSIBLE_VAULT;1.1;AES256\n';
/** It stands where a file is only checked to exist. No token opens it. */
const STAND_IN = Buffer.from(`${VAULT_HEAD}withheld\n`);
/** The lines of an inline vault, in a block or in quotes. */
const CIPHERTEXT = /(?<=\$ANSIBLE_VAULT;[^\s\\]*\r?)(?:(?:\n[ \t]*[0-9a-f]+[ \t\r]*(?=\n|$))+|(?:\\n[0-9a-f]+)+)/g;

type Item = { readonly mode: number } & (
  | { readonly type: 'file'; readonly bytes: Buffer }
  | { readonly type: 'directory' }
  | { readonly type: 'link'; readonly target: string }
);

export function isVaultFile(path: string): boolean {
  if (!statOf(path)?.isFile()) return false;
  return isVault(reading(path, () => readStart(path, 64)));
}

/** The files that go into one host's bundle. A vault's text is replaced by a token for its plain bytes. */
export class Parcel {
  readonly vaults: Record<string, string> = {};
  private readonly items = new Map<string, Item>();
  private readonly standIns = new Set<string>();
  private size = 0;

  constructor(private readonly vault: Vault) {}

  addFile(path: string): void {
    if (this.items.has(path)) return;
    this.size += statOf(path)?.size ?? 0;
    if (this.size > MOST_BUNDLED_BYTES) {
      const message = `With ${shownPath(path)}, a bundle would pass the limit of ${MOST_BUNDLED_BYTES / 2 ** 20} MiB.`;
      throw new InputError({ kind: 'limit', message, sources: [], hint: 'Have the host fetch it, with "download".' });
    }
    this.put(path, isVaultFile(path) ? this.tokenFor(path) : reading(path, () => readFileSync(path)));
  }

  /** Every inline vault leaves the text, used or not, and each line keeps its number. */
  addRoleFile(path: string, ciphertexts: readonly string[]): void {
    const tokens = new Set(ciphertexts.map(tokenOf));
    const text = readText(path).replace(CIPHERTEXT, (lines) => {
      const token = tokenOf(`\n${lines.replaceAll('\\n', '')}`);
      const [start = '\\n'] = /^\n[ \t]*/.exec(lines) ?? [];
      return tokens.has(token) ? `${start}${token}${'\n'.repeat(Math.max(0, lines.split('\n').length - 2))}` : lines;
    });
    this.put(path, Buffer.from(text));
  }

  addInline(ciphertext: string, text: string): void {
    this.vaults[tokenOf(ciphertext)] = Buffer.from(text).toString('base64');
  }

  addEntry(path: string, item: Exclude<Item, { type: 'file' }>): void {
    this.items.set(path, item);
  }

  /** For a file or a folder that must be there, and that is not read. */
  addStandIn(path: string): void {
    this.standIns.add(path);
  }

  /** Of the files that it holds. */
  paths(): string[] {
    return [...this.items].flatMap(([path, { type }]) => (type === 'file' ? [path] : [])).sort();
  }

  texts(): string[] {
    return [...this.items.values()].flatMap((item) =>
      item.type === 'file' && !item.bytes.includes(0) ? [item.bytes.toString()] : [],
    );
  }

  packed(): { entries: StoredEntry[]; bytes: Buffer[] } {
    const items = new Map(this.items);
    const isBehindLink = (path: string): boolean =>
      dirname(path) !== path && (this.items.get(dirname(path))?.type === 'link' || isBehindLink(dirname(path)));
    for (const path of this.standIns) {
      const file = isFolder(path) ? join(path, 'withheld') : path;
      if (!items.has(path)) items.set(file, { type: 'file', mode: 0o600, bytes: STAND_IN });
    }
    const kept = [...items].filter(([path]) => !isBehindLink(path));
    return {
      entries: kept.map(([path, item]) =>
        item.type === 'file' ? { path, type: 'file', mode: item.mode, size: item.bytes.length } : { path, ...item },
      ),
      bytes: kept.flatMap(([, item]) => (item.type === 'file' ? [item.bytes] : [])),
    };
  }

  private tokenFor(path: string): Buffer {
    const token = digestOf(path);
    this.vaults[token] = this.vault.readFile(shownPath(path)).bytes.toString('base64');
    return Buffer.from(`${VAULT_HEAD}${token}\n`);
  }

  private put(path: string, bytes: Buffer): void {
    this.items.set(path, { type: 'file', mode: (statOf(path)?.mode ?? 0o600) & 0o777, bytes });
  }
}

function tokenOf(ciphertext: string): string {
  return digestOf(ciphertext.slice(ciphertext.indexOf('\n')).replace(/\s/g, ''));
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError({
      kind: 'unreadable',
      message: `Cannot read ${shownPath(path)}: ${reasonOf(error)}.`,
      sources: [],
    });
  }
}
