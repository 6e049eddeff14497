import type { SystemDefinition } from '../../core/definition.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { RoleInstance, Via } from '../../core/goal.ts';
import { equal, type Json } from '../../core/json.ts';
import type { RoleRollout } from '../../core/rollout.ts';
import type { Address, Fields } from '../../core/state.ts';
import type { Choices, System } from '../../core/system.ts';
import type { Stamp } from '../stamp.ts';

/** What one role declared about one resource. It holds all that revoking needs, so it outlives the role's files. */
export interface Claim {
  readonly owner: string;
  readonly role: string;
  readonly label?: string;
  readonly fields: Fields;
  readonly inputs: Fields;
  readonly priority: number;
  readonly onRevoke?: 'keep' | Fields;
  readonly via?: Via;
  readonly source: Source;
}

/** For each watch field, the digest of each watched resource when the watcher last acted. */
export type WatchRecord = { readonly [field: string]: { readonly [address: string]: string } };

/**
 * For how long one entry needs another: while its claims name it, as a file's name its owner; while its observed state
 * does, as a service's names its user; or for good, as a file needs its folder.
 */
export type Reliance = 'claimed' | 'seen' | 'needed';

/**
 * One resource. Without claims, it was made or changed on the way to another, and stays while one relies on it.
 * A unit is a field, or one element of a set field; see units.ts.
 */
export interface Entry extends Address {
  readonly claims: readonly Claim[];
  /** What it was last observed with. */
  readonly inputs: Fields;
  /** Further inputs for the goal that restores it, from the action that first wrote it. */
  readonly remembered?: Fields;
  readonly prior: { readonly [unit: string]: Json };
  /** The units that Ordain changed. The others were already as declared, and revoking leaves them alone. */
  readonly written: readonly string[];
  /** The content fields as Ordain last wrote them; of a part, all its fields. */
  readonly left?: Fields;
  /** What kind of thing Ordain last left there. */
  readonly kind?: Json;
  /** The claims with an `on_revoke` that went while another role's stayed. It counts when the last claim goes. */
  readonly parted?: readonly Claim[];
  /** The entries that its steps needed, by address. */
  readonly relies?: { readonly [address: string]: Reliance };
  /** An action that destroys has removed it, and saved nothing: its fields are all that can come back. */
  readonly destroyed?: boolean;
  /** Where such an action did save it, from the state folder. The history keeps that transaction meanwhile. */
  readonly remains?: string;
  readonly watched?: WatchRecord;
}

export interface RoleRecord {
  readonly owner: string;
  readonly id: string;
  readonly name: string;
  readonly args: Fields;
  /** By the inventory or the command line, rather than only included. */
  readonly assigned: boolean;
  readonly includedBy: readonly string[];
  readonly rollout?: RoleRollout;
  readonly editions?: RoleInstance['editions'];
  readonly stamp?: Stamp;
}

export interface Ledger {
  readonly salt: string;
  readonly roles: readonly RoleRecord[];
  /** By address, oldest first. */
  readonly entries: ReadonlyMap<string, Entry>;
  /** The digests of the contents that the host keeps for it. */
  readonly stored: readonly string[];
  /** See carried.ts. */
  readonly systems?: readonly SystemDefinition[];
  /** Through which its entries were made. See implementations.ts. */
  readonly implementations?: Choices;
  /** The last change by each owner. */
  readonly changed: { readonly [owner: string]: Stamp };
}

export function wasCreated(entry: Entry): boolean {
  return entry.prior.exists === false && entry.written.includes('exists');
}

export function wasRemoved(entry: Entry): boolean {
  return entry.prior.exists === true && entry.written.includes('exists');
}

/** Whether the claim that counts wants the resource absent. */
export function wantAbsent(claims: readonly Claim[]): boolean {
  const top = claims.reduce((highest, { priority }) => Math.max(highest, priority), Number.NEGATIVE_INFINITY);
  return claims.some(({ priority, fields }) => priority === top && fields.exists === false);
}

export function differInKind(a: Claim, b: Claim, system: System | undefined): boolean {
  const [one, other] = [a, b].map(({ fields }) => system?.definition.kindOf?.(fields));
  return one !== undefined && other !== undefined && !equal(one, other);
}

/** Names a role among those of every owner. */
export function roleKey(owner: string, id: string): string {
  return `${owner} ${id}`;
}
