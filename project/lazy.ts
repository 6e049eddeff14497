import type { InventoryView } from './inventory/view.ts';
import type { VaultFiles } from './vault/files.ts';
import type { VaultOptions } from './vault/index.ts';
import type { WorkspaceOptions } from './workspace.ts';

export type { VariableOrigin } from './inventory/why.ts';
export type { InventoryView, VaultFiles };

/** Reads an inventory to show it, without roles, and without contacting any host. */
export async function openInventory(options: WorkspaceOptions): Promise<InventoryView> {
  return (await import('./inventory/view.ts')).viewInventory(options);
}

/** Encrypts, decrypts and edits files in Ansible's vault format. */
export async function openVault(options: Omit<VaultOptions, 'config'>): Promise<VaultFiles> {
  return new (await import('./vault/files.ts')).VaultFiles(options);
}
