import { compileQuery } from '../jq/index.ts';
import { type Query, QueryError } from '../query.ts';
import { suggest } from '../schema/index.ts';

interface QueryFault {
  readonly kind: string;
  readonly message: string;
  readonly hint?: string;
}

export interface QueryContext {
  /** The fields of each system. Left out where the input is not the state. */
  readonly systems?: ReadonlyMap<string, { readonly fields?: ReadonlyMap<string, unknown> }>;
  /** The variables that it may use. Left out where any will do. */
  readonly variables?: readonly string[];
}

/** Stands for a variable's value. No real name holds it, so names that are built from it are passed over. */
const ANY_TEXT = '\0';

/** What can be known to be wrong with a jq program before it runs. A misspelt name would just read as null. */
export function checkQuery(text: string, { systems, variables }: QueryContext): QueryFault[] {
  try {
    const query = compileQuery(text);
    const strangers = query.variables.filter((name) => variables && !variables.includes(name));
    return [
      ...strangers.map((name) => unknown('variable', name, variables ?? [], '')),
      ...(systems ? misreadings(query, systems) : []),
    ];
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const hint = /\{\{.*\}\}/s.test(text) ? 'jq is never rendered: write $name for a parameter.' : undefined;
    return [{ kind: 'invalid_query', message: `The jq does not compile: ${error.message}.`, hint }];
  }
}

function misreadings(query: Query, systems: NonNullable<QueryContext['systems']>): QueryFault[] {
  const reads = query.reads(Object.fromEntries(query.variables.map((name) => [name, ANY_TEXT])));
  const faults = (reads === 'everything' ? [] : reads).flatMap(({ system, field }) => {
    if (!systems.has(system)) return system.includes(ANY_TEXT) ? [] : [unknown('system', system, systems.keys(), '')];
    const fields = systems.get(system)?.fields;
    if (!fields || field === undefined || fields.has(field) || field.includes(ANY_TEXT)) return [];
    return [unknown('field', field, fields.keys(), ` of ${system}`)];
  });
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}

function unknown(what: string, name: string, known: Iterable<string>, of: string): QueryFault {
  const message = `The jq reads the unknown ${what} "${name}"${of}.`;
  return { kind: `unknown_${what}`, message, hint: suggest(name, known, `${what}s`) };
}
