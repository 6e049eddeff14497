import { dirname, join, resolve } from 'node:path';
import type { Source } from '../core/diagnostics.ts';
import type { Site } from '../core/site.ts';
import type { ProjectFile } from '../schemas/generated/project.ts';
import projectSchema from '../schemas/project.schema.json' with { type: 'json' };
import { checked } from './checked.ts';
import { expandPath } from './inventory/config.ts';
import { isPlanted, shownPath, statOf } from './paths.ts';
import { readText } from './text.ts';
import { isDict, toJson } from './values.ts';
import { Written } from './written.ts';
import { parseYaml } from './yaml/index.ts';

export const PROJECT_FILE = 'ordain.yaml';

const { keep, days } = projectSchema.properties.history.properties;
export const DEFAULT_HISTORY: Site['history'] = { keep: keep.default, days: days.default };

export interface PackageUse {
  readonly name: string;
  readonly source: Source;
}

/** What `ordain.yaml` says. */
export interface ProjectConfig extends Pick<Site, 'root' | 'prune' | 'history'> {
  readonly name: string;
  /** Relative only if the search began in the project's own folder. */
  readonly inventory: readonly string[];
  readonly channels?: Written;
  readonly always?: Written;
  readonly packages: readonly PackageUse[];
}

/** The project that `directory` is in. */
export function findProject(directory: string): ProjectConfig | undefined {
  for (let root = directory; ; root = dirname(root)) {
    const path = join(root, PROJECT_FILE);
    if (statOf(path) && !isPlanted(path)) return readProject(root, directory);
    if (dirname(root) === root) return undefined;
  }
}

/** A package names those that it builds on as a project does. */
export function packagesListedIn(root: string): readonly PackageUse[] {
  return statOf(join(root, PROJECT_FILE)) ? readProject(root, root).packages : [];
}

function readProject(root: string, from: string): ProjectConfig {
  const file = shownPath(join(root, PROJECT_FILE));
  const written = Written.in(parseYaml(readText(file), file, { dialect: 'core' }));
  if (!isDict(written.value)) {
    throw written.error('invalid_value', `${PROJECT_FILE} must be a map.`, 'It needs at least a line "name: NAME".');
  }
  const config: unknown = checked(written, projectSchema, PROJECT_FILE);
  const { name, inventory = [], prune = false, history } = config as ProjectFile;
  const sources = [inventory].flat().map((source) => inventoryPath(source, root, from));
  const packages = (written.get('packages')?.items() ?? []).map((item) => ({
    name: String(toJson(item.value)),
    source: item.source(),
  }));
  return {
    root,
    name,
    packages,
    inventory: sources,
    prune,
    channels: written.get('channels'),
    always: written.get('always'),
    history: { ...DEFAULT_HISTORY, ...history },
  };
}

/** A list of hosts, as in "web1,web2,", stays as it is. */
function inventoryPath(source: string, root: string, from: string): string {
  const path = resolve(root, expandPath(source));
  return root === from || (source.includes(',') && !statOf(path)) ? source : path;
}
