import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, reasonOf } from '../../core/diagnostics.ts';
import { writeWhole } from '../../core/whole-file.ts';

/** Writes a file in one step, and the folders above it. */
export function writeAtomically(path: string, data: string | Uint8Array, mode: number): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeWhole(path, data, { mode });
  } catch (error) {
    throw new InputError({ kind: 'unwritable', message: `Cannot write ${path}: ${reasonOf(error)}.`, sources: [] });
  }
}
