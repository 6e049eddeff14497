import type { Goal } from '../../core/goal.ts';
import { equal } from '../../core/json.ts';
import type { Action } from '../../core/system.ts';
import type { Agenda } from '../goals/agenda.ts';
import { Catalogue, type Shape } from '../ground/shapes.ts';
import { variableOf } from '../ground/terms.ts';

/** Whether meeting the goal may take a step that cannot be undone, in whatever state it is then found. */
export function mayBeIrreversible({ world }: Agenda, goal: Goal): boolean {
  const catalogue = Catalogue.of(world.systems);
  const values = { ...goal.fields, ...goal.inputs };
  const isRisky = ({ action, post }: Shape): boolean => {
    const { undo, irreversible, destroys, reboots, steps } = action.definition;
    if (destroys && (goal.fields.exists !== false || goal.restores)) return false;
    if (reboots || irreversible?.(values)) return true;
    if (undo !== undefined) return false;
    if (steps) return steps.some((step) => isRiskyAction(catalogue.shape(step.action)));
    return destroys === true || !post.every((mention) => hasInverse(action, mention));
  };
  const isRiskyAction = (shape: Shape | undefined): boolean => shape !== undefined && isRisky(shape);
  const hasInverse = (action: Action, { system, key, field, term }: Shape['post'][number]): boolean => {
    const isGiven = catalogue
      .shape(action.id)
      ?.pre.some((m) => m.key === key && m.field === field && equal(m.term, term));
    const isOther = (other: typeof term): boolean => variableOf(other) !== undefined || !equal(other, term);
    const undoes = catalogue
      .writers(system, goal.key, field)
      .some((w) => isOther(w.term) && !w.shape.action.definition.destroys);
    return isGiven === true || undoes;
  };
  return Object.entries(goal.fields).some(([field, condition]) =>
    catalogue
      .writers(goal.system, goal.key, field)
      .some(
        ({ term, shape }) =>
          (variableOf(term) !== undefined || typeof term === 'object' || equal(term, condition)) && isRisky(shape),
      ),
  );
}
