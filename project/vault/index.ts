import { entry } from '../../core/collections.ts';
import { InputError, type Source } from '../../core/diagnostics.ts';
import { isList, isObject, type Json } from '../../core/json.ts';
import type { Secrets } from '../../core/secrets.ts';
import { decodeText, readBytes } from '../text.ts';
import { Secret, toJson, type Value } from '../values.ts';
import { isVault, parseEnvelope, seal, unseal } from './envelope.ts';
import { fileIdentity, type Identity, typedIdentity, vaultIdentity } from './passwords.ts';

export interface VaultOptions {
  readonly passwordFiles?: readonly string[] | undefined;
  /** Each is `LABEL@FILE`, or a file. */
  readonly vaultIds?: readonly string[] | undefined;
  readonly passwords?: readonly (string | { readonly password: string; readonly label: string })[] | undefined;
  /** From `readAnsibleConfig`: more passwords, tried after those above. */
  readonly config?: { readonly vaultIds: readonly string[] } | undefined;
  readonly secrets: Secrets;
}

export interface Opened {
  readonly plaintext: Buffer;
  /** Encrypts with the same password and vault id. */
  reseal(plaintext: Buffer): string;
}

const CREDENTIAL = /(?:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|pin|psk|salt)s?\d*$/i;
export const NO_PASSWORD = 'A password is needed';
const HOW_TO_GIVE = 'Give it with --vault-password-file, --vault-id or --ask-vault-pass.';

/** The passwords of a run. Whatever it decrypts for use is added to the run's secrets. */
export class Vault {
  /** Hears of each use of an inline value. */
  onUse: ((ciphertext: string, text: string) => void) | undefined;
  private readonly given: readonly Identity[];
  private readonly identities: readonly Identity[];
  private readonly secrets: Secrets;
  private readonly plaintexts = new Map<string, string>();

  constructor({ passwordFiles = [], vaultIds = [], passwords = [], config, secrets }: VaultOptions) {
    this.given = [
      ...vaultIds.map(vaultIdentity),
      ...passwordFiles.map((path) => fileIdentity(path)),
      ...passwords.map((each) =>
        typeof each === 'string' ? typedIdentity(each) : typedIdentity(each.password, each.label),
      ),
    ];
    this.identities = [...this.given, ...(config?.vaultIds ?? []).map(vaultIdentity)];
    this.secrets = secrets;
  }

  get passwordFiles(): string[] {
    return this.identities.flatMap(({ file }) => file ?? []);
  }

  /** An inline `!vault` value. */
  decrypt(ciphertext: string, source: Source): string {
    const plaintext = entry(this.plaintexts, ciphertext, () => {
      const text = this.open(ciphertext, source).plaintext.toString();
      this.secrets.add(text);
      return text;
    });
    this.onUse?.(ciphertext, plaintext);
    return plaintext;
  }

  /** A file's bytes, decrypted if it is a vault. The caller answers for marking what it takes from a secret one. */
  readFile(path: string): { bytes: Buffer; secret: boolean } {
    const bytes = readBytes(path);
    if (!isVault(bytes)) return { bytes, secret: false };
    return { bytes: this.open(decodeText(bytes, path), { file: path, line: 1 }).plaintext, secret: true };
  }

  /** One value of a decrypted file. It is masked from its first use, so that unused ones garble no output. */
  conceal(value: Value, name: string): Secret {
    let marked = false;
    return new Secret(() => {
      if (!marked) this.mark(toJson(value), name);
      marked = true;
      return value;
    });
  }

  /** A vault file holds settings beside its passwords, and only the names tell them apart. */
  private mark(value: Json, name: string): void {
    if (isList(value)) for (const item of value) this.mark(item, name);
    else if (isObject(value)) for (const [key, item] of Object.entries(value)) this.mark(item, key);
    else if (CREDENTIAL.test(name)) this.secrets.add(value);
    else this.secrets.addIncidental(value);
  }

  /** As in Ansible, the vault id only says which password to try first. */
  open(text: string, source: Source): Opened {
    const refuse = (message: string, hint?: string): InputError =>
      new InputError({ kind: 'vault', message, sources: [source], ...(hint && { hint }) });
    const envelope = parseEnvelope(text);
    if (typeof envelope === 'string') throw refuse(`This vault cannot be read: ${envelope}.`);
    const { label } = envelope;
    const vault = label ? `this vault (id "${label}")` : 'this vault';
    if (this.identities.length === 0) throw refuse(`${NO_PASSWORD} for ${vault}.`, HOW_TO_GIVE);
    let unavailable: unknown;
    for (const identity of this.identities.toSorted((a, b) => Number(b.label === label) - Number(a.label === label))) {
      try {
        for (const password of identity.passwords()) {
          const plaintext = unseal(envelope, password);
          if (plaintext) return { plaintext, reseal: (edited) => seal(edited, password, label) };
        }
      } catch (error) {
        unavailable ??= error;
      }
    }
    throw (
      unavailable ??
      refuse(`No password that was given opens ${vault}.`, 'The password is wrong, or the text was altered.')
    );
  }

  /** Those that were given come first. */
  passwords(): Buffer[] {
    return this.identities.flatMap((identity) => identity.passwords());
  }

  get hasPassword(): boolean {
    return this.identities.length > 0;
  }

  encrypt(plaintext: Buffer, label?: string): string {
    const pool = this.given.length > 0 ? this.given : this.identities;
    const choices = label === undefined ? pool : this.identities.filter((each) => each.label === label).slice(0, 1);
    const [identity] = choices;
    const [password] = choices.length === 1 && identity ? identity.passwords() : [];
    if (password) return seal(plaintext, password, identity?.label);
    const labels = [...new Set(this.identities.map((each) => each.label))].join(', ');
    const several = choices.length > 1;
    throw new InputError({
      kind: 'vault',
      message: several
        ? 'There are several passwords to encrypt with.'
        : `There is no password${label ? ` with the id "${label}"` : ''}.`,
      sources: [],
      hint: labels ? `Choose with --encrypt-vault-id: ${labels}.` : HOW_TO_GIVE,
    });
  }
}
