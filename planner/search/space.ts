import { entry } from '../../core/collections.ts';
import type { Move, Rule } from '../goals/agenda.ts';
import { passes } from '../ground/op.ts';
import type { Probe } from '../model/probe.ts';
import type { Effect } from '../model/state.ts';
import { type Change, changed, mayEstablish, meets, SetEdit, type Value, valueKey } from '../model/values.ts';
import type { Fact, Reader, Slot } from '../model/world.ts';
import type { Core } from './cores.ts';

/** A state of a core: the number of each slot's value, then a mark for each invariant that has come to bind. */
export type Packed = Uint32Array;

/** One slot's values and facts, numbered. */
class Variable {
  readonly values: Value[] = [];
  /** For each value, the numbers of the facts that it meets. */
  readonly truths: number[][] = [];
  readonly facts: [number, Fact][] = [];
  private readonly numbers = new Map<string, number>();

  constructor(
    readonly slot: Slot,
    readonly place: number,
  ) {}

  numberOf(value: Value): number {
    return entry(this.numbers, valueKey(value), () => {
      this.truths.push(this.facts.filter(([, fact]) => meets(value, fact.condition, this.slot.isSet)).map(([n]) => n));
      return this.values.push(value) - 1;
    });
  }

  transition(change: Change): (value: number) => number {
    if (change instanceof SetEdit) {
      const known: number[] = [];
      return (value) => (known[value] ??= this.numberOf(changed(this.values[value] ?? null, change)));
    }
    const next = this.numberOf(change);
    return () => next;
  }
}

interface PackedEffect {
  readonly place: number;
  readonly next: (value: number) => number;
}

type Check = (state: Packed) => boolean;

export interface Transition {
  readonly number: number;
  readonly move: Move;
  readonly needs: readonly number[];
  /** The facts that it may make true. */
  readonly adds: readonly number[];
  readonly effects: readonly PackedEffect[];
  readonly moments: readonly (readonly PackedEffect[])[];
  readonly checks: readonly Check[];
  /** The invariants that read what it writes. */
  readonly rules: readonly PackedRule[];
}

interface PackedRule {
  readonly rule: Rule;
  readonly mark: number;
  readonly holds: Check;
}

/** A core in numbers, for the search loop. */
export class Space {
  readonly start: Packed;
  readonly transitions: readonly Transition[];
  private readonly variables: readonly Variable[];
  private readonly bySlot = new Map<Slot, Variable>();
  private readonly numbers = new Map<Fact, number>();
  private readonly scratch: Packed;

  /** `hints` are facts that only the heuristic asks about. */
  constructor(
    readonly core: Core,
    hints: readonly Fact[],
  ) {
    this.variables = core.slots.map((slot, place) => entry(this.bySlot, slot, () => new Variable(slot, place)));
    const facts = [...core.targets.flatMap((target) => target.facts), ...core.moves.flatMap((move) => move.needs)];
    for (const fact of [...facts, ...hints]) {
      if (this.numbers.has(fact) || !this.bySlot.has(fact.slot)) continue;
      this.bySlot.get(fact.slot)?.facts.push([this.numbers.size, fact]);
      this.numbers.set(fact, this.numbers.size);
    }
    this.start = Uint32Array.from([
      ...this.variables.map((variable) => variable.numberOf(variable.slot.initial)),
      ...core.rules.map((rule) => Number(rule.heldAtStart)),
    ]);
    this.scratch = this.start.slice();
    const rules = core.rules.map((rule, place) => ({
      rule,
      mark: core.slots.length + place,
      holds: this.check(rule.probe, (state) => rule.probe.holds(state)),
    }));
    this.transitions = core.moves.map((move, number) => this.transition(move, number, rules));
  }

  get factCount(): number {
    return this.numbers.size;
  }

  /** Facts on slots that nothing changes are left out. */
  numbersOf(facts: readonly Fact[]): number[] {
    return [...new Set(facts.map((fact) => this.numbers.get(fact)).filter((number) => number !== undefined))];
  }

  /** Marks the facts that hold in the state. */
  truthOf(state: Packed, truth: Uint8Array): Uint8Array {
    truth.fill(0);
    for (const { truths, place } of this.variables) for (const fact of truths[state[place] ?? 0] ?? []) truth[fact] = 1;
    return truth;
  }

  /** Brings `truth` up to date after the transition has led from one state to the other. */
  updateTruth({ effects }: Transition, state: Packed, truth: Uint8Array): void {
    for (const { place } of effects) {
      const variable = this.variables[place];
      for (const [fact] of variable?.facts ?? []) truth[fact] = 0;
      for (const fact of variable?.truths[state[place] ?? 0] ?? []) truth[fact] = 1;
    }
  }

  /** Takes the step in place, its needs being met. If a test or one of `rules` forbids it, the state is left alone. */
  advance(transition: Transition, state: Packed, rules: ReadonlySet<Rule>): boolean {
    for (const check of transition.checks) if (!check(state)) return false;
    if (transition.rules.length === 0) {
      apply(transition.effects, state);
      return true;
    }
    const { scratch } = this;
    for (const effects of [...transition.moments, transition.effects]) {
      scratch.set(state);
      apply(effects, scratch);
      for (const { rule, mark, holds } of transition.rules) {
        if (!rules.has(rule)) continue;
        if (holds(scratch)) scratch[mark] = 1;
        else if (state[mark] === 1) return false;
      }
    }
    state.set(scratch);
    return true;
  }

  private transition(move: Move, number: number, rules: readonly PackedRule[]): Transition {
    const pack = (effects: readonly Effect[]): PackedEffect[] =>
      effects.flatMap(({ slot, change }) => {
        const variable = this.bySlot.get(slot);
        return variable ? [{ place: variable.place, next: variable.transition(change) }] : [];
      });
    const adds = move.effects.flatMap(({ slot, change }) =>
      (this.bySlot.get(slot)?.facts ?? [])
        .filter(([, f]) => mayEstablish(change, f.condition, slot.isSet))
        .map(([n]) => n),
    );
    const written = [...move.effects, ...move.moments.flat()].filter(({ slot }) => this.bySlot.has(slot));
    return {
      number,
      move,
      needs: this.numbersOf(move.needs),
      adds,
      effects: pack(move.effects),
      moments: move.moments.map(pack),
      checks: move.tests.map((test) => this.check(test.probe, (state) => passes(test, state))),
      rules: rules.filter(({ rule }) => written.some(({ slot }) => rule.probe.covers(slot))),
    };
  }

  /** Asks the query once for each combination of the values that it reads. */
  private check(probe: Probe, ask: (state: Reader) => boolean): Check {
    let read = -1;
    let places: number[] = [];
    const answers = new Map<string, boolean>();
    return (state) => {
      if (read !== probe.slots.size + probe.columns.size) {
        read = probe.slots.size + probe.columns.size;
        const slots = probe.columns.size > 0 ? this.core.slots.filter((slot) => probe.covers(slot)) : [...probe.slots];
        places = slots.flatMap((slot) => this.bySlot.get(slot)?.place ?? []);
        answers.clear();
      }
      let key = '';
      for (const place of places) key += String.fromCodePoint(state[place] ?? 0);
      return entry(answers, key, () => ask({ get: (slot) => this.valueIn(state, slot) }));
    };
  }

  private valueIn(state: Packed, slot: Slot): Value {
    const variable = this.bySlot.get(slot);
    return variable ? (variable.values[state[variable.place] ?? 0] ?? null) : slot.initial;
  }
}

function apply(effects: readonly PackedEffect[], state: Packed): void {
  for (const { place, next } of effects) state[place] = next(state[place] ?? 0);
}

export function allTrue(facts: readonly number[], truth: Uint8Array): boolean {
  for (const fact of facts) if (truth[fact] === 0) return false;
  return true;
}
