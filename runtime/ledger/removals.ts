import { entry as entryIn } from '../../core/collections.ts';
import { elementsOf, unmetFields } from '../../core/conditions.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { ABSENT, type Address, type Fields, formatAddress } from '../../core/state.ts';
import { isSetField } from '../../core/system.ts';
import type { Restoration } from '../intent.ts';
import type { HostState } from '../observe/state.ts';
import { upheavalOf } from '../upheaval.ts';
import { type Entry, type Ledger, wantAbsent, wasCreated } from './model.ts';
import type { Release } from './release.ts';

/** Things go before what they relied on, and what a package disturbs goes back before the package does. */
export function inOrder(
  restorations: readonly Restoration[],
  releases: readonly Release[],
  state: HostState,
): Restoration[] {
  const removed = new Set(
    restorations.filter(({ attempts }) => attempts[0]?.fields.exists === false).map(({ address }) => address),
  );
  const age = new Map(releases.map(({ address }, index) => [address, index]));
  const first = new Map<string, Address[]>();
  for (const { address, entry } of releases) {
    for (const relied of Object.keys(entry.relies ?? {})) {
      // Of two that were both made, only the younger can have needed the other to be made: so there is no cycle.
      const younger = !removed.has(address) || (age.get(address) ?? 0) > (age.get(relied) ?? 0);
      if (removed.has(relied) && younger)
        entryIn(first, relied, () => []).push({ system: entry.system, key: entry.key });
    }
  }
  const reliances = new Map(releases.map(({ address, entry }) => [address, Object.keys(entry.relies ?? {})]));
  const goBefore = (address: string, entry: Address): void => {
    entryIn(first, address, () => []).push({ system: entry.system, key: entry.key });
    entryIn(reliances, formatAddress(entry), () => []).push(address);
  };
  // What it stands on, such as the folder of a user's home, goes after it all the same. So there is no cycle.
  const beneathOf = (top: string): Set<string> => {
    const beneath = new Set([top]);
    for (const address of beneath) for (const relied of reliances.get(address) ?? []) beneath.add(relied);
    return beneath;
  };
  for (const { address, entry } of releases) {
    for (const predecessor of predecessorsOf(entry, state))
      if (removed.has(predecessor) && !beneathOf(predecessor).has(address)) goBefore(predecessor, entry);
  }
  const calm = releases.map(({ entry }) => entry).filter(({ system }) => disturbedBy(system, state).size === 0);
  return restorations.map((restoration) => {
    // A package that comes back does so first, as any install does.
    const going = removed.has(restoration.address) ? (restoration.attempts[0]?.system ?? '') : '';
    const disturbed = disturbedBy(going, state);
    for (const name of disturbed)
      if (state.systems.get(name)?.definition.precedes?.includes(going) || uncovers(going, name, state))
        disturbed.delete(name);
    const beneath = beneathOf(restoration.address);
    for (const entry of disturbed.size > 0 ? calm : [])
      if (disturbed.has(entry.system) && !beneath.has(formatAddress(entry))) goBefore(restoration.address, entry);
    const requires = first.get(restoration.address) ?? [];
    const unique = [...new Map(requires.map((address) => [formatAddress(address), address])).values()];
    return { ...restoration, attempts: restoration.attempts.map((goal) => ({ ...goal, requires: unique })) };
  });
}

/** The goals that it came after, by its `x-after` input. */
function predecessorsOf({ system, inputs }: Entry, state: HostState): string[] {
  const fields = state.systems.get(system)?.fields;
  return Object.entries(inputs).flatMap(([name, value]) =>
    fields?.get(name)?.schema['x-after'] ? elementsOf(value).map(String) : [],
  );
}

/** Whether a removal itself disturbs what lies under its key. It may bring that back, so it goes first. */
function uncovers(going: string, disturbed: string, state: HostState): boolean {
  return [...(state.systems.get(going)?.actions.values() ?? [])].some(
    ({ definition, post }) =>
      definition.disturbs?.some((text) => text.startsWith(`${disturbed}:`)) &&
      Object.values(post[going] ?? {}).some(({ exists }) => exists === false),
  );
}

/** A role that shares a service with the one that goes, and does not declare its package, may lose it with that. */
export function endangered(
  restorations: readonly Restoration[],
  releases: readonly Release[],
  state: HostState,
): Problem[] {
  const removals = restorations.flatMap(({ address, attempts: [goal] }) => {
    const disturbed = goal?.fields.exists === false ? disturbedBy(goal.system, state) : undefined;
    return disturbed?.size ? [{ address, disturbed }] : [];
  });
  return releases.flatMap(({ address, entry, leaving, staying }) => {
    const others = staying.filter(
      (claim) =>
        entry.claims.some(({ role }) => role === claim.role) && !leaving.some(({ role }) => role === claim.role),
    );
    const threats = removals.filter(({ disturbed }) => disturbed.has(entry.system)).map((removal) => removal.address);
    if (others.length === 0 || threats.length === 0 || wasCreated(entry) || wantAbsent(staying)) return [];
    if (state.systems.get(entry.system)?.definition.part_of) return [];
    const roles = [...new Set(others.map(({ role }) => role))].join(' and ');
    return {
      kind: 'may_go_along',
      message: `The role ${roles} still claims ${address}, which may go along with ${threats.slice(0, 3).join(' or ')}.`,
      hint: 'If that role needs what is removed, declare it there too and apply, before this.',
      sources: others.map(({ source }) => source),
      goals: [address],
    };
  });
}

/** A role whose databases stay claimed loses sight of them when another role takes their server back. */
export function undermined(restorations: readonly Restoration[], staying: Ledger, state: HostState): Problem[] {
  const goals = restorations.flatMap(({ attempts: [goal] }) => goal ?? []);
  return [...state.systems.values()].flatMap(({ name, definition: { needs } }): Problem[] => {
    const threat = needs && goals.find((goal) => breaks(goal, needs[goal.system]?.[goal.key], state));
    const held = threat
      ? [...staying.entries.values()].filter(({ system, claims }) => system === name && claims[0])
      : [];
    if (!threat || held.length === 0) return [];
    const claims = held.flatMap((entry) => entry.claims);
    const roles = [...new Set(claims.map(({ role }) => role))].join(' and ');
    const addresses = held.map(formatAddress);
    return [
      {
        kind: 'may_go_along',
        message: `The role ${roles} still claims ${addresses.slice(0, 3).join(', ')}, which needs ${formatAddress(threat)} as it is now.`,
        hint: 'If that role needs what is taken back, declare it there too and apply, before this.',
        sources: claims.slice(0, 3).map(({ source }) => source),
        goals: addresses,
      },
    ];
  });
}

function breaks(goal: Goal, needed: Fields | undefined, state: HostState): boolean {
  if (!needed) return false;
  const after = goal.fields.exists === false ? ABSENT : { exists: true, ...state.resource(goal), ...goal.fields };
  return unmetFields(after, needed, isSetField(state.systems.get(goal.system))).length > 0;
}

/** A released resource whose data no revocation deletes, and whose server the removal of `release` may take along. */
export function holdingData(release: Release, releases: readonly Release[], state: HostState): string | undefined {
  if (!release.whole || !wasCreated(release.entry)) return undefined;
  const holders = [...disturbedBy(release.entry.system, state)].filter((name) => {
    const { needs, actions = {} } = state.systems.get(name)?.definition ?? {};
    return needs && Object.values(actions).some((action) => action.destroys);
  });
  if (holders.length === 0) return undefined;
  return releases.find(({ entry }) => holders.includes(entry.system) && state.resource(entry)?.exists !== false)
    ?.address;
}

/** With the systems that need those: a database goes out of reach with its server. */
function disturbedBy(system: string, state: HostState): Set<string> {
  const disturbed = new Set(upheavalOf(system, state.systems));
  for (const needed of disturbed) {
    for (const { name, definition } of state.systems.values()) if (definition.needs?.[needed]) disturbed.add(name);
  }
  return disturbed;
}
