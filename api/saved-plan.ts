import { dirname, relative, resolve } from 'node:path';
import { filterEntries } from '../core/collections.ts';
import { InputError } from '../core/diagnostics.ts';
import type { LoadedProject, ProjectOptions } from '../project/load.ts';
import { isCovered } from '../runtime/commands/portable.ts';
import type { SavedPlan } from '../runtime/commands/saved-plan.ts';

// How a saved plan names its project, so that applying it needs no flags but those for passwords.

const SAVED_OPTIONS = new Set([
  'roleFile',
  'inventory',
  'limit',
  'extraVars',
  'connection',
  'user',
  'become',
  'becomeUser',
]);

export function openingToSave(opening: ProjectOptions, file: string): ProjectOptions {
  const cwd = relative(dirname(resolve(file)), resolve(opening.cwd ?? '.'));
  return { ...filterEntries<unknown>({ ...opening }, (name) => SAVED_OPTIONS.has(name)), cwd };
}

/** The options that were saved in `file`, under those that are given now. */
export function openingToApply(saved: ProjectOptions, now: ProjectOptions, file: string): ProjectOptions {
  const known = filterEntries<unknown>({ ...saved }, (_, value) => !isCovered(value));
  const given = filterEntries<unknown>(
    { ...now },
    (_, value) => value !== undefined && !(Array.isArray(value) && value.length === 0),
  );
  // Paths on this command line start from here; the saved ones, from where the plan was made.
  const ownPaths = given.roleFile || given.inventory || given.vaultPasswordFiles || given.vaultIds || given.privateKey;
  const cwd = ownPaths ? now.cwd : resolve(dirname(file), saved.cwd ?? '.');
  return { ...known, ...given, cwd, withoutRoles: true };
}

/** Those of the chosen hosts that the plan is for. */
export function hostsToApply(saved: SavedPlan<ProjectOptions>, site: LoadedProject): string[] {
  if (site.owner !== saved.owner)
    throw new InputError(
      `This plan was made for ${saved.owner}, and this is ${site.owner}.`,
      'Run it where it was made.',
    );
  const hosts = site.hosts.filter((name) => Object.hasOwn(saved.hosts, name));
  if (hosts.length === 0)
    throw new InputError('The plan is for none of these hosts.', `It is for: ${Object.keys(saved.hosts).join(', ')}.`);
  return hosts;
}
