import { sourceOf } from '../../core/goal.ts';
import { formatAddress } from '../../core/state.ts';
import { requirerOf } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import type { Fact } from '../model/world.ts';
import type { Link } from '../search/failure.ts';
import { opText, roleText, toBe } from './phrases.ts';

const LINKS_SHOWN = 4;

/** "role shop (role.yaml:3) wants app:a to have port = 80." */
export function wantText(target: Target, fact: Fact): string {
  if (target.kind === 'restore')
    return `A plan must leave ${formatAddress(target.thing)} with its ${fact.slot.field} as it is now (x-restore).`;
  if (target.kind === 'aid') return `${formatAddress(target.goal)} needs ${toBe(fact)}: ${target.reason}.`;
  const { goal } = target;
  if (goal.restores) return `Taking role ${goal.role} off needs ${toBe(fact)}.`;
  return `${roleText({ ...goal, source: sourceOf(goal, fact.slot.field) })} wants ${toBe(fact)}.`;
}

/** From the goal down to `last`, one line for each step on the way. */
export function chainLines(target: Target, chain: readonly Link[], last: Fact): string[] {
  const lines = chain.map(({ move }, place) => {
    const need = chain[place + 1]?.fact ?? last;
    const requirer = requirerOf(move, need);
    return requirer
      ? `${formatAddress(requirer.thing)} requires ${toBe(need)} first.`
      : `That takes ${opText(move)}, which needs ${toBe(need)}.`;
  });
  const skipped = lines.length - 2 * LINKS_SHOWN;
  if (skipped > 1) lines.splice(LINKS_SHOWN, skipped, `… and so on, through ${skipped} more steps …`);
  return [wantText(target, chain[0]?.fact ?? last), ...lines];
}
