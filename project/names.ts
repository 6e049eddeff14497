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

export function inventoryNames(sources: readonly string[]): { hosts: string[]; groups: string[] } {
  const vault = new Vault({ secrets: new Secrets() });
  const inventory = quietly(
    () =>
      openWorkspace({ inventory: sources }, (given) => loadInventory({ ...given, vault, withoutScripts: true }))
        .inventory,
  );
  return { hosts: [...(inventory?.hosts.keys() ?? [])], groups: [...(inventory?.graph.groups.keys() ?? [])] };
}

export function roleNames(): string[] {
  return roleFolders().map((folder) => basename(folder));
}

export function ownSystemNames(): string[] {
  return quietly(() => systemFiles([...homes(), ...roleFolders()]).flatMap(systemsNamedIn)) ?? [];
}

function homes(): string[] {
  const project = quietly(() => findProject(resolve('.')));
  const root = project?.root ?? resolve('.');
  return [root, ...(quietly(() => findPackages(project?.packages ?? [], root))?.found ?? []).map((each) => each.root)];
}

function roleFolders(): string[] {
  return homes()
    .map((home) => join(home, 'roles'))
    .flatMap((folder) => (quietly(() => namesIn(folder)) ?? []).map((name) => join(folder, name)))
    .filter(roleFileIn);
}
