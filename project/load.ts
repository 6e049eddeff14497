import { basename, dirname, join, relative, resolve } from 'node:path';
import { entry } from '../core/collections.ts';
import type { SystemDefinition } from '../core/definition.ts';
import { didYouMean, InputError, type Problem } from '../core/diagnostics.ts';
import { Secrets } from '../core/secrets.ts';
import type { Site } from '../core/site.ts';
import type { Target } from '../core/target.ts';
import { DEFAULT_HISTORY, findProject, PROJECT_FILE } from './config.ts';
import { identityOf, reportOf } from './findings.ts';
import type { Host, Inventory } from './inventory/model.ts';
import { type InventorySettings, openInventory } from './inventory/open.ts';
import { namesIn, statOf } from './paths.ts';
import { ContentStore } from './roles/contents.ts';
import { HostRoles, type Setting } from './roles/declare.ts';
import { Library, ROLE_FILE_NAMES, roleFileIn } from './roles/library.ts';
import { createScope } from './scope/index.ts';
import { loadSystems } from './systems.ts';
import { type ConnectionFlags, targetOf } from './target.ts';
import { toJson } from './values.ts';

export interface ProjectOptions extends ConnectionFlags, InventorySettings {
  /** A role to give to every selected host, in place of what the inventory assigns. */
  readonly roleFile?: string | undefined;
  /** For commands that apply no role: none need exist, and none is read until a host is declared. */
  readonly withoutRoles?: boolean | undefined;
  readonly limit?: string | undefined;
}

const MOST_HOSTS_NAMED = 3;

/** Reads what users wrote. Every fault that shows without a host is thrown here, in one `InputError`. */
export async function loadProject(
  options: ProjectOptions,
  builtIn: readonly SystemDefinition[],
): Promise<Site & { inventory: Inventory }> {
  const cwd = resolve(options.cwd ?? '.');
  const { secrets = new Secrets() } = options;
  const project = findProject(cwd);
  const roleFile = options.roleFile === undefined ? undefined : findRoleFile(options.roleFile, cwd, project?.root);
  if (!project && !roleFile && !options.withoutRoles) throw nothingToApply(cwd);
  const root = project?.root ?? (roleFile ? dirname(roleFile) : cwd);
  const { inventory, vault } = openInventory({ ...options, secrets }, root);
  const hosts = inventory.select(options.limit);

  const collection = roleFile && collectionOf(roleFile);
  const homes = [
    ...new Set([
      ...(roleFile ? [dirname(roleFile)] : []),
      ...(collection ? [dirname(collection)] : []),
      ...(project ? [root] : []),
    ]),
  ];
  const folders = homes.map((home) => join(home, 'roles'));
  const roleHomes = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name))).filter(roleFileIn);
  const systems = await loadSystems(builtIn, homes.length > 0 ? [...homes, ...roleHomes] : [cwd]);

  const context = { systems, secrets, store: new ContentStore(secrets, vault) };
  const library = new Library(folders, context, vault);
  const fileRole = roleFile ? library.add(roleFile, collection ? basename(dirname(roleFile)) : undefined) : undefined;
  const scopeOf: Setting['scopeOf'] = (host, outlook) => createScope({ host, inventory, outlook, secrets, root });
  const setting: Setting = { context, inventory, library, fileRole, scopeOf };
  const declarers = new Map<string, HostRoles>();
  const rolesOf = (name: string): HostRoles =>
    entry(declarers, name, () => new HostRoles(hostNamed(name, inventory), setting));
  const names = hosts.map(({ name }) => name);
  if (!options.withoutRoles) refuseFaults(names, rolesOf, fileRole?.problems ?? [], secrets);

  const targets = new Map<string, Target>();
  const targetFor = (host: Host): Target => {
    const scope = createScope({ host, inventory, secrets, root });
    const variable = (name: string): ReturnType<typeof toJson> | undefined => {
      const value = scope.variable(name)?.value;
      return value === undefined ? undefined : toJson(value);
    };
    return targetOf(host, inventory, variable, options, secrets);
  };
  const hasRoles = Boolean(project ?? fileRole);
  return {
    owner: fileRole ? `file:${fileRole.name}` : project ? `project:${project.name}` : 'none',
    root: roleFile ? dirname(roleFile) : root,
    prune: project?.prune ?? false,
    history: project?.history ?? DEFAULT_HISTORY,
    hosts: names,
    systems,
    secrets,
    contents: context.store.contents,
    inventory,
    target: (name) => entry(targets, name, () => targetFor(hostNamed(name, inventory))),
    assignments: (name) => (project && !fileRole ? rolesOf(name).assignments() : []),
    declare: (name, outlook) =>
      hasRoles ? rolesOf(name).declare(outlook) : { roles: [], goals: [], invariants: [], checks: [] },
  };
}

function hostNamed(name: string, inventory: Inventory): Host {
  const host = inventory.host(name);
  if (host) return host;
  const hint = didYouMean(name, inventory.hosts.keys());
  throw new InputError({ kind: 'unknown_host', message: `The inventory has no host "${name}".`, sources: [], hint });
}

/** A role's folder stands for its file. */
function findRoleFile(given: string, cwd: string, projectRoot: string | undefined): string {
  const path = resolve(cwd, given);
  const found = statOf(path)?.isDirectory() ? roleFileIn(path) : statOf(path) && path;
  if (found) return found;
  const named = roleFileIn(resolve(projectRoot ?? cwd, 'roles', given));
  const neighbours = namesIn(dirname(path)).map((name) => join(dirname(given), name));
  const hint = named ? `Did you mean "${relative(cwd, named)}"?` : didYouMean(given, neighbours);
  throw new InputError({ kind: 'unreadable', message: `There is no role file "${given}".`, sources: [], hint });
}

/** The `roles` folder, for a file that is `roles/NAME/role.yaml`. */
function collectionOf(roleFile: string): string | undefined {
  const folder = dirname(dirname(roleFile));
  return ROLE_FILE_NAMES.includes(basename(roleFile)) && basename(folder) === 'roles' ? folder : undefined;
}

function nothingToApply(cwd: string): InputError {
  const hint = statOf(join(cwd, 'ordain.yml'))
    ? `Rename ordain.yml to ${PROJECT_FILE}.`
    : statOf(join(cwd, 'roles'))
      ? 'This folder has roles/. Run "ordain init" to make it a project; that overwrites nothing.'
      : 'Name a role file, as in "ordain plan role.yaml", or start a project with "ordain init".';
  const message = `There is no role file to apply, and no ${PROJECT_FILE} in this folder or above it.`;
  return new InputError({ kind: 'no_project', message, sources: [], hint });
}

/** A fault that only some hosts have names them. */
function refuseFaults(
  hosts: readonly string[],
  rolesOf: (host: string) => HostRoles,
  known: readonly Problem[],
  secrets: Secrets,
): void {
  const found = new Map<string, { problem: Problem; hosts: Set<string> }>();
  for (const host of hosts) {
    for (const problem of rolesOf(host).preview().findings.problems) {
      entry(found, identityOf(problem), () => ({ problem, hosts: new Set<string>() })).hosts.add(host);
    }
  }
  const problems = Array.from(found.values(), ({ problem, hosts: affected }): Problem => {
    if (affected.size === hosts.length) return problem;
    const more = affected.size > MOST_HOSTS_NAMED ? ` and ${affected.size - MOST_HOSTS_NAMED} more` : '';
    const where = `On ${[...affected].slice(0, MOST_HOSTS_NAMED).join(', ')}${more}.`;
    return { ...problem, details: [...(problem.details ?? []), where] };
  });
  if (known.length + problems.length > 0) throw reportOf([...known, ...problems], secrets);
}
