import { dirname, join, relative, resolve } from 'node:path';
import { didYouMean, InputError } from '../core/diagnostics.ts';
import { Secrets } from '../core/secrets.ts';
import { findProject, PROJECT_FILE, type ProjectConfig } from './config.ts';
import { type AnsibleConfig, expandPath } from './inventory/config.ts';
import { type LoadedInventory, loadInventory, readAnsibleConfig } from './inventory/index.ts';
import { isFolder, namesIn, roleFileIn, shownPath, statOf } from './paths.ts';
import { Vault, type VaultOptions } from './vault/index.ts';

export interface WorkspaceOptions {
  /** Where `ordain.yaml` is looked for, and what relative paths start from. */
  readonly cwd?: string | undefined;
  /** A role to give to every selected host, in place of what the inventory assigns. */
  readonly roleFile?: string | undefined;
  readonly inventory?: readonly string[] | undefined;
  readonly extraVars?: readonly string[] | undefined;
  readonly vaultPasswordFiles?: readonly string[] | undefined;
  readonly vaultIds?: readonly string[] | undefined;
  readonly vaultPasswords?: VaultOptions['passwords'];
  /** @internal */
  readonly secrets?: Secrets | undefined;
}

/** Where a command runs, and the inventory that it sees. No role or system has been read. */
export interface Workspace<I = LoadedInventory> {
  readonly project: ProjectConfig | undefined;
  readonly roleFile: string | undefined;
  /** The project's folder; else the role file's; else the current one. */
  readonly root: string;
  readonly inventory: I;
  readonly vault: Vault;
  readonly secrets: Secrets;
}

/** The inventory is the one that the options, `ordain.yaml` or Ansible's settings name, in that order. */
export function openWorkspace(options: WorkspaceOptions, readInventory = loadInventory): Workspace {
  const { secrets = new Secrets(), extraVars = [] } = options;
  const cwd = resolve(options.cwd ?? '.');
  const project = findProject(cwd);
  const roleFile = options.roleFile === undefined ? undefined : locateRoleFile(options.roleFile, cwd, project);
  const root = project?.root ?? (roleFile ? dirname(roleFile) : cwd);
  const config = ansibleConfigFor(cwd, project);
  const vault = vaultFor(options, config, secrets);
  const sources = options.inventory?.length ? options.inventory : (project?.inventory ?? []);
  const inventory = readInventory({ sources, root: shownPath(root), extraVars, vault, config, cwd });
  return { project, roleFile, root, inventory, vault, secrets };
}

export function vaultFor(options: WorkspaceOptions, config: AnsibleConfig, secrets: Secrets): Vault {
  const { cwd = '.', vaultIds, vaultPasswords: passwords } = options;
  const passwordFiles = options.vaultPasswordFiles?.map((path) => resolve(cwd, expandPath(path)));
  return new Vault({ passwordFiles, vaultIds, passwords, config, secrets });
}

/** A project's `ansible.cfg` also holds in the folders below it. */
export function ansibleConfigFor(cwd: string, project = findProject(cwd)): AnsibleConfig {
  return readAnsibleConfig(project && !statOf(join(cwd, 'ansible.cfg')) ? project.root : cwd);
}

/** A role's folder stands for its file. */
export function locateRoleFile(given: string, cwd: string, project: ProjectConfig | undefined): string {
  const path = resolve(cwd, given);
  const found = isFolder(path) ? roleFileIn(path) : statOf(path) && path;
  if (found) return found;
  const named = roleFileIn(resolve(project?.root ?? cwd, 'roles', given));
  const neighbours = namesIn(dirname(path)).map((name) => join(dirname(given), name));
  const similar = named ? `Did you mean "${relative(cwd, named)}"?` : didYouMean(given, neighbours);
  const hint = statOf(join(path, PROJECT_FILE))
    ? 'That is a project: run the command in it, and name no role.'
    : similar;
  throw new InputError({ kind: 'unreadable', message: `There is no role file "${given}".`, sources: [], hint });
}
