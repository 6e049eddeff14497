import type { Move, Rule } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import type { Test } from '../ground/op.ts';
import type { Fact, Thing } from '../model/world.ts';
import type { Closure } from './closure.ts';
import type { Obstacle } from './grounder.ts';
import type { Reach } from './reach.ts';

/** A fact, and the step that would make it true. That step needs the next link's fact. */
export interface Link {
  readonly fact: Fact;
  readonly move: Move;
}

/** Where a chain of preconditions ends. */
export type DeadEnd = { readonly fact: Fact } & (
  | { readonly cause: 'unknown' }
  | { readonly cause: 'no_step'; readonly obstacles: readonly Obstacle[] }
  | { readonly cause: 'test'; readonly move: Move; readonly test: Test }
  /** It is needed on the way to itself. */
  | { readonly cause: 'circle' }
);

/** Why a plan leaves targets unmet. The first of them is the one that it is told for. */
export type Failure = { readonly targets: readonly Target[] } & (
  | {
      readonly kind: 'blocked';
      readonly chain: readonly Link[];
      readonly end: DeadEnd;
      readonly proved: boolean;
      /** Other resources that are unknown for the same reason as the one at the end. */
      readonly alike: readonly Thing[];
    }
  /** They hang on fields that are unknown until these resources have been made. */
  | { readonly kind: 'open'; readonly things: readonly Thing[] }
  | Conflict
  /** `isCapped`: it was not the budget that ran out, but the values to try for some parameter or `let`. */
  | { readonly kind: 'gave_up'; readonly steps: number; readonly isCapped: boolean }
  /** What is left of a core after a failure in it, and was not looked into further. */
  | { readonly kind: 'rest' }
);

export interface Conflict {
  readonly kind: 'conflict';
  /** With `rules`, a set that cannot all hold. */
  readonly members: readonly Target[];
  readonly rules: readonly Rule[];
  /** Those of the members' facts that it takes. */
  readonly facts: readonly Fact[];
  /** Each smaller set has been shown to have a plan. */
  readonly isMinimal: boolean;
  /** What to give up; `isEnough` if all else in the core then has a plan. */
  readonly drop: Target;
  readonly isEnough: boolean;
  /** Earlier failures in the core have had their targets given up too. */
  readonly followsOthers: boolean;
  readonly closure: Closure;
  readonly reach: Reach;
}
