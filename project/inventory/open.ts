import { join, resolve } from 'node:path';
import type { Secrets } from '../../core/secrets.ts';
import { findProject } from '../config.ts';
import { shownPath, statOf } from '../paths.ts';
import { Vault } from '../vault/index.ts';
import { type AnsibleConfig, expandPath, readAnsibleConfig } from './config.ts';
import { type LoadedInventory, loadInventory } from './index.ts';

export interface InventorySettings {
  /** Where `ordain.yaml` is looked for, and what relative paths start from. */
  readonly cwd?: string | undefined;
  readonly inventory?: readonly string[] | undefined;
  readonly extraVars?: readonly string[] | undefined;
  readonly vaultPasswordFiles?: readonly string[] | undefined;
  readonly vaultIds?: readonly string[] | undefined;
  readonly vaultPasswords?: readonly string[] | undefined;
  readonly secrets?: Secrets | undefined;
}

/** The inventory that the flags, `ordain.yaml` or Ansible's settings name, in that order. */
export function openInventory(
  options: InventorySettings & { secrets: Secrets },
  root?: string,
): { inventory: LoadedInventory; vault: Vault } {
  const cwd = resolve(options.cwd ?? '.');
  const project = findProject(cwd);
  const config = ansibleConfigFor(cwd);
  const { vaultPasswordFiles, vaultIds, vaultPasswords: passwords, secrets, extraVars = [] } = options;
  const passwordFiles = vaultPasswordFiles?.map((path) => resolve(cwd, expandPath(path)));
  const vault = new Vault({ passwordFiles, vaultIds, passwords, config, secrets });
  const sources = options.inventory?.length ? options.inventory : (project?.inventory ?? []);
  const base = shownPath(root ?? project?.root ?? cwd);
  return { inventory: loadInventory({ sources, root: base, extraVars, vault, config, cwd }), vault };
}

/** A project's `ansible.cfg` also holds in the folders below it. */
export function ansibleConfigFor(cwd: string): AnsibleConfig {
  return readAnsibleConfig(statOf(join(cwd, 'ansible.cfg')) ? cwd : (findProject(cwd)?.root ?? cwd));
}
