import type { Fields } from './state.ts';
import { givesGoals, type System, type Systems } from './system.ts';

/** A kind of host, by the facts of a typical one. */
export interface Platform {
  readonly name: string;
  readonly description: string;
  readonly facts: Fields;
  /** Ordain's own tests run on it. */
  readonly isTested: boolean;
}

/** The first system that has no implementation among `bound`, of the named one and those that it cannot do without. */
export function lackedFor(name: string, bound: Systems): System | undefined {
  const names = new Set([name]);
  for (const each of names) {
    const system = bound.get(each);
    if (!system) continue;
    const [first, ...others] = [...system.actions.values()].filter((action) => !action.abstract);
    // Of the others, it may be enough that they can be observed.
    const isInert = each === name && system.actions.size > 0 && !first && !isComposed(system);
    if (isInert || !isImplemented(system)) return system;
    const common = Object.entries(first?.pre ?? {}).flatMap(([other, keys]) => {
      const isCertain = Object.keys(keys).some(
        (key) => !key.startsWith('$') || first?.params.get(key.slice(1))?.optional === false,
      );
      return isCertain && others.every(({ pre }) => other in pre) ? [other] : [];
    });
    for (const other of [...Object.keys(system.definition.needs ?? {}), ...common]) names.add(other);
  }
  return undefined;
}

export function isImplemented(system: System): boolean {
  return system.definition.observe !== undefined || system.definition.expand !== undefined || isComposed(system);
}

/** Whether its implementation on the host is made of other systems' goals. */
export function isComposed({ implementation, implementations }: System): boolean {
  return implementations.some((each) => each.name === implementation && givesGoals(each));
}
