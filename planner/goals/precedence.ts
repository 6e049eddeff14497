import { groupBy } from '../../core/collections.ts';
import type { GoalTarget } from './targets.ts';

/**
 * Adds the `requires` that a system's `precedes` implies: its resources come before those of the other systems, and
 * go after them. A link that would close a cycle is left out, so what a role wrote wins.
 */
export function linkPreceding(targets: readonly GoalTarget[]): void {
  const leaders = targets.filter(({ thing }) => thing.table.system?.definition.precedes);
  if (leaders.length === 0) return;
  const bySystem = groupBy(targets, ({ thing }) => thing.system);
  for (const leader of leaders) {
    const followers = (leader.thing.table.system?.definition.precedes ?? []).flatMap(
      (name) => bySystem.get(name) ?? [],
    );
    if (goes(leader) || leader.goal.restores) {
      const earlier = followers.filter((follower) => goes(follower) && !requiredBy(follower).has(leader));
      leader.requires.push(...earlier.filter((follower) => !leader.requires.includes(follower)));
    }
    const required = requiredBy(leader);
    for (const follower of followers) {
      if (!goes(follower) && !required.has(follower) && !follower.requires.includes(leader))
        follower.requires.push(leader);
    }
  }
}

function goes({ goal }: GoalTarget): boolean {
  return goal.fields.exists === false;
}

/** The target, and all that it requires in turn. */
function requiredBy(target: GoalTarget): Set<GoalTarget> {
  const required = new Set([target]);
  for (const each of required) for (const other of each.requires) required.add(other);
  return required;
}
