import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { makePrivateFolder } from '../../core/private-folder.ts';
import { writeWhole } from '../../core/whole-file.ts';
import { splitWords } from '../inventory/words.ts';
import { decodeText, MAX_FILE_BYTES, readBytes, reasonOf } from '../text.ts';
import { ansibleConfigFor } from '../workspace.ts';
import { isVault } from './envelope.ts';
import { type Opened, Vault, type VaultOptions } from './index.ts';

/** The format writes four bytes for each one. */
export const MAX_PLAINTEXT_BYTES = 7 * 2 ** 20;

/** What `ordain vault` does. The file `-` is standard input. */
export class VaultFiles {
  private readonly vault: Vault;

  constructor(options: Omit<VaultOptions, 'config'>) {
    this.vault = new Vault({ ...options, config: ansibleConfigFor(process.cwd()) });
  }

  get hasPassword(): boolean {
    return this.vault.hasPassword;
  }

  encrypt(file: string, label?: string): string {
    const bytes = readBytes(file === '-' ? 0 : file);
    if (isVault(bytes)) throw refusal(`${nameOf(file)} is already encrypted.`);
    return this.vault.encrypt(fitting(bytes, file), label);
  }

  /** An inline `!vault` value to paste into YAML, from `text` or else standard input. */
  encryptValue(text: string | undefined, name?: string, label?: string): string {
    const ciphertext = text === undefined ? this.encrypt('-', label) : this.vault.encrypt(Buffer.from(text), label);
    return `${name === undefined ? '' : `${name}: `}!vault |\n${ciphertext.replace(/^(?=.)/gm, '          ')}`;
  }

  decrypt(file: string): Buffer {
    return this.open(file).plaintext;
  }

  /** A file that does not exist is made. False if nothing changed. */
  edit(file: string, label?: string): boolean {
    // A new file's password is tried first, so that a bad one does not cost the user's typing.
    const { plaintext, reseal } = fs.existsSync(file)
      ? this.open(file)
      : this.vault.open(this.vault.encrypt(Buffer.alloc(0), label), { file, line: 1 });
    const edited = inEditor(plaintext, file);
    if (edited.equals(plaintext)) return false;
    const bytes = fitting(edited, file);
    this.write(file, label === undefined ? reseal(bytes) : this.vault.encrypt(bytes, label));
    return true;
  }

  /** Replaces a file, or a link's target, in one step. Plain text (bytes) and new files are for their owner only. */
  write(file: string, content: string | Buffer): void {
    try {
      const before = fs.statSync(file, { throwIfNoEntry: false });
      // Its link is followed whoever owns it, as it was for reading.
      writeWhole(before?.isFile() ? fs.realpathSync(file) : file, content, {
        mode: before && typeof content === 'string' ? before.mode & 0o777 : 0o600,
        owner: process.getuid?.() === 0 ? before : undefined,
      });
    } catch (error) {
      throw refusal(`Cannot write ${file}: ${reasonOf(error)}.`);
    }
  }

  private open(file: string): Opened {
    const bytes = readBytes(file === '-' ? 0 : file);
    if (!isVault(bytes)) throw refusal(`${nameOf(file)} is not encrypted.`);
    return this.vault.open(decodeText(bytes, file), { file: nameOf(file), line: 1 });
  }
}

function inEditor(plaintext: Buffer, file: string): Buffer {
  const folder = makePrivateFolder();
  // Ctrl-C belongs to the editor, and no signal may leave the plain text behind.
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
  const ignore = (): void => {};
  for (const signal of signals) process.on(signal, ignore);
  try {
    const draft = join(folder, basename(file));
    fs.writeFileSync(draft, plaintext, { mode: 0o600 });
    const [editor = 'vi', ...args] = splitWords(process.env.VISUAL || process.env.EDITOR || '');
    const { status, error } = spawnSync(editor, [...args, draft], { stdio: 'inherit' });
    if (status !== 0)
      throw refusal(`The editor "${editor}" ${error ? 'cannot be run' : 'failed'}; ${file} is unchanged.`);
    return readBytes(draft);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
    for (const signal of signals) process.off(signal, ignore);
  }
}

function fitting(plaintext: Buffer, file: string): Buffer {
  if (plaintext.length <= MAX_PLAINTEXT_BYTES) return plaintext;
  const [plain, sealed] = [MAX_PLAINTEXT_BYTES, MAX_FILE_BYTES].map((bytes) => `${bytes / 2 ** 20} MiB`);
  throw refusal(`${nameOf(file)} is larger than the limit of ${plain}, which keeps a vault under ${sealed}.`);
}

function nameOf(file: string): string {
  return file === '-' ? 'Standard input' : file;
}

function refusal(message: string): InputError {
  return new InputError({ kind: 'vault', message, sources: [] });
}
