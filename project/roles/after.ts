import { entry } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import type { Goal } from '../../core/goal.ts';
import { type Address, addressMatcher, formatAddress } from '../../core/state.ts';
import { type Systems, wholeOf } from '../../core/system.ts';

/**
 * Resolves each `x-after` input, a list of address patterns, to the declared goals that it names. The goal requires
 * those, but for any that must itself wait for it. A goal on a part counts as one on its whole too.
 */
export function withPredecessors(goals: Goal[], systems: Systems): Goal[] {
  const inputs = new Map(
    Array.from(systems, ([name, { fields }]) => [name, [...fields.values()].find(({ schema }) => schema['x-after'])]),
  );
  const inputOf = (goal: Goal): string | undefined => inputs.get(goal.system)?.name;
  if (!goals.some(inputOf)) return goals;
  const followers = new Map<string, string[]>();
  const follow = (goal: Goal, required: readonly Address[]): void => {
    for (const address of required) entry(followers, formatAddress(address), () => []).push(formatAddress(goal));
  };
  for (const goal of goals) follow(goal, goal.requires);
  const named = goals.flatMap((goal) => {
    const address = { system: goal.system, key: goal.key };
    const whole = wholeOf(systems.get(goal.system), goal.inputs);
    return (whole ? [address, whole] : [address]).map((each) => ({ address, name: formatAddress(each) }));
  });
  return goals.map((goal) => {
    const input = inputOf(goal);
    if (!input || !(input in goal.inputs)) return goal;
    const matchers = elementsOf(goal.inputs[input]).map((pattern) => addressMatcher(String(pattern)));
    const found = named.filter(({ name }) => name !== formatAddress(goal) && matchers.some((matches) => matches(name)));
    const waiting = new Set([formatAddress(goal)]);
    for (const address of waiting) for (const follower of followers.get(address) ?? []) waiting.add(follower);
    const addresses = new Set(found.map(({ address }) => address));
    const first = [...addresses].filter((address) => !waiting.has(formatAddress(address)));
    follow(goal, first);
    const names = [...new Set(found.map(({ name }) => name))].sort();
    return { ...goal, inputs: { ...goal.inputs, [input]: names }, requires: [...goal.requires, ...first] };
  });
}
