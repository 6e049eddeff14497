import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { InputError, messageOf } from '../../core/diagnostics.ts';
import { makePrivateFolder } from '../../core/private-folder.ts';
import { type Draft, redraftOf, writeWhole, writing } from '../../core/whole-file.ts';
import { splitWords } from '../inventory/words.ts';
import { statOf } from '../paths.ts';
import { decodeText, MAX_FILE_BYTES, readBytes } from '../text.ts';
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
    // A new file's password and the room for the file are tried first, so that neither costs the user's typing.
    const { plaintext, reseal } = fs.existsSync(file)
      ? this.open(file)
      : this.vault.open(this.vault.encrypt(Buffer.alloc(0), label), { file, line: 1 });
    const seal = (bytes: Buffer): string => (label === undefined ? reseal(bytes) : this.vault.encrypt(bytes, label));
    this.draft(file, seal(plaintext)).discard();
    const edited = inEditor(plaintext, file);
    if (edited.equals(plaintext)) return false;
    const ciphertext = seal(fitting(edited, file));
    try {
      this.write(new Map([[file, ciphertext]]));
    } catch (error) {
      const rescue = join(makePrivateFolder(), basename(file));
      writeWhole(rescue, ciphertext, 0o600);
      throw refusal(`${messageOf(error)} What you wrote is in ${rescue}, encrypted.`);
    }
    return true;
  }

  /** Replaces files, or links' targets: all or none. Plain text (bytes) and new files are for their owner only. */
  write(contents: ReadonlyMap<string, string | Buffer>): void {
    const drafts = new Map<string, Draft>();
    try {
      for (const [file, content] of contents) drafts.set(file, this.draft(file, content));
      for (const [file, draft] of drafts) writing(file, draft.publish);
    } finally {
      for (const draft of drafts.values()) draft.discard();
    }
  }

  private draft(file: string, content: string | Buffer): Draft {
    const found = statOf(file);
    const isSame = (other: fs.Stats | undefined): boolean => other?.ino === found?.ino && other?.dev === found?.dev;
    if (found?.isFile() && this.vault.passwordFiles.map(statOf).some(isSame))
      throw refusal(`${file} gives the vault password, which would be lost.`);
    return writing(file, () => redraftOf(file, content, typeof content === 'string' ? undefined : 0o600));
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
