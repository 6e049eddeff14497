import { elementsOf } from '../../core/conditions.ts';
import type { Schema } from '../../core/definition.ts';
import { distinct, isObject, type Json } from '../../core/json.ts';
import { conforms } from '../../core/schema/index.ts';
import type { Fields } from '../../core/state.ts';
import type { Action, System, Systems } from '../../core/system.ts';
import { type Shape, shapeOf, type Usage, variableOf } from '../../planner/call.ts';
import { fieldsSetBy } from '../calls/arguments.ts';

/** Where arguments come from, beside the schemas. */
export interface Pool {
  /** The example's states, the one that the resource is in first. Where there are none, values are made up. */
  readonly states: readonly Fields[];
  /** What the host's other resources hold. */
  readonly seen: readonly Fields[];
  /** Without which a resource that the user has named could not be found. */
  readonly inputs?: Fields | undefined;
}

const MOST_CANDIDATES = 16;
/** For each pattern that a name or a value is likely to have, two that fit. */
const TEXTS = ['ordain-verify-#', 'ordain_verify_#', 'ordain#', '/tmp/ordain-verify-#', '#', '1.#', '1.0.#', '064#'];
const PATH_LIKE = /path|file|dir|folder/i;
const LETTERED = ['ordaina', 'ordainb', 'ORDAINA', 'ORDAINB', 'a', 'b'];
/** No privileged port, and no account's id. */
const NUMBERS = [42421, 42422];

/** The parameter that is the key of the resource that an action is about. */
function keyUsage({ action, subject, usages }: Shape): Usage | undefined {
  const isOwn = subject?.system === action.system;
  return usages.find(({ param, keyOf }) => (isOwn ? param.name === variableOf(subject.key) : keyOf === action.system));
}

/** The keys that the contracts spell out, and those that the schemas of their parameters give. */
export function keysIn(system: System, systems: Systems): string[] {
  const keys = [...system.actions.values()].flatMap((action) => {
    const shape = shapeOf(action, systems);
    const { subject } = shape;
    if (subject?.system === system.name && !subject.key.startsWith('$')) return [subject.key];
    return statedIn(keyUsage(shape)?.param.schema ?? {}).flat();
  });
  return [...new Set(keys.map(String))];
}

/** Keys that every action takes. */
export function madeUpKeys(system: System, systems: Systems): string[] {
  const params = [...system.actions.values()].flatMap((action) => keyUsage(shapeOf(action, systems))?.param ?? []);
  const [{ schema = {}, name = '' } = {}] = params;
  const item = isObject(schema.items) ? schema.items : schema;
  const keys = madeUp(item, name, Number.POSITIVE_INFINITY).filter((key) =>
    params.every((param) => param.accepts(key) || param.accepts([key])),
  );
  const canonicalKeys = keys.map(String).flatMap((key) => {
    try {
      return [system.definition.normalize?.({ key, fields: { exists: false } }).key ?? key];
    } catch {
      return [];
    }
  });
  return (canonicalKeys.length > 0 ? canonicalKeys : keys.map(String)).slice(0, 2);
}

/** Arguments to try, the likeliest first. */
export function candidates(action: Action, key: string, pool: Pool, systems: Systems): Fields[] {
  const shape = shapeOf(action, systems);
  const keyed = keyUsage(shape);
  const choices = shape.usages.flatMap((usage): [string, (Json | undefined)[]][] => {
    const { name, optional, accepts } = usage.param;
    const values =
      usage === keyed ? [key, [key], Number(key)].filter(accepts).slice(0, 1) : valuesFor(usage, pool, systems);
    return values.length > 0 ? [[name, optional && usage !== keyed ? [...values, undefined] : values]] : [];
  });
  const inputs = Object.entries(pool.states[0] ?? {}).filter(
    ([name]) => systems.get(action.system)?.fields.get(name)?.input && !action.params.has(name),
  );
  const pick = (index: (name: string) => number): Fields =>
    Object.fromEntries([
      ...inputs,
      ...choices.flatMap(([name, values]) => {
        const value = values[Math.min(index(name), values.length - 1)];
        return value === undefined ? [] : [[name, value]];
      }),
      ...Object.entries(pool.inputs ?? {}),
    ]);
  const most = Math.max(1, ...choices.map(([, values]) => values.length));
  const together = Array.from({ length: most }, (_, at) => pick(() => at));
  const singly = choices.flatMap(([varied, values]) =>
    values.map((_, at) => pick((name) => (name === varied ? at : 0))),
  );
  return distinct([...together, ...singly]).slice(0, MOST_CANDIDATES);
}

/** None where the call can work the value out itself. */
function valuesFor(usage: Usage, { states, seen }: Pool, systems: Systems): Json[] {
  const { param, tests } = usage;
  const fields = fieldsSetBy(usage, systems);
  if (fields.some(({ watch }) => watch) || tests.some(({ term }) => variableOf(term) !== undefined)) return [];
  const names = [...fields.map(({ name }) => name), param.name];
  const fits = (value: Json): boolean =>
    conforms(param.schema, value) && fields.every(({ schema, set }) => set || conforms(schema, value));
  const within = (resources: readonly Fields[]): Json[] =>
    resources.flatMap((resource) => names.flatMap((name) => (resource[name] === undefined ? [] : [resource[name]])));
  const withElements = (values: readonly Json[]): Json[] =>
    fields.some(({ set }) => set) ? [...values, ...values.flatMap(elementsOf)] : [...values];
  if (param.optional && states.length > 0) return distinct(within(states.slice(0, 1)).filter(fits));

  const schemas = [param.schema, ...fields.map(({ schema }) => schema)];
  const stated = withElements([...within(states), ...schemas.flatMap(statedIn), ...param.spares]).filter(fits);
  if (stated.length > 0 || (param.optional && fields.length === 0)) return distinct(stated);
  const held = fields.some(({ content, secret }) => content || secret) ? [] : withElements(within(seen)).filter(fits);
  const schema = Object.assign({}, ...fields.flatMap(({ schema, set }) => (set ? [] : [schema])), param.schema);
  return distinct([...held.slice(0, 2), ...madeUp(schema, param.name).filter(fits)]);
}

function statedIn(schema: Schema): Json[] {
  const single = [schema.default, schema.const].filter((value) => value !== undefined);
  return [...elementsOf(schema.examples), ...single, ...elementsOf(schema.enum)];
}

/** Values of the schema's type that it allows. */
function madeUp(schema: Schema, name: string, most = 2): Json[] {
  const stated = statedIn(schema);
  const options = [...elementsOf(schema.anyOf), ...elementsOf(schema.oneOf)].filter(isObject);
  const types = elementsOf(schema.type ?? (schema.properties ? 'object' : 'string'));
  const values = [
    ...stated,
    ...options.flatMap((option) => madeUp(option, name)),
    ...types.flatMap((type) => ofType(type, schema, name)),
  ];
  return distinct(values.filter((value) => conforms(schema, value))).slice(0, most);
}

function ofType(type: Json, schema: Schema, name: string): Json[] {
  const part = (inner: Json | undefined, called: string): Json[] => madeUp(isObject(inner) ? inner : {}, called);
  switch (type) {
    case 'boolean':
      return [true, false];
    case 'integer':
    case 'number': {
      const step = Number(schema.multipleOf ?? 1);
      const low = Math.floor(Number(schema.minimum ?? schema.exclusiveMinimum ?? 0) / step) * step;
      const high = Number(schema.maximum ?? schema.exclusiveMaximum ?? low);
      return [...(/port|id$/i.test(name) ? NUMBERS : []), low + step, low + 2 * step, low, high, high - step];
    }
    case 'array':
      return part(schema.items, name).map((item) => [item]);
    case 'object':
      return [0, 1].map((at) => {
        const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
        return Object.fromEntries(properties.map(([key, inner]) => [key, part(inner, key).at(-at) ?? null]));
      });
    case 'string': {
      const forms = PATH_LIKE.test(name)
        ? TEXTS.toSorted((a, b) => Number(b[0] === '/') - Number(a[0] === '/'))
        : TEXTS;
      const texts = [...forms.flatMap((form) => ['1', '2'].map((digit) => form.replace('#', digit))), ...LETTERED];
      return texts.map((text) => text.padStart(Number(schema.minLength ?? 0), 'o'));
    }
    default:
      return [];
  }
}
