import { dirname, join, resolve } from 'node:path';
import type { Site } from '../core/site.ts';
import projectSchema from '../schemas/project.schema.json' with { type: 'json' };
import { checked } from './checked.ts';
import { expandPath } from './inventory/config.ts';
import { shownPath, statOf } from './paths.ts';
import { readText } from './text.ts';
import { isDict, toJson } from './values.ts';
import { Written } from './written.ts';
import { parseYaml } from './yaml/index.ts';

export const PROJECT_FILE = 'ordain.yaml';

const { keep, days } = projectSchema.properties.history.properties;
export const DEFAULT_HISTORY: Site['history'] = { keep: keep.default, days: days.default };

/** What `ordain.yaml` says. */
export interface ProjectConfig extends Pick<Site, 'root' | 'prune' | 'history'> {
  readonly name: string;
  readonly inventory: readonly string[];
}

/** The project that `directory` is in. */
export function findProject(directory: string): ProjectConfig | undefined {
  for (let root = directory; ; root = dirname(root)) {
    const found = statOf(join(root, PROJECT_FILE));
    if (found && (root === directory || !isOpenToAll(root))) return readProject(root);
    if (dirname(root) === root) return undefined;
  }
}

/** Anyone could plant a project in a folder such as /tmp, and so run their code whenever we work below it. */
function isOpenToAll(folder: string): boolean {
  return ((statOf(folder)?.mode ?? 0) & 0o002) !== 0;
}

function readProject(root: string): ProjectConfig {
  const file = shownPath(join(root, PROJECT_FILE));
  const written = Written.in(parseYaml(readText(file), file, { dialect: 'core' }));
  if (!isDict(written.value)) {
    throw written.error('invalid_value', `${PROJECT_FILE} must be a map.`, 'It needs at least a line "name: NAME".');
  }
  checked(written, projectSchema, PROJECT_FILE);
  const count = (key: keyof Site['history']): number =>
    Number(written.get('history')?.get(key)?.value ?? DEFAULT_HISTORY[key]);
  return {
    root,
    name: String(toJson(written.get('name')?.value ?? null)),
    inventory:
      written
        .get('inventory')
        ?.items()
        .map((source) => inventoryPath(source, root)) ?? [],
    prune: written.get('prune')?.value === true,
    history: { keep: count('keep'), days: count('days') },
  };
}

/** A list of hosts, as in "web1,web2,", stays as it is. */
function inventoryPath(written: Written, root: string): string {
  const source = String(toJson(written.value));
  const path = resolve(root, expandPath(source));
  return source.includes(',') && !statOf(path) ? source : shownPath(path);
}
