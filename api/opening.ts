// The ways in: a project, an inventory alone, or a vault. Each loads its code when it is called.
import type { InventoryView } from '../project/inventory/view.ts';
import type { ProjectOptions } from '../project/load.ts';
import type { VaultFiles } from '../project/vault/files.ts';
import type { WorkspaceOptions } from '../project/workspace.ts';
import type { WorkerOptions } from '../runtime/temporal/options.ts';
import { guarded, withSecrets } from './masking.ts';
import type { Project } from './project.ts';

export interface OpenOptions extends ProjectOptions {
  /** Log in to this many of the hosts while the roles are read. The project must then be closed. */
  readonly earlyLogins?: number | undefined;
}

export type VaultOptions = Pick<WorkspaceOptions, 'vaultPasswordFiles' | 'vaultIds' | 'vaultPasswords'>;

export type InventoryOptions = VaultOptions & Pick<WorkspaceOptions, 'cwd' | 'inventory' | 'extraVars'>;

/** Reads a project or a role file, and its inventory. Without `earlyLogins` it contacts no host. */
export function openProject({ earlyLogins = 0, ...given }: OpenOptions = {}): Promise<Project> {
  return withSecrets(given, async (secrets) => {
    const options = { ...given, secrets };
    const { openWorkspace, targetsAhead } = await import('../project/ahead.ts');
    const { dropEarlyLogins, logInEarly } = await import('../runtime/shell/early.ts');
    const workspace = openWorkspace(options);
    try {
      logInEarly(await targetsAhead(workspace, options, earlyLogins));
      return await (await import('./project.ts')).Project.open(options, workspace);
    } catch (error) {
      await dropEarlyLogins();
      throw error;
    }
  });
}

/** Reads an inventory to show it, without roles, and without contacting any host. */
export function openInventory(options: InventoryOptions = {}): Promise<InventoryView> {
  return withSecrets(options, async (secrets) => {
    const { viewInventory } = await import('../project/inventory/view.ts');
    return guarded(viewInventory({ ...options, secrets }), secrets);
  });
}

/** Encrypts, decrypts and edits files in Ansible's vault format. */
export function openVault(options: VaultOptions = {}): Promise<VaultFiles> {
  const { vaultPasswordFiles: passwordFiles, vaultIds, vaultPasswords: passwords } = options;
  return withSecrets(options, async (secrets) => {
    const { VaultFiles } = await import('../project/vault/files.ts');
    return guarded(new VaultFiles({ passwordFiles, vaultIds, passwords, secrets }), secrets);
  });
}

/** Serves one site for rollouts that run through Temporal, until `options.signal` aborts. */
export function runWorker(project: ProjectOptions, options: WorkerOptions): Promise<void> {
  return withSecrets(project, async (secrets) => (await import('./temporal.ts')).serveSite(project, secrets, options));
}
