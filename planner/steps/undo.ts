import type { Json } from '../../core/json.ts';
import type { Agenda } from '../goals/agenda.ts';
import { type GroundContext, opsBy, writersFor } from '../ground/achievers.ts';
import type { Wish } from '../ground/bind.ts';
import { actionsOf, type Op, opKey, passes, settled } from '../ground/op.ts';
import { resourceIn, State, type Write, withEffects } from '../model/state.ts';
import { difference, Open, sameValue } from '../model/values.ts';
import { type Fact, factOf, holds, type Reader, type Slot, type Thing } from '../model/world.ts';

export type Undo = 'own' | 'none' | readonly Op[];

/** How many states are tried in looking for the way back from one step. */
const MOST_STATES = 40;
/** How many preconditions deep the way back may start. */
const MOST_DEPTH = 3;

/** How to take back `op`, which made these writes to the state `before`. */
export function undoOf(agenda: Agenda, op: Op, writes: readonly Write[], before: Reader): Undo {
  const { definition } = op.shape.action;
  if (definition.reboots) return 'none';
  if (definition.undo !== undefined) return definition.irreversible?.({ ...op.args, ...op.derived }) ? 'none' : 'own';
  if (definition.destroys || definition.irreversible?.({ ...op.args, ...op.derived })) return 'none';
  if (writes.length > 0 && writes.every(({ slot }) => slot.column.traits?.watch)) return [op];
  return new Reversal(agenda, before, withEffects(before, op.effects), writes).search() ?? 'none';
}

function isKept({ column: { traits } }: Slot): boolean {
  return !traits?.volatile && !traits?.watch && !traits?.readOnly;
}

interface Node {
  readonly state: Reader;
  readonly ops: readonly Op[];
  /** All that the step or its undo has written. */
  readonly slots: ReadonlySet<Slot>;
  readonly lacking: readonly Fact[];
}

/** Looks for steps that lead back to the state before, and change nothing else. */
class Reversal {
  constructor(
    private readonly agenda: Agenda,
    private readonly before: Reader,
    private readonly after: Reader,
    private readonly writes: readonly Write[],
  ) {}

  search(): readonly Op[] | undefined {
    const frontier = [this.node(this.after, [], new Set(this.writes.map(({ slot }) => slot)))];
    const seen: Node[] = [];
    for (let node = frontier.shift(); node && seen.length < MOST_STATES; node = frontier.shift()) {
      if (node.lacking.length === 0) return node.ops;
      const { state, slots } = node;
      if (seen.some((old) => [...slots, ...old.slots].every((slot) => sameValue(old.state.get(slot), state.get(slot)))))
        continue;
      seen.push(node);
      for (const op of this.options(node)) {
        const next = new State(state);
        const written = next.apply(op.effects).map(({ slot }) => slot);
        const child = this.node(next, [...node.ops, op], new Set([...slots, ...written]));
        if (child.lacking.length === 0) return child.ops;
        if (this.keepsRules(op, state)) frontier.push(child);
      }
      frontier.sort((a, b) => a.lacking.length + a.ops.length / 2 - (b.lacking.length + b.ops.length / 2));
    }
    return undefined;
  }

  private node(state: Reader, ops: readonly Op[], slots: ReadonlySet<Slot>): Node {
    const wanted = [...slots].filter(isKept).flatMap((slot): Fact[] => {
      const value = this.before.get(slot);
      if (value instanceof Open) return [];
      if (!slot.isSet) return [factOf(slot, value)];
      const now = state.get(slot);
      const surplus = Array.isArray(now) && Array.isArray(value) ? difference(now, value) : [];
      const isStale = (fact: Fact): boolean => !holds(fact, this.before);
      return slot.thing.facts({ [slot.field]: { $exact: value, $without: surplus } }).filter((fact) => !isStale(fact));
    });
    return { state, ops, slots, lacking: wanted.filter((fact) => !holds(fact, state)) };
  }

  /** The steps that can be taken now towards what is lacking, or towards what such steps need. */
  private options(node: Node): Op[] {
    const { world } = this.agenda;
    const context: GroundContext = {
      world,
      state: node.state,
      broad: false,
      wishOf: (thing) => this.wish(thing, node),
    };
    const options = new Map<string, Op>();
    const tried = new Set<Fact>();
    let facts = node.lacking;
    for (let depth = 0; depth < MOST_DEPTH && options.size === 0; depth++) {
      const fresh = facts.filter((fact) => !tried.has(fact) && tried.add(fact));
      const ops = fresh
        .flatMap((fact) => writersFor(context, fact.slot, fact.condition).flatMap((by) => opsBy(by, fact, context)))
        .filter(canUndo);
      facts = ops.flatMap((op) => op.needs.filter((fact) => !holds(fact, node.state)));
      for (const op of ops) {
        const isReady =
          op.needs.every((fact) => holds(fact, node.state)) && op.tests.every((t) => passes(t, node.state));
        if (isReady) options.set(opKey(op), settled(op, node.state));
      }
    }
    return [...options.values()];
  }

  /** What it was before, as far as that has changed; the planner keeps the rest as it is. */
  private wish(thing: Thing, { slots }: Node): Wish {
    const fields: Record<string, Json> = {};
    for (const [field, value] of Object.entries(resourceIn(this.before, thing))) {
      const slot = thing.slot(field);
      if (slots.has(slot) && isKept(slot) && (value !== null || this.after.get(thing.exists) === true)) {
        fields[field] = slot.isSet ? { $exact: value } : value;
      }
    }
    return { fields, inputs: this.agenda.declared.get(thing)?.goal.inputs ?? {} };
  }

  private keepsRules(op: Op, state: Reader): boolean {
    return this.agenda.rules.every(
      ({ probe }) =>
        !op.effects.some(({ slot }) => probe.covers(slot)) ||
        !probe.holds(this.before) ||
        probe.holds(withEffects(state, op.effects)),
    );
  }
}

/** Old bytes are not at hand unless the step's own `save` keeps them. */
function canUndo(op: Op): boolean {
  const actions = actionsOf(op);
  const needsBytes = op.effects.some(({ slot, change }) => slot.column.traits?.content && typeof change === 'string');
  return (
    !needsBytes && !actions.some((action) => action.abstract || action.definition.destroys || action.definition.reboots)
  );
}
