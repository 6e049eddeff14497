import { groupBy } from '../../core/collections.ts';
import type { Goal } from '../../core/goal.ts';
import type { Deferred, Plan, Step, Task } from '../../core/plan.ts';
import { formatAddress } from '../../core/state.ts';
import { opKey } from '../ground/op.ts';
import type { Thing } from '../model/world.ts';
import { disturbancesOf } from '../steps/disturbance.ts';
import { type Draft, goalsServedBy, isIrreversible } from '../steps/draft.ts';
import { orderOf } from '../steps/order.ts';
import { stepsOf } from '../steps/steps.ts';
import { faultOf } from '../steps/validate.ts';
import { mayBeIrreversible } from './risk.ts';
import type { Trial, Wait } from './trial.ts';

/** Orders and checks the steps of `stage`. The steps of `trial` that are not among them are the forecast. */
export function planOf(task: Task, stage: Trial, trial: Trial, waits: ReadonlyMap<Goal, Wait>): Omit<Plan, 'warnings'> {
  const { drafts, steps } = checkedSteps(task, stage);
  if (waits.size === 0) return { steps, deferred: [], forecast: [] };
  const { later, forecast } = stage === trial ? { later: [], forecast: [] } : forecastOf(trial, drafts);

  const lastWriters = new Map<Thing, number>();
  for (const [place, { writes }] of drafts.entries())
    for (const { slot } of writes) lastWriters.set(slot.thing, place + 1);
  const lastDisturber = drafts.findLastIndex(({ move }) => disturbancesOf(move).length > 0) + 1;
  const foreseen = new Set(later.flatMap(goalsServedBy));
  const risky = new Set(later.filter(isIrreversible).flatMap(goalsServedBy));
  const deferred = [...waits].map(([goal, { reason, things = [] }]): Deferred => {
    const written = things.reduce((last, thing) => Math.max(last, lastWriters.get(thing) ?? 0), 0);
    const irreversible = risky.has(goal) || (!foreseen.has(goal) && mayBeIrreversible(trial.agenda, goal));
    return { goal, after: written || lastDisturber || steps.length, reason, irreversible };
  });
  const byAddress = groupBy(deferred, ({ goal }) => formatAddress(goal));
  return { steps, deferred: [...byAddress.keys()].sort().flatMap((address) => byAddress.get(address) ?? []), forecast };
}

function checkedSteps(task: Task, stage: Trial): { drafts: readonly Draft[]; steps: Step[] } {
  const { agenda } = stage;
  const goals = agenda.wanted.flatMap((target) => (target.kind === 'goal' ? [target.goal] : []));
  let fault: string | undefined;
  for (const strict of [false, true]) {
    const order = orderOf(agenda, stage.drafts(), strict);
    agenda.world.requireObserved();
    const drafts = [...order.keys()];
    const steps = stepsOf(order, drafts, new Map(drafts.map((draft, place) => [draft, place + 1])));
    fault = faultOf(task, steps, goals);
    if (!fault) return { drafts, steps };
  }
  throw new Error(`The planner made a plan that is not valid: ${fault}.`);
}

function forecastOf(trial: Trial, taken: readonly Draft[]): { later: readonly Draft[]; forecast: Step[] } {
  const places = groupBy(taken.entries(), ([, { move }]) => opKey(move));
  const order = orderOf(trial.agenda, trial.drafts(), false);
  const ids = new Map<Draft, number>();
  const later: Draft[] = [];
  for (const draft of order.keys()) {
    const [place] = places.get(opKey(draft.move))?.shift() ?? [];
    ids.set(draft, place === undefined ? taken.length + later.push(draft) : place + 1);
  }
  return { later, forecast: stepsOf(order, later, ids) };
}
