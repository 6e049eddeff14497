import { entry } from '../../core/collections.ts';
import type { Move } from '../goals/agenda.ts';
import { passes, type Test } from '../ground/op.ts';
import { writesOf } from '../model/state.ts';
import { mayEstablish } from '../model/values.ts';
import { type Fact, holds, OBSERVED, type Slot } from '../model/world.ts';
import type { Closure } from './closure.ts';

/** What could ever come about if no step undid anything. What is out of this reach is out of all reach. */
export class Reach {
  /** In the order in which they become possible. */
  readonly moves = new Set<Move>();
  /** The step that first makes each fact true. */
  readonly firstBy = new Map<Fact, Move>();
  /** The facts that were taken on trust, each being about a field that a creating step leaves open. */
  readonly assumed = new Set<Fact>();
  private readonly shifted = new Set<Slot>();
  private readonly failing = new Set<Test>();

  constructor(closure: Closure, mayAssume?: (fact: Fact) => boolean) {
    const waiting = new Map<Fact | Slot, { move: Move; test?: Test }[]>();
    const lacking = new Map<Move, number>();
    const wait = (cause: Fact | Slot, move: Move, test?: Test): unknown =>
      entry(waiting, cause, () => []).push({ move, ...(test && { test }) });
    for (const move of closure.moves) {
      const needs = move.needs.filter((fact) => !holds(fact, OBSERVED));
      const tests = move.tests.filter((test) => !passes(test, OBSERVED));
      for (const fact of needs) wait(fact, move);
      for (const test of tests) {
        this.failing.add(test);
        for (const slot of closure.influences.get(test.probe) ?? []) wait(slot, move, test);
      }
      lacking.set(move, needs.length + tests.length);
      if (needs.length + tests.length === 0) this.moves.add(move);
    }
    const release = (cause: Fact | Slot): void => {
      for (const { move, test } of waiting.get(cause) ?? []) {
        if (test && !this.failing.delete(test)) continue;
        const left = (lacking.get(move) ?? 0) - 1;
        lacking.set(move, left);
        if (left === 0) this.moves.add(move);
      }
    };
    for (const move of this.moves) for (const cause of this.outcomes(move, mayAssume)) release(cause);
  }

  has(fact: Fact): boolean {
    return this.firstBy.has(fact) || holds(fact, OBSERVED);
  }

  /** The step's tests that are false, and that nothing can make true. */
  stuckTests(move: Move): Test[] {
    return move.tests.filter((test) => this.failing.has(test));
  }

  /** What the step brings about that none before it did. */
  private *outcomes(move: Move, mayAssume: ((fact: Fact) => boolean) | undefined): Generator<Fact | Slot> {
    for (const { slot, change } of move.effects) {
      for (const fact of slot.facts) {
        if (this.has(fact) || !mayEstablish(change, fact.condition, slot.isSet)) continue;
        this.firstBy.set(fact, move);
        yield fact;
      }
    }
    for (const { slot } of writesOf(move.effects, OBSERVED)) {
      if (!this.shifted.has(slot)) yield slot;
      this.shifted.add(slot);
    }
    for (const fact of mayAssume ? leftOpen(move).flatMap((slot) => slot.facts) : []) {
      if (this.has(fact) || !mayAssume?.(fact)) continue;
      this.firstBy.set(fact, move);
      this.assumed.add(fact);
      yield fact;
    }
  }
}

/** The fields of the resources that the step makes about which it says nothing. */
export function leftOpen({ effects, needs }: Move): Slot[] {
  return effects
    .filter(({ slot, change }) => slot === slot.thing.exists && slot.initial === false && change === true)
    .filter(({ slot }) => !needs.some((fact) => fact.slot === slot && fact.condition === true))
    .flatMap(({ slot }) => slot.thing.slots)
    .filter((slot) => !effects.some((effect) => effect.slot === slot && !slot.isSet));
}
