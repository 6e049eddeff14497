import { parse } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { expandPath } from '../inventory/config.ts';
import { isProgram, runProgram } from '../programs.ts';
import { decodeText, readBytes } from '../text.ts';

/** A password and its vault id. It is fetched when first needed, so that a run with no secret calls no script. */
export interface Identity {
  readonly label: string;
  readonly file?: string;
  /** A file may be read in two ways; the first is Ansible's, and is the one that encrypts. */
  passwords(): readonly Buffer[];
}

export function typedIdentity(password: string, label = 'default'): Identity {
  return { label, passwords: () => [nonEmpty(Buffer.from(password.trim()), 'The vault password')] };
}

export function fileIdentity(path: string, label = 'default'): Identity {
  let passwords: readonly Buffer[] | undefined;
  const file = expandPath(path);
  return { label, file, passwords: () => (passwords ??= read(file, label)) };
}

/** `LABEL@FILE`, or a file alone. */
export function vaultIdentity(id: string): Identity {
  const at = id.indexOf('@');
  return fileIdentity(id.slice(at + 1), at > 0 ? id.slice(0, at) : undefined);
}

function read(path: string, label: string): Buffer[] {
  const what = `The vault password from ${path}`;
  if (isProgram(path)) {
    const args = parse(path).name.endsWith('-client') ? ['--vault-id', label] : [];
    return [nonEmpty(strip(runProgram('vault password script', path, args, 'inherit'), '\r\n'), what)];
  }
  const bytes = readBytes(path);
  const password = nonEmpty(strip(bytes, ' \t\r\n\v\f'), what);
  const marked = /^(?:efbbbf|fffe|feff)/.test(bytes.toString('hex', 0, 3));
  return marked ? [password, Buffer.from(decodeText(bytes, path).trim())] : [password];
}

function strip(bytes: Buffer, characters: string): Buffer {
  const kept = (byte: number): boolean => !characters.includes(String.fromCharCode(byte));
  return bytes.subarray(Math.max(bytes.findIndex(kept), 0), bytes.findLastIndex(kept) + 1);
}

function nonEmpty(password: Buffer, what: string): Buffer {
  if (password.length > 0) return password;
  throw new InputError({ kind: 'vault', message: `${what} is empty.`, sources: [] });
}
