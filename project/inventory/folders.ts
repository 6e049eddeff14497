import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder, namesIn } from '../paths.ts';

/** In the order in which Ansible tries them. */
export const YAML_EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** The files in a folder and below it, but for hidden ones. A link back to a folder on the way is not followed. */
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
