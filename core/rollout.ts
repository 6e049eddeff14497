import type { Source } from './diagnostics.ts';
import type { Query } from './query.ts';

/** A number of hosts, or a share of them. */
export type Amount = number | `${number}%`;

/** How fast a change spreads, and what a failure does to it. */
export interface Pace {
  /** How many hosts change at once, after a canary. */
  readonly serial?: Amount;
  /** How many failures are tolerated. One more halts the rollout. */
  readonly maxFail?: Amount;
  /** A rollout that does not finish is undone on the hosts that it has changed. */
  readonly atomic?: boolean;
}

/** A role's `rollout`. The ledger keeps it, so that it outlives the role's files. */
export interface RoleRollout extends Pace {
  /** The roles whose hosts change first. */
  readonly requires?: readonly string[];
}

/** One entry of a role's `rollout.requires`. */
export interface Requirement {
  readonly role: string;
  readonly requires: string;
  readonly source: Source;
}

/** An `always` entry of the project, but for its test. */
export interface Quorum {
  readonly name: string;
  readonly source: Source;
  /** Of the whole inventory. */
  readonly hosts: readonly string[];
  readonly bound: 'at_least' | 'at_most';
  readonly limit: number;
}

export interface FleetInvariant extends Quorum {
  readonly where: Query;
}

/** What the project says about its hosts taken together. No host is asked. */
export interface FleetRules {
  readonly invariants: readonly FleetInvariant[];
  /** What the roles of these hosts require, to any depth. Throws `InputError` for a circle, or a role that no host has. */
  requirements(hosts: readonly string[]): readonly Requirement[];
  /** The names of the roles that a host is assigned, and of those that they include. */
  rolesOf(host: string): readonly string[];
  /** As its file has it now. */
  rolloutOf(role: string): RoleRollout | undefined;
  /** Of the whole inventory. */
  hostsWith(role: string): readonly string[];
  /** Some host of the inventory that is assigned a role which requires this one. */
  userOf(role: string): { readonly role: string; readonly host: string } | undefined;
}

/** `round` says which way a share goes that is no whole number of hosts. */
export function hostsIn(amount: Amount, total: number, round: (hosts: number) => number = Math.floor): number {
  return typeof amount === 'number' ? amount : round((Number.parseInt(amount, 10) * total) / 100);
}

/** A whole number from `least` up, or a whole percentage from `least` to 100. */
export function parseAmount(value: unknown, least: number): Amount | undefined {
  const isWritten = typeof value === 'string' || typeof value === 'number';
  const [, digits, percent] = (isWritten && /^(\d{1,9})(%?)$/.exec(String(value))) || [];
  const number = Number(digits);
  if (!(number >= least) || (percent && number > 100)) return undefined;
  return percent ? `${number}%` : number;
}
