import type { Problem } from '../../core/diagnostics.ts';
import { openWorkspace, type WorkspaceOptions } from '../workspace.ts';
import { graphLines, hostJson, listJson } from './listing.ts';
import { type VariableOrigin, whyVariable } from './why.ts';

/** What `ordain inventory` shows. None of it holds a secret's plain text. Without a pattern, every host is meant. */
export interface InventoryView {
  readonly warnings: readonly Problem[];
  hostNames(pattern?: string): string[];
  /** Ansible's JSON, in pieces. */
  listJson(pattern?: string): Iterable<string>;
  hostJson(host: string): string;
  graphLines(group: string, pattern?: string): string[];
  why(variable: string, pattern?: string): VariableOrigin[];
}

export function viewInventory(options: WorkspaceOptions): InventoryView {
  const { inventory } = openWorkspace(options);
  return {
    warnings: inventory.warnings,
    hostNames: (pattern) => inventory.select(pattern).map(({ name }) => name),
    listJson: (pattern) => listJson(inventory, pattern),
    hostJson: (host) => hostJson(inventory, host),
    graphLines: (group, pattern) => graphLines(inventory, group, pattern),
    why: (variable, pattern) => whyVariable(inventory, variable, pattern),
  };
}
