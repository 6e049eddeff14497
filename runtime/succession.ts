import { entry } from '../core/collections.ts';
import type { Goal } from '../core/goal.ts';
import { type Address, formatAddress } from '../core/state.ts';
import type { Systems } from '../core/system.ts';
import type { Ledger } from './ledger/model.ts';
import { upheavalOf } from './upheaval.ts';

// When another implementation takes a resource over, the old one's parts go and the new one's come in one plan. No
// contract says that two servers want the same port, so the order between them is given here.

/** The parts that go, and those that come. */
interface Succession {
  readonly old: Map<string, Address>;
  readonly fresh: Map<string, Address>;
}

/**
 * The goals in each order that is worth trying, the best first. What disturbs, as a package does, is slow: in the best
 * order the new is installed while the old still serves, and the old is removed once the new does.
 */
export function successionOrders(goals: readonly Goal[], before: Ledger, after: Ledger, systems: Systems): Goal[][] {
  const { old, fresh } = successionOf(before, after);
  if (old.size === 0) return [];
  const present = new Set(goals.map(formatAddress));
  const isSlow = ({ system }: Address): boolean => upheavalOf(system, systems).length > 0;
  const those = (parts: Succession['old'], slow: boolean): Address[] =>
    [...parts].flatMap(([address, part]) => (present.has(address) && isSlow(part) === slow ? [part] : []));
  const swap = [those(old, false), those(fresh, false)];
  return [chained(goals, [those(fresh, true), ...swap, those(old, true)]), chained(goals, swap)];
}

function successionOf(before: Ledger, after: Ledger): Succession {
  const succession: Succession = { old: new Map(), fresh: new Map() };
  const then = partsIn(before);
  for (const [whole, now] of then.size > 0 ? partsIn(after) : []) {
    const was = then.get(whole);
    if (!was || was.implementation === now.implementation) continue;
    for (const [address, part] of was.parts) if (!now.parts.has(address)) succession.old.set(address, part);
    for (const [address, part] of now.parts) if (!was.parts.has(address)) succession.fresh.set(address, part);
  }
  for (const address of succession.fresh.keys()) succession.old.delete(address);
  return succession;
}

function partsIn({ entries }: Ledger): Map<string, { implementation: string; parts: Map<string, Address> }> {
  const wholes: ReturnType<typeof partsIn> = new Map();
  for (const [address, { system, key, claims }] of entries) {
    for (const { via, owner } of claims) {
      if (!via) continue;
      const { implementation } = via;
      const whole = entry(wholes, `${owner} ${via.address}`, () => ({ implementation, parts: new Map() }));
      whole.parts.set(address, { system, key });
    }
  }
  return wholes;
}

/** The goals, with those of each group requiring all of the group before. */
function chained(goals: readonly Goal[], groups: readonly Address[][]): Goal[] {
  const filled = groups.filter((group) => group.length > 0);
  const earlier = new Map(
    filled.flatMap((group, index) => group.map((part) => [formatAddress(part), filled[index - 1]])),
  );
  return goals.map((goal) => ({ ...goal, requires: [...goal.requires, ...(earlier.get(formatAddress(goal)) ?? [])] }));
}
