import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { generateX25519Identity, identityToRecipient } from 'age-encryption';
import { shownPath, statOf } from '../project/paths.ts';
import { readText, reasonOf } from '../project/text.ts';
import { SIGNER } from '../runtime/pull/envelope.ts';
import { writeAtomically } from '../runtime/pull/write.ts';
import { keyError, readTrust, TRUST_FILE, TRUST_FORMAT, type Trust, writeTrust } from './trust.ts';

export const HOST_KEYS = '/etc/ordain/pull';
export const PUBLIC_KEY_FILE = 'host.pub';

const KEY_FILE = 'host.key';
const HOW_TO_ENROL = 'Apply the role ordain_pull to this host, or run "ordain keys host" on it.';

export interface Enrolment {
  /** The folder for the host's key and `trust.json`. */
  readonly keys?: string;
  /** These three go together: bundles of this project, made for this host, and signed by one of these. */
  readonly project?: string;
  readonly host?: string;
  readonly signers?: readonly string[];
}

/** Makes this machine's key unless it has one, and gives its public half. With an enrolment, it also writes whom to trust. */
export async function enrolHost({ keys: folder = HOST_KEYS, project, host, signers = [] }: Enrolment): Promise<string> {
  const given = [project, host, signers[0]].filter(Boolean).length;
  if (given !== 0 && given !== 3) throw keyError('--project, --name and --signer go together.');
  const stray = signers.find((signer) => !SIGNER.test(signer));
  if (stray !== undefined)
    throw keyError('A --signer is not a signing key.', "Copy one from the project's pull/trust.json.");
  const path = join(folder, KEY_FILE);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o755 });
  } catch (error) {
    throw keyError(
      `Cannot make ${folder}: ${reasonOf(error)}.`,
      'Run this as root, or name another folder with --keys.',
    );
  }
  if (!statOf(path)) writeAtomically(path, `${await generateX25519Identity()}\n`, 0o600);
  const [identity = ''] = await readIdentities(folder);
  const recipient = await identityToRecipient(identity);
  writeAtomically(join(folder, PUBLIC_KEY_FILE), `${recipient}\n`, 0o644);
  if (project) writeTrust(join(folder, TRUST_FILE), { format: TRUST_FORMAT, project, host, signers }, 0o600);
  return recipient;
}

export function readHostTrust(folder: string): Trust & { readonly host: string } {
  const path = join(folder, TRUST_FILE);
  const trust = readTrust(path, HOW_TO_ENROL);
  for (const each of [resolve(folder), path]) refuseIfOpen(each, 0o022, 'write');
  if (trust.host === undefined)
    throw keyError(`${shownPath(path)} does not say which host this is.`, HOW_TO_ENROL, path);
  return { ...trust, host: trust.host };
}

/** The file is as `age-keygen` writes it. Of several keys, the first is the current one. */
export async function readIdentities(folder: string): Promise<string[]> {
  const path = join(folder, KEY_FILE);
  if (!statOf(path)) throw keyError(`There is no ${shownPath(path)}.`, HOW_TO_ENROL);
  refuseIfOpen(path, 0o077, 'read');
  const identities = readText(path)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  const results = await Promise.allSettled(identities.map(async (identity) => identityToRecipient(identity)));
  if (identities.length > 0 && results.every(({ status }) => status === 'fulfilled')) return identities;
  throw keyError(`${shownPath(path)} does not hold an age key.`, 'Remove it, and run "ordain keys host".');
}

export function refuseIfOpen(path: string, bits: number, verb: 'read' | 'write'): void {
  const { mode = 0, uid = 0 } = statOf(path) ?? {};
  if ((mode & bits) === 0 && (uid === 0 || uid === process.getuid?.())) return;
  throw keyError(
    `Another user can ${verb} ${shownPath(path)}.`,
    `Make it yours, and run: chmod ${verb === 'read' ? 'go=' : 'go-w'} ${shownPath(path)}`,
  );
}
