import { canonical, equal, isList, isObject, type Json } from './json.ts';
import type { Fields, Resource } from './state.ts';

/**
 * What a goal or a precondition asks of one field: a plain value, or an object of operators that must all hold.
 * `$not`, `$in`, `$min` and `$max` suit any field. On a set, a plain list means `$with` (it holds these
 * elements); `$without` and `$exact` are the other two. A field that the resource lacks reads as null.
 */
export type Condition = Json;

export const VALUE_OPERATORS = ['$not', '$in', '$min', '$max'] as const;
export const SET_OPERATORS = ['$with', '$without', '$exact'] as const;
export type Operator = (typeof VALUE_OPERATORS)[number] | (typeof SET_OPERATORS)[number];
export type Operators = { readonly [operator in Operator]?: Json };

const OPERATORS: ReadonlySet<string> = new Set([...VALUE_OPERATORS, ...SET_OPERATORS]);

/** The operators of a condition, or undefined where it is a plain value. */
export function operatorsOf(condition: Condition, isSet = false): Operators | undefined {
  if (isSet && isList(condition)) return { $with: condition };
  if (!isObject(condition)) return undefined;
  const keys = Object.keys(condition);
  return keys.length > 0 && keys.every((key) => OPERATORS.has(key)) ? condition : undefined;
}

export function elementsOf(value: Json | undefined): readonly Json[] {
  return isList(value) ? value : value === undefined || value === null ? [] : [value];
}

export function satisfies(actual: Json | undefined, condition: Condition, isSet = false): boolean {
  const value = actual ?? null;
  const operators = operatorsOf(condition, isSet);
  return operators ? satisfiesAll(value, operators, isSet) : equal(value, condition);
}

function satisfiesAll(value: Json, operators: Operators, isSet: boolean): boolean {
  const { $not, $in, $min, $max, $with, $without, $exact } = operators;
  if ($not !== undefined && satisfies(value, $not, isSet)) return false;
  if ($in !== undefined && !elementsOf($in).some((option) => equal(option, value))) return false;
  if ($min !== undefined && !inOrder($min, value)) return false;
  if ($max !== undefined && !inOrder(value, $max)) return false;
  if ($exact !== undefined && setText($exact) !== setText(value)) return false;
  if ($with === undefined && $without === undefined) return true;
  const has = (element: Json): boolean => elementsOf(value).some((held) => equal(held, element));
  return elementsOf($with).every(has) && !elementsOf($without).some(has);
}

/** The fields that `resource` fails. Any field but `exists` also asks that the resource exists. */
export function unmetFields(resource: Resource, wanted: Fields, isSet: (field: string) => boolean): string[] {
  return Object.keys(wanted).filter(
    (field) =>
      (field !== 'exists' && !resource.exists) || !satisfies(resource[field], wanted[field] ?? null, isSet(field)),
  );
}

/** Strings are ordered as versions are: "1.10" comes after "1.9". */
function inOrder(low: Json, high: Json): boolean {
  if (typeof low === 'number' && typeof high === 'number') return low <= high;
  return typeof low === 'string' && typeof high === 'string' && low.localeCompare(high, 'en', { numeric: true }) <= 0;
}

function setText(value: Json): string {
  return [...new Set(elementsOf(value).map(canonical))].sort().join();
}
