import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeWhole, writing } from '../../core/whole-file.ts';

/** Writes a file in one step, and the folders above it. */
export function writeAtomically(path: string, data: string | Uint8Array, mode: number): void {
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeWhole(path, data, mode);
  });
}
