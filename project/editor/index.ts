import { join } from 'node:path';
import type { Bridge } from '../../core/bridge.ts';
import type { SystemDefinition } from '../../core/definition.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Systems } from '../../core/system.ts';
import { createFile, replaceFile } from '../files.ts';
import { emptyInventory } from '../inventory/index.ts';
import { nothingToApply } from '../load.ts';
import { findPackages } from '../packages.ts';
import { shownPath, statOf } from '../paths.ts';
import { settingOf } from '../setting.ts';
import { loadSystems } from '../systems.ts';
import { readText } from '../text.ts';
import { openWorkspace } from '../workspace.ts';
import { editorSchemas } from './formats.ts';
import { type Format, schemaPath } from './places.ts';

export interface SchemaOptions {
  /** Where `ordain.yaml` is looked for. */
  readonly cwd?: string | undefined;
  /** Write nothing, and throw `InputError` if a schema is stale. */
  readonly check?: boolean | undefined;
}

export interface WrittenSchemas {
  /** The files that were made or refreshed. */
  readonly written: readonly string[];
  /** What is left to do by hand. */
  readonly advice: readonly string[];
}

const SETTINGS_FILE = join('.vscode', 'settings.json');

const SETTINGS = {
  'yaml.schemas': {
    [`./${schemaPath('project')}`]: ['ordain.yaml'],
    [`./${schemaPath('role')}`]: ['roles/*/role.yaml', 'roles/*/role.yml'],
    [`./${schemaPath('system')}`]: ['systems/*.yaml', 'systems/*.yml'],
  },
  'yaml.customTags': ['!vault scalar', '!unsafe scalar', '!unsafe mapping', '!unsafe sequence'],
};

/** Writes the schemas of the project at `cwd`, with its own systems and its packages'. It reads no inventory. */
export async function refreshSchemas(
  { cwd, check }: SchemaOptions,
  builtIn: readonly SystemDefinition[],
  bridges: readonly Bridge[],
): Promise<WrittenSchemas> {
  const workspace = openWorkspace({ cwd }, emptyInventory);
  const { project, root } = workspace;
  if (!project) throw nothingToApply(root);
  const packages = findPackages(project.packages, root);
  if (packages.problems.length > 0) throw new InputError(packages.problems);
  const { context } = await settingOf(workspace, (paths) => loadSystems(builtIn, paths, bridges), packages.found, {});
  return writeSchemas(root, context.systems, bridges, check);
}

function writeSchemas(root: string, systems: Systems, bridges: readonly Bridge[], check = false): WrittenSchemas {
  const stale = Object.entries(editorSchemas(systems, bridges))
    .map(
      ([format, schema]) => [join(root, schemaPath(format as Format)), `${JSON.stringify(schema, null, 1)}\n`] as const,
    )
    .filter(([path, text]) => !statOf(path) || readText(path).replaceAll('\r\n', '\n') !== text);
  if (check && stale.length > 0) {
    const message = (path: string): string => `${shownPath(path)} is ${statOf(path) ? 'stale' : 'missing'}.`;
    const hint = 'Run "ordain schemas".';
    throw new InputError(stale.map(([path]) => ({ kind: 'stale_schemas', message: message(path), hint, sources: [] })));
  }
  if (check) return { written: [], advice: [] };
  for (const [path, text] of stale) replaceFile(path, text);
  const written = stale.map(([path]) => shownPath(path));
  const [settings, text] = [join(root, SETTINGS_FILE), JSON.stringify(SETTINGS, null, 2)];
  if (createFile(settings, `${text}\n`)) return { written: [...written, shownPath(settings)], advice: [] };
  const advice = [`For VS Code, add this to ${SETTINGS_FILE}:`, '', ...text.split('\n').slice(1, -1)];
  return { written, advice: readText(settings).includes(schemaPath('role')) ? [] : advice };
}
