import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Encrypter } from 'age-encryption';
import { findProject, type ProjectConfig } from '../project/config.ts';
import { shownPath, statOf } from '../project/paths.ts';
import { readText } from '../project/text.ts';
import { signerOf } from '../runtime/pull/envelope.ts';
import { fileNameFor } from '../runtime/pull/place.ts';
import { writeAtomically } from '../runtime/pull/write.ts';
import { refuseIfOpen } from './host-keys.ts';
import { keyError, readTrust, TRUST_FILE, TRUST_FORMAT, type Trust, writeTrust } from './trust.ts';

const FOLDER = 'pull';

export interface KeyOptions {
  readonly cwd?: string | undefined;
  /** The private key's file, if not the one in the user's configuration folder. */
  readonly signingKey?: string | undefined;
}

export interface SigningKey {
  /** Its public half. */
  readonly signer: string;
  readonly isNew: boolean;
  /** The private key's file, and the project's file that lists the signers. */
  readonly key: string;
  readonly trust: string;
}

/** The public keys that a project keeps under `pull/`: of those who sign, and of each host. */
export class ProjectKeys {
  private readonly project: ProjectConfig;
  readonly trustPath: string;

  constructor(private readonly options: KeyOptions) {
    const project = findProject(resolve(options.cwd ?? '.'));
    if (!project)
      throw keyError('There is no ordain.yaml in this folder or above it.', 'Start a project with "ordain init".');
    this.project = project;
    this.trustPath = join(project.root, FOLDER, TRUST_FILE);
  }

  get signingKeyPath(): string {
    const { cwd = '.', signingKey } = this.options;
    if (signingKey !== undefined) return resolve(cwd, signingKey);
    return join(
      process.env.XDG_CONFIG_HOME || join(homedir(), '.config'),
      'ordain',
      `${this.project.name}.signing.pem`,
    );
  }

  /** One that the project lists. */
  signingKey(): KeyObject {
    const { signers } = this.trust();
    const key = this.readSigningKey();
    if (signers.includes(signerOf(key))) return key;
    const hint = 'Run "ordain keys init" to list it. Hosts trust it once they have had the new list.';
    throw keyError(`${shownPath(this.signingKeyPath)} is not among the project's signers.`, hint, this.trustPath);
  }

  /** Makes a signing key unless there is one, and lists it. */
  addSigner(): { signer: string; isNew: boolean } {
    const signers = statOf(this.trustPath) ? this.trust().signers : [];
    const isNew = !statOf(this.signingKeyPath);
    if (isNew)
      writeAtomically(
        this.signingKeyPath,
        generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
        0o600,
      );
    const signer = signerOf(this.readSigningKey());
    if (!signers.includes(signer))
      writeTrust(
        this.trustPath,
        { format: TRUST_FORMAT, project: this.project.name, signers: [...signers, signer] },
        0o644,
      );
    return { signer, isNew };
  }

  hostKeyPath(host: string): string {
    return join(this.project.root, FOLDER, 'hosts', fileNameFor(host, '.pub'));
  }

  recipientOf(host: string): string | undefined {
    const path = this.hostKeyPath(host);
    const recipient = statOf(path) && readText(path).trim();
    if (recipient === undefined || isRecipient(recipient)) return recipient;
    throw keyError(`This is not the public age key of ${host}.`, 'Remove it, and run "ordain keys collect".', path);
  }

  /** A key that differs from the known one is an error, unless it is to `replace` that. */
  addHost(host: string, recipient: string, replace = false): 'added' | 'known' | 'replaced' {
    if (!isRecipient(recipient))
      throw keyError(`The key for ${host} is not a public age key.`, 'One begins with "age1".');
    const isKnown = statOf(this.hostKeyPath(host)) !== undefined;
    if (isKnown && readText(this.hostKeyPath(host)).trim() === recipient) return 'known';
    if (isKnown && !replace)
      throw keyError(
        `${host} has another key than the project lists.`,
        'If it was set up afresh, pass --replace.',
        this.hostKeyPath(host),
      );
    writeAtomically(this.hostKeyPath(host), `${recipient}\n`, 0o644);
    return isKnown ? 'replaced' : 'added';
  }

  private trust(): Trust {
    const trust = readTrust(this.trustPath, 'Run "ordain keys init".');
    if (trust.project === this.project.name) return trust;
    throw keyError(
      `This is for the project "${trust.project}", and ordain.yaml names "${this.project.name}".`,
      undefined,
      this.trustPath,
    );
  }

  private readSigningKey(): KeyObject {
    const path = this.signingKeyPath;
    if (!statOf(path))
      throw keyError(
        `There is no signing key at ${shownPath(path)}.`,
        'Name it with --signing-key, or make one with "ordain keys init".',
      );
    if (statOf(path)?.isFile()) refuseIfOpen(path, 0o077, 'read');
    const text = readText(path);
    try {
      const key = createPrivateKey(text);
      if (key.asymmetricKeyType === 'ed25519') return key;
    } catch {
      // Said below, in our own words.
    }
    throw keyError(`${shownPath(path)} is not an Ed25519 private key in PEM, without a passphrase.`);
  }
}

function isRecipient(text: string): boolean {
  try {
    new Encrypter().addRecipient(text);
    return true;
  } catch {
    return false;
  }
}

export function initKeys(options: KeyOptions = {}): SigningKey {
  const keys = new ProjectKeys(options);
  return { ...keys.addSigner(), key: shownPath(keys.signingKeyPath), trust: shownPath(keys.trustPath) };
}

export function addHostKey(
  host: string,
  recipient: string,
  options: KeyOptions & { readonly replace?: boolean } = {},
): ReturnType<ProjectKeys['addHost']> {
  return new ProjectKeys(options).addHost(host, recipient, options.replace);
}
