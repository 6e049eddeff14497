import { entry } from '../collections.ts';
import type { NamedQuery, Observer } from '../definition.ts';
import { canonical, type Json } from '../json.ts';
import { quote } from '../script.ts';
import type { Address, Fields } from '../state.ts';
import type { System, Systems } from '../system.ts';
import { fieldsOf } from './fields.ts';

// A named query's own script is observed as if it were a system, `system.query`, whose keys are the query's
// variables. So it shares its round trip with the observers, is asked once, and is kept in snapshots.

const STATE = { properties: { outputs: { type: 'array', 'x-volatile': true } } };

const made = new WeakMap<System, Map<string, System>>();

export function jqOf(query: string | NamedQuery): string {
  return typeof query === 'string' ? query : query.jq;
}

/** Where the answer to the query `name` is observed. Its one field is `outputs`. */
export function shortcutAddress(name: string, variables: Fields): Address {
  return { system: name, key: canonical(variables) };
}

/** What observes the answers of the query `system.query`, if that has a script. */
export function shortcutNamed(name: string, systems: Systems): System | undefined {
  const [owner = '', queryName = ''] = name.split('.');
  const system = systems.get(owner);
  const query = system?.definition.queries?.[queryName];
  if (!system || typeof query !== 'object' || query.run === undefined) return undefined;
  const definition = { system: name, state: STATE, observe: observerOf(query.run, query.parse) };
  const known = made.get(system) ?? new Map<string, System>();
  made.set(system, known);
  return entry(known, name, () => ({
    ...system,
    name,
    definition: { ...definition, needs: system.definition.needs },
    fields: fieldsOf(definition),
    actions: new Map(),
    source: system.queries.get(queryName)?.source ?? system.source,
  }));
}

function observerOf(run: string, parse: NamedQuery['parse']): Observer {
  const exports = (key: string): string[] =>
    Object.entries<Json>(JSON.parse(key)).map(
      ([name, value]) => `export ${name}=${quote(typeof value === 'string' ? value : JSON.stringify(value))}; `,
    );
  return {
    script: ({ keys }) => ({
      text: keys.map((key) => `(${exports(key).join('')}eval "$ORDAIN_QUERY"); printf '\\0'`).join('\n'),
      args: [],
      env: { ORDAIN_QUERY: run },
    }),
    parse(output, { keys }) {
      const answers = output.toString().split('\0');
      if (answers.length !== keys.length + 1) throw new Error('it holds a NUL character');
      return keys.map((key, index) => {
        const text = answers[index] ?? '';
        return [key, { outputs: parse ? [parse(text, JSON.parse(key)) ?? null] : outputsIn(text) }];
      });
    },
  };
}

/** One JSON value; or one on each line. The parser's own message would quote the text. */
function outputsIn(text: string): Json[] {
  for (const pieces of [[text], text.split('\n').filter((line) => line.trim() !== '')]) {
    try {
      return pieces.map((piece) => JSON.parse(piece));
    } catch {}
  }
  throw new Error('it is not JSON');
}
