import { filterEntries } from '../core/collections.ts';
import { digestOf } from '../core/contents.ts';
import { canonical, type Json } from '../core/json.ts';
import { type Address, formatAddress } from '../core/state.ts';
import { HostFailure } from './failure.ts';
import type { HostState } from './observe/state.ts';
import { planOf, type Stage } from './stages.ts';

const MOST_NAMED = 20;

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
    add(step.subject, [step.action.id, step.args, state.systems.get(step.action.system)?.implementation ?? null]);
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

/** A digest of the grounds of each address. */
export type Fingerprint = ReadonlyMap<string, string>;

export function fingerprintOf(stage: Stage, state: HostState): Fingerprint {
  return new Map([...groundsOf(stage, state)].map(([address, text]) => [address, digestOf(text)]));
}

export function differingAddresses(then: Fingerprint, now: Fingerprint): string[] {
  return [...new Set([...then.keys(), ...now.keys()])].filter((address) => then.get(address) !== now.get(address));
}

export function outdatedPlan(since: string, changed: readonly string[]): HostFailure {
  const details = changed.slice(0, MOST_NAMED).map((name) => `${name} is not as it was.`);
  return new HostFailure('impossible', {
    kind: 'plan_outdated',
    message: `What the plan relied on has changed since ${since}. Nothing was changed.`,
    details: details.length > 0 ? details : ['Some of its steps are no longer needed.'],
    hint: 'Make a new plan.',
  });
}
