import type { Json } from '../../core/json.ts';
import { ABSENT, type Resource } from '../../core/state.ts';
import { DenseMap } from './dense.ts';
import { type Change, changed, Open, sameValue, type Value } from './values.ts';
import { OBSERVED, type Reader, type Slot, type Thing, type World } from './world.ts';

export interface Effect {
  readonly slot: Slot;
  readonly change: Change;
}

/** A slot that took another value. */
export interface Write {
  readonly slot: Slot;
  readonly before: Value;
  readonly after: Value;
}

/** A state that is some writes away from another. */
export class State implements Reader {
  constructor(
    private readonly base: Reader = OBSERVED,
    private readonly values: Map<Slot, Value> | DenseMap<Slot, Value> = new Map(),
  ) {}

  /** The observed state, fit to take the writes of a whole plan. */
  static forPlan(world: World): State {
    return new State(OBSERVED, new DenseMap(world.numbered.slots));
  }

  get(slot: Slot): Value {
    const value = this.values.get(slot);
    return value === undefined ? this.base.get(slot) : value;
  }

  wasWritten(slot: Slot): boolean {
    return this.values.get(slot) !== undefined;
  }

  set(slot: Slot, value: Value): void {
    this.values.set(slot, value);
  }

  /** Back to the value of the state that it started from. */
  reset(slot: Slot): void {
    this.values.delete(slot);
  }

  apply(effects: readonly Effect[]): Write[] {
    const writes = writesOf(effects, this);
    for (const { slot, after } of writes) this.values.set(slot, after);
    return writes;
  }
}

export function writesOf(effects: readonly Effect[], state: Reader): Write[] {
  const writes: Write[] = [];
  for (const { slot, change } of effects) {
    const before = state.get(slot);
    const after = changed(before, change);
    if (!sameValue(before, after)) writes.push({ slot, before, after });
  }
  return writes;
}

export function withEffects(state: Reader, effects: readonly Effect[]): Reader {
  if (effects.length === 0) return state;
  const next = new State(state);
  next.apply(effects);
  return next;
}

/** The resource in that state, without its open fields. Only `slots` are taken to differ from what was observed. */
export function resourceIn(state: Reader, thing: Thing, slots: readonly Slot[] = thing.slots): Resource {
  if (state.get(thing.exists) !== true) return ABSENT;
  const seen = thing.seen ?? ABSENT;
  let copy: Record<string, Json> | undefined;
  for (const slot of slots) {
    const value = state.get(slot);
    if (value === slot.initial) continue;
    copy ??= { ...seen };
    if (!(value instanceof Open)) copy[slot.field] = value;
    else if (value.within.length > 0) copy[slot.field] = value.within;
    else delete copy[slot.field];
  }
  return copy || !seen.exists ? { ...copy, exists: true } : seen;
}
