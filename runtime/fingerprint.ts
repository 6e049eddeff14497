import { filterEntries } from '../core/collections.ts';
import { canonical, type Json } from '../core/json.ts';
import { type Address, formatAddress } from '../core/state.ts';
import { HostFailure } from './failure.ts';
import type { HostState } from './observe/state.ts';
import { planOf, type Stage } from './stages.ts';

/** What a plan does and what it relies on, by address. Two plans with the same are the same plan. */
export function groundsOf(stage: Stage, state: HostState): Map<string, string> {
  const { steps, forecast, deferred } = planOf(stage);
  const grounds = new Map<string, string>();
  const add = (address: Address, fact: Json): void => {
    grounds.set(formatAddress(address), `${grounds.get(formatAddress(address)) ?? ''}${canonical(fact)}`);
  };
  const stable = (address: Address, only?: object): Json => {
    const fields = state.systems.get(address.system)?.fields;
    return filterEntries(
      state.resource(address) ?? {},
      (name) => !fields?.get(name)?.volatile && (!only || name in only),
    );
  };
  for (const step of [...steps, ...forecast]) {
    add(step.subject, [step.action.id, step.args]);
    for (const clause of step.pre) add(clause, stable(clause, clause.fields));
    for (const clause of step.post) {
      add(clause, stable(clause));
      const whole = state.wholeOf(clause);
      if (whole) add(whole, stable(whole));
    }
  }
  for (const { goal } of deferred) add(goal, goal.fields);
  for (const { role, address } of stage.aim.released)
    add({ system: 'the release of', key: ` ${role}` }, address ?? null);
  return grounds;
}

export function fingerprintOf(stage: Stage, state: HostState): string {
  return canonical(Object.fromEntries(groundsOf(stage, state)));
}

export function outdatedPlan(since: string, details?: readonly string[]): HostFailure {
  return new HostFailure('impossible', {
    kind: 'plan_outdated',
    message: `What the plan relied on has changed since ${since}. Nothing was changed.`,
    details,
    hint: 'Make a new plan.',
  });
}
