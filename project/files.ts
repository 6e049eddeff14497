import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../core/diagnostics.ts';
import { isFolder, shownPath } from './paths.ts';
import { reasonOf } from './text.ts';

/** Writes a file of a project, and the folders above it. False if something is there already. */
export function createFile(path: string, text: string | Uint8Array, mode?: number): boolean {
  return write(path, text, 'wx', mode);
}

export function replaceFile(path: string, text: string | Uint8Array): void {
  write(path, text, 'w');
}

function write(path: string, text: string | Uint8Array, flag: 'w' | 'wx', mode?: number): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag, mode });
    return true;
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'EEXIST' && isFolder(dirname(path))) return false;
    throw new InputError({
      kind: 'unwritable',
      message: `Cannot write ${shownPath(path)}: ${reasonOf(error)}.`,
      sources: [],
    });
  }
}
