import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { Secrets } from '../../core/secrets.ts';
import { type AnsibleConfig, loadInventory } from '../../project/inventory/index.ts';
import { isHostList } from '../../project/inventory/sources.ts';
import { isFolder, statOf } from '../../project/paths.ts';
import { Vault } from '../../project/vault/index.ts';
import { filesIn, readOpenText } from '../source/files.ts';
import type { Names } from './assignments.ts';
import type { Tree } from './tree.ts';

export const VARS_FOLDERS = ['group_vars', 'host_vars'];

/** Copies the inventories with the variables beside them, and returns their new names. */
export function copyInventories(sources: readonly string[], top: string, tree: Tree): string[] {
  return sources.map((source, index) => {
    if (isHostList(source)) return source;
    const path = resolve(source);
    if (!statOf(path))
      throw new InputError({ kind: 'unreadable', message: `There is no inventory ${source}.`, sources: [] });
    const home = index === 0 ? 'inventory' : `inventory-${index + 1}`;
    const isAtTop = !isFolder(path) && dirname(path) === top;
    const name = isFolder(path)
      ? home
      : isAtTop && !tree.has(basename(path))
        ? basename(path)
        : join(home, basename(path));
    tree.addCopy(name, path);
    for (const part of isFolder(path) || isAtTop ? [] : VARS_FOLDERS)
      tree.addCopy(join(home, part), join(dirname(path), part));
    return name;
  });
}

/** A script is never run, and a vault is never opened. */
export function namesIn(sources: readonly string[], top: string, settings: AnsibleConfig): Names {
  const files = sources
    .filter((source) => !isHostList(source))
    .flatMap((source) => (isFolder(source) ? filesIn(source).map((name) => join(source, name)) : [source]));
  const isClosed = (path: string): boolean =>
    !/_vars\//.test(path) && (((statOf(path)?.mode ?? 0) & 0o111) !== 0 || readOpenText(path) === undefined);
  if (sources.length === 0 || files.some(isClosed)) return undefined;
  const config = { ...settings, vaultIds: [] };
  const inventory = loadInventory({
    sources,
    root: top,
    extraVars: [],
    config,
    vault: new Vault({ config, secrets: new Secrets() }),
  });
  return { groups: new Set(inventory.groups().keys()), hosts: new Set(inventory.hosts.keys()) };
}
