import { entry } from '../../core/collections.ts';
import type { System } from '../../core/system.ts';
import type { Expansion } from './expansion.ts';
import type { GoalSpec } from './model.ts';
import { isLiteral } from './rendering.ts';

const expansions = new WeakMap<GoalSpec, Map<System, Map<string, Expansion>> | undefined>();

/**
 * What `expand` gives. A goal in which nothing is rendered comes to the same on all hosts that have the same `system`
 * and the same `instance` of its role, so those share one result.
 */
export function sharedExpansion(spec: GoalSpec, system: System, instance: string, expand: () => Expansion): Expansion {
  if (!expansions.has(spec)) expansions.set(spec, isSpeltOut(spec) ? new Map() : undefined);
  const bySystem = expansions.get(spec);
  // The members of such a goal are normalised by other systems, which hosts may implement differently.
  if (!bySystem || system.definition.expand) return expand();
  const byInstance = entry(bySystem, system, () => new Map<string, Expansion>());
  return entry(byInstance, instance, expand);
}

function isSpeltOut({ key, state, when, loops, refuse, requires, priority, onRevoke }: GoalSpec): boolean {
  return (
    when.length + loops.length === 0 &&
    !refuse &&
    typeof onRevoke !== 'object' &&
    [key, requires, priority].every((written) => !written || isLiteral(written.value)) &&
    !state.template &&
    state.fields.every(({ fixed }) => fixed !== undefined)
  );
}
