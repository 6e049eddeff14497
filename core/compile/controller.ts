import { mapValues } from '../collections.ts';
import type { ActionDefinition, Body, Observed, Observer, SystemDefinition } from '../definition.ts';
import { isObject } from '../json.ts';
import type { Script } from '../script.ts';
import type { Draft } from './draft.ts';
import { fieldsOf } from './fields.ts';

// The functions of a system that runs on the controller do the work themselves, and may be async. The engine sees
// each as a script that is performed.

/** What depends on a host's shell or on its journal's folders. */
const HOST_ONLY = ['save', 'settle', 'batch', 'user', 'cwd'] as const satisfies readonly (keyof ActionDefinition)[];

/** `guarded`, with the observer and the bodies that `written` gives as functions. */
export function withPerformers(guarded: SystemDefinition, written: SystemDefinition): SystemDefinition {
  if (written.runs_on !== 'controller') return guarded;
  const observe: unknown = written.observe;
  const actions = mapValues(guarded.actions ?? {}, (action, name) => {
    const { run, undo } = written.actions?.[name] ?? {};
    return { ...action, ...(run && { run: bodyOf(run) }), ...(undo && { undo: bodyOf(undo) }) };
  });
  return { ...guarded, actions, ...(typeof observe === 'function' && { observe: observerOf(observe as Work) }) };
}

type Work = (given: object) => unknown;

function performing(work: Work, given: object): Script {
  return { text: '', perform: async (signal) => await work({ ...given, signal }) };
}

function bodyOf(body: Body): Body {
  if (typeof body === 'string') return body;
  // What it returns is dropped: a client's response may have no JSON form.
  return (call) => performing(async (given) => void (await (body as Work)(given)), call);
}

function observerOf(observe: Work): Observer {
  // As JSON, a Map would say that nothing exists.
  const plainly: Work = async (request) => {
    const found = await observe(request);
    return found instanceof Map ? Object.fromEntries(found) : found;
  };
  return {
    script: (request) => performing(plainly, request),
    parse(output) {
      const found: unknown = output.length > 0 ? JSON.parse(`${output}`) : undefined;
      if (!isObject(found) || !Object.values(found).every((state) => state === null || isObject(state)))
        throw new Error('it must return one object, of the form {key: state}');
      return Object.entries(found).filter((pair): pair is [string, Observed & typeof found] => pair[1] !== null);
    },
  };
}

export function checkController({ definition, place }: Draft): void {
  if (definition.runs_on !== 'controller') return;
  const why = 'A system that runs on the controller has no';
  for (const [name, action] of Object.entries(definition.actions ?? {})) {
    for (const key of HOST_ONLY.filter((each) => action[each] !== undefined)) {
      const hint = key === 'save' ? 'Its undo gets "before", and the observer\'s "$detail".' : 'Leave it out.';
      place.at('actions', name, key).key.fault('invalid_action', `${why} "${key}".`, hint);
    }
  }
  for (const { name } of [...fieldsOf(definition).values()].filter((field) => field.content))
    place.at('state', 'properties', name).fault('invalid_field', `${why} x-content fields.`, 'Make it plain text.');
}
