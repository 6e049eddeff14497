import { filterEntries } from '../../core/collections.ts';
import { canonical, equal, type Json } from '../../core/json.ts';
import { formatAddress } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import type { Aim } from '../intent.ts';
import type { HostState } from '../observe/state.ts';
import { reliedOnBy } from '../stages.ts';
import { type Found, historyPath, takesSalvage, type Write } from '../transaction/records.ts';
import type { WatchRecords } from '../watches.ts';
import { blankEntry } from './claims.ts';
import { type Claim, type Entry, wasCreated } from './model.ts';
import { liveAddresses, relianceOn, stillReliedOn } from './reliance.ts';
import { changedUnits, covers, isRestorable, parseUnit, unitsOf, unitValue } from './units.ts';

/** Enters a run's writes: the prior value of each unit that is written for the first time, and what each relied on. */
export function withWrites(
  entries: ReadonlyMap<string, Entry>,
  writes: readonly Write[],
  systems: Systems,
  hasContent: (digest: string) => boolean,
): Map<string, Entry> {
  const result = new Map(entries);
  for (const write of writes) {
    const address = formatAddress(write);
    const old = result.get(address) ?? blankEntry(write);
    // Entries stand in the order in which they were first written, which is the order in which they were made.
    // A first write to the content counts as one too: it comes on top of the parts that were written before.
    const system = systems.get(write.system) as System;
    const entry = withRemains(withWrite(old, write, system, hasContent), write, system);
    const overwritten = entry.written.some((unit) => system.fields.get(unit)?.content && !old.written.includes(unit));
    if (old.written.length === 0 || overwritten) result.delete(address);
    result.set(address, entry);
  }
  const rely = (address: string, relied: readonly string[], after: Json = null): void => {
    const entry = result.get(address);
    const fresh = relied.filter((other) => other !== address && !entry?.relies?.[other]);
    if (!entry || fresh.length === 0) return;
    const relies = Object.fromEntries(fresh.map((other) => [other, relianceOn(other, entry, after)]));
    result.set(address, { ...entry, relies: { ...entry.relies, ...relies } });
  };
  for (const write of writes) {
    const address = formatAddress(write);
    // What the subject's claims name is no need of a by-product: a user's own group does not need its other groups.
    const subject = result.get(formatAddress(write.invocation.subject));
    const isSubjects = (other: string): boolean =>
      subject !== undefined && subject !== result.get(address) && relianceOn(other, subject, null) === 'claimed';
    const made = reliedOnBy(write.invocation).filter((other) => isOrdains(result.get(other)) && !isSubjects(other));
    if (write.after.exists) rely(address, made, write.after);
    if (result.get(address)?.claims.length !== 0) continue;
    for (const goal of [write.step.subject, ...write.step.serves]) rely(formatAddress(goal), [address]);
  }
  return result;
}

/** What came with another step already switched on, as a service that its package started, is Ordain's to switch off. */
export function withArrivals(
  entries: ReadonlyMap<string, Entry>,
  found: readonly Found[],
  state: HostState,
): Map<string, Entry> {
  const result = new Map(entries);
  for (const address of found.filter(({ resource }) => resource.exists === false).map(formatAddress)) {
    const entry = entries.get(address);
    if (!entry || wasCreated(entry)) continue;
    const isOn = (name: string): boolean =>
      state.resource(entry)?.[name] === true && entry.claims.some(({ fields }) => fields[name] === true);
    const units = [...(state.systems.get(entry.system)?.fields.values() ?? [])]
      .filter(({ name, restore }) => restore && isOn(name) && !entry.written.includes(name))
      .map(({ name }) => name);
    const prior = { ...entry.prior, ...Object.fromEntries(units.map((unit) => [unit, false])) };
    if (units.length > 0) result.set(address, { ...entry, prior, written: [...entry.written, ...units] });
  }
  return result;
}

function isOrdains(entry: Entry | undefined): boolean {
  return entry !== undefined && (wasCreated(entry) || (entry.claims.length === 0 && entry.written.length > 0));
}

function withWrite(entry: Entry, write: Write, system: System, hasContent: (digest: string) => boolean): Entry {
  const { before, after } = write;
  const isContent = (unit: string): boolean => system.fields.get(unit)?.content ?? false;
  // A part's step changes the content of its whole without saving it: the part's own entry answers for that.
  const own = (unit: string): boolean => !isContent(unit) || write.fields.includes(unit) || after[unit] === undefined;
  const made = !before.exists && entry.prior.exists !== true;
  const known = (unit: string): boolean => before.exists || unit in entry.prior;
  const units = changedUnits(before, after, system).filter((unit) =>
    made ? unit === 'exists' : own(unit) && known(unit),
  );
  const prior = { ...entry.prior };
  for (const unit of units.filter((candidate) => !entry.written.includes(candidate))) {
    const adopted = prior[unit];
    const usable =
      adopted !== undefined &&
      !(isContent(unit) && !hasContent(String(adopted))) &&
      !(prior.exists === false && before.exists && !wasCreated(entry));
    if (!usable) prior[unit] = unitValue(before, unit);
  }
  if (units.includes('exists') && before.exists && !entry.written.includes('exists')) prior.exists = true;
  const { identify, kindOf } = system.definition;
  const left = identify
    ? after
    : { ...entry.left, ...filterEntries(after, (field) => isContent(field) && write.fields.includes(field)) };
  const kind = kindOf?.(after);
  const remembered = entry.remembered ?? write.remembered;
  const optional = {
    ...(Object.keys(left).length > 0 && { left }),
    ...(remembered && { remembered }),
  };
  const written = [...new Set([...entry.written, ...units])];
  const { kind: _, ...rest } = entry;
  return { ...rest, inputs: write.inputs, prior, written, ...optional, ...(kind !== undefined && { kind }) };
}

function withRemains(entry: Entry, { invocation, after, salvage, transaction }: Write, system: System): Entry {
  const { remains, ...rest } = entry;
  if (remains !== undefined) return invocation.args.salvage === remains ? rest : entry;
  if (!invocation.action.definition.destroys || after.exists || wasCreated(entry)) return entry;
  return salvage && takesSalvage(system)
    ? { ...entry, remains: historyPath(transaction, salvage) }
    : { ...entry, destroyed: true };
}

/** The entries to commit: without what was released, and with a prior value for each unit that is claimed. */
export function concluded(
  entries: ReadonlyMap<string, Entry>,
  aim: Aim,
  state: HostState,
  watches: WatchRecords,
): Map<string, Entry> {
  const live = liveAddresses(entries, state);
  const enforced = new Set(aim.goals.map(formatAddress));
  const result = new Map<string, Entry>();
  for (const [address, entry] of entries) {
    const released = aim.releasing.get(address) ?? [];
    // One that this run has only now left unneeded waits for the next, which takes it back.
    if (released === 'all' || (!live.has(address) && !aim.ledger.entries.has(address))) continue;
    const system = state.systems.get(entry.system);
    const now = state.resource(entry);
    const claimed = new Set(entry.claims.flatMap((claim) => unitsOf(claim.fields, system)));
    // A detour that was made good, such as a stop and a start, leaves nothing to remember.
    const madeGood = (unit: string): boolean =>
      now?.exists === true && equal(unitValue(now, unit), entry.prior[unit] ?? null);
    // What lies beneath another entry (see layers.ts) looks as it once did only by chance.
    const mayLieBeneath = (unit: string): boolean =>
      Boolean(system?.definition.identify || system?.fields.get(unit)?.content) &&
      aim.ledger.entries.get(address)?.written.includes(unit) === true;
    const moot = (unit: string): boolean =>
      !covers(claimed, unit) && (released.includes(unit) || (madeGood(unit) && !mayLieBeneath(unit)));
    const written = entry.written.filter((unit) => !moot(unit));
    const prior: Record<string, Json> = filterEntries(
      entry.prior,
      (unit) => written.includes(unit) || covers(claimed, unit),
    );
    if (now && enforced.has(address) && !wasCreated(entry)) {
      for (const unit of claimed) {
        const field = system?.fields.get(parseUnit(unit).field);
        if (field && isRestorable(field) && !(unit in prior)) prior[unit] = unitValue(now, unit);
      }
    }
    if (entry.claims.length === 0 && written.length === 0) continue;
    const inputs = enforced.has(address) ? state.interestIn(entry).inputs : entry.inputs;
    const watched = watches.of(address);
    result.set(address, { ...entry, inputs, prior, written, ...(watched && { watched }) });
  }
  for (const [address, entry] of result) {
    if (!entry.relies) continue;
    const relies = stillReliedOn(entry, state).filter(([relied]) => result.has(relied));
    result.set(address, { ...entry, relies: Object.fromEntries(relies) });
  }
  return result;
}

/** The contents that revoking may need: prior values, `on_revoke`, and claims that may have to take over. */
export function contentsNeeded(entries: Iterable<Entry>, systems: Systems): Set<string> {
  const needed = new Set<string>();
  for (const entry of entries) {
    const fields = systems.get(entry.system)?.fields;
    const priors = wasCreated(entry) ? {} : filterEntries(entry.prior, (unit) => entry.written.includes(unit));
    const ordered = [...entry.claims, ...(entry.parted ?? [])].map((claim) =>
      typeof claim.onRevoke === 'object' ? claim.onRevoke : {},
    );
    const rivals = entry.claims.filter((claim) => entry.claims.some((other) => other.priority > claim.priority));
    for (const values of [priors, ...ordered, ...rivals.map((claim) => claim.fields)]) {
      // With the system out of reach, any text may be a digest.
      for (const [field, value] of Object.entries(values))
        if ((!fields || fields.get(field)?.content) && typeof value === 'string') needed.add(value);
    }
  }
  return needed;
}

/** The transactions in whose folders lies something that revoking will bring back. */
export function historyNeeded(entries: Iterable<Entry>): string[] {
  const returns = ({ claims }: Entry): boolean => !claims.some(({ onRevoke }) => onRevoke === 'keep');
  return [...new Set([...entries].filter(returns).flatMap(({ remains }) => remains?.split('/')[1] ?? []))];
}

/** A line that moved in a role's file is no change worth a transaction. */
export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b;
  const inOrder = (claims: readonly Claim[]): Json[] => {
    const bare = claims.map(({ source: _, ...claim }) => claim as Json);
    return bare.length > 1 ? bare.map(canonical).sort() : bare;
  };
  const essence = (entry: Entry): Json =>
    ({ ...entry, claims: inOrder(entry.claims), parted: inOrder(entry.parted ?? []) }) as Json;
  return equal(a as unknown as Json, b as unknown as Json) || equal(essence(a), essence(b));
}
