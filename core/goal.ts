import type { Problem, Source } from './diagnostics.ts';
import type { Query } from './query.ts';
import type { RoleRollout } from './rollout.ts';
import type { Script } from './script.ts';
import type { Address, Fields, Need } from './state.ts';

/** The declared resource of which a goal is a part, where its implementation is made of other systems' goals. */
export type Via = {
  readonly address: string;
  readonly implementation: string;
  /** The part's `on_revoke: keep` is that resource's, and so does not hold when the resource only changes. */
  readonly keep?: boolean;
};

/** What one role declares about one resource, rendered, validated and in canonical form. */
export interface Goal extends Address {
  /** The key as it was written, where the system's `normalize` changed it. */
  readonly label?: string;
  /** A condition for each state field; `exists` is always among them. A content field holds a digest. */
  readonly fields: Fields;
  /** The `x-input` fields. */
  readonly inputs: Fields;
  /** Declared resources whose goals are met before any step that achieves this one. */
  readonly requires: readonly Address[];
  readonly priority: number;
  /** The role instance that declares it. */
  readonly role: string;
  readonly source: Source;
  readonly fieldSources?: { readonly [field: string]: Source };
  readonly onRevoke?: 'keep' | Fields;
  readonly via?: Via;
  /** What its rendering read of the host. If a step changes any of that, it is decided after that step. */
  readonly reads?: readonly Need[];
  /** Why it could not be rendered from `reads` as they are now. An error, unless a step changes them. */
  readonly unrendered?: readonly Problem[];
  /** It puts back an earlier state, and no user wrote it: no action that `destroys` may serve it. */
  readonly restores?: boolean;
  /** What that state was before, if not its role: "transaction 12". */
  readonly before?: string;
}

/** An `always` entry. */
export interface Invariant {
  readonly name: string;
  readonly query: Query;
  /** The role's parameters, as jq variables. */
  readonly variables: Fields;
  readonly role: string;
  readonly source: Source;
}

/** A `checks` entry. */
export interface Check {
  readonly name: string;
  readonly script: Script;
  /** Seconds for which a failing check is tried again. */
  readonly within: number;
  readonly role: string;
  readonly source: Source;
}

/** One use of a role on a host. */
export interface RoleInstance {
  /** `name` or `name/instance`, as written; an inclusion that passes arguments adds `@` and its includer's id. */
  readonly id: string;
  readonly name: string;
  readonly args: Fields;
  /** Where the inventory or the command line assigns it. Empty if it is only included. */
  readonly assignedAt: readonly Source[];
  /** The instances that include it. */
  readonly includedBy: readonly string[];
  readonly rollout?: RoleRollout;
  /** By delegate, a digest of the lasting goals that it has there. Empty where it has only others. */
  readonly editions?: { readonly [host: string]: string };
}

/** Goals that one host's roles hand to another host. */
export type Consignment = Pick<Declaration, 'goals' | 'checks' | 'composed'>;

/** What one host's roles declare on another, its delegate. */
export interface Delegation {
  readonly host: string;
  readonly source: Source;
  readonly lasting: Consignment;
  /** They hold only while the declaring host changes. */
  readonly whileChanging: Consignment;
  /** Why the delegate's facts, which these goals need, are unknown. */
  readonly unseen?: string;
}

/** Everything that is declared for one host. */
export interface Declaration {
  readonly roles: readonly RoleInstance[];
  readonly goals: readonly Goal[];
  readonly invariants: readonly Invariant[];
  readonly checks: readonly Check[];
  /** The addresses of the declared resources whose parts stand for them in `goals`. */
  readonly composed?: readonly string[];
  readonly delegations?: readonly Delegation[];
  /** What was left out, because the host is an image. */
  readonly omitted?: readonly Problem[];
  /** Where to log in once the run is done, if a role moves sshd's port or user. */
  readonly login?: { readonly port?: number; readonly user?: string };
}

export function sourceOf(goal: Goal, field: string): Source {
  return goal.fieldSources?.[field] ?? goal.source;
}
