import { groupBy } from '../../core/collections.ts';
import type { Declaration, Goal } from '../../core/goal.ts';
import { equal } from '../../core/json.ts';
import { type Address, formatAddress } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import type { ReleaseReport } from '../report.ts';
import { type Claim, differInKind, type Entry, type Ledger, type RoleRecord, roleKey } from './model.ts';
import { covers, pickUnits, unitsOf } from './units.ts';

export interface Reconciled {
  /** With the declared claims, and those that stand although they are not declared. */
  readonly ledger: Ledger;
  /** The claims in it that come from this declaration. */
  readonly declared: ReadonlySet<Claim>;
  /** The owner's roles and goals that are no longer declared. With `prune` they are gone from the ledger. */
  readonly undeclared: readonly ReleaseReport[];
  /** The parts that a resource which is still declared no longer has. They are gone from the ledger in any case. */
  readonly superseded: readonly ReleaseReport[];
}

/** Replaces one owner's claims by those of a declaration, as one difference. */
export function reconcile(
  ledger: Ledger,
  owner: string,
  declaration: Declaration,
  systems: Systems,
  prune: boolean,
): Reconciled {
  const entries = new Map(ledger.entries);
  const declared = new Set<Claim>();
  const leftOver: { address: string; claim: Claim }[] = [];
  const goals = groupBy(
    declaration.goals.filter((goal) => !goal.unrendered),
    formatAddress,
  );
  const pending = new Set(declaration.goals.filter((goal) => goal.unrendered).map(formatAddress));
  const wholes = new Set(declaration.composed);
  const superseded = new Map<string, ReleaseReport>();
  for (const address of new Set([...ledger.entries.keys(), ...goals.keys()])) {
    if (pending.has(address)) continue;
    const own = goals.get(address) ?? [];
    const old = ledger.entries.get(address) ?? blankEntry(own[0] as Goal);
    const fresh = own.map((goal) => claimOf(goal, owner));
    const rest = remainders(
      old.claims.filter((claim) => claim.owner === owner),
      fresh,
      systems.get(old.system),
    );
    for (const claim of fresh) declared.add(claim);
    const claims = [...old.claims.filter((claim) => claim.owner !== owner), ...fresh];
    for (const claim of rest) {
      const whole = claim.via?.address ?? address;
      if (pending.has(whole)) claims.push(claim);
      else if (wholes.has(whole) || (claim.via && goals.has(whole)))
        superseded.set(`${claim.role} ${address}`, { role: claim.role, address });
      else {
        leftOver.push({ address, claim });
        if (!prune) claims.push(claim);
      }
    }
    entries.set(address, { ...old, claims });
  }

  const named = new Set(declaration.roles.map((role) => role.id));
  const former = ledger.roles.filter((role) => role.owner === owner && !named.has(role.id));
  const lingering = withIncluders(former, new Set(leftOver.map(({ claim }) => claim.role)), declaration, ledger, owner);
  const undeclared = [
    ...lingering.map((role) => ({ role: role.id })),
    ...leftOver
      .filter(({ claim }) => named.has(claim.role))
      .map(({ address, claim }) => ({ role: claim.role, address })),
  ];
  const roles = rolesAfter(ledger, owner, declaration, prune ? [] : lingering);
  return { ledger: { ...ledger, entries, roles }, declared, undeclared, superseded: [...superseded.values()] };
}

/** A resource's `on_revoke: keep` is for when it is released, and not for the parts that it sheds on the way. */
export function withSheddableParts(ledger: Ledger, owner: string, declaration: Declaration): Ledger {
  const wholes = new Set(declaration.composed);
  if (wholes.size === 0) return ledger;
  const sheddable = (claim: Claim): Claim =>
    claim.owner === owner && claim.via?.keep && wholes.has(claim.via.address)
      ? { ...claim, onRevoke: undefined }
      : claim;
  const entries = [...ledger.entries].map(
    ([address, entry]) => [address, { ...entry, claims: entry.claims.map(sheddable) }] as const,
  );
  return { ...ledger, entries: new Map(entries) };
}

export function blankEntry({ system, key }: Address): Entry {
  return { system, key, claims: [], inputs: {}, prior: {}, written: [] };
}

function claimOf({ role, label, fields, inputs, priority, onRevoke, via, source }: Goal, owner: string): Claim {
  const optional = {
    ...(label !== undefined && { label }),
    ...(onRevoke !== undefined && { onRevoke }),
    ...(via && { via }),
  };
  return { owner, role, fields, inputs, priority, source: { file: source.file, line: source.line }, ...optional };
}

/** A claim as a goal, to plan with or to compare with. */
export function goalOf({ system, key }: Address, claim: Claim): Goal {
  const { role, label, fields, inputs, priority, source } = claim;
  return { system, key, role, label, fields, inputs, priority, source, requires: [] };
}

/**
 * What old claims hold beyond the fresh ones. A unit passes on without being released when its own role declares it
 * again, or another role newly does: a renamed role, a moved goal. A role that held it all along takes nothing over.
 */
function remainders(old: readonly Claim[], fresh: readonly Claim[], system: System | undefined): Claim[] {
  const unitsOfRole = (claims: readonly Claim[], role: string): string[] =>
    claims.flatMap((claim) => (claim.role === role ? unitsOf(claim.fields, system) : []));
  return old.flatMap((claim) => {
    if (fresh.some((heir) => heir.role === claim.role && equal(heir.fields, claim.fields))) return [];
    const heirs = fresh.filter((heir) => heir.role === claim.role || !old.some((other) => other.role === heir.role));
    if (heirs.some((heir) => heir.fields.exists !== claim.fields.exists || differInKind(heir, claim, system)))
      return [];
    const passed = new Set(
      fresh.flatMap((heir) => {
        const held = new Set(heir.role === claim.role ? [] : unitsOfRole(old, heir.role));
        return unitsOf(heir.fields, system).filter((unit) => !held.has(unit));
      }),
    );
    const units = unitsOf(claim.fields, system);
    const left = new Set(units.filter((unit) => !covers(passed, unit)));
    if (left.size === 0) return [];
    return [
      left.size === units.length
        ? claim
        : { ...claim, fields: pickUnits(claim.fields, system, (unit) => left.has(unit)) },
    ];
  });
}

/** Of the roles that are no longer declared: those that still claim something, and those that include one. */
function withIncluders(
  former: readonly RoleRecord[],
  claiming: ReadonlySet<string>,
  declaration: Declaration,
  ledger: Ledger,
  owner: string,
): RoleRecord[] {
  const staying = new Set(claiming);
  const byId = new Map(former.map((role) => [role.id, role]));
  for (const id of staying) for (const includer of byId.get(id)?.includedBy ?? []) staying.add(includer);
  // A role that only includes others is gone, not renamed, when no role has taken its place.
  const known = new Set(ledger.roles.filter((role) => role.owner === owner).map((role) => role.id));
  const renaming = declaration.roles.some((role) => !known.has(role.id));
  return former.filter((role) => staying.has(role.id) || !renaming);
}

function rolesAfter(
  ledger: Ledger,
  owner: string,
  declaration: Declaration,
  lingering: readonly RoleRecord[],
): RoleRecord[] {
  const old = new Map(ledger.roles.map((role) => [roleKey(role.owner, role.id), role]));
  const standing = new Set(lingering.map((role) => role.id));
  const declared = declaration.roles.map(
    ({ id, name, args, assignedAt, includedBy, editions, rollout }): RoleRecord => {
      const before = old.get(roleKey(owner, id));
      const includers = [...includedBy, ...(before?.includedBy.filter((includer) => standing.has(includer)) ?? [])];
      const assigned = assignedAt.length > 0 || includedBy.length === 0;
      const optional = {
        ...(editions && { editions }),
        ...(rollout && { rollout }),
        ...(before?.stamp && { stamp: before.stamp }),
      };
      return { owner, id, name, args, assigned, includedBy: includers, ...optional };
    },
  );
  const all = [...ledger.roles.filter((role) => role.owner !== owner), ...declared, ...lingering];
  return all.sort((a, b) => (roleKey(a.owner, a.id) < roleKey(b.owner, b.id) ? -1 : 1));
}

/** The ledger without the chosen roles, and without the roles that only they included. */
export function withoutRoles(ledger: Ledger, chosen: ReadonlySet<RoleRecord>): { ledger: Ledger; gone: RoleRecord[] } {
  const keyOf = (role: RoleRecord): string => roleKey(role.owner, role.id);
  const live = new Set(ledger.roles.filter((role) => role.assigned && !chosen.has(role)).map(keyOf));
  for (let size = -1; size < live.size; ) {
    size = live.size;
    for (const role of ledger.roles) {
      const orphan = !chosen.has(role) && !role.assigned && role.includedBy.length === 0;
      if (orphan || role.includedBy.some((id) => live.has(roleKey(role.owner, id)))) live.add(keyOf(role));
    }
  }
  const roles = ledger.roles
    .filter((role) => live.has(keyOf(role)))
    .map((role) => ({
      ...role,
      assigned: role.assigned && !chosen.has(role),
      includedBy: role.includedBy.filter((id) => live.has(roleKey(role.owner, id))),
    }));
  const gone = ledger.roles.filter((role) => !live.has(keyOf(role)));
  const goneKeys = new Set(gone.map(keyOf));
  return {
    ledger: { ...withoutClaims(ledger, (claim) => goneKeys.has(roleKey(claim.owner, claim.role))), roles },
    gone,
  };
}

/** Notes the `on_revoke` of each claim that goes while a role that shared the resource stays. */
export function withParting(after: Ledger, before: Ledger): Ledger {
  const entries = new Map(after.entries);
  for (const [address, old] of before.entries) {
    const entry = entries.get(address);
    if (!entry || !(old.parted || old.claims.some(({ onRevoke }) => onRevoke))) continue;
    const stays = ({ owner, role }: Claim): boolean =>
      entry.claims.some((claim) => claim.owner === owner && claim.role === role);
    // A role that is only renamed has not gone.
    const renamed = entry.claims.length > 0 && !old.claims.some(stays);
    const going = renamed ? [] : old.claims.filter(({ onRevoke }) => onRevoke);
    const parted = [...(old.parted ?? []), ...going].filter((claim) => !stays(claim));
    const { parted: _, ...rest } = entry;
    entries.set(address, parted.length > 0 ? { ...rest, parted } : rest);
  }
  return { ...after, entries };
}

export function withoutClaims(ledger: Ledger, drop: (claim: Claim, entry: Entry) => boolean): Ledger {
  const entries = new Map(ledger.entries);
  for (const [address, entry] of entries) {
    const claims = entry.claims.filter((claim) => !drop(claim, entry));
    if (claims.length < entry.claims.length) entries.set(address, { ...entry, claims });
  }
  return { ...ledger, entries };
}
