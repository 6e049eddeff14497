import { join, resolve } from 'node:path';
import type { Bridge } from '../core/bridge.ts';
import { entry } from '../core/collections.ts';
import type { SystemDefinition } from '../core/definition.ts';
import { didYouMean, InputError, type Problem, type Source } from '../core/diagnostics.ts';
import type { Declaration } from '../core/goal.ts';
import type { Json } from '../core/json.ts';
import type { Site } from '../core/site.ts';
import type { Systems } from '../core/system.ts';
import type { Target } from '../core/target.ts';
import { channelsIn } from './channels.ts';
import { DEFAULT_HISTORY, PROJECT_FILE } from './config.ts';
import { Findings, identityOf, reportOf } from './findings.ts';
import { Fleet } from './fleet.ts';
import type { Host, Inventory } from './inventory/model.ts';
import { findPackages, type Package } from './packages.ts';
import { statOf } from './paths.ts';
import { queryFor } from './query.ts';
import { readInvariants } from './quorums.ts';
import { hasAssignments, NOTHING_ASSIGNED } from './roles/assignments.ts';
import { HostRoles, type Setting } from './roles/declare.ts';
import { Library } from './roles/library.ts';
import type { Context } from './roles/model.ts';
import { writtenFrom } from './roles/module.ts';
import { parseRole } from './roles/parse.ts';
import { createScope } from './scope/index.ts';
import { settingOf } from './setting.ts';
import { loadSystems } from './systems.ts';
import { type ConnectionFlags, targetOf } from './target.ts';
import { toJson } from './values.ts';
import { openWorkspace, type Workspace, type WorkspaceOptions } from './workspace.ts';

export interface ProjectOptions extends WorkspaceOptions, ConnectionFlags {
  /** For commands that apply no role: none need exist, and none is read until a host is declared. */
  readonly withoutRoles?: boolean | undefined;
  readonly limit?: string | undefined;
  /** Systems to load beside the project's own. */
  readonly systemFiles?: readonly string[] | undefined;
}

export interface LoadedProject extends Site {
  readonly inventory: Inventory;
  readonly warnings: readonly Problem[];
  readonly library: Library;
  readonly vault: Workspace['vault'];
  /** The project's folder, even where `root` is a role file's. */
  readonly home: string;
  readonly packages: readonly Package[];
  readonly context: Context;
  /** The files of the systems that are not built in, in the order in which they were read. */
  readonly systemPaths: readonly string[];
  /** Where a host's roles declare goals on other hosts. No host is contacted. */
  delegationsOf(host: string): readonly { readonly role: string; readonly source: Source }[];
}

/** What is not to be looked for, since the caller has it. */
export interface Provided {
  readonly workspace?: Workspace<Inventory> | undefined;
  readonly packages?: readonly Package[];
  readonly systemPaths?: readonly string[];
}

const MOST_HOSTS_NAMED = 3;
const NOTHING_DECLARED: Declaration = { roles: [], goals: [], invariants: [], checks: [] };

/** Reads what users wrote. Every fault of the roles that shows without a host is thrown here, in one `InputError`. */
export async function loadProject(
  options: ProjectOptions,
  builtIn: readonly SystemDefinition[],
  bridges: readonly Bridge[] = [],
  provided: Provided = {},
): Promise<LoadedProject> {
  const workspace = provided.workspace ?? openWorkspace(options);
  const { project, roleFile, root, inventory, secrets } = workspace;
  if (!project && !roleFile && !options.withoutRoles) throw nothingToApply(root);
  const hosts = inventory.select(options.limit).map(({ name }) => name);
  const packages = provided.packages
    ? { found: provided.packages, problems: [] }
    : findPackages(project?.packages ?? [], root);
  // Revoking must not need a role's files, so there a package may be gone.
  if (packages.problems.length > 0 && !options.withoutRoles) throw new InputError(packages.problems);
  let systemPaths: readonly string[] = [];
  const systemsIn = (paths: readonly string[]): Promise<Systems> => {
    systemPaths = provided.systemPaths ?? paths;
    return loadSystems(builtIn, systemPaths, bridges);
  };
  const setting = await settingOf(workspace, systemsIn, packages.found, options);
  const { fileRole, context } = setting;

  const declarers = new Map<string, HostRoles>();
  const rolesOf = (name: string): HostRoles =>
    entry(declarers, name, () => new HostRoles(hostNamed(name, inventory), setting));
  const fleet = fleetOf(workspace, setting, hosts, rolesOf);
  if (!options.withoutRoles) {
    const across = new Findings();
    across.attempt(() => fleet.invariants);
    const problems = [
      ...(fileRole?.problems ?? []),
      ...problemsOf(hosts, (name) => rolesOf(name).survey().problems),
      ...across.problems,
    ];
    if (problems.length > 0) throw reportOf(problems, secrets);
  }
  const isIdle =
    project &&
    !fileRole &&
    !options.withoutRoles &&
    !hosts.some((name) => hasAssignments(hostNamed(name, inventory), inventory));
  const targets = new Map<string, Target>();
  return {
    owner: fileRole ? `file:${fileRole.name}` : project ? `project:${project.name}` : 'none',
    root: fileRole?.directory ?? root,
    prune: project?.prune ?? false,
    history: project?.history ?? DEFAULT_HISTORY,
    hosts,
    fleet,
    systems: context.systems,
    secrets,
    contents: context.store.contents,
    inventory,
    warnings: [...inventory.warnings, ...packages.problems, ...(isIdle ? [NOTHING_ASSIGNED] : [])],
    library: setting.library,
    vault: workspace.vault,
    home: root,
    packages: packages.found,
    context,
    systemPaths,
    target: (name) => entry(targets, name, () => renderTarget(hostNamed(name, inventory), workspace, options)),
    delegationsOf: (name) => (project || fileRole ? rolesOf(name).delegations() : []),
    choices: (name) => rolesOf(name).choices(),
    query: (text) =>
      queryFor(text, context.systems, (name) => ({
        ...workspace,
        user: options.user,
        host: hostNamed(name, inventory),
      })),
    roleNames: () => setting.library.names(),
    assignments: (name) => (project && !fileRole ? rolesOf(name).assignments() : []),
    declare: (name, outlook) => (project || fileRole ? rolesOf(name).declare(outlook) : NOTHING_DECLARED),
    goalsIn(state, source, name) {
      const library = new Library([], context, workspace.vault);
      const written = writtenFrom({ state }, () => source);
      const role = library.hold(parseRole(written, resolve(source.file), 'ordain-example', context));
      const roles = new HostRoles(hostNamed(name, inventory), { ...setting, library, fileRole: role });
      return (outlook) => roles.declare(outlook).goals;
    },
  };
}

export function fleetOf(
  { project, inventory }: Workspace<Inventory>,
  setting: Setting,
  hosts: readonly string[],
  rolesOf: (host: string) => HostRoles,
): Fleet {
  return new Fleet(
    setting,
    (name) =>
      rolesOf(name)
        .assignments()
        .map((role) => role.name),
    () => readInvariants(project?.always, inventory, setting.context.systems),
    new Set(hosts),
  );
}

export function renderTarget(
  host: Host,
  { inventory, secrets, root, vault, project }: Workspace<Inventory>,
  flags: ConnectionFlags,
): Target {
  const scope = createScope({ host, inventory, secrets, root, vault, user: flags.user });
  const variable = (name: string): Json | undefined => {
    const value = scope.variable(name)?.value;
    return value === undefined ? undefined : toJson(value);
  };
  return targetOf(host, inventory, variable, flags, secrets, channelsIn(project?.channels, scope, secrets));
}

function hostNamed(name: string, inventory: Inventory): Host {
  const host = inventory.host(name);
  if (host) return host;
  const hint = didYouMean(name, inventory.hosts.keys());
  throw new InputError({ kind: 'unknown_host', message: `The inventory has no host "${name}".`, sources: [], hint });
}

export function nothingToApply(folder: string): InputError {
  const hint = statOf(join(folder, 'ordain.yml'))
    ? `Rename ordain.yml to ${PROJECT_FILE}.`
    : statOf(join(folder, 'roles'))
      ? 'This folder has roles/. Run "ordain init" to make it a project; that overwrites nothing.'
      : 'Name a role file, as in "ordain plan role.yaml", or start a project with "ordain init".';
  const message = `There is no role file to apply, and no ${PROJECT_FILE} in this folder or above it.`;
  return new InputError({ kind: 'no_project', message, sources: [], hint });
}

/** Each problem once. One that only some hosts have names them. */
export function problemsOf(hosts: readonly string[], problemsOn: (host: string) => readonly Problem[]): Problem[] {
  const found = new Map<string, { problem: Problem; affected: Set<string> }>();
  for (const host of hosts) {
    for (const problem of problemsOn(host)) {
      entry(found, identityOf(problem), () => ({ problem, affected: new Set<string>() })).affected.add(host);
    }
  }
  return Array.from(found.values(), ({ problem, affected }) => {
    if (affected.size === hosts.length) return problem;
    const more = affected.size > MOST_HOSTS_NAMED ? ` and ${affected.size - MOST_HOSTS_NAMED} more` : '';
    const where = `On ${[...affected].slice(0, MOST_HOSTS_NAMED).join(', ')}${more}.`;
    return { ...problem, details: [...(problem.details ?? []), where] };
  });
}
