import { entry as entryIn, groupBy } from '../../core/collections.ts';
import { canonical } from '../../core/json.ts';
import { type Fields, formatAddress } from '../../core/state.ts';
import { type Systems, wholeOf } from '../../core/system.ts';
import type { Progress } from '../intent.ts';
import type { HostState } from '../observe/state.ts';
import { type Claim, type Entry, type Ledger, wantAbsent, wasCreated, wasRemoved } from './model.ts';
import { ordersOf, type Release } from './release.ts';

// Two entries can be about the same bytes: a line and its file's content, or one line under two patterns. The prior
// value of the later one is then what the earlier one wrote, so they go back one after the other, the later first.

/** What lies on top of a release, and the units of that release which it covers. */
export interface Cover {
  readonly by: string;
  readonly covers: (unit: string) => boolean;
}

export interface Layers {
  /** Beneath something that stays. They stay in the ledger until that goes. */
  readonly held: ReadonlyMap<string, Cover>;
  /** Beneath something that this run has yet to take back, by that address. */
  readonly waiting: ReadonlyMap<string, string>;
  /** Beneath something whose `on_revoke` has the last word. */
  readonly overruled: ReadonlyMap<string, Cover>;
  /** They lay on top of another, and need nothing more. */
  readonly lifted: ReadonlySet<string>;
  /** Wholes that go back before the parts that this run declares are laid over them again. */
  readonly uncovered: ReadonlySet<string>;
  /** The parts that were written on top of those: what they were before is lost with the content. */
  readonly wiped: ReadonlySet<string>;
}

export async function layersOf(
  releases: readonly Release[],
  ledger: Ledger,
  state: HostState,
  progress: Progress,
  declared: ReadonlySet<Claim> = new Set(),
): Promise<Layers> {
  const layers = {
    held: new Map<string, Cover>(),
    waiting: new Map<string, string>(),
    overruled: new Map<string, Cover>(),
    lifted: new Set<string>(),
    uncovered: new Set<string>(),
    wiped: new Set<string>(),
  };
  const written = releases.filter(({ entry, units }) => entry.written.length > 0 && units.length > 0);
  if (written.length === 0) return layers;
  const stack = new Stack(ledger, state.systems, progress);
  for (const release of written.filter((candidate) => stack.canUncover(candidate, declared))) {
    layers.uncovered.add(release.address);
    for (const part of stack.writtenOver(release.address)) layers.wiped.add(part);
  }
  const covered = (whole: string): boolean => layers.uncovered.has(whole) && !progress.restored.has(whole);
  await stack.findNewParts(written, state, covered);
  const going = new Map(releases.map((release) => [release.address, release]));
  for (const { address, entry } of written.toReversed()) {
    if (layers.wiped.has(address)) layers.lifted.add(address);
    if (layers.wiped.has(address) || layers.uncovered.has(address)) continue;
    for (const cover of stack.above(entry)) {
      const top = ledger.entries.get(cover.by) as Entry;
      const release = going.get(cover.by);
      if (stack.isClaimed(top, entry) || layers.held.has(cover.by)) layers.held.set(address, cover);
      else if (!release) continue;
      else if (ordersOf(release).length > 0 || layers.overruled.has(cover.by)) layers.overruled.set(address, cover);
      else if (top.written.length === 0 || progress.restored.has(cover.by)) layers.lifted.add(cover.by);
      else layers.waiting.set(address, cover.by);
    }
  }
  return layers;
}

/** A ledger's parts and wholes, in the order in which they were written. */
class Stack {
  private readonly age: ReadonlyMap<Entry, number>;
  private readonly parts: ReadonlyMap<string | undefined, Entry[]>;
  /** The parts of each whole, by what they were found to be. */
  private readonly byIdentity = new Map<string, Map<string | undefined, Entry[]>>();

  constructor(
    private readonly ledger: Ledger,
    private readonly systems: Systems,
    private readonly progress: Progress,
  ) {
    const entries = [...ledger.entries.values()];
    this.age = new Map(entries.map((entry, index) => [entry, index]));
    this.parts = groupBy(entries, (entry) => this.wholeOf(entry));
  }

  /** A part that is claimed for the first time has no prior value yet, so it is looked at before a step changes it. */
  async findNewParts(
    releases: readonly Release[],
    state: HostState,
    covered: (whole: string) => boolean,
  ): Promise<void> {
    const wholes = new Set(releases.flatMap(({ entry }) => this.wholeOf(entry) ?? []));
    const fresh = [...wholes]
      .filter((whole) => !covered(whole))
      .flatMap((whole) => this.parts.get(whole) ?? [])
      .filter((part) => !('exists' in part.prior) && !this.progress.found.has(formatAddress(part)));
    state.takeInterest(fresh.map((part) => ({ ...part, fields: {}, inputs: inputsOf(part) })));
    await state.observe(fresh);
    for (const part of fresh) this.progress.found.set(formatAddress(part), state.resource(part) ?? {});
  }

  /** Whether a whole's claim on its content goes, and this run enforces every claim on its parts. */
  canUncover(release: Release, declared: ReadonlySet<Claim>): boolean {
    const { address, entry, units, staying } = release;
    const parts = this.parts.get(address) ?? [];
    const claims = parts.flatMap((part) => part.claims);
    const loses = (part: Entry): boolean =>
      this.isClaimed(entry, part) &&
      !this.isClaimed({ ...entry, claims: staying }, part) &&
      units.some((unit) => unit === 'exists' || this.edited(part).includes(unit));
    const enforced = claims.length > 0 && claims.every((claim) => declared.has(claim));
    return enforced && parts.some(loses) && ordersOf(release).length === 0;
  }

  writtenOver(whole: string): string[] {
    const age = this.age.get(this.ledger.entries.get(whole) as Entry) ?? 0;
    return (this.parts.get(whole) ?? []).filter((part) => (this.age.get(part) ?? 0) > age).map(formatAddress);
  }

  above(released: Entry): Cover[] {
    const address = formatAddress(released);
    const entry = this.ledger.entries.get(address) ?? released;
    const later = (other: Entry): boolean => (this.age.get(other) ?? 0) > (this.age.get(entry) ?? 0);
    const whole = this.wholeOf(entry);
    if (whole === undefined) {
      return (this.parts.get(address) ?? [])
        .filter((part) => this.overwrote(entry, part) && (part.claims.length > 0 || later(part)))
        .map((part) => ({
          by: formatAddress(part),
          covers: (unit) => ['exists', ...this.edited(part)].includes(unit),
        }));
    }
    const top = this.ledger.entries.get(whole);
    const rewritten = top && (this.isClaimed(top, entry) || (this.overwrote(top, entry) && later(top)));
    const aliases = this.foundAs(whole, this.identity(entry, entry.left)).filter(
      (other) => other !== entry && (other.written.length === 0 || later(other)),
    );
    return [...aliases, ...(rewritten ? [top] : [])].map((other) => ({ by: formatAddress(other), covers: () => true }));
  }

  /** Whether a claim on `top` is about the bytes that it shares with `below`. */
  isClaimed(top: Entry, below: Entry): boolean {
    if (this.wholeOf(top) !== undefined) return top.claims.length > 0;
    return wantAbsent(top.claims) || top.claims.some(({ fields }) => this.edited(below).some((name) => name in fields));
  }

  private overwrote(whole: Entry, part: Entry): boolean {
    return !wasCreated(whole) && (wasRemoved(whole) || this.edited(part).some((name) => whole.written.includes(name)));
  }

  private foundAs(whole: string, identity: string | undefined): Entry[] {
    const found = (part: Entry): string | undefined =>
      this.identity(part, this.progress.found.get(formatAddress(part)) ?? part.prior);
    const parts = entryIn(this.byIdentity, whole, () => groupBy(this.parts.get(whole) ?? [], found));
    return (identity !== undefined && parts.get(identity)) || [];
  }

  private identity({ system }: Entry, fields: Fields = {}): string | undefined {
    const identity = this.systems.get(system)?.definition.identify?.(fields);
    return identity === undefined ? undefined : canonical([system, identity]);
  }

  private edited(part: Entry): readonly string[] {
    return this.systems.get(part.system)?.definition.part_of?.fields ?? [];
  }

  private wholeOf(entry: Entry): string | undefined {
    const whole = wholeOf(this.systems.get(entry.system), inputsOf(entry));
    return whole && formatAddress(whole);
  }
}

function inputsOf({ claims, inputs }: Entry): Fields {
  return claims[0]?.inputs ?? inputs;
}
