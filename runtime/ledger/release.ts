import { equal } from '../../core/json.ts';
import type { System } from '../../core/system.ts';
import type { Aim } from '../intent.ts';
import type { HostState } from '../observe/state.ts';
import { type Claim, differInKind, type Entry, type Ledger, wantAbsent } from './model.ts';
import { liveAddresses } from './reliance.ts';
import { covers, unitsOf } from './units.ts';

/** What leaves the ledger of one resource. */
export interface Release {
  readonly address: string;
  /** As it was. */
  readonly entry: Entry;
  /** Nothing claims or needs it any more. */
  readonly whole: boolean;
  /** What keeps it, though nothing claims it any more. */
  readonly neededBy?: string;
  /** The units whose last claim goes. */
  readonly units: readonly string[];
  /** The claims that go, in whole or in part. */
  readonly leaving: readonly Claim[];
  /** The claim to name as the reason: one that goes, or that of what it was made for. */
  readonly reason?: Claim;
  /** The claims that stay, and the units in which they may take over from one that goes. */
  readonly staying: readonly Claim[];
  readonly shared: ReadonlySet<string>;
}

/** The difference between two ledgers' claims. */
export function releasesBetween(
  before: Ledger,
  after: Ledger,
  needed: ReadonlySet<string>,
  state: HostState,
): Release[] {
  const live = liveAddresses(after.entries, state, needed);
  const reasons = reasonsIn(before);
  const releases: Release[] = [];
  for (const [address, entry] of before.entries) {
    const system = state.systems.get(entry.system);
    const staying = after.entries.get(address)?.claims ?? [];
    const lost = entry.claims
      .map((claim) => ({ claim, units: lostUnits(claim, staying, system) }))
      .filter(({ units }) => units.length > 0);
    const whole = !live.has(address);
    // What comes back after being kept absent gets its earlier fields again, where no claim says otherwise.
    const returning = wantAbsent(entry.claims) && staying.length > 0 && !wantAbsent(staying);
    if (lost.length === 0 && !whole && !returning) continue;
    const held = new Set(staying.flatMap((claim) => unitsOf(claim.fields, system)));
    const given = new Set(lost.flatMap(({ units }) => units));
    const candidates = [
      ...new Set([...given, ...entry.written.filter((unit) => whole || returning || covers(given, unit))]),
    ];
    const reshaped = staying.some(
      (heir) => !entry.claims.includes(heir) && lost.some(({ claim }) => differInKind(claim, heir, system)),
    );
    // While it is kept absent, or is made another kind of thing, its prior fields wait in the ledger.
    const units =
      wantAbsent(staying) || reshaped
        ? []
        : candidates.filter((unit) => !covers(held, unit) && (whole || unit !== 'exists'));
    const shared = new Set(candidates.filter((unit) => covers(held, unit)));
    const reason = lost[0]?.claim ?? reasons.get(address);
    releases.push({
      neededBy: live.get(address),
      reason,
      address,
      entry,
      whole,
      units,
      leaving: lost.map(({ claim }) => claim),
      staying,
      shared,
    });
  }
  return releases;
}

/** The `on_revoke` of the claims that go; with the last claim, also of those that went before. */
export function ordersOf({ entry, leaving, staying }: Release): NonNullable<Claim['onRevoke']>[] {
  const claims = [...(staying.length === 0 ? (entry.parted ?? []) : []), ...leaving];
  return claims.flatMap(({ onRevoke }) => (onRevoke === undefined ? [] : [onRevoke]));
}

/** For each address, the units that leave the ledger. */
export function releasing(releases: readonly Release[]): Aim['releasing'] {
  return new Map(releases.map(({ address, whole, units }) => [address, whole ? 'all' : units]));
}

function reasonsIn({ entries }: Ledger): Map<string, Claim> {
  const reasons = new Map<string, Claim>();
  for (const [address, { claims }] of entries) if (claims[0]) reasons.set(address, claims[0]);
  for (const [address, claim] of reasons) {
    for (const relied of Object.keys(entries.get(address)?.relies ?? {}))
      if (!reasons.has(relied)) reasons.set(relied, claim);
  }
  return reasons;
}

/** The units of a claim that its role no longer claims. */
function lostUnits(claim: Claim, staying: readonly Claim[], system: System | undefined): string[] {
  const own = staying.filter((other) => other.owner === claim.owner && other.role === claim.role);
  if (own.some((other) => equal(other.fields, claim.fields))) return [];
  const kept = new Set(own.flatMap((other) => unitsOf(other.fields, system)));
  return unitsOf(claim.fields, system).filter((unit) => !kept.has(unit));
}
