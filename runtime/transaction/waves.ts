import { groupBy } from '../../core/collections.ts';
import { canonical } from '../../core/json.ts';
import type { Invocation, Step } from '../../core/plan.ts';
import type { Clause } from '../../core/state.ts';

/** One action with a script: a step, or a part of one. */
export interface Unit {
  readonly step: Step;
  readonly invocation: Invocation;
  /** What must hold once it has run. The last part of a step answers for the step's own contract too. */
  readonly promises: readonly Clause[];
  readonly last: boolean;
}

/** Steps in waves, each as early as its order allows. A wave is a list of calls; a call, of the units that run as one. */
export function wavesOf(steps: readonly Step[]): Unit[][][] {
  const waves: Unit[][] = [];
  const ends = new Map<number, number>();
  for (const step of steps) {
    let level = step.after.reduce((latest, id) => Math.max(latest, ends.get(id) ?? 0), 0);
    const parts = scriptsOf(step);
    for (const [index, invocation] of parts.entries()) {
      const last = index === parts.length - 1;
      const promises = last && invocation !== step ? [...invocation.post, ...step.post] : invocation.post;
      waves[level] ??= [];
      waves[level++]?.push({ step, invocation, promises, last });
    }
    ends.set(step.id, level);
  }
  return waves.map((units) => [...groupBy(units, batchOf).values()]);
}

export function scriptsOf(invocation: Invocation): Invocation[] {
  return invocation.parts ? invocation.parts.flatMap(scriptsOf) : [invocation];
}

/** A script gets the keys as its arguments, so the steps of its batch must agree on all else. A function sees each. */
function batchOf(unit: Unit): Unit | string {
  const { action, args, subject, undo } = unit.invocation;
  if (!action.definition.batch) return unit;
  const rest = Object.entries(args).filter(([, value]) => value !== subject.key);
  const shared = typeof action.definition.run === 'function' ? '' : canonical(Object.fromEntries(rest));
  return `${action.id} ${typeof undo === 'string' ? undo : 'inferred'} ${shared}`;
}
