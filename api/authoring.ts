// What works on a project's files, and needs no host. Each loads its code when it is called.
import { relative, resolve } from 'node:path';
import { InputError } from '../core/diagnostics.ts';
import type { Imported, ImportOptions } from '../importer/index.ts';
import type { SchemaOptions, WrittenSchemas } from '../project/editor/index.ts';
import type { InitResult } from '../project/init.ts';
import type { Scaffold, Scaffolded } from '../project/scaffold.ts';
import type { ValidateOptions, Validation } from '../project/validate/index.ts';
import type { WorkspaceOptions } from '../project/workspace.ts';
import { withSecrets } from './masking.ts';

export type { Imported, ImportOptions, Scaffold, ValidateOptions, Validation };

/** Starts a project in a folder, with schemas for editors. It overwrites nothing but those. */
export async function initProject(directory: string): Promise<InitResult> {
  const { written, kept, advice } = (await import('../project/init.ts')).initProject(directory);
  const schemas = await writeSchemas({ cwd: directory }).catch((error: unknown): WrittenSchemas => {
    if (!(error instanceof InputError)) throw error;
    const why = `No schemas for editors were written: ${error.problems[0]?.message}`;
    return { written: [], advice: [why, 'Once that is mended, "ordain schemas" writes them.'] };
  });
  return {
    written: [...written, ...schemas.written.map((path) => relative(resolve(directory), resolve(path)))],
    kept,
    advice: [...schemas.advice, ...(schemas.advice.length > 0 ? [''] : []), ...advice],
  };
}

/** Writes a small system or role that works, to start from, and overwrites nothing. */
export async function scaffold(wanted: Scaffold): Promise<Scaffolded> {
  const { builtInSystems } = await import('../systems/index.ts');
  const names = builtInSystems.filter((each) => !each.implements).map((each) => each.system);
  return (await import('../project/scaffold.ts')).scaffold(wanted, names);
}

/** Writes the JSON Schemas with which editors complete and check a project's files. */
export async function writeSchemas(options: SchemaOptions = {}): Promise<WrittenSchemas> {
  const { builtInSystems, bridges } = await import('../systems/index.ts');
  return (await import('../project/editor/index.ts')).refreshSchemas(options, builtInSystems, bridges);
}

/** Checks a project or a role file. It returns the problems, and throws none. */
export async function validateProject(options: ValidateOptions = {}): Promise<Validation> {
  const { builtInSystems: builtIn, bridges } = await import('../systems/index.ts');
  const { contradictionsIn } = await import('../planner/index.ts');
  const { validate } = await import('../project/validate/index.ts');
  const known = { builtIn, bridges, conflicts: contradictionsIn };
  return withSecrets(options, (secrets) => validate({ ...options, secrets }, known));
}

/** Writes a project from an Ansible playbook or role. It runs nothing, and overwrites nothing. */
export async function importAnsible(options: ImportOptions): Promise<Imported> {
  return (await import('../importer/index.ts')).importAnsible(options);
}

/** The names of one kind, for a shell or an editor to offer. None of the project's code or scripts is run. */
export async function completions(
  kind: 'hosts' | 'groups' | 'roles' | 'systems' | 'actions',
  { cwd = '.', inventory }: Pick<WorkspaceOptions, 'cwd' | 'inventory'> = {},
): Promise<string[]> {
  const { inventoryNames, ownSystemNames, roleNames } = await import('../project/names.ts');
  if (kind === 'roles') return roleNames(cwd);
  if (kind === 'hosts' || kind === 'groups') return inventoryNames(cwd, inventory)[kind];
  const { builtInSystems } = await import('../systems/index.ts');
  const systems = builtInSystems.filter((each) => !each.implements && !each.internal);
  if (kind === 'systems') return [...systems.map(({ system }) => system), ...ownSystemNames(cwd)];
  return systems.flatMap(({ system, actions = {} }) => Object.keys(actions).map((name) => `${system}.${name}`));
}
