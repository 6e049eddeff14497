import { type Condition, elementsOf, operatorsOf, satisfies } from '../../core/conditions.ts';
import { canonical, distinct, equal, type Json } from '../../core/json.ts';

/** A value that is unknown until it is observed. Of a set, some elements may be known to be in or out. */
export class Open {
  constructor(
    readonly within: readonly Json[] = [],
    readonly outside: readonly Json[] = [],
  ) {}
}

export const OPEN = new Open();

export type Value = Json | Open;

/** Adds some elements to a set and takes others out. */
export class SetEdit {
  constructor(
    readonly add: readonly Json[],
    readonly remove: readonly Json[],
  ) {}
}

/** What a step does to one field: a new value, or an edit of the old one. */
export type Change = Value | SetEdit;

export function includes(elements: readonly Json[], element: Json): boolean {
  return elements.some((held) => equal(held, element));
}

export function difference(elements: readonly Json[], others: readonly Json[]): Json[] {
  return elements.filter((element) => !includes(others, element));
}

/** The one form of a set, so that equal sets are equal values. */
export function asSet(value: Json | undefined): Json[] {
  return distinct(elementsOf(value)).sort((a, b) => compareText(canonical(a), canonical(b)));
}

/** By code unit, so that a plan does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function changed(value: Value, change: Change): Value {
  if (!(change instanceof SetEdit)) return change;
  const edit = (elements: readonly Json[], add: readonly Json[], remove: readonly Json[]): Json[] =>
    asSet([...difference(elements, remove), ...add]);
  if (!(value instanceof Open)) return edit(elementsOf(value), change.add, change.remove);
  return new Open(edit(value.within, change.add, change.remove), edit(value.outside, change.remove, change.add));
}

/** The one change that does `first` and then `second`. */
export function composed(first: Change, second: Change): Change {
  if (!(first instanceof SetEdit)) return changed(first, second);
  const both = changed(new Open(first.add, first.remove), second);
  return second instanceof SetEdit && both instanceof Open ? new SetEdit(both.within, both.outside) : both;
}

export function valueKey(value: Value): string {
  return value instanceof Open ? `?${canonical([value.within, value.outside])}` : canonical(value);
}

export function sameValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  return typeof a === 'object' && typeof b === 'object' && valueKey(a) === valueKey(b);
}

/** Whether the value is known to meet the condition. */
export function meets(value: Value, condition: Condition, isSet: boolean): boolean {
  if (!(value instanceof Open)) {
    return typeof condition === 'object' ? satisfies(value, condition, isSet) : value === condition;
  }
  const operators = isSet ? operatorsOf(condition, true) : undefined;
  if (!operators) return false;
  const { $with, $without, ...others } = operators;
  return (
    Object.keys(others).length === 0 &&
    difference(elementsOf($with), value.within).length === 0 &&
    difference(elementsOf($without), value.outside).length === 0
  );
}

/** Whether the change can make the condition true where it was false. */
export function mayEstablish(change: Change, condition: Condition, isSet: boolean): boolean {
  if (!(change instanceof SetEdit)) return meets(change, condition, isSet);
  const { $with, $without, $exact } = operatorsOf(condition, true) ?? {};
  if ($with !== undefined || $without !== undefined) return meets(changed(OPEN, change), condition, true);
  return $exact === undefined || !mayBreak(change, condition, true);
}

/** Whether the change can make the condition false where it was true. */
export function mayBreak(change: Change, condition: Condition, isSet: boolean): boolean {
  if (!(change instanceof SetEdit)) return !meets(change, condition, isSet);
  const { $with, $without, $exact } = operatorsOf(condition, true) ?? {};
  if ($exact !== undefined) return !meets(changed($exact, change), condition, true);
  if ($with === undefined && $without === undefined) return true;
  return (
    elementsOf($with).some((element) => includes(change.remove, element)) ||
    elementsOf($without).some((element) => includes(change.add, element))
  );
}
