import { type Deferred, type Plan, renumbered, type Step } from '../core/plan.ts';
import { formatAddress } from '../core/state.ts';
import type { Stage } from './stages.ts';

/**
 * A stage that only takes back what lies beneath declared goals, such as a file's content under a line. All of `rest`
 * waits for it, and the steps that `rest` would take now are the forecast.
 */
export function asPrelude(first: Stage, { steps }: Plan, rest: Stage, later: Plan): Stage {
  const shift = (id: number): number => id + steps.length;
  const forecast = [...later.steps, ...later.forecast].map(
    (step): Step => ({
      ...step,
      id: shift(step.id),
      after: step.after.map(shift),
      needs: step.needs.map(shift),
      because: step.because.map((text) => renumbered(text, steps.length)),
    }),
  );
  const risky = new Set(later.deferred.flatMap(({ goal, irreversible }) => (irreversible ? formatAddress(goal) : [])));
  const deferred = rest.goals.map(
    (goal): Deferred => ({
      goal,
      after: steps.length,
      reason: 'what they are laid over goes back first',
      irreversible: risky.has(formatAddress(goal)),
    }),
  );
  return {
    ...rest,
    task: { ...rest.task, goals: [...first.task.goals, ...rest.task.goals] },
    goals: [...first.goals, ...rest.goals],
    verdict: { status: 'planned', plan: { steps, deferred, forecast, warnings: later.warnings } },
  };
}
