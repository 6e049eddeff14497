import { InputError, type Problem } from '../../core/diagnostics.ts';
import { type FleetInvariant, parseAmount } from '../../core/rollout.ts';
import type { Site } from '../../core/site.ts';
import { DEFAULT_FORKS } from '../each-host.ts';
import type { Intent } from '../intent.ts';
import type { RunOptions } from '../report.ts';
import type { Brief } from './model.ts';

/** The invariants that a run on the site's hosts could break. */
export function invariantsFor(site: Site, { alone }: RunOptions): FleetInvariant[] {
  const chosen = new Set(site.hosts);
  return alone ? [] : site.fleet.invariants.filter(({ hosts }) => hosts.some((host) => chosen.has(host)));
}

/** Throws `InputError` where the options or the roles' requirements are wrong. It contacts no host. */
export function briefOf(site: Site, intent: Intent, options: RunOptions): Brief {
  const { serial, maxFail, atomic, forks = DEFAULT_FORKS } = options;
  const problems = [...faultsOf('serial', serial, 1), ...faultsOf('maxFail', maxFail, 0)];
  if (problems.length > 0) throw new InputError(problems);
  const tiers = options.tiers !== false && !options.alone;
  const { declares = false } = intent;
  const requirements = tiers && declares ? site.fleet.requirements(site.hosts) : [];
  const invariants = invariantsFor(site, options).map(({ where: _, ...quorum }) => quorum);
  const outsiders = new Set([
    ...invariants.flatMap(({ hosts }) => hosts),
    ...requirements.flatMap(({ requires }) => site.fleet.hostsWith(requires)),
  ]);
  for (const host of site.hosts) outsiders.delete(host);
  const pace = { serial: parseAmount(serial, 1), maxFail: parseAmount(maxFail, 0), atomic };
  return { hosts: site.hosts, outsiders: [...outsiders], forks, pace, tiers, declares, requirements, invariants };
}

function faultsOf(name: string, value: unknown, least: number): Problem[] {
  if (value === undefined || parseAmount(value, least) !== undefined) return [];
  const hint = `Give a whole number, ${least} or more, or a percentage such as "25%".`;
  return [{ kind: 'usage', message: `"${name}" cannot be ${JSON.stringify(value)}.`, hint, sources: [] }];
}
