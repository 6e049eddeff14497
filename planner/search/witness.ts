import { entry } from '../../core/collections.ts';
import type { Json } from '../../core/json.ts';
import { passes, type Test } from '../ground/op.ts';
import { State } from '../model/state.ts';
import { Open, sameValue, type Value, valueKey } from '../model/values.ts';
import type { Column, Slot } from '../model/world.ts';

export interface Setting {
  readonly slot: Slot;
  readonly value: Json;
}

/**
 * A few changes to the observed state that would make a false test true; none if it finds none. It gives one
 * field the same value in all resources, or any other value, and then takes back what is not needed.
 */
export function witnessOf(test: Test, slots: readonly Slot[], valuesOf: (slot: Slot) => readonly Value[]): Setting[] {
  const groups = new Map<Column, Map<string, Setting[]>>();
  for (const slot of slots) {
    const others = valuesOf(slot).filter(
      (value): value is Json => !(value instanceof Open || sameValue(value, slot.initial)),
    );
    const byValue = entry(groups, slot.column, () => new Map<string, Setting[]>());
    for (const [place, value] of others.entries()) {
      for (const key of [valueKey(value), `#${place}`]) entry(byValue, key, () => []).push({ slot, value });
    }
  }
  const works = (settings: readonly Setting[]): boolean => {
    const state = new State();
    for (const { slot, value } of settings) state.set(slot, value);
    return passes(test, state);
  };
  const candidates = [...groups.values()].flatMap((byValue) => [...byValue.values()]);
  const removes = (settings: readonly Setting[]): number => Number(settings[0]?.slot.field === 'exists');
  candidates.sort((a, b) => removes(a) - removes(b) || b.length - a.length);
  const found = candidates.slice(0, MOST_CANDIDATES).find(works);
  return found ? smallest(found, works) : [];
}

const MOST_CANDIDATES = 16;

/**
 * A subset that is still enough and from which nothing can be dropped, given that all the items are enough and
 * that more is never worse. It halves, so it asks about k log n times for k of n. Earlier items are preferred.
 */
export function smallest<T>(items: readonly T[], isEnough: (items: readonly T[]) => boolean): T[] {
  const narrow = (kept: readonly T[], isNew: boolean, rest: readonly T[]): T[] => {
    if (isNew && isEnough(kept)) return [];
    if (rest.length <= 1) return [...rest];
    const [front, back] = [rest.slice(0, rest.length >> 1), rest.slice(rest.length >> 1)];
    const fromBack = narrow([...kept, ...front], true, back);
    return [...narrow([...kept, ...fromBack], fromBack.length > 0, front), ...fromBack];
  };
  return narrow([], false, items);
}
