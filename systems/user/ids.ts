import { groupBy } from '../../core/collections.ts';
import { type Contract, defineSystem, type Observed, type SystemDefinition } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { readOnly, TEXTS } from '../shared/contracts.ts';
import { type Entry, entriesOf } from './entries.ts';

/**
 * Each number as a resource of its own. A guard over all accounts would say the same, but would tie every step that
 * makes one to every other.
 */
function numbers(system: string, database: string): SystemDefinition {
  return defineSystem({
    system,
    description: `Who has a ${system}.`,
    enumerable: false,
    internal: true,
    state: { properties: { taken_by: { ...readOnly(TEXTS, 'The names that have this number.'), 'x-set': true } } },
    observe: {
      script: () => `cat /etc/${database}; echo; getent ${database} -- "$@" 2>/dev/null || true`,
      parse: (output, { keys }) => holdersOf(keys, entriesOf(output.toString().split('\n'))),
    },
  });
}

export function holdersOf(numbers: readonly string[], entries: readonly Entry[]): [string, Observed][] {
  const holders = groupBy(entries, (entry) => entry[2]);
  return numbers.map((key) => [key, { taken_by: [...new Set(holders.get(key)?.map(([name]) => name))].sort() }]);
}

export const uid = numbers('uid', 'passwd');
export const gid = numbers('gid', 'group');

/** Clauses on `$id`, the number that `$name` is to have, and on `$old_id`, the one that it gives up. */
export const FREE: Contract[string] = { $id: { taken_by: { $exact: [] } } };
export const TAKING: Contract[string] = { $id: { taken_by: { $with: ['$name'] } } };
export const LEAVING: Contract[string] = { $old_id: { taken_by: { $without: ['$name'] } } };

export function idKey(param: string): (args: Fields) => Json {
  return (args) => (typeof args[param] === 'number' ? String(args[param]) : null);
}
