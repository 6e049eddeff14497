import { lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { InputError } from '../core/diagnostics.ts';
import { reasonOf } from './text.ts';

/** A path as messages show it: relative where it is below the current folder. It opens the same file. */
export function shownPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith('..') || path === `/${near}` ? path : near || '.';
}

/** Undefined for whatever cannot be looked at; reading it later tells why. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A folder's entries in order, without hidden ones. None if it is not a folder. */
export function namesIn(folder: string): string[] {
  if (!isFolder(folder)) return [];
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort();
  } catch (error) {
    throw new InputError({
      kind: 'unreadable',
      message: `Cannot read ${shownPath(folder)}: ${reasonOf(error)}.`,
      sources: [],
    });
  }
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

export const ROLE_FILE_NAMES = ['role.yaml', 'role.yml', 'role.ts'];

export function roleFileIn(directory: string): string | undefined {
  return ROLE_FILE_NAMES.map((name) => join(directory, name)).find((path) => statOf(path)?.isFile());
}

/** Whether another user put it into a folder that anyone may write, such as /tmp, for us to find and run. */
export function isPlanted(path: string): boolean {
  const isOpenToAll = ((statOf(dirname(path))?.mode ?? 0) & 0o002) !== 0;
  const owner = isOpenToAll ? lstatSync(path).uid : 0;
  return owner !== 0 && owner !== process.getuid?.();
}
