import type { Bridge } from '../../core/bridge.ts';
import type { SystemDefinition } from '../../core/definition.ts';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import { Secrets } from '../../core/secrets.ts';
import type { Systems } from '../../core/system.ts';
import { Findings, identityOf, reportOf } from '../findings.ts';
import { emptyInventory, type InventoryOptions, type LoadedInventory, loadInventory } from '../inventory/index.ts';
import { nothingToApply } from '../load.ts';
import { findPackages } from '../packages.ts';
import { shownPath } from '../paths.ts';
import { settingOf } from '../setting.ts';
import { loadSystems, systemsNamedIn } from '../systems.ts';
import { NO_PASSWORD } from '../vault/index.ts';
import { openWorkspace, type WorkspaceOptions } from '../workspace.ts';
import { type Conflicts, Review } from './review.ts';

export interface ValidateOptions extends WorkspaceOptions {
  readonly limit?: string | undefined;
}

export interface Validation {
  /** Nothing that could be checked is wrong. */
  readonly valid: boolean;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** What only a host, a vault password or an assignment can tell. */
  readonly unchecked: readonly Problem[];
  /** By name. The systems are those that are not built in. */
  readonly checked: { readonly [What in 'roles' | 'systems' | 'hosts']: readonly string[] };
}

interface Known {
  readonly builtIn: readonly SystemDefinition[];
  readonly bridges: readonly Bridge[];
  readonly conflicts: Conflicts;
}

/** Checks all that users wrote, with no host. A part that is broken is set aside, and the rest is still checked. */
export async function validate(options: ValidateOptions, known: Known): Promise<Validation> {
  const { secrets = new Secrets() } = options;
  const findings = new Findings();
  const brokenSystems = new Set<string>();
  const review = await reviewOf({ ...options, secrets }, known, findings, brokenSystems).catch((error: unknown) =>
    findings.record(error),
  );
  const tidy = (problems: readonly Problem[]): readonly Problem[] => reportOf(problems, secrets).problems;
  const isLocked = ({ kind, message }: Problem): boolean => kind === 'vault' && message.startsWith(NO_PASSWORD);
  const isUnloaded = ({ kind, message }: Problem): boolean =>
    kind === 'unknown_system' && brokenSystems.has(/"(.*)"/.exec(message)?.[1] ?? '');
  const all = [...findings.problems, ...(review?.problems ?? [])];
  const problems = tidy(all.filter((problem) => !isLocked(problem) && !isUnloaded(problem)));
  const reported = new Set(problems.map(identityOf));
  const unloaded = { message: 'The goals of a system that does not load.', hint: undefined };
  return {
    valid: problems.length === 0,
    problems,
    warnings: tidy(review?.warnings ?? []).filter((warning) => !reported.has(identityOf(warning))),
    unchecked: tidy([
      ...all
        .filter(isLocked)
        .map((problem) => ({ ...problem, message: 'What is in a vault, and all that depends on it.' })),
      ...all.filter(isUnloaded).map((problem) => ({ ...problem, ...unloaded })),
      ...(review?.unchecked ?? []),
    ]),
    checked: review?.checked() ?? { roles: [], systems: [], hosts: [] },
  };
}

async function reviewOf(
  options: ValidateOptions,
  known: Known,
  findings: Findings,
  brokenSystems: Set<string>,
): Promise<Review> {
  let hasInventory = true;
  const inventoryOf = (given: InventoryOptions): LoadedInventory => {
    const inventory = findings.attempt(() => loadInventory(given));
    hasInventory = inventory !== undefined;
    return inventory ?? emptyInventory(given);
  };
  const workspace = openWorkspace(options, inventoryOf);
  const { project, roleFile, root, inventory } = workspace;
  if (!project && !roleFile) throw nothingToApply(root);
  const packages = findPackages(project?.packages ?? [], root);
  findings.add(packages.problems);
  const systemsIn = async (paths: readonly string[]): Promise<Systems> => {
    try {
      return await loadSystems(known.builtIn, paths, known.bridges);
    } catch (error) {
      if (!(error instanceof InputError) || paths.length === 0) throw error;
      const blamed = new Set(error.problems.map(({ sources }) => sources[0]?.file));
      const named = paths.filter((path) => blamed.has(shownPath(path)));
      const broken = named.length > 0 ? named : paths;
      // What builds on a system that was set aside fails for that reason alone.
      const follows = ({ message }: Problem): boolean =>
        [...brokenSystems].some((name) => message.includes(`"${name}"`));
      findings.add(error.problems.filter((problem) => !follows(problem)));
      for (const name of broken.flatMap(systemsNamedIn)) brokenSystems.add(name);
      return systemsIn(paths.filter((path) => !broken.includes(path)));
    }
  };
  const setting = await settingOf(workspace, systemsIn, packages.found, options);
  const hosts = (hasInventory && findings.attempt(() => inventory.select(options.limit))) || [];
  return new Review(workspace, setting, known.conflicts).run(hosts, options.limit !== undefined);
}
