import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Systems } from '../../core/system.ts';
import { World } from '../model/world.ts';
import { mergeGoals } from './merge.ts';
import { linkTargets } from './targets.ts';

/** What keeps these goals from having a plan, whatever the state: conflicts and cycles. */
export function contradictionsIn(goals: readonly Goal[], systems: Systems): Problem[] {
  const nothing = (): undefined => undefined;
  const merged = mergeGoals(
    goals.filter((goal) => !goal.unrendered),
    systems,
  );
  const { problems } = linkTargets(new World(systems, { get: nothing, keys: nothing }), merged.goals);
  return [...merged.problems, ...problems];
}
