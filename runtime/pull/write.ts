import { randomBytes } from 'node:crypto';
import { closeSync, fchmodSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError, reasonOf } from '../../core/diagnostics.ts';

/** A reader sees the old file or the new one. Until then it has a name that no collector or server looks for. */
export function writeAtomically(path: string, data: string | Uint8Array, mode: number): void {
  const temporary = join(dirname(path), `.${basename(path)}.${randomBytes(6).toString('hex')}`);
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    descriptor = openSync(temporary, 'wx', 0o600);
    writeFileSync(descriptor, data);
    fchmodSync(descriptor, mode);
    fsyncSync(descriptor);
    renameSync(temporary, path);
  } catch (error) {
    if (descriptor !== undefined) rmSync(temporary, { force: true });
    throw new InputError({ kind: 'unwritable', message: `Cannot write ${path}: ${reasonOf(error)}.`, sources: [] });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
