import { groupBy } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { equal } from '../../core/json.ts';
import { formatAddress } from '../../core/state.ts';
import type { Systems } from '../../core/system.ts';
import { mergeGoals } from '../../planner/index.ts';
import type { IsOutdated } from '../intents/apply.ts';
import { guestOwner } from '../ledger/guests.ts';
import { withoutWatches } from '../watches.ts';
import { guestGoals, NOTHING } from './guest-intents.ts';
import type { Tie } from './ties.ts';

/** The lasting goals that the hosts of one run declare on one delegate. Its ledger does not show them yet. */
export class Siblings {
  /** One for each resource. */
  readonly goals: readonly Goal[];
  private readonly declared: ReadonlyMap<string, { tie: Tie; goals: ReadonlyMap<string, Goal[]> }>;
  private readonly conflicts: readonly Problem[];

  /** `own` are the goals of the delegate's own roles, if it is in the run. */
  constructor(ties: readonly Tie[], own: readonly Goal[], systems: Systems) {
    this.declared = new Map(
      ties.map((tie) => {
        const goals = guestGoals(tie.delegation?.lasting ?? NOTHING, tie.guest('lasting'));
        const rendered = goals.filter((goal) => !goal.unrendered);
        return [guestOwner(tie.guest('lasting')), { tie, goals: groupBy(rendered, formatAddress) }];
      }),
    );
    const all = [...this.declared.values()].flatMap(({ goals }) => [...goals.values()].flat());
    // Inputs are no state, so two claims cannot conflict in them.
    const inputs = new Map(all.map((goal) => [formatAddress(goal), goal.inputs]));
    const comparable = [...all, ...own].flatMap((goal) => {
      const shared = inputs.get(formatAddress(goal));
      return shared ? [{ ...withoutWatches(goal, systems), inputs: shared }] : [];
    });
    ({ goals: this.goals, problems: this.conflicts } = mergeGoals(comparable, systems));
  }

  conflictsOf(tie: Tie): Problem[] {
    const goals = this.declared.get(guestOwner(tie.guest('lasting')))?.goals;
    const hint = 'Give each host a resource of its own, or one of the goals a higher priority.';
    return this.conflicts
      .filter((problem) => problem.goals?.some((address) => goals?.has(address)))
      .map((problem) => ({ ...problem, hint }));
  }

  /** Otherwise a value that several hosts share could never be changed: each would be in the way of the next. */
  isOutdated: IsOutdated = (claim, address) => {
    const sibling = this.declared.get(claim.owner);
    const goals = sibling?.goals.get(address);
    if (!goals) return sibling?.tie.releases ?? false;
    return !goals.some(({ fields, priority }) => priority === claim.priority && equal(fields, claim.fields));
  };
}
