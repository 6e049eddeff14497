import type { Action, SystemFile } from '../../schemas/generated/system.ts';
import systemSchema from '../../schemas/system.schema.json' with { type: 'json' };
import { mapValues } from '../collections.ts';
import type { ActionDefinition, Schema, SystemDefinition, WrittenSystem } from '../definition.ts';
import type { Problem } from '../diagnostics.ts';
import { isObject } from '../json.ts';
import { checkSchema, type Path, validate } from '../schema/index.ts';
import { checkJq } from './catalogue.ts';
import { withPerformers } from './controller.ts';
import { firstNonData } from './expectations.ts';
import { withGuardedFunctions } from './functions.ts';
import { type Locate, Place } from './place.ts';
import { normalizerOf } from './spellings.ts';

export interface SystemInput {
  /** From a YAML file it may be anything at all. */
  readonly definition: WrittenSystem;
  readonly locate?: Locate;
  /** It has passed before, as the built-in systems do in the build, so a run need not spend time on checks. */
  readonly isChecked?: boolean;
}

/** A definition with its ill-formed parts taken out, so that the rest can still be checked. */
export interface Draft {
  readonly definition: SystemDefinition;
  /** What it was made from: one definition, and its extensions. */
  readonly written: readonly WrittenSystem[];
  readonly place: Place;
  readonly isChecked: boolean;
  /** Whether a key was taken out of the map at `path`. A name that is missing there may have gone with it. */
  isDamaged(...path: Path): boolean;
}

type Tree = Readonly<Record<string, unknown>>;

type OnlyInTypeScript =
  Exclude<keyof SystemDefinition, keyof SystemFile> | Exclude<keyof ActionDefinition, keyof Action>;

/** Where TypeScript may put a function, and what stands in for it while the shape is checked. */
const FUNCTION_STAND_INS: Tree = {
  run: '',
  save: '',
  undo: '',
  settle: '',
  compose: undefined,
  confidential: undefined,
  irreversible: undefined,
  expand: undefined,
  identify: undefined,
  inImage: undefined,
  kindOf: undefined,
  normalize: '',
  preview: undefined,
  remember: undefined,
  unclaimed: undefined,
} satisfies Record<'run' | 'save' | 'undo' | 'settle' | 'normalize', string> & Record<OnlyInTypeScript, undefined>;

export function draftOf(
  { definition, locate, isChecked = false }: SystemInput,
  problems: Problem[],
): Draft | undefined {
  const name: unknown = isObject(definition) ? definition.system : undefined;
  const place = new Place(problems, typeof name === 'string' ? name : undefined, locate);
  const written = [definition];
  if (isChecked) return { definition: withNormalizer(definition), written, place, isChecked, isDamaged: () => false };
  const stray = firstNonData(definition, (value) => typeof value === 'function' || isObserver(value));
  if (stray) {
    place.at(...stray.path).fault('invalid_value', `A definition holds JSON and functions, and this is ${stray.what}.`);
    return undefined;
  }
  const issues = validate(systemSchema, asData(definition));
  place.issues(issues.map((issue) => ({ ...issue, message: issue.message.replace(/^The value/, 'Its definition') })));
  if (typeof name !== 'string') return undefined;

  let sound: unknown = definition;
  const damaged = new Set<string>();
  const replace = (path: Path, value?: Schema): void => {
    sound = withValue(sound, path, value);
    if (!value) damaged.add(JSON.stringify(path.slice(0, -1)));
  };
  for (const { path } of issues) {
    if (path[0] !== 'system') replace(spoiltBy(path));
  }
  for (const [path, schema] of schemasIn(sound as SystemDefinition)) {
    const faults = checkSchema(schema, String(path.at(-1)));
    place.at(...path).issues(faults);
    if (faults.length > 0) replace(path, path[0] === 'state' && path.length === 1 ? undefined : {});
  }
  const { normalize } = sound as WrittenSystem;
  if (typeof normalize === 'string') checkJq(normalize, { variables: [] }, place.at('normalize'));
  const plain = withNormalizer(sound as WrittenSystem);
  return {
    definition: withPerformers(withGuardedFunctions(plain, place), plain),
    written,
    place,
    isChecked,
    isDamaged: (...path) => damaged.has(JSON.stringify(path)),
  };
}

function withNormalizer({ normalize, ...rest }: WrittenSystem): SystemDefinition {
  if (normalize === undefined) return rest;
  return { ...rest, normalize: typeof normalize === 'string' ? normalizerOf(normalize) : normalize };
}

/** A list, a query or `part_of` is of no use with a piece missing. */
function spoiltBy(fault: Path): Path {
  if (fault[0] === 'queries') return fault.slice(0, 2);
  const item = fault[0] === 'part_of' ? 1 : fault.findIndex((part) => typeof part === 'number');
  return item < 0 ? fault : fault.slice(0, item);
}

/** Each field is a schema by itself, so that a fault in one leaves the others to be checked. */
function* schemasIn(definition: SystemDefinition): Iterable<[Path, unknown]> {
  const { actions, settings } = definition;
  const state = definition.implements === undefined ? definition.state : undefined;
  if (settings) yield [['settings'], settings];
  if (state && isObject(state.properties)) {
    for (const [name, field] of Object.entries(state.properties)) {
      yield [['state', 'properties', name], isObject(field) ? standalone(field, state) : field];
    }
    yield [['state'], { ...state, properties: {} }];
  } else if (state) {
    yield [['state'], state];
  }
  for (const [action, { params }] of Object.entries(actions ?? {})) {
    for (const [name, schema] of Object.entries(params ?? {})) yield [['actions', action, 'params', name], schema];
  }
}

/** `schema` with those definitions of `root` to which it may refer. */
export function standalone(schema: Schema, { $defs, definitions }: Schema): Schema {
  if (!($defs || definitions) || !JSON.stringify(schema).includes('"$ref"')) return schema;
  return { ...($defs ? { $defs } : {}), ...(definitions ? { definitions } : {}), ...schema };
}

/** The definition as YAML could have said it. */
function asData(definition: unknown): unknown {
  if (!isObject(definition)) return definition;
  const { observe, actions, queries, runs_on }: Tree = definition;
  return withoutFunctions({
    ...definition,
    observe: isObserver(observe) || (runs_on === 'controller' && typeof observe === 'function') ? '' : observe,
    queries: isObject(queries) ? mapValues(queries, queryAsData) : queries,
    actions: isObject(actions) ? mapValues(actions, actionAsData) : actions,
  });
}

function isObserver(value: unknown): boolean {
  return isObject(value) && [value.script, value.parse].every((part) => typeof part === 'function');
}

function queryAsData(query: unknown): unknown {
  return isObject(query) && typeof query.parse === 'function' ? withValue(query, ['parse'], undefined) : query;
}

function actionAsData(action: unknown): unknown {
  if (!isObject(action)) return action;
  const asText = (value: unknown): unknown => (typeof value === 'function' ? '' : value);
  return withoutFunctions({ ...action, let: isObject(action.let) ? mapValues(action.let, asText) : action.let });
}

function withoutFunctions(tree: Tree): Tree {
  const data = mapValues(tree, (value, key) =>
    typeof value === 'function' && Object.hasOwn(FUNCTION_STAND_INS, key) ? FUNCTION_STAND_INS[key] : value,
  );
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined));
}

/** A copy of `tree` with `value` at `path`; undefined takes the key out. */
function withValue(tree: unknown, [head, ...rest]: Path, value: unknown): unknown {
  if (head === undefined) return value;
  if (!isObject(tree) || !Object.hasOwn(tree, head)) return tree;
  const inner = withValue(tree[head], rest, value);
  if (inner !== undefined) return { ...tree, [head]: inner };
  return Object.fromEntries(Object.entries(tree).filter(([key]) => key !== head));
}
