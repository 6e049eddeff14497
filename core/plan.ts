import type { Problem } from './diagnostics.ts';
import type { Goal, Invariant } from './goal.ts';
import type { Address, Clause, Fields, Need, View } from './state.ts';
import type { Action, Systems } from './system.ts';

/** An action with its parameters bound. */
export interface Invocation {
  readonly action: Action;
  /** The parameters that are bound. */
  readonly args: Fields;
  /** The `let` values. */
  readonly derived: Fields;
  /** The resource that it is about: the first of its own system in `post`, else the first there at all. */
  readonly subject: Address;
  readonly pre: readonly Clause[];
  /** Conditions that hold afterwards. `exists` is explicit, and a set has `$with`, `$without` or `$exact`. */
  readonly post: readonly Clause[];
  /** `own` is the action's `undo`; a list is what was inferred, in the order to run; `none` is irreversible. */
  readonly undo: 'own' | 'none' | readonly Invocation[];
  /** What an action built from `steps` comes to: actions with scripts, in order, each with its own undo. */
  readonly parts?: readonly Invocation[];
}

export interface Step extends Invocation {
  /** Its place in the plan, from 1. */
  readonly id: number;
  /** The steps that must have finished first. Steps with no path between them may run together. */
  readonly after: readonly number[];
  /** Those of `after` that make it possible, as against those that only must not overlap with it. */
  readonly needs: readonly number[];
  /** Why it is there, as clauses for a person: "role shop declares it", "step 4 needs file:/srv to be a directory". */
  readonly because: readonly string[];
  /** The goals that it meets or, if it meets none itself, those of the later steps that it is there for. */
  readonly serves: readonly Address[];
}

/** One of a step's reasons, for a plan that comes after `offset` other steps. */
export function renumbered(reason: string, offset: number): string {
  return reason.replace(/\bstep (\d+)/g, (_, id) => `step ${Number(id) + offset}`);
}

/** A goal that is planned only once some step has run, and the host has been observed again. */
export interface Deferred {
  readonly goal: Goal;
  readonly after: number;
  /** As a clause: "package.install may change files". */
  readonly reason: string;
  /** Meeting it may take a step that cannot be undone. */
  readonly irreversible: boolean;
}

export interface Plan {
  /** In an order that can be run. */
  readonly steps: readonly Step[];
  readonly deferred: readonly Deferred[];
  /** The steps that the deferred goals would take if nothing else changed. Never run; numbered on from `steps`. */
  readonly forecast: readonly Step[];
  /** Worth saying, and no obstacle: an invariant that is false at the start. */
  readonly warnings: readonly Problem[];
}

export interface Task {
  readonly systems: Systems;
  readonly view: View;
  /** As declared: several may be about one resource. */
  readonly goals: readonly Goal[];
  readonly invariants: readonly Invariant[];
  /** How many states the search may expand. */
  readonly budget?: number;
  /** Called now and then during a long search, which keeps the caller's timers from running. */
  readonly pulse?: () => void;
}

export type Verdict =
  | { readonly status: 'planned'; readonly plan: Plan }
  | { readonly status: 'impossible' | 'undecided'; readonly problems: readonly Problem[] }
  | { readonly status: 'unobserved'; readonly needs: readonly Need[] };

const UNPROVED: ReadonlySet<string> = new Set(['gave_up', 'unknown_state', 'not_in_snapshot', 'query_stopped']);

/** Whether there may be a plan despite the problem. */
export function provesNothing({ kind }: Pick<Problem, 'kind'>): boolean {
  return UNPROVED.has(kind);
}
