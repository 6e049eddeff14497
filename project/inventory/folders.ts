import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { reasonOf } from '../text.ts';
import { isFolder } from './config.ts';

/** In the order in which Ansible tries them. */
export const YAML_EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** Sorted; none if there is no such folder. */
export function namesIn(folder: string): string[] {
  try {
    return isFolder(folder) ? readdirSync(folder).sort() : [];
  } catch (error) {
    throw new InputError({ kind: 'unreadable', message: `Cannot read ${folder}: ${reasonOf(error)}.`, sources: [] });
  }
}

/** The files in a folder and below it. A link back to a folder on the way is not followed. */
export function filesUnder(
  folder: string,
  wanted: (name: string, path: string) => boolean,
  above: readonly string[] = [],
): string[] {
  const real = realpathSync(folder);
  if (above.includes(real)) return [];
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (!wanted(name, path)) return [];
    return isFolder(path) ? filesUnder(path, wanted, [...above, real]) : [path];
  });
}
