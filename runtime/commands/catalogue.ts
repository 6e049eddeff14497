import { mapValues } from '../../core/collections.ts';
import { aliasesOf, bindSystems } from '../../core/compile/index.ts';
import { elementsOf } from '../../core/conditions.ts';
import type { Contract, Schema } from '../../core/definition.ts';
import { didYouMean, InputError, type Source } from '../../core/diagnostics.ts';
import { flow } from '../../core/flow.ts';
import { isObject, type Json } from '../../core/json.ts';
import { lackedFor, type Platform } from '../../core/platform.ts';
import {
  type Action,
  type Field,
  givesGoals,
  type Implementation,
  type System,
  type Systems,
  whereUsed,
} from '../../core/system.ts';

/** A field, an input or a setting. */
export interface ValueDescription {
  /** In words: "text", "list of text", "restart or reload". */
  readonly type: string;
  readonly description: string;
  /** What its keywords say of it, in words. */
  readonly traits: readonly string[];
}

export interface ActionDescription {
  readonly description: string;
  readonly params: { readonly [name: string]: Schema };
  readonly pre: Contract;
  readonly post: Contract;
  readonly during: Contract;
  readonly guard?: string;
  /** Each clause as people read it: `file:$path {type: directory}`. */
  readonly text: { readonly [Part in 'pre' | 'during' | 'post']: readonly string[] };
  readonly traits: readonly string[];
}

type Table<T> = { readonly [name: string]: T };

export interface ImplementationDescription {
  readonly description: string;
  readonly source?: Source;
  /** Its jq test on the facts. */
  readonly platform?: string;
  /** Where it is used, in words. */
  readonly chosen: string;
  readonly settings: Table<ValueDescription>;
  /** It is made of other systems' goals. */
  readonly composed: boolean;
  readonly needs: Contract;
  readonly text: { readonly needs: readonly string[] };
  /** The actions that it adds, or whose contracts it adds to, as they are with it. */
  readonly actions: Table<ActionDescription>;
}

export interface SystemDescription {
  readonly description: string;
  /** Left out for a built-in one. */
  readonly source?: Source;
  /** It serves other systems' contracts, and is not for roles. */
  readonly internal?: true;
  readonly state: Schema;
  readonly fields: Table<ValueDescription>;
  readonly shorthands: Table<Json>;
  readonly needs: Contract;
  /** Those two, as people read them. */
  readonly text: { readonly shorthands: Table<string>; readonly needs: readonly string[] };
  readonly actions: Table<ActionDescription>;
  readonly queries: Table<{ readonly jq: string; readonly description: string }>;
  readonly implementations: Table<ImplementationDescription>;
  /** For each platform: its implementation there, true if it needs none, or false if it is not supported. */
  readonly platforms: Table<string | boolean>;
}

export interface Catalogue {
  readonly systems: Table<SystemDescription>;
}

/** Every system, or the one with this name, or those that an implementation of this name is for. */
export function describeSystems(systems: Systems, platforms: readonly Platform[], name?: string): Catalogue {
  const bound = platforms.map((platform) => [platform.name, bindSystems(systems, platform.facts)] as const);
  const described = chosen(systems, name).map((system): [string, SystemDescription] => {
    const support = bound.map(([platform, there]) => [
      platform,
      !lackedFor(system.name, there) && (there.get(system.name)?.implementation ?? true),
    ]);
    return [system.name, { ...describeSystem(system, systems), platforms: Object.fromEntries(support) }];
  });
  return { systems: Object.fromEntries(described) };
}

function chosen(systems: Systems, name: string | undefined): System[] {
  const all = [...systems.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  if (name === undefined) return all;
  const own = systems.get(name);
  const found = own ? [own] : all.filter(({ implementations }) => implementations.some((each) => each.name === name));
  if (found.length > 0) return found;
  const hint = didYouMean(name, systems.keys()) ?? '"ordain systems" lists them.';
  throw new InputError({ kind: 'unknown_system', message: `There is no system "${name}".`, hint, sources: [] });
}

function describeSystem(system: System, systems: Systems): Omit<SystemDescription, 'platforms'> {
  const { definition, source } = system;
  const fields = Object.fromEntries(system.fields);
  const required = elementsOf(definition.state?.required);
  return {
    description: definition.description ?? '',
    ...(source && { source: { file: source.file, line: source.line } }),
    ...(definition.internal && { internal: true }),
    state: { type: 'object', ...definition.state, properties: mapValues(fields, ({ schema }) => schema) },
    fields: mapValues(fields, (field) => describeField(field, required.includes(field.name))),
    shorthands: definition.shorthands ?? {},
    needs: definition.needs ?? {},
    text: { shorthands: mapValues(definition.shorthands ?? {}, flow), needs: clausesOf(definition.needs) },
    actions: mapValues(Object.fromEntries(system.actions), describeAction),
    queries: mapValues(definition.queries ?? {}, (query) =>
      typeof query === 'string'
        ? { jq: query, description: '' }
        : { jq: query.jq, description: query.description ?? '' },
    ),
    implementations: Object.fromEntries(
      system.implementations.map((each) => [each.name, describeImplementation(each, system, systems)]),
    ),
  };
}

function describeImplementation(
  implementation: Implementation,
  system: System,
  systems: Systems,
): ImplementationDescription {
  const { name, definition, source } = implementation;
  const { properties, required } = definition.settings ?? {};
  const bound = bindSystems(systems, {}, { [system.name]: { use: name, settings: {} } }).get(system.name) ?? system;
  const contractOf = (action: Action | undefined): string =>
    JSON.stringify([action?.pre, action?.post, action?.guard?.text]);
  const own = [...bound.actions].filter(
    ([each, action]) => contractOf(action) !== contractOf(system.actions.get(each)),
  );
  return {
    description: definition.description ?? '',
    ...(source && { source: { file: source.file, line: source.line } }),
    ...(definition.platform !== undefined && { platform: definition.platform }),
    chosen: whereUsed(definition),
    settings: mapValues(isObject(properties) ? properties : {}, (schema, setting) =>
      describeValue(isObject(schema) ? schema : {}, elementsOf(required).includes(setting) ? ['required'] : []),
    ),
    composed: givesGoals(implementation),
    needs: definition.needs ?? {},
    text: { needs: clausesOf(definition.needs) },
    actions: mapValues(Object.fromEntries(own), describeAction),
  };
}

function describeField(field: Field, isRequired: boolean): ValueDescription {
  const aliases = aliasesOf(field);
  const traits = wordsFor({
    required: isRequired,
    'observed only': field.readOnly && !field.input,
    'set by Ordain': field.readOnly && field.input,
    input: field.input && !field.readOnly,
    volatile: field.volatile,
    'put back after a detour': field.restore,
    'a set': field.set,
    'a watch': field.watch,
    'a script': field.script,
    [`also ${aliases.join(', ')}`]: aliases.length > 0,
  });
  const existence = field.name === 'exists' && 'Whether it is there. Any other field implies it.';
  return describeValue({ ...(existence && { description: existence }), ...field.schema }, traits);
}

function describeValue(schema: Schema, traits: readonly string[]): ValueDescription {
  const more = {
    secret: schema['x-secret'] === true,
    [`default ${JSON.stringify(schema.default)}`]: 'default' in schema,
  };
  return {
    type: typeOf(schema),
    description: String(schema.description ?? ''),
    traits: [...traits, ...wordsFor(more)],
  };
}

function describeAction({ definition, pre, post, during, guard, disturbs }: Action): ActionDescription {
  const traits = wordsFor({
    'only for a goal': definition.declared_only,
    'destroys data': definition.destroys,
    batched: definition.batch,
    [`disturbs ${disturbs.join(', ')}`]: disturbs.length > 0,
    [`made of ${definition.steps?.map(({ action }) => action).join(', ')}`]: definition.steps !== undefined,
  });
  const { description = '', params = {} } = definition;
  const text = { pre: clausesOf(pre), during: clausesOf(during), post: clausesOf(post) };
  return { description, params, pre, post, during, ...(guard && { guard: guard.text }), text, traits };
}

function clausesOf(contract: Contract = {}): string[] {
  return Object.entries(contract).flatMap(([system, keys]) =>
    Object.entries(keys).map(([key, fields]) => `${system}:${key} ${flow(fields)}`),
  );
}

function wordsFor(table: Table<boolean | undefined>): string[] {
  return Object.keys(table).filter((words) => table[words]);
}

const TYPE_NAMES: Table<string> = { string: 'text', boolean: 'true or false', object: 'map', array: 'list' };

function typeOf(schema: Json | undefined): string {
  if (!isObject(schema)) return 'any';
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (values)
    return elementsOf(values as Json)
      .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
      .join(' or ');
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return [...new Set(elementsOf(options).map(typeOf))].join(' or ');
  const names = [schema.type ?? []]
    .flat()
    .filter((type) => type !== 'null')
    .map(String);
  const nameOf = (type: string): string =>
    type === 'array' && schema.items ? `list of ${typeOf(schema.items)}` : (TYPE_NAMES[type] ?? type);
  return names.map(nameOf).join(' or ') || 'any';
}
