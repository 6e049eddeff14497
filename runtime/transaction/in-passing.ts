import { filterEntries } from '../../core/collections.ts';
import type { Invocation } from '../../core/plan.ts';
import { type Clause, formatAddress, type Resource } from '../../core/state.ts';

// An earlier step may do a later one's work in passing, as one service starts another.

function expectedOf(written: Clause, { pre }: Invocation): Clause['fields'] {
  return pre.find((clause) => formatAddress(clause) === formatAddress(written))?.fields ?? {};
}

/** The resource without that work, which is how the transaction found it. */
export function asPlanned(before: Resource, written: Clause, invocation: Invocation): Resource {
  const expected = expectedOf(written, invocation);
  const isFlipped = (name: string): boolean => name !== 'exists' && expected[name] === (written.fields[name] === false);
  const flags = Object.keys(written.fields).filter(
    (name) => typeof written.fields[name] === 'boolean' && isFlipped(name),
  );
  return before.exists ? { ...before, ...filterEntries(expected, (name) => flags.includes(name)) } : before;
}

/** Whether a flag that the step needs off was on by the time that it ran. */
export function isForestalled(before: Resource, written: Clause, invocation: Invocation): boolean {
  return Object.entries(expectedOf(written, invocation)).some(
    ([name, value]) => name !== 'exists' && value === false && before[name] === true,
  );
}
