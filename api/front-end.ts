// The part of the public API that a front end needs, as the command line does, and a script seldom.

import type { InventoryView } from '../project/inventory/view.ts';
import type { ProjectOptions } from '../project/load.ts';
import type { VaultFiles } from '../project/vault/files.ts';
import type { VaultOptions } from '../project/vault/index.ts';
import type { WorkspaceOptions } from '../project/workspace.ts';
import type { Project } from './project.ts';

export { groupBy } from '../core/collections.ts';
export { clausesOf, flowText } from '../core/contract-text.ts';
export { usageError } from '../core/diagnostics.ts';
export { flow } from '../core/flow.ts';
export { provesNothing } from '../core/plan.ts';
export { parseAmount } from '../core/rollout.ts';
export { parseDuration } from '../core/script.ts';
export { MASK, Secrets } from '../core/secrets.ts';
export type { VariableOrigin } from '../project/inventory/why.ts';
export type { Lesson } from '../project/teach/lesson.ts';
export type { BundleSummary, PullReport } from '../pull/index.ts';
export { ArgumentText } from '../runtime/calls/text.ts';
export { REPORT_FORMAT } from '../runtime/report.ts';
export { initProject, listNames, type Scaffold, scaffold, writeSchemas } from './authoring.ts';
export type { VaultFiles };

/** Keys, bundles and pulls: see docs/pull.md. */
export function pullMode(): Promise<typeof import('../pull/index.ts')> {
  return import('../pull/index.ts');
}

/** Opens a project for `work`, which is to visit its hosts. The first `logins` of them are logged in to meanwhile. */
export async function usingProject<T>(
  options: ProjectOptions,
  logins: number,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const { openWorkspace, targetsAhead } = await import('../project/ahead.ts');
  const { dropEarlyLogins, logInEarly } = await import('../runtime/shell/early.ts');
  const workspace = openWorkspace(options);
  try {
    logInEarly(await targetsAhead(workspace, options, logins));
    return await work(await (await import('./project.ts')).Project.open(options, workspace));
  } finally {
    await dropEarlyLogins();
  }
}

/** Reads an inventory to show it, without roles, and without contacting any host. */
export async function openInventory(options: WorkspaceOptions): Promise<InventoryView> {
  return (await import('../project/inventory/view.ts')).viewInventory(options);
}

/** Encrypts, decrypts and edits files in Ansible's vault format. */
export async function openVault(options: Omit<VaultOptions, 'config'>): Promise<VaultFiles> {
  return new (await import('../project/vault/files.ts')).VaultFiles(options);
}
