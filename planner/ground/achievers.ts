import { type Condition, satisfies } from '../../core/conditions.ts';
import { equal, type Json } from '../../core/json.ts';
import type { Fact, Slot } from '../model/world.ts';
import { type BindContext, type BindRefusal, bindingsFor } from './bind.ts';
import { establishes, instantiate, Misfit, type Op } from './op.ts';
import { Catalogue, type Shape, type Writer } from './shapes.ts';
import { own } from './terms.ts';

export type GroundRefusal = BindRefusal | { readonly shape: Shape; readonly cause: 'misfit'; readonly reason: string };

export interface GroundContext extends BindContext {
  refuse?(refusal: GroundRefusal): void;
  /** Stands in for `instantiate`, to remember its results. */
  readonly instantiate?: typeof instantiate;
}

/** The writers that may meet the condition on the slot, as far as their contracts tell before binding. */
export function writersFor(context: GroundContext, slot: Slot, wanted?: Condition): Writer[] {
  const { system, key } = slot.thing;
  const writers = Catalogue.of(context.world.systems).writers(system, key, slot.field);
  if (slot.isSet) return [...writers];
  return writers.filter((writer) => {
    if (wanted !== undefined && isLiteral(writer.term) && !satisfies(writer.term, wanted)) return false;
    const { before } = writer;
    return before === undefined || !isLiteral(before) || !equal(before, wanted === undefined ? writer.term : wanted);
  });
}

/** The steps by that writer which make the fact true or, given a slot, which set it. */
export function opsBy(writer: Writer, aim: Fact | Slot, context: GroundContext): Op[] {
  const fact = 'condition' in aim ? aim : undefined;
  const slot = 'condition' in aim ? aim.slot : aim;
  const { shape } = writer;
  const ops: Op[] = [];
  for (const args of bindingsFor(writer, slot, fact?.condition, context)) {
    const op = (context.instantiate ?? instantiate)(context.world, shape, args, context.state, slot.thing);
    if (op instanceof Misfit) context.refuse?.({ shape, cause: 'misfit', reason: op.reason });
    else if (fact ? establishes(op, fact) && !op.needs.includes(fact) : op.effects.some((e) => e.slot === slot)) {
      ops.push(op);
    }
  }
  return ops;
}

/** The steps that make the fact true without going against what is asked of the same resource. */
export function* likelyOps(fact: Fact, context: GroundContext): Generator<Op> {
  const wished = context.wishOf(fact.slot.thing)?.fields ?? {};
  const opposes = (writer: Writer): boolean =>
    writer.shape.post.some(({ system, key, field, term }) => {
      const condition = system === writer.system && key === writer.key ? own(wished, field) : undefined;
      if (condition === undefined || field === writer.field || !isLiteral(term)) return false;
      return !fact.slot.thing.slot(field).isSet && !satisfies(term, condition);
    });
  for (const writer of writersFor(context, fact.slot, fact.condition))
    if (!opposes(writer)) yield* opsBy(writer, fact, context);
}

export function isLiteral(term: Json): boolean {
  return typeof term === 'string' ? term[0] !== '$' : typeof term !== 'object' || term === null;
}
