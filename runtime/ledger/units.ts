import { elementsOf, operatorsOf } from '../../core/conditions.ts';
import { canonical, equal, isList, type Json } from '../../core/json.ts';
import type { Fields, Resource } from '../../core/state.ts';
import type { Field, System } from '../../core/system.ts';

// A unit is what is claimed and restored as one: a field, as `mode`, or an element of a set, as `groups["adm"]`.

function elementUnit(field: string, element: Json): string {
  return `${field}[${canonical(element)}]`;
}

export function parseUnit(unit: string): { field: string; element?: Json } {
  const bracket = unit.indexOf('[');
  return bracket < 0
    ? { field: unit }
    : { field: unit.slice(0, bracket), element: JSON.parse(unit.slice(bracket + 1, -1)) };
}

/** A watch is claimed as a set is: pattern by pattern. */
function byElement(system: System | undefined, field: string): boolean {
  const { set = false, watch = false } = system?.fields.get(field) ?? {};
  return set || watch;
}

/** The units that a goal's fields name. An exact set names its field as well, for all that it shuts out. */
export function unitsOf(fields: Fields, system: System | undefined): string[] {
  const names = Object.keys(fields);
  if (!names.some((field) => byElement(system, field))) return names;
  return Object.entries(fields).flatMap(([field, condition]) => {
    const operators = byElement(system, field) ? operatorsOf(condition, true) : undefined;
    if (!operators) return [field];
    const named = [operators.$with, operators.$without, operators.$exact].flatMap(elementsOf);
    return [...(operators.$exact === undefined ? [] : [field]), ...named.map((element) => elementUnit(field, element))];
  });
}

export function covers(units: ReadonlySet<string>, unit: string): boolean {
  return units.has(unit) || units.has(parseUnit(unit).field);
}

/** The part of a goal's fields that names the chosen units, and `exists`. */
export function pickUnits(fields: Fields, system: System | undefined, chosen: (unit: string) => boolean): Fields {
  const picked: Record<string, Json> = {};
  for (const [field, condition] of Object.entries(fields)) {
    const operators = byElement(system, field) ? operatorsOf(condition, true) : undefined;
    if (!operators || operators.$exact !== undefined) {
      if (field === 'exists' || unitsOf({ [field]: condition }, system).some(chosen)) picked[field] = condition;
      continue;
    }
    const keep = (list: Json | undefined): Json[] =>
      elementsOf(list).filter((element) => chosen(elementUnit(field, element)));
    const [$with, $without] = [keep(operators.$with), keep(operators.$without)];
    if ($with.length + $without.length > 0) picked[field] = isList(condition) ? $with : { $with, $without };
  }
  return picked;
}

export function unitValue(resource: Resource, unit: string): Json {
  const { field, element } = parseUnit(unit);
  if (element === undefined) return resource[field] ?? null;
  return elementsOf(resource[field]).some((held) => equal(held, element));
}

/** A goal's fields that ask for these values of units. */
export function fieldsFrom(values: Iterable<readonly [string, Json]>): Fields {
  const fields: Record<string, Json> = {};
  const sets = new Map<string, { $with?: Json[]; $without?: Json[] }>();
  for (const [unit, value] of values) {
    const { field, element } = parseUnit(unit);
    if (element === undefined) fields[field] = value;
    else {
      const operator = value ? '$with' : '$without';
      sets.set(field, { ...sets.get(field), [operator]: [...(sets.get(field)?.[operator] ?? []), element] });
    }
  }
  return { ...fields, ...Object.fromEntries(sets) };
}

/** Part of the state that a goal can set, and that stays as it is set. */
export function isRestorable(field: Field): boolean {
  return !(field.volatile || field.input || field.watch || field.readOnly);
}

export function changedUnits(before: Resource, after: Resource, system: System): string[] {
  return [...system.fields.values()].filter(isRestorable).flatMap(({ name, set }) => {
    const units = set
      ? [...elementsOf(before[name]), ...elementsOf(after[name])].map((e) => elementUnit(name, e))
      : [name];
    return [...new Set(units)].filter((unit) => !equal(unitValue(before, unit), unitValue(after, unit)));
  });
}
