import { didYouMean } from '../diagnostics.ts';
import { QueryError, type QueryInput } from '../query.ts';
import { formatAddress, type Need, Unknown, Unobserved, type View } from '../state.ts';
import type { System, Systems } from '../system.ts';

/** A host's observed state as the input of queries. Unobserved or unknown state is never taken as absent. */
export function viewInput(view: View, systems: Systems): QueryInput {
  const systemNamed = (name: string): System => {
    const system = systems.get(name);
    if (system) return system;
    const hint = didYouMean(name, systems.keys());
    throw new QueryError(`there is no system "${name}"${hint ? `. ${hint}` : ''}`);
  };
  return {
    systems: () => [...systems.values()].filter((system) => system.enumerable).map((system) => system.name),
    keys(system) {
      if (!systemNamed(system).enumerable) {
        throw new QueryError(`"${system}" cannot list its resources; name one, as in .${system}["KEY"]`);
      }
      return known(view.keys(system), { system });
    },
    resource(system, key) {
      systemNamed(system);
      const resource = known(view.get(system, key), { system, key });
      return resource.exists ? resource : undefined;
    },
  };
}

function known<T>(seen: T | Unknown | undefined, need: Need): T {
  if (seen === undefined) throw new Unobserved([need]);
  if (!(seen instanceof Unknown)) return seen;
  const { system, key } = need;
  throw new QueryError(
    `the state of ${key === undefined ? system : formatAddress({ system, key })} is unknown: ${seen.reason}`,
  );
}
