import { mapValues } from '../../core/collections.ts';
import { compileQuery, viewInput } from '../../core/jq/index.ts';
import { equal, isObject, type Json } from '../../core/json.ts';
import { type Query, QueryError, type QueryInput } from '../../core/query.ts';
import { MASK } from '../../core/secrets.ts';
import type { Fields } from '../../core/state.ts';
import type { Systems } from '../../core/system.ts';
import { fail, TemplateError } from '../jinja/errors.ts';
import type { Names } from '../jinja/frame.ts';
import { isTainted, shown, taint } from '../jinja/meter.ts';
import { fromValue } from '../jinja/python/data.ts';
import { dictOf, type Named, type Py, Undefined } from '../jinja/python/types.ts';
import { fromJson } from '../values.ts';
import { toLazyJson } from './convert.ts';
import type { Session } from './session.ts';

/** A system's named query, written `system.name`; or else jq. */
function queryNamed(text: string, systems: Systems): Query {
  const [, system = '', name = ''] = /^\s*([\w-]+)\.([\w-]+)\s*$/.exec(text) ?? [];
  return systems.get(system)?.queries.get(name) ?? compileQuery(text);
}

/** Each `$name` that the query uses is the variable of that name; `$inventory` holds all hosts and groups. */
function variablesFor(query: Query, variables: Names, given: Named = new Map()): Fields {
  const read = (name: string): Py => {
    const value = given.has(name) ? given.get(name) : variables.get(name);
    if (value instanceof Undefined) return value.trip();
    if (value !== undefined) return value;
    if (name === 'inventory') return dictOf({ hosts: read('hostvars'), groups: read('groups') });
    return Undefined.among(`The query's "$${shown(name)}" is undefined.`, name, () => variables.keys()).trip();
  };
  return Object.fromEntries(query.variables.map((name) => [name, toLazyJson(read(name))]));
}

/** No output is None, and several make a list. */
export function runQuery(session: Session, text: string, variables: Names, given?: Named): Py {
  const { view, systems } = session.options.outlook ?? fail('A query cannot be used before the host is reached.');
  try {
    const query = queryNamed(text, systems);
    const values = variablesFor(query, variables, given);
    const reads = query.reads(values);
    const input = viewInput(view, systems);
    if (reads !== 'everything') for (const read of reads) session.noteRead(read);
    const run = (state: QueryInput): readonly Json[] =>
      query.onState(reads === 'everything' ? recording(state, session) : state, values);
    const outputs = session.options.masksState ? run(masking(input, systems)) : tainting(run, input, systems);
    return fromValue(fromJson(outputs.length > 1 ? outputs : (outputs[0] ?? null)));
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    throw new TemplateError(isTainted() ? 'The query fails.' : `The query fails: ${error.message}`, 'query');
  }
}

/** jq tracks no secrets. A result is derived from a secret field if it comes out differently without it. */
function tainting(run: (state: QueryInput) => readonly Json[], input: QueryInput, systems: Systems): readonly Json[] {
  let sawSecret = false;
  const masked = masking(input, systems);
  const outputs = run({
    ...masked,
    resource(system, key) {
      const resource = input.resource(system, key);
      sawSecret ||= !equal(resource ?? null, masked.resource(system, key) ?? null);
      return resource;
    },
  });
  try {
    if (sawSecret && !equal(outputs, run(masked))) taint();
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    taint();
  }
  return outputs;
}

function masking(input: QueryInput, systems: Systems): QueryInput {
  return {
    systems: () => input.systems(),
    keys: (system) => input.keys(system),
    resource(system, key) {
      const resource = input.resource(system, key);
      const isSecret = (name: string): boolean => systems.get(system)?.fields.get(name)?.secret ?? false;
      if (!isObject(resource)) return resource;
      return mapValues(resource, (value, name) => (value && isSecret(name) ? MASK : value));
    },
  };
}

function recording(input: QueryInput, session: Session): QueryInput {
  return {
    systems: () => input.systems(),
    keys(system) {
      session.noteRead({ system });
      return input.keys(system);
    },
    resource(system, key) {
      session.noteRead({ system, key });
      return input.resource(system, key);
    },
  };
}
