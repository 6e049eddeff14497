import { filterEntries } from '../../core/collections.ts';
import { elementsOf, unmetFields } from '../../core/conditions.ts';
import { type Declared, isGoalError } from '../../core/definition.ts';
import { equal, isList } from '../../core/json.ts';
import { conforms } from '../../core/schema/index.ts';
import type { Fields, Resource } from '../../core/state.ts';
import { type Field, isSetField, type System } from '../../core/system.ts';
import type { Subject } from './subjects.ts';

/** How many fields may have to go before a system takes the rest. */
const MOST_DROPPED = 4;

/** A goal that a system accepts, and that a resource meets. */
export interface Fit {
  /** As a role writes it. */
  readonly written: Fields;
  /** In canonical form. */
  readonly declared: Declared;
  /** The fields that it could not hold, each with the reason. */
  readonly dropped: ReadonlyMap<string, string>;
}

export function isDeclarable({ name, readOnly, input, watch, volatile }: Field): boolean {
  return name !== 'exists' && !readOnly && !input && !watch && !volatile;
}

/** What a role could say of a resource. Of two fields that follow each other, as a name and its id do, the first. */
export function declarableOf(system: System, resource: Resource): Fields {
  const fields: Record<string, Fields[string]> = {};
  for (const field of [...system.fields.values()].filter(isDeclarable)) {
    const value = resource[field.name];
    const follows = elementsOf(field.schema['x-follows']).some((other) => Object.hasOwn(fields, String(other)));
    const saysNothing = value === undefined || (field.set && isList(value) && value.length === 0);
    if (!saysNothing && !follows && (field.content || conforms(field.schema, value))) fields[field.name] = value;
  }
  return fields;
}

/** The goal in canonical form, or the sentence with which the system refuses it. */
export function canonicalOf(system: System, key: string, fields: Fields): Declared | string {
  const isLacking = (name: unknown): boolean =>
    system.fields.get(String(name))?.input === true && !Object.hasOwn(fields, String(name));
  const lacking = elementsOf(system.definition.state?.required).find(isLacking);
  if (lacking) return `It lacks the input "${lacking}".`;
  try {
    const goal = system.definition.normalize?.({ key, fields }) ?? { key, fields };
    return { key: goal.key, fields: { exists: fields.exists ?? true, ...goal.fields } };
  } catch (error) {
    if (isGoalError(error)) return error.message;
    throw error;
  }
}

/**
 * The most of `fields` that can be declared together, less what the rest implies; or why there is no such goal.
 * State holds more than a role may say: a schema does not tell that a link takes no content, but `normalize` does.
 */
export function fit(system: System, subject: Subject, resource: Resource, fields: Fields): Fit | string {
  const goalOf = (some: Fields): Fields => ({ exists: resource.exists, ...subject.inputs, ...some });
  const judge = (some: Fields): Declared | string => judged(system, subject, resource, goalOf(some));
  const less = (some: Fields, names: readonly string[]): Fields => filterEntries(some, (name) => !names.includes(name));
  // A schema lists what matters most first, and what Ordain derives last.
  const names = Object.keys(fields).reverse();
  for (const gone of subsets(names, MOST_DROPPED)) {
    let kept = less(fields, gone);
    const declared = judge(kept);
    if (typeof declared === 'string') continue;
    // Nothing is lost with a flag that is off, or with what the other fields bring back.
    const lost = gone.filter((name) => fields[name] !== false && !equal(declared.fields[name], fields[name]));
    const dropped = new Map(lost.map((name) => [name, String(judge({ ...kept, [name]: fields[name] ?? null }))]));
    for (const name of names) if (isSame(judge(less(kept, [name])), declared)) kept = less(kept, [name]);
    return { written: goalOf(kept), declared, dropped };
  }
  return String(judge(fields));
}

/** Those of a canonical goal's fields that the resource does not meet. */
export function unmetBy(system: System, resource: Resource, declared: Fields): string[] {
  const isCompared = (name: string): boolean => {
    const field = system.fields.get(name);
    return !field?.input && !field?.watch && !field?.volatile;
  };
  return unmetFields(resource, filterEntries(declared, isCompared), isSetField(system));
}

export function isSame(one: Declared | string | undefined, other: Declared): boolean {
  return typeof one === 'object' && one.key === other.key && equal(one.fields, other.fields);
}

/** A name may stand for another resource once its goal has fields. That one is judged when it has been observed. */
function judged(
  system: System,
  { key, label, named }: Subject,
  resource: Resource,
  written: Fields,
): Declared | string {
  const goal = canonicalOf(system, label, written);
  if (typeof goal === 'string') return goal;
  if (goal.key !== key) return named ? goal : 'A goal with this key would be about another resource.';
  const { kindOf } = system.definition;
  if (resource.exists && kindOf && !equal(kindOf(goal.fields), kindOf(resource))) return 'No goal makes such a thing.';
  const [unmet] = unmetBy(system, resource, goal.fields);
  return unmet === undefined ? goal : `Declaring it would change "${unmet}".`;
}

/** The smaller ones first. */
function* subsets(names: readonly string[], most: number): Generator<string[]> {
  function* ofSize(from: number, size: number): Generator<string[]> {
    if (size === 0) return yield [];
    for (const [index, name] of names.entries())
      if (index >= from) for (const rest of ofSize(index + 1, size - 1)) yield [name, ...rest];
  }
  for (let size = 0; size <= most; size++) yield* ofSize(0, size);
}
