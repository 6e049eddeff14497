import type { Rule } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import type { Fact } from '../model/world.ts';
import { isUnmet } from './cores.ts';
import type { Conflict } from './failure.ts';
import type { Budget } from './quest.ts';
import type { Searcher } from './searcher.ts';
import { smallest } from './witness.ts';

type Member = Target | Rule;

/** The part of what is left of the budget that one question may take. */
const QUESTION_SHARE = 0.4;

/** Narrows targets and invariants that have no plan down to a set from which none can be left out. */
export function narrowConflict(
  searcher: Searcher,
  targets: readonly Target[],
  rules: readonly Rule[],
  budget: Budget,
): Pick<Conflict, 'members' | 'rules' | 'facts' | 'isMinimal' | 'drop'> | undefined {
  let isMinimal = true;
  const hasNoPlan = (facts: readonly Fact[], kept: readonly Rule[]): boolean => {
    const outcome = searcher.find(facts, kept, budget.share(budget.left * QUESTION_SHARE));
    isMinimal &&= outcome !== 'spent';
    return outcome === 'none';
  };
  const factsOf = (members: readonly Member[]): Fact[] => members.filter(isTarget).flatMap(({ facts }) => facts);
  const rulesOf = (members: readonly Member[]): Rule[] => members.filter((member) => 'probe' in member);
  const all = [...targets.filter(isUnmet), ...rules, ...targets.filter((target) => !isUnmet(target))];
  const core = smallest(all, (members) => hasNoPlan(factsOf(members), rulesOf(members)));
  const members = core.filter(isTarget);
  const settled = isMinimal;
  // Telling which fields of a goal it takes is worth a search only where a goal has several.
  const hasSeveral = members.some((target) => target.facts.length > 2);
  const facts = hasSeveral ? smallest(factsOf(core), (some) => hasNoPlan(some, rulesOf(core))) : factsOf(core);
  const drop = weakest(members);
  return drop && { members, rules: rulesOf(core), facts, isMinimal: settled, drop };
}

function isTarget(member: Member): member is Target {
  return 'facts' in member;
}

/** A goal that no user wrote goes first, then the one of lowest priority, then one that asks for a change. */
function weakest(members: readonly Target[]): Target | undefined {
  const rank = (target: Target): number[] => [
    Number(target.kind === 'restore'),
    Number(!target.goal?.restores),
    target.goal?.priority ?? 0,
    Number(!isUnmet(target)),
  ];
  const order = (a: Target, b: Target): number => {
    const [left, right] = [rank(a), rank(b)];
    return left.map((value, place) => value - (right[place] ?? 0)).find((gap) => gap !== 0) ?? 0;
  };
  return members.toReversed().sort(order)[0];
}
