import { resolve } from 'node:path';
import { mapValues } from '../../core/collections.ts';
import { defaultsOf } from '../../core/compile/index.ts';
import { type Composed, isGoalError } from '../../core/definition.ts';
import { InputError } from '../../core/diagnostics.ts';
import { type Goal, sourceOf } from '../../core/goal.ts';
import { isList, isObject, type Json } from '../../core/json.ts';
import type { Secrets } from '../../core/secrets.ts';
import type { Fields } from '../../core/state.ts';
import { type Implementation, type System, settingVariables } from '../../core/system.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { fromJson, type Value } from '../values.ts';
import { Written } from '../written.ts';
import type { Context, Role } from './model.ts';
import { parseRole } from './parse.ts';
import { sealed } from './rendering.ts';

// An implementation that gives goals is read as a role whose params are the resource's key and fields.

interface Blueprint {
  readonly role: Role;
  /** For templates. A field that the goal leaves out is undefined, and hides any variable of its name. */
  readonly variables: ReadonlyMap<string, Value | undefined>;
  /** For scripts. */
  readonly params: Fields;
}

/** The YAML file that each implementation's `state` came from, which knows how its values were typed. */
export const writtenStates = new WeakMap<object, Written>();

const roles = new WeakMap<Implementation, Role>();

/** `goal` is the one to blame for what a function gives, since code keeps no places. */
export function blueprintOf(
  system: System,
  implementation: Implementation,
  resource: Composed,
  goal: Goal,
  context: Context,
): Blueprint {
  if (implementation.definition.compose) {
    return { role: computedRole(implementation, resource, goal, context), variables: new Map(), params: {} };
  }
  const { key, fields, settings } = resource;
  const given = { key, name: key, ...fields };
  const unset = [...system.fields.keys()].filter((name) => !(name in given)).map((name) => [name, undefined] as const);
  const values = mapValues({ settings, ...given }, (value) => literal(value, context.secrets));
  return {
    role: writtenRole(implementation, context),
    variables: new Map([...unset, ...Object.entries(values)]),
    params: { ...settingVariables(settings), ...given },
  };
}

/** A goal's fields and inputs as its implementation sees them: with the defaults, and each content as its text. */
export function fieldsFor(system: System, declared: Fields, { store }: Context): Fields {
  const texts = mapValues(declared, (value, name) =>
    system.fields.get(name)?.content && typeof value === 'string' ? store.textOf(value) : value,
  );
  return { ...defaultsOf(system.definition.state), ...texts };
}

export function writtenRole(implementation: Implementation, context: Context): Role {
  const { name, definition, locate, source } = implementation;
  const known = roles.get(implementation);
  if (known) return known;
  const place = source ?? { file: name, line: 1 };
  const tree = { state: definition.state ?? {}, checks: definition.checks ?? {} };
  const whole =
    writtenStates.get(tree.state) ??
    Written.of({
      value: templated(tree),
      source: place,
      sourceOf: (path, part) =>
        locate(
          path.map((key) => (typeof key === 'number' ? key : String(key))),
          part,
        ) ?? place,
    });
  const sections = whole.entries(name).filter(([key]) => key in tree);
  const written = whole.holding(new Map(sections.map(([key, { value }]) => [key, value])));
  const role = parseRole(written, resolve(place.file), 'implementation', context);
  roles.set(implementation, role);
  return role;
}

function computedRole(implementation: Implementation, resource: Composed, goal: Goal, context: Context): Role {
  const { secrets } = context;
  const { file, line } = goal.source;
  const written = Written.of({
    value: literal(partsOf(implementation, resource, goal), secrets),
    source: { file, line },
  });
  const keyOf = (goals: Written): Written => {
    const key = goals.key();
    const text = String(key.value);
    return isTemplate(text) || secrets.has(text) ? key.holding(literal(text, secrets)) : key;
  };
  return parseRole(written, resolve(implementation.source?.file ?? file), 'implementation', context, keyOf);
}

function partsOf({ definition }: Implementation, resource: Composed, goal: Goal): Json {
  try {
    // Through JSON, so that a key whose value is undefined is left out.
    return JSON.parse(JSON.stringify(definition.compose?.(resource)));
  } catch (error) {
    if (!isGoalError(error)) throw error;
    const source = sourceOf(goal, error.at.field ?? '');
    throw new InputError({ kind: 'invalid_goal', message: error.message, hint: error.at.hint, sources: [source] });
  }
}

/** Its text is never rendered, and what holds a secret stays secret. */
function literal(json: Json, secrets: Secrets): Value {
  if (isList(json)) return json.map((item) => literal(item, secrets));
  if (isObject(json)) return new Map(Object.entries(json).map(([key, item]) => [key, literal(item, secrets)]));
  return sealed(fromJson(json), secrets.has(json));
}

/** Its text is rendered, as a role file's is. */
function templated(json: Json): Value {
  if (isList(json)) return json.map(templated);
  if (isObject(json)) return new Map(Object.entries(json).map(([key, item]) => [key, templated(item)]));
  return typeof json === 'string' ? json : fromJson(json);
}
