import { entry } from '../collections.ts';
import { isTrue, QueryError } from '../query.ts';
import type { Fields } from '../state.ts';
import type { Implementation, System, Systems } from '../system.ts';
import { boundSystems } from './build.ts';

const byChoice = new WeakMap<Systems, Map<string, Systems>>();

/**
 * `systems` with each abstract one implemented for a host with these facts. Hosts that make the same choices
 * get the same map. Of several that suit, the last wins, so a project's own replaces a built-in one.
 */
export function bindSystems(systems: Systems, facts: Fields): Systems {
  const chosen = [...systems.values()].map((system) => boundFor(system, facts));
  const cache = byChoice.get(systems) ?? new Map<string, Systems>();
  byChoice.set(systems, cache);
  const choice = chosen.map((system) => system.implementation).join();
  return entry(cache, choice, () => new Map(chosen.map((system) => [system.name, system])));
}

function boundFor(system: System, facts: Fields): System {
  const { implementations } = system;
  const choice =
    implementations.findLast((each) => suits(each, facts)) ?? implementations.findLast((each) => !each.platform);
  return (choice && boundSystems.get(choice)) ?? system;
}

function suits({ platform }: Implementation, facts: Fields): boolean {
  try {
    return platform !== undefined && isTrue(platform.onValue(facts));
  } catch (error) {
    // A test of a fact that this host lacks, such as `.release | startswith("9")`, does not hold.
    if (error instanceof QueryError) return false;
    throw error;
  }
}
