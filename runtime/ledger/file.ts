import { randomBytes } from 'node:crypto';
import { digestOf } from '../../core/contents.ts';
import { InputError, messageOf } from '../../core/diagnostics.ts';
import type { Secrets } from '../../core/secrets.ts';
import { formatAddress } from '../../core/state.ts';
import { seal, unseal } from '../sealed.ts';
import { type Section, sectionOf, textOf } from '../shell/sections.ts';
import type { Entry, Ledger } from './model.ts';

// The file is a header, `ordain-ledger FORMAT TRANSACTION SHA256`, which the shell can read, and a line of JSON.

const LEDGER_FORMAT = 1;

type Stored = Omit<Ledger, 'entries'> & { readonly entries: readonly Entry[] };

export function readLedger(sections: readonly Section[], dir: string, secrets: Secrets): Ledger {
  const text = textOf(sections, 'ledger');
  if (text === undefined) {
    if (sectionOf(sections, 'expected')) throw damaged(dir, 'it is missing, though this host has had one');
    return { salt: randomBytes(16).toString('hex'), roles: [], entries: new Map(), stored: [], changed: {} };
  }
  const [header = '', body = ''] = text.split('\n');
  const [name, format, , digest] = header.split(' ');
  if (name !== 'ordain-ledger' || !/^\d+$/.test(format ?? '')) throw damaged(dir, 'it does not begin as a ledger does');
  if (Number(format) !== LEDGER_FORMAT) {
    throw new InputError({
      kind: 'ledger_too_new',
      message: `The ledger has format ${format}, and this version of Ordain reads format ${LEDGER_FORMAT}.`,
      sources: [{ file: `${dir}/ledger`, line: 1 }],
      hint: 'Upgrade Ordain.',
    });
  }
  if (digest !== digestOf(body) || text !== `${header}\n${body}\n`) throw damaged(dir, 'its checksum does not match');
  try {
    const sealed = { text: body, secrets: JSON.parse(textOf(sections, 'secrets') ?? '{}') };
    const stored = unseal(sealed, secrets) as unknown as Stored;
    return { ...stored, entries: new Map(stored.entries.map((entry) => [formatAddress(entry), entry])) };
  } catch (error) {
    throw damaged(dir, error instanceof SyntaxError ? 'its secret values cannot be read' : messageOf(error));
  }
}

/** The ledger's file, and that of its secret values if it has any. */
export function writeLedger(
  ledger: Ledger,
  transaction: string,
  secrets: Secrets,
): { ledger: Buffer; secrets?: Buffer } {
  const stored: Stored = { ...ledger, entries: [...ledger.entries.values()] };
  const sealed = seal(stored, secrets, ledger.salt);
  return {
    ledger: Buffer.from(`ordain-ledger ${LEDGER_FORMAT} ${transaction} ${digestOf(sealed.text)}\n${sealed.text}\n`),
    secrets: Object.keys(sealed.secrets).length > 0 ? Buffer.from(JSON.stringify(sealed.secrets)) : undefined,
  };
}

function damaged(dir: string, why: string): InputError {
  return new InputError({
    kind: 'ledger_damaged',
    message: `The ledger is damaged: ${why}.`,
    sources: [{ file: `${dir}/ledger`, line: 1 }],
    hint: `Restore it from a backup. To start again, with no claims and nothing to revoke, move ${dir} aside.`,
  });
}
