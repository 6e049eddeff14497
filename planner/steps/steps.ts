import type { Invocation, Step } from '../../core/plan.ts';
import { formatAddress } from '../../core/state.ts';
import { toBe } from '../explain/phrases.ts';
import { requirerOf } from '../goals/agenda.ts';
import type { Op } from '../ground/op.ts';
import { type Draft, goalsServedBy, type Reason } from './draft.ts';
import type { Order } from './order.ts';
import type { Undo } from './undo.ts';

/** How many of a step's reasons are spelt out. */
const MOST_REASONS = 3;

/** The steps as callers see them. `ids` may number other drafts too, which these then refer to. */
export function stepsOf(order: Order, drafts: readonly Draft[], ids: ReadonlyMap<Draft, number>): Step[] {
  const idsOf = (others: Iterable<Draft> = []): number[] => {
    const found: number[] = [];
    for (const other of others) {
      const id = ids.get(other);
      if (id !== undefined) found.push(id);
    }
    return sorted(found, (id) => id);
  };
  return drafts.map((draft) =>
    Object.assign(invocationOf(draft.move, draft.undo, draft.partUndos), {
      id: ids.get(draft) ?? 0,
      after: idsOf(order.get(draft)),
      needs: idsOf(draft.supporters),
      because: becauseOf(draft, ids),
      serves: goalsServedBy(draft).map(({ system, key }) => ({ system, key })),
    }),
  );
}

/** Most of these lists are in order already, and seeing that costs far less than a sort. */
function sorted<T>(items: T[], rank: (item: T) => number): T[] {
  const isInOrder = items.every((item, place) => place === 0 || rank(items[place - 1] ?? item) <= rank(item));
  return isInOrder ? items : items.toSorted((a, b) => rank(a) - rank(b));
}

function invocationOf(op: Op, undo: Undo, partUndos: readonly Undo[] = []): Invocation {
  const { shape, args, derived, subject, pre, post, parts } = op;
  return {
    action: shape.action,
    args,
    derived,
    subject: { system: subject.system, key: subject.key },
    pre,
    post,
    undo: typeof undo === 'string' ? undo : undo.map((each) => invocationOf(each, 'none')),
    ...(parts && { parts: parts.map((part, place) => invocationOf(part, partUndos[place] ?? 'none')) }),
  };
}

function becauseOf(draft: Draft, ids: ReadonlyMap<Draft, number>): string[] {
  const telling = draft.reasons.filter(
    (reason) => reason.kind !== 'need' || !requirerOf(reason.by.move, reason.fact)?.goal.restores,
  );
  const turnOf = (reason: Reason): number => (reason.kind === 'need' ? (ids.get(reason.by) ?? 0) : 0);
  const reasons = sorted(telling.length > 0 ? telling : draft.reasons, turnOf);
  const shown = reasons.length > MOST_REASONS + 1 ? MOST_REASONS : reasons.length;
  const clauses = [...new Set(reasons.slice(0, shown).map((reason) => clauseOf(reason, draft, ids)))];
  return reasons.length > shown ? [...clauses, `${reasons.length - shown} more steps need it`] : clauses;
}

function clauseOf(reason: Reason, draft: Draft, ids: ReadonlyMap<Draft, number>): string {
  const step = (other: Draft | undefined): string => {
    const id = other && ids.get(other);
    return id === undefined ? 'a later step' : `step ${id}`;
  };
  switch (reason.kind) {
    case 'need': {
      const isRequired = requirerOf(reason.by.move, reason.fact) !== undefined;
      return `${step(reason.by)} ${isRequired ? `requires ${formatAddress(reason.fact.slot.thing)}` : `needs ${toBe(reason.fact)}`}`;
    }
    case 'test':
      return reason.test.gives
        ? `${step(reason.by)} reads what it changes`
        : `the guard of ${step(reason.by)} needs it`;
    case 'rule':
      return `"${reason.rule.invariant.name}" must stay true during ${step(reason.by)}`;
    case 'restore':
      return `it puts back "${reason.slot.field}", which ${step(reason.changedBy)} changes on the way`;
    case 'target': {
      const { target } = reason;
      if (target.kind !== 'goal') return target.kind === 'aid' ? target.reason : 'it puts back what was there';
      const what = target.thing === draft.move.subject ? 'it' : formatAddress(target.thing);
      return target.goal.restores
        ? `${what} goes back to how it was before ${target.goal.before ?? `role ${target.goal.role}`}`
        : `role ${target.goal.role} declares ${what}`;
    }
  }
}
