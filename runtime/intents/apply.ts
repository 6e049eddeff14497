import { groupBy } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Declaration, Goal } from '../../core/goal.ts';
import { formatAddress } from '../../core/state.ts';
import { wholeOf } from '../../core/system.ts';
import { mergeGoals } from '../../planner/index.ts';
import { withEditions } from '../delegation/editions.ts';
import { HostFailure } from '../failure.ts';
import { displacedGoals } from '../implementations.ts';
import type { Host, Intent } from '../intent.ts';
import { goalOf, type Reconciled, reconcile, withSheddableParts } from '../ledger/claims.ts';
import { guestOf, originOf } from '../ledger/guests.ts';
import { type Claim, roleKey } from '../ledger/model.ts';
import { covers, pickUnits, unitsOf } from '../ledger/units.ts';
import { withoutWatches } from '../watches.ts';
import { aimAt } from './releasing.ts';

export interface ApplyOptions {
  /** Release the roles and goals that are no longer declared. */
  readonly prune?: boolean;
  /** Purge the packages that are released, instead of only removing them. */
  readonly purge?: boolean;
}

/** Whether a standing claim is about to be replaced in the same run, and so is in nobody's way. */
export type IsOutdated = (claim: Claim, address: string) => boolean;

interface Rival {
  readonly claim: Claim;
  readonly goal: Goal;
}

/** Makes a host match what is declared for it, beside the claims that others hold there. */
export function applying(
  declare: (host: Host) => Promise<Declaration>,
  options: ApplyOptions,
  isOutdated?: IsOutdated,
): Intent {
  return {
    why: options.prune ? 'apply --prune' : 'apply',
    delegation: { does: 'declare', prune: options.prune, purge: options.purge },
    declares: true,
    async aim(host, progress) {
      const { site, state } = host;
      const given = await declare(host);
      const declaration = { ...given, roles: withEditions(given, host) };
      const displaced = displacedGoals(declaration.goals, host);
      if (displaced.length > 0) throw new HostFailure('impossible', displaced);
      const prune = options.prune || site.prune;
      const held = withSheddableParts(host.ledger, site.owner, declaration);
      const reconciled = reconcile(held, site.owner, declaration, state.systems, prune);
      const { ledger, declared, undeclared, superseded } = reconciled;
      const rivals = rivalsOf(declaration.goals, reconciled, host).filter(
        ({ claim, goal }) => !isOutdated?.(claim, formatAddress(goal)),
      );
      return {
        ...(await aimAt({ name: host.name, site, state, options: host.options, ledger: held }, ledger, progress, {
          declared,
          purge: options.purge,
        })),
        ...declaration,
        goals: rivals.length > 0 ? yielding(declaration.goals, rivals, host) : declaration.goals,
        conflicts: rivals.length > 0 ? conflictsWith(declaration.goals, rivals, host) : [],
        acting: new Set(declaration.roles.map((role) => roleKey(site.owner, role.id))),
        released: [...(prune ? undeclared : []), ...superseded],
        undeclared: prune ? [] : undeclared,
      };
    },
  };
}

/** Other roles' standing claims on what these goals are about. This run respects them, and does not enforce them. */
function rivalsOf(goals: readonly Goal[], { ledger, declared }: Reconciled, { state: { systems } }: Host): Rival[] {
  const ownRoles = new Set([...declared].map((claim) => roleKey(claim.owner, claim.role)));
  const standing = [...ledger.entries.values()].flatMap((entry) =>
    entry.claims
      .filter((claim) => !ownRoles.has(roleKey(claim.owner, claim.role)) && systems.has(entry.system))
      .map((claim) => ({ claim, goal: withoutWatches(goalOf(entry, claim), systems) })),
  );
  if (standing.length === 0) return [];
  const related = (goal: Goal): string[] =>
    [goal, wholeOf(systems.get(goal.system), goal.inputs) ?? goal].map(formatAddress);
  const touched = new Set(goals.flatMap(related));
  return standing.filter(({ goal }) => related(goal).some((address) => touched.has(address)));
}

function conflictsWith(
  goals: readonly Goal[],
  rivals: readonly Rival[],
  { state: { systems }, ledger, site }: Host,
): Problem[] {
  const own = new Map(goals.map((goal) => [formatAddress(goal), goal]));
  // Inputs are no state, so two claims cannot conflict in them.
  const theirs = rivals.map(({ goal }) => ({ ...goal, inputs: (own.get(formatAddress(goal)) ?? goal).inputs }));
  const { problems } = mergeGoals([...goals.map((goal) => withoutWatches(goal, systems)), ...theirs], systems);
  return problems.flatMap((problem): Problem[] => {
    const holders = rivals.map(({ claim }) => claim).filter((claim) => problem.sources.includes(claim.source));
    if (holders.length === 0 || !problem.goals?.some((address) => own.has(address))) return [];
    const details = holders.map(({ owner, role }) => {
      const stamp = ledger.roles.find((record) => record.owner === owner && record.id === role)?.stamp;
      const commit = stamp?.commit ? ` from commit ${stamp.commit.slice(0, 10)}` : '';
      return `The host's ledger holds the claim of role ${role} (${originOf(owner)})${stamp ? `, applied by ${stamp.who} at ${stamp.when}${commit}` : ''}.`;
    });
    const way = holders.every(({ owner }) => owner === site.owner)
      ? 'release the old claim with --prune'
      : holders.every(({ owner }) => guestOf(owner))
        ? 'change what that host declares here, and apply to it as well'
        : 'revoke that role';
    return [
      {
        ...problem,
        details: [...(problem.details ?? []), ...new Set(details)],
        hint: `Give one of them a higher priority, or ${way}.`,
      },
    ];
  });
}

/** The goals, less the units that a claim of a higher priority holds. */
function yielding(goals: readonly Goal[], rivals: readonly Rival[], { state: { systems } }: Host): Goal[] {
  const byAddress = groupBy(
    rivals.map(({ goal }) => goal),
    formatAddress,
  );
  return goals.flatMap((goal) => {
    const system = systems.get(goal.system);
    const higher = (byAddress.get(formatAddress(goal)) ?? []).filter((rival) => rival.priority > goal.priority);
    if (higher.length === 0) return [goal];
    if (higher.some((rival) => rival.fields.exists !== goal.fields.exists)) return [];
    const held = new Set(higher.flatMap((rival) => unitsOf(rival.fields, system)));
    return [{ ...goal, fields: pickUnits(goal.fields, system, (unit) => !covers(held, unit)) }];
  });
}
