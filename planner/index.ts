import { InputError, type Problem } from '../core/diagnostics.ts';
import type { Task, Verdict } from '../core/plan.ts';
import { Unobserved } from '../core/state.ts';
import { verdictOf } from './explain/verdict.ts';
import type { Failure } from './search/failure.ts';
import { DEFAULT_BUDGET } from './search/solve.ts';
import { Deferral } from './stages/deferral.ts';
import { sceneOf } from './stages/scene.ts';
import { planOf } from './stages/stage.ts';
import { trialOf } from './stages/trial.ts';

export { whyGoals } from './explain/why.ts';
export { contradictionsIn } from './goals/contradictions.ts';
export { mergeGoals } from './goals/merge.ts';

/** The steps that lead from the observed state to the goals, or why there are none, or what to observe first. */
export function plan(task: Task): Verdict {
  try {
    return decide(task);
  } catch (error) {
    if (error instanceof Unobserved) return { status: 'unobserved', needs: error.needs };
    throw error;
  }
}

function decide(task: Task): Verdict {
  const budget = task.budget ?? DEFAULT_BUDGET;
  const { agenda, unrendered, problems, warnings } = sceneOf(task);
  const refuse = (known: readonly Problem[], failures: readonly Failure[]): Verdict => {
    const verdict = verdictOf(task, known, failures);
    agenda.world.requireObserved();
    return verdict;
  };
  const trial = trialOf(agenda, budget);
  const deferral = new Deferral(trial, unrendered);
  const unreadable = unrendered.filter((goal) => !deferral.waits.has(goal));
  if (unreadable.length > 0) throw new InputError(unreadable.flatMap((goal) => goal.unrendered ?? []));
  if (problems.length > 0 || deferral.failures.length > 0) return refuse(problems, deferral.failures);

  let stage = deferral.isIdle ? trial : trialOf(agenda.wanting(deferral.stage()), budget);
  let waits = new Map([...deferral.waits, ...stage.waits]);
  // Goals that all wait for each other are planned as things stand.
  if (stage.failures.length > 0 || (stage.drafts().length === 0 && waits.size > 0)) {
    if (trial.failures.length > 0) return refuse([], stage.failures.length > 0 ? stage.failures : trial.failures);
    [stage, waits] = [trial, new Map([...deferral.waits].filter(([goal]) => goal.unrendered || trial.waits.has(goal)))];
  }
  return { status: 'planned', plan: { ...planOf(task, stage, trial, waits), warnings } };
}
