import { entry, filterEntries, groupBy } from '../core/collections.ts';
import { elementsOf } from '../core/conditions.ts';
import { digestOf } from '../core/contents.ts';
import type { Goal } from '../core/goal.ts';
import { canonical } from '../core/json.ts';
import {
  type Address,
  addressMatcher,
  type Fields,
  formatAddress,
  isGlob,
  parseAddress,
  type View,
} from '../core/state.ts';
import type { Systems } from '../core/system.ts';
import type { Ledger, WatchRecord } from './ledger/model.ts';
import { type HostState, isPresent } from './observe/state.ts';

// "Restart when its files change" is state: the ledger records what each watcher last acted on, and the
// planner sees a watch as a field that is current or stale.

export const CURRENT = 'current';
const STALE = 'stale';

/** One watch field of one resource. */
export interface Watch {
  readonly goal: Goal;
  readonly field: string;
  readonly watched: readonly Address[];
  /** The goals of this run that bear on what is watched. */
  readonly causes: readonly Goal[];
}

export function isWatchField(systems: Systems, system: string, field: string): boolean {
  return systems.get(system)?.fields.get(field)?.watch ?? false;
}

export function withoutWatches<T extends { system: string; fields: Fields }>(goal: T, systems: Systems): T {
  const isWatch = (field: string): boolean => isWatchField(systems, goal.system, field);
  return Object.keys(goal.fields).some(isWatch)
    ? { ...goal, fields: filterEntries(goal.fields, (f) => !isWatch(f)) }
    : goal;
}

/** The watches of `goals`, and those of `bystanders` that one of `goals` bears on. */
export function findWatches(goals: readonly Goal[], bystanders: readonly Goal[], state: HostState): Watch[] {
  const declared = new Set(goals);
  const leaving = new Set(goals.filter((goal) => goal.fields.exists === false).map(formatAddress));
  const watchers = [...goals, ...bystanders].flatMap((goal) =>
    Object.keys(goal.fields)
      .filter((field) => isWatchField(state.systems, goal.system, field) && !leaving.has(formatAddress(goal)))
      .map((field) => ({ goal, field })),
  );
  if (watchers.length === 0) return [];
  const byTarget = goalsByTarget(goals, state);
  return [...groupBy(watchers, ({ goal, field }) => `${field} ${formatAddress(goal)}`).values()].flatMap((same) => {
    const { goal, field } = same[0] as (typeof same)[number];
    const patterns = same.flatMap((watcher) => elementsOf(watcher.goal.fields[field])).map(String);
    const matches = patterns.flatMap((p) => (isGlob(p) ? [...byTarget.keys()].filter(addressMatcher(p)) : [p]));
    const targets = [...new Set(matches)].filter((target) => target !== formatAddress(goal));
    const causes = targets.flatMap((target) => byTarget.get(target) ?? []);
    if (targets.length === 0 || (!declared.has(goal) && causes.length === 0)) return [];
    return [{ goal, field, watched: targets.flatMap((target) => parseAddress(target) ?? []), causes }];
  });
}

function goalsByTarget(goals: readonly Goal[], state: HostState): Map<string, Goal[]> {
  const byTarget = new Map<string, Goal[]>();
  for (const goal of goals) {
    for (const target of [goal, state.wholeOf(goal)])
      if (target) entry(byTarget, formatAddress(target), () => []).push(goal);
  }
  return byTarget;
}

/** What each watcher has acted on, as a transaction goes along. */
export class WatchRecords {
  private readonly records = new Map<string, WatchRecord>();

  constructor(
    private readonly ledger: Ledger,
    private readonly state: HostState,
  ) {}

  of(address: string): WatchRecord | undefined {
    return this.records.get(address) ?? this.ledger.entries.get(address)?.watched;
  }

  /** The watched resources that are not as the watcher last saw them. One that is new to it counts as seen. */
  changed(watch: Watch): string[] {
    const now = this.digests(watch);
    const then = { ...now, ...this.of(formatAddress(watch.goal))?.[watch.field] };
    this.set(watch, then);
    return Object.keys(now).filter((address) => !isAlike(now[address], then[address]));
  }

  /** The watcher has yet to act on these, even if they end as it last saw them. */
  fallBehind(watch: Watch, addresses: readonly string[]): void {
    const isAmong = (address: Address | undefined): boolean =>
      Boolean(address && addresses.includes(formatAddress(address)));
    const missed = watch.watched.filter((address) => isAmong(address) || isAmong(this.state.wholeOf(address)));
    const digests = Object.fromEntries(missed.map((address) => [formatAddress(address), STALE]));
    this.set(watch, { ...this.of(formatAddress(watch.goal))?.[watch.field], ...digests });
  }

  catchUp(watch: Watch): void {
    this.set(watch, { ...this.of(formatAddress(watch.goal))?.[watch.field], ...this.digests(watch) });
  }

  private set({ goal, field }: Watch, digests: Record<string, string>): void {
    this.records.set(formatAddress(goal), { ...this.of(formatAddress(goal)), [field]: digests });
  }

  private digests({ watched }: Watch): Record<string, string> {
    const digests = watched.flatMap((address) => {
      const resource = this.state.resource(address);
      if (!resource) return [];
      const fields = this.state.systems.get(address.system)?.fields;
      const stable = filterEntries(resource, (name) => !fields?.get(name)?.volatile && !fields?.get(name)?.readOnly);
      const shell = filterEntries(stable, (name) => !fields?.get(name)?.content);
      const views = Object.keys(shell).length < Object.keys(stable).length ? [stable, shell] : [stable];
      const digest = views.map((view) => digestOf(this.ledger.salt + canonical(view)).slice(0, 32)).join(' ');
      return [[formatAddress(address), digest]];
    });
    return Object.fromEntries(digests);
  }
}

/**
 * Whether content is observed depends on the goals of the run, and owners have different ones. So a digest with the
 * content is followed by one without, for comparing with a look that left it out.
 */
function isAlike(a = '', b = ''): boolean {
  const [longer = [], shorter = []] = [a.split(' '), b.split(' ')].sort((x, y) => y.length - x.length);
  return shorter.length === longer.length ? a === b : longer.includes(shorter[0] ?? '');
}

interface Watching {
  /** One for each watch, to plan beside the rest. */
  readonly goals: readonly Goal[];
  readonly view: View;
  /** For each stale watcher, the addresses that make it so. */
  readonly reasons: ReadonlyMap<string, readonly string[]>;
  /** For each watcher that is to act again, the watched addresses that change only after it. */
  readonly late: ReadonlyMap<Watch, readonly string[]>;
}

/** Whether it can act in a later stage, with no consequence that the plan would have had to show. */
export function canActAgain({ goal, field }: Watch, { systems }: HostState): boolean {
  const system = systems.get(goal.system);
  const actions = Array.from(system?.actions.values() ?? [], ({ definition }) => definition);
  return (
    !system?.fields.get(field)?.readOnly &&
    !actions.some((each) => each.irreversible || each.reboots || each.disturbs?.some((what) => !what.includes(':')))
  );
}

/** Turns watches into goals, and into fields of the view. `merged` holds the goal that counts for each address. */
export function watching(
  watches: readonly Watch[],
  merged: readonly Goal[],
  records: WatchRecords,
  state: HostState,
): Watching {
  const winners = new Map(merged.map((goal) => [formatAddress(goal), goal]));
  const requiredBy = new Map<string, string[]>();
  for (const goal of merged) {
    for (const required of goal.requires)
      entry(requiredBy, formatAddress(required), () => []).push(formatAddress(goal));
  }
  const overlay = new Map<string, Fields>();
  const reasons = new Map<string, string[]>();
  const late = new Map<Watch, string[]>();
  const goals = watches.flatMap((watch) => {
    const address = formatAddress(watch.goal);
    const own = winners.get(address);
    if (own ? own.fields.exists === false : !isPresent(state.resource(watch.goal))) return [];
    // What must itself wait for the watcher cannot also come first.
    const waiting = new Set([address]);
    for (const required of waiting) for (const goal of requiredBy.get(required) ?? []) waiting.add(goal);
    const causes = watch.causes.flatMap((cause) =>
      waiting.has(formatAddress(cause)) ? [] : (winners.get(formatAddress(cause)) ?? []),
    );
    const followers = watch.causes.map(formatAddress).filter((cause) => cause !== address && waiting.has(cause));
    if (followers.length > 0 && canActAgain(watch, state)) late.set(watch, followers);
    const changing = causes
      .filter((cause) => state.unmet(cause)?.length !== 0)
      .map((cause) => state.wholeOf(cause) ?? cause);
    const stale = [...new Set([...changing.map(formatAddress), ...records.changed(watch)])];
    if (stale.length > 0) reasons.set(address, [...new Set([...(reasons.get(address) ?? []), ...stale])]);
    overlay.set(address, { ...overlay.get(address), [watch.field]: stale.length > 0 ? STALE : CURRENT });
    const requires = causes.map(({ system, key }) => ({ system, key }));
    const { label, role, source, inputs, priority, reads, before } = watch.goal;
    const kept = {
      label,
      role,
      source,
      inputs: own?.inputs ?? inputs,
      priority,
      reads,
      before,
      restores: own?.restores,
    };
    return [
      {
        system: watch.goal.system,
        key: watch.goal.key,
        ...kept,
        fields: { exists: true, [watch.field]: CURRENT },
        requires,
      },
    ];
  });
  const get: View['get'] = (system, key) => {
    const resource = state.get(system, key);
    const fields = isPresent(resource) && overlay.get(formatAddress({ system, key }));
    return fields ? { ...resource, ...fields, exists: true } : resource;
  };
  return { goals, reasons, late, view: overlay.size > 0 ? { get, keys: (system) => state.keys(system) } : state };
}
