import type { Goal } from '../core/goal.ts';
import type { Host } from './intent.ts';

/**
 * What a part holds in the place of a secret is taken for one too, as an old password is. Its own step would hide it,
 * but the diff of a neighbouring part would not, nor would the revocation that brings it back.
 */
export function concealCounterparts(goals: readonly Goal[], { state, site: { secrets } }: Host): void {
  for (const goal of goals) {
    const found = state.systems.get(goal.system)?.definition.part_of ? state.resource(goal) : undefined;
    for (const [field, wanted] of found ? Object.entries(goal.fields) : []) {
      const held = found?.[field] ?? null;
      if (secrets.has(wanted) && !secrets.has(held)) secrets.addIncidental(held);
    }
  }
}
