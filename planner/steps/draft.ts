import type { Agenda, Move, Rule } from '../goals/agenda.ts';
import type { GoalTarget, Target } from '../goals/targets.ts';
import { type Op, passes, settled, type Test } from '../ground/op.ts';
import { DenseMap } from '../model/dense.ts';
import { State, type Write, writesOf } from '../model/state.ts';
import { meets, sameValue } from '../model/values.ts';
import type { Fact, Reader, Slot } from '../model/world.ts';
import { type Undo, undoOf } from './undo.ts';

export type Reason =
  | { readonly kind: 'target'; readonly target: Target }
  | { readonly kind: 'need'; readonly by: Draft; readonly fact: Fact }
  | { readonly kind: 'test'; readonly by: Draft; readonly test: Test }
  | { readonly kind: 'rule'; readonly by: Draft | undefined; readonly rule: Rule }
  | { readonly kind: 'restore'; readonly changedBy: Draft; readonly slot: Slot };

/** A step of a sequence, with what ties it to the others. */
export interface Draft {
  readonly move: Move;
  readonly place: number;
  readonly writes: readonly Write[];
  readonly undo: Undo;
  readonly partUndos?: readonly Undo[];
  readonly reasons: Reason[];
  /** The earlier steps that make it possible. */
  readonly supporters: Set<Draft>;
  /** Its own targets or, if it has none, those of the steps that it is there for. */
  serves: readonly Target[];
}

/** Replays the moves, to see what each is there for and how it can be undone. */
export function draftsOf(agenda: Agenda, moves: readonly Move[]): Draft[] {
  const { numbered } = agenda.world;
  const state = State.forPlan(agenda.world);
  const drafts: Draft[] = [];
  const givers = new DenseMap<Fact, Draft>(numbered.facts);
  const reversals: [Draft, Reason & { readonly by: Draft }][] = [];
  const firstToChange = new Map<Slot, Draft>();
  const lastWriters = new DenseMap<Slot, Draft>(numbered.slots);
  for (const each of moves) {
    agenda.world.pulse();
    const move = settled(each, state);
    const writes = writesOf(move.effects, state);
    const { undo, partUndos } = undosOf(agenda, move, writes, state);
    const draft: Draft = {
      move,
      place: drafts.length,
      writes,
      undo,
      partUndos,
      reasons: [],
      supporters: new Set(),
      serves: [],
    };
    for (const fact of move.needs) {
      const giver = givers.get(fact);
      if (!giver) continue;
      const reason = { kind: 'need', by: draft, fact } as const;
      if (takesBack(draft, giver, fact.slot)) reversals.push([giver, reason]);
      else support(giver, reason);
    }
    for (const test of move.tests) {
      for (const giver of decisiveWriters(test, state, lastWriters)) support(giver, { kind: 'test', by: draft, test });
    }
    for (const { slot, before, after } of writes) {
      for (const fact of slot.facts) {
        if (meets(after, fact.condition, slot.isSet) && !meets(before, fact.condition, slot.isSet))
          givers.set(fact, draft);
      }
      state.set(slot, after);
      lastWriters.set(slot, draft);
      if (agenda.restoreOf(slot) && !firstToChange.has(slot)) firstToChange.set(slot, draft);
    }
    drafts.push(draft);
  }
  for (const target of agenda.wanted) {
    for (const fact of target.facts) {
      const reasons = givers.get(fact)?.reasons;
      const first = reasons?.[0];
      if (first?.kind !== 'target' || first.target !== target) reasons?.unshift({ kind: 'target', target });
    }
  }
  for (const [slot, changedBy] of firstToChange) {
    lastWriters.get(slot)?.reasons.push({ kind: 'restore', changedBy, slot });
  }
  for (const draft of drafts) if (draft.reasons.length === 0) explainIdle(draft, drafts, agenda.rules);
  for (const [giver, reason] of reversals) {
    if (giver.reasons.length === 0) giver.reasons.push(reason);
    reason.by.supporters.add(giver);
  }
  traceServes(drafts);
  return drafts;
}

export function goalsServedBy(draft: Draft): GoalTarget['goal'][] {
  const goals = draft.serves.map((target) => target.goal).filter((goal) => goal !== undefined);
  return goals.length > 1 ? [...new Set(goals)] : goals;
}

export function isIrreversible(draft: Draft): boolean {
  return draft.undo === 'none';
}

function support(giver: Draft, reason: Reason & { readonly by: Draft }): void {
  if (!reason.by.supporters.has(giver)) giver.reasons.push(reason);
  reason.by.supporters.add(giver);
}

/** A start needs the stop before it, but is not what that stop is for. */
function takesBack(later: Draft, earlier: Draft, slot: Slot): boolean {
  const second = later.writes.find((write) => write.slot === slot);
  const first = second && earlier.writes.find((write) => write.slot === slot);
  return first !== undefined && second !== undefined && sameValue(first.before, second.after);
}

function undosOf(agenda: Agenda, op: Op, writes: readonly Write[], before: Reader): Pick<Draft, 'undo' | 'partUndos'> {
  if (!op.parts) return { undo: undoOf(agenda, op, writes, before) };
  const state = new State(before);
  const partUndos = op.parts.map((part) => {
    const undo = undoOf(agenda, part, writesOf(part.effects, state), state);
    state.apply(part.effects);
    return undo;
  });
  return { undo: partUndos.includes('none') ? 'none' : 'own', partUndos };
}

/** The steps without whose change the test would fail. */
function decisiveWriters(test: Test, state: Reader, lastWriters: DenseMap<Slot, Draft>): Set<Draft> {
  const { probe } = test;
  const writers = new Set<Draft>();
  for (const slot of probe.columns.size > 0 ? probe.footprint() : probe.slots) {
    const writer = lastWriters.get(slot);
    if (writer) writers.add(writer);
  }
  const passesWithout = (undone: Iterable<Draft>): boolean => {
    const earlier = new State(state);
    for (const { writes } of undone) for (const { slot, before } of writes) earlier.set(slot, before);
    return passes(test, earlier);
  };
  if (writers.size === 0 || passesWithout(writers)) return new Set();
  return new Set([...writers].filter((writer) => !passesWithout([writer])));
}

/** A step that no single later one depends on keeps a guard or an invariant true together with others. */
function explainIdle(draft: Draft, drafts: readonly Draft[], rules: readonly Rule[]): void {
  const later = drafts.slice(draft.place + 1);
  const touches = ({ writes, move }: Draft, { probe }: Test | Rule): boolean =>
    [...writes, ...move.moments.flat()].some(({ slot }) => probe.covers(slot));
  const rule = rules.find((each) => touches(draft, each));
  const tester = later.find(({ move }) => move.tests.some((test) => touches(draft, test)));
  const test = tester?.move.tests.find((each) => touches(draft, each));
  if (rule) {
    const by = later.find((each) => touches(each, rule));
    draft.reasons.push({ kind: 'rule', by, rule });
    by?.supporters.add(draft);
  } else if (tester && test) support(draft, { kind: 'test', by: tester, test });
}

function traceServes(drafts: readonly Draft[]): void {
  const joined = (lists: readonly (readonly Target[])[]): readonly Target[] =>
    lists.length === 1 ? (lists[0] ?? []) : [...new Set(lists.flat())];
  for (const draft of drafts.toReversed()) {
    const own = draft.reasons.filter((reason) => reason.kind === 'target').map(({ target }) => target);
    draft.serves =
      own.length > 0
        ? own
        : joined(draft.reasons.flatMap((reason) => ('by' in reason && reason.by ? [reason.by.serves] : [])));
  }
  for (const draft of drafts) {
    if (draft.serves.length > 0) continue;
    draft.serves = joined(
      draft.reasons.flatMap((reason) => (reason.kind === 'restore' ? [reason.changedBy.serves] : [])),
    );
  }
}
