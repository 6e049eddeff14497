import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { redraftOf, writing } from '../core/whole-file.ts';
import { shownPath } from './paths.ts';

/** Writes a file of a project, and the folders above it. False if something is there already. */
export function createFile(path: string, text: string | Uint8Array, mode?: number): boolean {
  return writing(shownPath(path), () => {
    mkdirSync(dirname(path), { recursive: true });
    const descriptor = openNew(path, mode);
    if (descriptor === undefined) return false;
    try {
      writeFileSync(descriptor, text);
      return true;
    } catch (error) {
      // The next attempt would keep half a file as the user's own.
      rmSync(path, { force: true });
      throw error;
    } finally {
      closeSync(descriptor);
    }
  });
}

export function replaceFile(path: string, text: string | Uint8Array): void {
  if (!createFile(path, text)) writing(shownPath(path), () => redraftOf(path, text).publish());
}

function openNew(path: string, mode: number | undefined): number | undefined {
  try {
    return openSync(path, 'wx', mode);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return undefined;
    throw error;
  }
}
