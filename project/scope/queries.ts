import { mapValues } from '../../core/collections.ts';
import { shortcutAddress, shortcutNamed } from '../../core/compile/index.ts';
import { elementsOf } from '../../core/conditions.ts';
import { formatSource } from '../../core/diagnostics.ts';
import { compileQuery, viewInput } from '../../core/jq/index.ts';
import { equal, isObject, type Json } from '../../core/json.ts';
import { type Query, QueryError, type QueryInput, type Read } from '../../core/query.ts';
import { MASK } from '../../core/secrets.ts';
import type { Outlook } from '../../core/site.ts';
import { type Fields, Unknown, Unobserved } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import { fail, TemplateError } from '../jinja/errors.ts';
import type { Names } from '../jinja/frame.ts';
import { isTainted, shown, taint } from '../jinja/meter.ts';
import { fromValue } from '../jinja/python/data.ts';
import { dictOf, type Named, type Py, Undefined } from '../jinja/python/types.ts';
import { fromJson } from '../values.ts';
import { toLazyJson } from './convert.ts';
import type { Session } from './session.ts';

/** A named query is written `system.name`. Both are empty for any other text. */
export function splitQueryName(text: string): { system: string; name: string } {
  const [, system = '', name = ''] = /^\s*([\w-]+)\.([\w-]+)\s*$/.exec(text) ?? [];
  return { system, name };
}

export function queryNamed(text: string, systems: Systems): ReturnType<System['queries']['get']> {
  const { system, name } = splitQueryName(text);
  return systems.get(system)?.queries.get(name);
}

/** The outputs of a named query's own script; undefined where its jq must answer. */
function askHost(name: string, query: Query, values: Fields, { view, systems }: Outlook): readonly Json[] | undefined {
  if (!shortcutNamed(name, systems) || mayReadSecrets(query.reads(values), systems)) return undefined;
  const address = shortcutAddress(name, values);
  const answer = view.get(address.system, address.key);
  if (answer === undefined) throw new Unobserved([address]);
  if (!(answer instanceof Unknown)) return elementsOf(answer.outputs);
  if (answer.cause === 'snapshot') return undefined;
  throw new QueryError(answer.reason);
}

/** Only jq can tell whether an answer is derived from one. */
function mayReadSecrets(reads: readonly Read[] | 'everything', systems: Systems): boolean {
  const isSecret = ({ system, field }: Read): boolean =>
    [...(systems.get(system)?.fields.values() ?? [])].some(({ name, secret }) => secret && name === (field ?? name));
  return reads === 'everything' || reads.some(isSecret);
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
  const outlook = session.options.outlook ?? fail('A query cannot be used before the host is reached.');
  const { view, systems } = outlook;
  const named = queryNamed(text, systems);
  try {
    const query = named ?? compileQuery(text);
    session.options.surveyor?.queried(query.variables, variables, given);
    const values = variablesFor(query, variables, given);
    const reads = query.reads(values);
    const input = viewInput(view, systems);
    if (reads !== 'everything') for (const read of reads) session.noteRead(read);
    const run = (state: QueryInput): readonly Json[] =>
      query.onState(reads === 'everything' ? recording(state, session) : state, values);
    const outputs =
      (named && askHost(text.trim(), named, values, outlook)) ??
      (session.options.masksState ? run(masking(input, systems)) : tainting(run, input, systems));
    return fromValue(
      fromJson(outputs.length > 1 || session.options.listsOutputsOf === text ? outputs : (outputs[0] ?? null)),
    );
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const which = named?.source ? `The query ${text.trim()} (${formatSource(named.source)})` : 'The query';
    throw new TemplateError(isTainted() ? `${which} fails.` : `${which} fails: ${error.message}`, 'query');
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
