import type { Address, Fields } from './state.ts';

export interface Wish {
  /** `system:key`; a system that can list its keys; or, for such a system, a pattern with `*` and `?`. */
  readonly addresses: readonly string[];
  /** Also all that lies inside each resource, such as the contents of a folder. */
  readonly recursive?: boolean | undefined;
  /** Inputs for the systems that take them, as text: a `line` cannot be observed without its `path`. */
  readonly inputs?: { readonly [name: string]: string } | undefined;
  /** Fields to leave undeclared, each `FIELD` or `SYSTEM.FIELD`. */
  readonly without?: readonly string[] | undefined;
  /** Secrets are left out unless this says how to write them. */
  readonly secrets?: 'omit' | 'vault' | 'plain' | undefined;
}

/** A goal that holds on the host. */
export interface CapturedGoal extends Address {
  /** Its fields and inputs. A content field holds a digest. */
  readonly fields: Fields;
  /** The names of those that are secret. */
  readonly secret: readonly string[];
}

/** A field that a role does not declare; or, without one, a whole resource. */
export interface Omission {
  readonly address: string;
  readonly field?: string;
  readonly why: string;
  /** It would have been written had secrets been asked for. */
  readonly secret?: boolean;
}

export interface Captured {
  readonly goals: readonly CapturedGoal[];
  readonly omitted: readonly Omission[];
  /** By digest. */
  readonly contents: ReadonlyMap<string, Buffer>;
}
