import { filterEntries } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import { digestOf } from '../../core/contents.ts';
import type { Declared, Schema } from '../../core/definition.ts';
import { InputError, messageOf, type Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { isObject, type Json, parsed } from '../../core/json.ts';
import { conforms, suggest, validate } from '../../core/schema/index.ts';
import type { Clause, Fields } from '../../core/state.ts';
import { type Action, type Field, factsAddress, type System, type Systems } from '../../core/system.ts';
import { clausesOf, type DirectCall, type Shape, shapeOf, type Usage, variableOf } from '../../planner/call.ts';
import type { Host } from '../intent.ts';
import { CURRENT } from '../watches.ts';

export type Arguments = { readonly [name: string]: Json | undefined };

/** Refuses a name that no host could have an action for. */
export function checkActionName(id: string, systems: Systems): void {
  const known = [...systems.values()].flatMap(({ name, definition, implementations }) =>
    [definition, ...implementations.map((each) => each.definition)]
      .flatMap(({ actions = {} }) => Object.keys(actions))
      .map((action) => `${name}.${action}`),
  );
  if (!known.includes(id)) throw unknownAction(id, known);
}

export function actionNamed(id: string, systems: Systems): Action {
  const actions = [...systems.values()].flatMap((system) => [...system.actions.values()]);
  const action = actions.find((each) => each.id === id);
  if (action) return action;
  throw unknownAction(
    id,
    actions.map((each) => each.id),
  );
}

function unknownAction(id: string, known: readonly string[]): InputError {
  const near = [...new Set(known)].filter((each) => each.startsWith(`${id.split('.')[0]}.`) || each.endsWith(`.${id}`));
  const hint = suggest(id, near.length > 0 ? near : known, 'actions') ?? 'An action is named SYSTEM.ACTION.';
  return new InputError({ kind: 'unknown_action', message: `There is no action "${id}".`, sources: [], hint });
}

/** The fields that an action's `post` sets from a parameter. */
export function fieldsSetBy({ sets }: Usage, systems: Systems): Field[] {
  return sets.flatMap(({ system, field }) => systems.get(system)?.fields.get(field) ?? []);
}

/** Checks the arguments, fills in those that have one possible value, and puts them in the system's canonical form. */
export async function bindCall(host: Host, action: Action, given: Arguments, fromText = false): Promise<DirectCall> {
  const { state } = host;
  const system = state.systems.get(action.system) as System;
  const shape = shapeOf(action, state.systems);
  const values = { ...obviousValues(shape, state.systems), ...checkedValues(host, shape, system, given, fromText) };
  const readable = shape.usages.filter(({ param, tests }) => !(param.name in values) && tests.some(isWholeValue));
  refuseMissing(shape, (usage) => usage.param.name in values || readable.includes(usage));

  const { args, goal } = canonical(shape, system, values, state.systems);
  state.takeInterest([goal]);
  for (const { param, tests } of readable.filter((usage) => !usage.param.optional)) {
    for (const { system, key: term, field } of tests.filter(isWholeValue)) {
      const addresses = clausesOf({ [system]: { [term]: {} } }, args);
      await state.observe(addresses);
      const value = addresses[0] && state.resource(addresses[0])?.[field];
      if (value !== undefined) args[param.name] ??= value;
    }
  }
  refuseMissing(shape, ({ param }) => param.name in args);
  return { action, args: filterEntries(args, (name) => action.params.has(name)), goal };
}

function isWholeValue({ term }: Usage['tests'][number]): boolean {
  return variableOf(term) !== undefined;
}

function refuseMissing({ action, usages }: Shape, isBound: (usage: Usage) => boolean): void {
  const missing = usages.filter((usage) => !usage.param.optional && !isBound(usage)).map(({ param }) => param.name);
  if (missing.length === 0) return;
  const all = [...action.params.values()].map(({ name, optional }) => (optional ? `[${name}]` : name));
  const message = `${action.id} needs ${missing.map((name) => `"${name}"`).join(' and ')}.`;
  throw new InputError({ ...refusal(action, message), hint: `Its parameters are: ${all.join(', ')}.` });
}

function obviousValues({ usages }: Shape, systems: Systems): Fields {
  const found = usages.flatMap((usage): [string, Json][] => {
    const { param } = usage;
    if (param.default !== undefined) return [[param.name, param.default]];
    if (param.optional) return [];
    const fields = fieldsSetBy(usage, systems);
    if (fields.some(({ watch }) => watch)) return [[param.name, CURRENT]];
    const listed = [param, ...fields].flatMap(({ schema }) => [
      ...elementsOf(schema.const),
      ...elementsOf(schema.enum),
    ]);
    const [only, ...others] = new Set(listed.filter(param.accepts));
    return only === undefined || others.length > 0 ? [] : [[param.name, only]];
  });
  return Object.fromEntries(found);
}

/** Beside the parameters, a call takes the system's inputs, which its observer may need. */
function checkedValues(
  { site, state }: Host,
  { action, usages }: Shape,
  system: System,
  given: Arguments,
  fromText: boolean,
): Fields {
  const inputs = [...system.fields.values()].filter(
    ({ input, readOnly, schema }) => input && !readOnly && !('x-template' in schema || 'x-source' in schema),
  );
  const problems: Problem[] = [];
  const values = new Map<string, Json>();
  for (const [name, written] of Object.entries(given)) {
    if (written === undefined) continue;
    const usage = usages.find(({ param }) => param.name === name);
    const input = inputs.filter((field) => field.name === name);
    const schema = usage?.param.schema ?? input[0]?.schema;
    if (!schema) {
      const hint = suggest(name, action.params.keys(), 'parameters');
      problems.push({ ...refusal(action, `${action.id} has no parameter "${name}".`), hint });
      continue;
    }
    const fields = [...input, ...(usage ? fieldsSetBy(usage, state.systems) : [])];
    const value = fromText && typeof written === 'string' ? interpreted(written, schema) : written;
    if (schema['x-secret'] === true || fields.some(({ secret }) => secret)) site.secrets.add(value);
    const issues = validate(schema, value, name);
    problems.push(...issues.map(({ message, hint }) => ({ ...refusal(action, `${action.id}: ${message}`), hint })));
    if (typeof value !== 'string' || !fields.some(({ content }) => content)) values.set(name, value);
    else {
      values.set(name, digestOf(value));
      site.contents.set(digestOf(value), { bytes: Buffer.from(value) });
      if (site.secrets.has(value)) site.secrets.add(digestOf(value));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return Object.fromEntries(values);
}

function interpreted(text: string, schema: Schema): Json {
  const items = text === '' ? [] : text.split(',');
  const json = jsonOrText(text);
  // Where a parameter takes both, `false` is the flag and `1.10` is the text.
  const first = typeof json === 'boolean' && schema.type !== undefined ? [json] : [];
  const readings = [...first, text, json, items, items.map(jsonOrText)];
  return (
    readings.find((reading) => conforms(schema, reading)) ?? (elementsOf(schema.type).includes('string') ? text : json)
  );
}

function jsonOrText(text: string): Json {
  const json = parsed(text);
  return json === undefined ? text : json;
}

/** The call is put to `normalize` as the goal that it would meet, so that it is refused and respelt as a role's is. */
function canonical(
  { action, subject, usages }: Shape,
  system: System,
  values: Fields,
  systems: Systems,
): { args: Record<string, Json>; goal: Goal } {
  const isInput = (name: string): boolean => system.fields.get(name)?.input ?? false;
  const own = (clause: Clause): boolean => clause.system === system.name;
  const promised = clausesOf(action.post, values).find(own);
  const fallback = clausesOf(action.pre, values).find(own) ?? factsAddress(systems) ?? { system: system.name, key: '' };
  const fields = filterEntries(promised?.fields ?? {}, (name, value) => {
    const field = system.fields.get(name);
    return value !== null && !field?.watch && !field?.readOnly;
  });
  const defaults = [...system.fields.values()].flatMap(({ name, input, schema }) =>
    input && schema.default !== undefined ? [[name, schema.default]] : [],
  );
  const inputs: Fields = { ...Object.fromEntries(defaults), ...filterEntries(values, isInput) };
  const written = { key: (promised ?? fallback).key, fields: { exists: true, ...fields, ...inputs } };
  const declared: Declared = promised ? normalized(action, system, written) : written;

  const args = { ...values };
  for (const { param, sets } of promised ? usages : []) {
    const set = sets.find((mention) => mention.key === subject?.key && isWholeValue(mention));
    const name = set?.field ?? (isInput(param.name) ? param.name : undefined);
    if (name !== undefined && system.fields.get(name)?.watch) continue;
    const value = variableOf(subject?.key) === param.name ? declared.key : declared.fields[name ?? ''];
    if (value !== undefined && param.accepts(value)) args[param.name] = value;
    else if (name !== undefined && value === undefined && param.optional && name in written.fields)
      delete args[param.name];
  }
  const state = filterEntries(declared.fields, (name) => !isInput(name) && !system.fields.get(name)?.watch);
  const goal = {
    system: (promised ?? fallback).system,
    key: declared.key,
    fields: { exists: written.fields.exists, ...state },
    inputs: filterEntries(declared.fields, isInput),
    requires: [],
    priority: 0,
    role: action.id,
    source: action.source ?? { file: action.id, line: 0 },
  };
  return { args, goal };
}

function normalized(action: Action, { definition }: System, goal: Declared): Declared {
  try {
    return definition.normalize?.(goal) ?? goal;
  } catch (error) {
    const at: unknown = error instanceof Error && 'at' in error ? error.at : undefined;
    const hint = isObject(at) && typeof at.hint === 'string' ? at.hint : undefined;
    throw new InputError({ ...refusal(action, `${action.id}: ${messageOf(error)}`), hint });
  }
}

function refusal({ source }: Action, message: string): Problem {
  return { kind: 'invalid_argument', message, sources: source ? [source] : [] };
}
