import { mapValues } from '../collections.ts';
import type { ActionDefinition, NamedQuery, Observer, SystemDefinition } from '../definition.ts';
import { isGoalError } from '../definition.ts';
import { InputError, messageOf, type Source } from '../diagnostics.ts';
import { isObject } from '../json.ts';
import { describeValue, EXPECTED, type Expectation } from './expectations.ts';
import type { Place } from './place.ts';

/** A function of a user's system threw, or gave what it must not. */
export class SystemFault extends InputError {}

/** `definition` with each function held to its signature, so that its faults are reported at its own place. */
export function withGuardedFunctions(definition: SystemDefinition, place: Place): SystemDefinition {
  const { observe, actions, queries, normalize, unclaimed, kindOf, identify } = definition;
  return overlaid(definition, {
    normalize: guard(normalize, EXPECTED.goal(definition), place.at('normalize')),
    unclaimed: guard(unclaimed, EXPECTED.fields, place.at('unclaimed')),
    compose: guard(definition.compose, EXPECTED.parts, place.at('compose')),
    inImage: guard(definition.inImage, EXPECTED.fields, place.at('inImage')),
    confidential: guard(definition.confidential, EXPECTED.flag, place.at('confidential')),
    kindOf: guard(kindOf, EXPECTED.value, place.at('kindOf')),
    identify: guard(identify, EXPECTED.value, place.at('identify')),
    observe: typeof observe === 'object' ? guardedObserver(observe, place.at('observe')) : undefined,
    queries: queries && mapValues(queries, (query, name) => guardedQuery(query, place.at('queries', name))),
    actions: actions && mapValues(actions, (action, name) => guardedAction(action, place.at('actions', name))),
  });
}

function guardedObserver(observer: Observer, place: Place): Observer {
  // A generator fails only once it is read.
  const parse: Observer['parse'] = (output, request) => {
    const found = observer.parse(output, request);
    return typeof found === 'object' && found !== null && Symbol.iterator in found ? [...found] : found;
  };
  return {
    ...observer,
    script: guard(observer.script.bind(observer), EXPECTED.script, place.at('script')),
    parse: guard(parse, EXPECTED.sightings, place.at('parse')),
  };
}

function guardedQuery(query: string | NamedQuery, place: Place): string | NamedQuery {
  if (typeof query === 'string') return query;
  return overlaid(query, { parse: guard(query.parse, EXPECTED.value, place.at('parse')) });
}

function guardedAction(action: ActionDefinition, place: Place): ActionDefinition {
  return overlaid(action, {
    run: guard(action.run, EXPECTED.script, place.at('run')),
    save: guard(action.save, EXPECTED.script, place.at('save')),
    undo: guard(action.undo, EXPECTED.script, place.at('undo')),
    settle: guard(action.settle, EXPECTED.script, place.at('settle')),
    preview: guard(action.preview, EXPECTED.texts, place.at('preview')),
    remember: guard(action.remember, EXPECTED.fields, place.at('remember')),
    irreversible: guard(action.irreversible, EXPECTED.flag, place.at('irreversible')),
    let: action.let && mapValues(action.let, (value, name) => guard(value, EXPECTED.value, place.at('let', name))),
  });
}

function overlaid<T extends object>(base: T, changes: Partial<T>): T {
  return { ...base, ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)) };
}

/** What is not a function stays as it is. */
function guard<T>(given: T, { what, faultOf, refuses }: Expectation, place: Place): T {
  if (typeof given !== 'function') return given;
  const fault = (message: string, details: string[] = []): SystemFault =>
    new SystemFault({ ...place.key.problem('invalid_system', `"${place.name}" ${message}`), details });
  const guarded = (...args: unknown[]): unknown => {
    let result: unknown;
    try {
      result = given(...args);
    } catch (error) {
      if (error instanceof SystemFault || (refuses && isGoalError(error))) throw error;
      throw fault(
        `failed: ${isObject(error) ? (error.message ?? 'it threw an object') : messageOf(error)}`,
        thrownAt(error, place.source),
      );
    }
    // Nobody waits for it, and a rejection that nobody handles would end the process.
    if (result instanceof Promise) result.catch(() => {});
    const wrong = result instanceof Promise ? describeValue(result) : faultOf(result);
    if (wrong === undefined) return result;
    throw fault(`must return ${what}, and returned ${wrong}.`);
  };
  return guarded as T;
}

function thrownAt(error: unknown, source: Source | undefined): string[] {
  const stack = (error instanceof Error && error.stack) || '';
  const line = source && Number.parseInt(stack.split(`${source.file}:`)[1] ?? '', 10);
  return line && line !== source?.line ? [`It was thrown at ${source?.file}:${line}.`] : [];
}
