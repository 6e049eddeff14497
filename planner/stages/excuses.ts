import type { Goal } from '../../core/goal.ts';
import { formatAddress } from '../../core/state.ts';
import type { Thing } from '../model/world.ts';
import { isUnmet } from '../search/cores.ts';
import type { Failure } from '../search/failure.ts';
import type { Disturbances } from '../steps/disturbance.ts';
import { unknownIn, type Wait } from './trial.ts';

/** Why the failure may be gone once some steps have run; undefined if it is there to stay. */
export function excuseOf(
  failure: Failure,
  disturbances: Disturbances,
  waits: ReadonlyMap<Goal, Wait>,
): Wait | undefined {
  const cause = unknownIn(failure)?.unknown.cause;
  if (cause === 'platform' || cause === 'snapshot') return undefined;
  const involved = failure.kind === 'conflict' ? failure.members : failure.targets.slice(0, 1);
  const stale = involved
    .map(({ goal }) => (goal?.reads?.length ? waits.get(goal) : undefined))
    .find((wait) => wait?.things);
  if (stale) return stale;
  for (const thing of thingsInTheWay(failure)) {
    const by = disturbances.find(thing, (draft) => draft.move.subject.system !== thing.system);
    if (by) return { reason: `${by.move.shape.action.id} may change ${formatAddress(thing)}` };
  }
  return madeByRequirement(failure);
}

function thingsInTheWay(failure: Failure): Thing[] {
  if (failure.kind === 'conflict') {
    const goals = failure.members.filter((member) => member.kind !== 'restore');
    return goals.length + failure.rules.length > 1 ? [] : goals.map(({ thing }) => thing);
  }
  if (failure.kind !== 'blocked') return failure.targets.map(({ thing }) => thing);
  const { end, chain } = failure;
  const { thing } = end.fact.slot;
  if (end.cause === 'test') return [thing, ...[...end.test.probe.slots].map((slot) => slot.thing)];
  const hasNoAction = end.cause === 'no_step' && end.obstacles.every(({ cause }) => cause === 'abstract');
  return hasNoAction && chain.length === 0 && thing.seen?.exists ? [] : [thing];
}

/** A goal on something that is missing or cannot be seen may require the very goal that brings it. */
function madeByRequirement(failure: Failure): Wait | undefined {
  const [target] = failure.targets;
  if (failure.kind !== 'blocked' || target?.kind !== 'goal') return undefined;
  if (failure.end.fact.slot.thing !== target.thing || target.thing.seen?.exists) return undefined;
  const things = target.requires.filter(isUnmet).map(({ thing }) => thing);
  const [first] = things;
  return first && { reason: `it requires ${formatAddress(first)}, which may bring it`, things };
}
