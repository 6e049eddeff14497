import { entry, groupBy } from '../../core/collections.ts';
import { unmetFields } from '../../core/conditions.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { Step, Task, Verdict } from '../../core/plan.ts';
import { type Address, formatAddress, Unknown } from '../../core/state.ts';
import { isSetField } from '../../core/system.ts';
import { mergeGoals } from '../goals/merge.ts';
import { postOrder } from '../goals/targets.ts';

interface GoalAnswer {
  readonly address: string;
  readonly sources: readonly Source[];
  /** Where there is no plan, `reachable` means only that no problem is about this goal. */
  readonly verdict: 'holds' | 'reachable' | 'deferred' | 'blocked';
  /** The steps that meet it, and those that they need. */
  readonly steps: readonly number[];
}

/** Past this many steps, an answer for all goals lists only each goal's own: the rest would grow as the square. */
const MOST_STEPS_TRACED = 1000;

/** What the verdict means for each goal, or for the one at `only`. */
export function whyGoals(task: Task, verdict: Verdict, only?: Address): GoalAnswer[] {
  const asked = task.goals.filter(
    (goal) => !only || (goal.system === only.system && [goal.key, goal.label].includes(only.key)),
  );
  const declared = groupBy(asked, formatAddress);
  const { steps = [], deferred = [] } = verdict.status === 'planned' ? verdict.plan : {};
  const waiting = new Set(deferred.map(({ goal }) => formatAddress(goal)));
  const blocked = new Set('problems' in verdict ? verdict.problems.flatMap((problem) => problem.goals ?? []) : []);
  const serving = new Map<string, Step[]>();
  for (const step of steps) for (const goal of step.serves) entry(serving, formatAddress(goal), () => []).push(step);
  const needed = (step: Step): Step[] =>
    only || steps.length <= MOST_STEPS_TRACED ? step.needs.flatMap((id) => steps[id - 1] ?? []) : [];

  return mergeGoals(asked, task.systems).goals.map((goal) => {
    const address = formatAddress(goal);
    const seen = task.view.get(goal.system, goal.key);
    const isSet = isSetField(task.systems.get(goal.system));
    const holds = seen && !(seen instanceof Unknown) && unmetFields(seen, goal.fields, isSet).length === 0;
    const ids = postOrder(serving.get(address) ?? [], needed).map((step) => step.id);
    const unhindered = holds && ids.length === 0 ? 'holds' : 'reachable';
    return {
      address,
      sources: declared.get(address)?.map(({ source }) => source) ?? [],
      verdict: blocked.has(address) ? 'blocked' : waiting.has(address) ? 'deferred' : unhindered,
      steps: ids.sort((a, b) => a - b),
    };
  });
}
