import { InputError } from '../../core/diagnostics.ts';
import { type Amount, type FleetInvariant, type Pace, parseAmount } from '../../core/rollout.ts';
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
  const { forks = DEFAULT_FORKS } = options;
  const pace = paceOf(options);
  const tiers = options.tiers !== false && !options.alone;
  const { declares = false } = intent;
  const requirements = tiers && declares ? site.fleet.requirements(site.hosts) : [];
  const invariants = invariantsFor(site, options).map(({ where: _, ...quorum }) => quorum);
  const outsiders = new Set([
    ...invariants.flatMap(({ hosts }) => hosts),
    ...requirements.flatMap(({ requires }) => site.fleet.hostsWith(requires)),
  ]);
  for (const host of site.hosts) outsiders.delete(host);
  return { hosts: site.hosts, outsiders: [...outsiders], forks, pace, tiers, declares, requirements, invariants };
}

/** Throws `InputError` for an amount that is none. */
export function paceOf({ serial, maxFail, atomic }: RunOptions): Pace {
  return {
    serial: amountOf(serial, 1, 'hosts that change at once'),
    maxFail: amountOf(maxFail, 0, 'failures that are tolerated'),
    atomic,
  };
}

function amountOf(value: unknown, least: number, what: string): Amount | undefined {
  const amount = parseAmount(value, least);
  if (value === undefined || amount !== undefined) return amount;
  throw new InputError(
    `The number of ${what} cannot be ${JSON.stringify(value)}.`,
    `Give a whole number, ${least} or more, or a share from ${least}% to 100%.`,
  );
}
