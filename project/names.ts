import { basename, join, resolve } from 'node:path';
import { Secrets } from '../core/secrets.ts';
import { findProject } from './config.ts';
import { quietly } from './findings.ts';
import { loadInventory } from './inventory/index.ts';
import { findPackages } from './packages.ts';
import { namesIn, roleFileIn } from './paths.ts';
import { systemFiles, systemsNamedIn } from './systems.ts';
import { Vault } from './vault/index.ts';
import { openWorkspace } from './workspace.ts';

// Names for a shell to complete. Nothing here runs a project's code, an inventory script or a password script.

export function inventoryNames(cwd: string, sources?: readonly string[]): { hosts: string[]; groups: string[] } {
  const vault = new Vault({ secrets: new Secrets() });
  const inventory = quietly(
    () =>
      openWorkspace({ cwd, inventory: sources }, (given) => loadInventory({ ...given, vault, withoutScripts: true }))
        .inventory,
  );
  return { hosts: [...(inventory?.hosts.keys() ?? [])], groups: [...(inventory?.graph.groups.keys() ?? [])] };
}

export function roleNames(cwd: string): string[] {
  return roleFolders(cwd).map((folder) => basename(folder));
}

export function ownSystemNames(cwd: string): string[] {
  return quietly(() => systemFiles([...homes(cwd), ...roleFolders(cwd)]).flatMap(systemsNamedIn)) ?? [];
}

function homes(cwd: string): string[] {
  const project = quietly(() => findProject(resolve(cwd)));
  const root = project?.root ?? resolve(cwd);
  return [root, ...(quietly(() => findPackages(project?.packages ?? [], root))?.found ?? []).map((each) => each.root)];
}

function roleFolders(cwd: string): string[] {
  return homes(cwd)
    .map((home) => join(home, 'roles'))
    .flatMap((folder) => (quietly(() => namesIn(folder)) ?? []).map((name) => join(folder, name)))
    .filter(roleFileIn);
}
