import type { Schema } from '../../core/definition.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Invariant, RoleInstance } from '../../core/goal.ts';
import type { Json } from '../../core/json.ts';
import type { Read } from '../../core/query.ts';
import type { Secrets } from '../../core/secrets.ts';
import type { Fields } from '../../core/state.ts';
import type { Field, System, Systems } from '../../core/system.ts';
import type { Variables } from '../inventory/model.ts';
import type { Scope } from '../scope/index.ts';
import type { Loop, VarsEntry } from '../scope/role-vars.ts';
import type { Written } from '../written.ts';
import type { ContentStore } from './contents.ts';
import type { Dormant } from './links.ts';
import type { RolloutSpec } from './rollout.ts';

/** What all roles of a run share. */
export interface Context {
  readonly systems: Systems;
  readonly secrets: Secrets;
  readonly store: ContentStore;
  /** The project's folder, whose `templates/` and `files/` every role may use. */
  readonly root?: string;
}

/** A role file, checked as far as it can be without a host. What is wrong in it is left out, and in `problems`. */
export interface Role {
  readonly name: string;
  readonly directory: string;
  readonly written: Written;
  readonly params: ReadonlyMap<string, Parameter>;
  readonly defaults: Variables;
  readonly vars: readonly VarsEntry[];
  readonly includes: readonly Use[];
  readonly goals: readonly GoalSpec[];
  readonly delegations: readonly DelegationSpec[];
  readonly invariants: readonly Pick<Invariant, 'name' | 'query' | 'source'>[];
  readonly checks: readonly (readonly [name: string, check: Written])[];
  readonly login: Written | undefined;
  readonly rollout?: RolloutSpec;
  readonly problems: readonly Problem[];
  /** What the parts that could not be read may declare. */
  readonly unread: readonly Dormant[];
  /** Where its goals are a function of its parameters: the role with those goals, and with only their problems. */
  readonly withParams?: (params: Fields) => Role;
}

/** One entry of `delegate`. */
export interface DelegationSpec {
  readonly pattern: Written;
  readonly lasting: readonly GoalSpec[];
  readonly whileChanging: readonly GoalSpec[];
}

export interface Parameter {
  readonly schema: Schema;
  readonly default: Written | undefined;
  readonly written: Written;
}

/** One entry of `roles` or of `ordain_roles`. */
export interface Use {
  /** `NAME` or `NAME/INSTANCE`. */
  readonly id: string;
  readonly name: string;
  readonly written: Written;
}

export interface GoalSpec {
  readonly system: System;
  /** The key, at the place of its goal. */
  readonly key: Written;
  readonly state: StateSpec;
  readonly when: readonly Written[];
  readonly loops: readonly Loop[];
  readonly locals: Variables;
  readonly inOrder: boolean;
  readonly knownAs: string | undefined;
  readonly refuse: Written | undefined;
  readonly requires: Written | undefined;
  readonly priority: Written | undefined;
  readonly onRevoke: StateSpec | 'keep' | undefined;
  /** A problem was found in it while it was read. */
  readonly broken: boolean;
}

/** A resource's fields; or a template that gives them, or `present` or `absent`. */
export type StateSpec = { readonly written: Written } & (
  | { readonly template: true }
  | { readonly template: false; readonly fields: readonly FieldSpec[] }
);

export interface FieldSpec {
  readonly field: Field;
  readonly written: Written;
  /** The checked value, where it is the same on every host. */
  readonly fixed?: Json;
}

/** A role with its arguments, on one host. */
export interface ActiveRole {
  readonly role: Role;
  readonly instance: RoleInstance;
  readonly scope: Scope;
  readonly params: Fields;
  /** What its arguments read of the host. */
  readonly reads: readonly Read[];
}
