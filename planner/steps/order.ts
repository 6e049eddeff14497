import { entry, groupBy } from '../../core/collections.ts';
import type { Agenda } from '../goals/agenda.ts';
import { postOrder } from '../goals/targets.ts';
import { type Op, passes } from '../ground/op.ts';
import { DenseMap } from '../model/dense.ts';
import { State } from '../model/state.ts';
import { type Column, OBSERVED, type Slot, type Thing } from '../model/world.ts';
import { disturbancesOf, wholeOfStep } from './disturbance.ts';
import { type Draft, isIrreversible } from './draft.ts';

/** For each step, those that must have finished first. The steps are in an order that can be run, wave by wave. */
export type Order = ReadonlyMap<Draft, ReadonlySet<Draft>>;

type Edges = Map<Draft, Set<Draft>>;

/** With more pairs than this, a late step is tied only to the end of the longest chain before it. */
const MOST_PAIRS = 50_000;

/** Keeps of the sequence only the order that matters. `strict` orders every guard against all that it reads. */
export function orderOf(agenda: Agenda, drafts: readonly Draft[], strict: boolean): Order {
  const edges: Edges = new Map(drafts.map((draft) => [draft, new Set(draft.supporters)]));
  const link = (earlier: Draft | undefined, later: Draft): void => {
    if (earlier && earlier !== later) edges.get(later)?.add(earlier);
  };
  orderBySlots(agenda, drafts, link);
  orderByColumns(drafts, strict ? new Set() : steadyAmong(drafts), link);
  orderByResources(agenda, drafts, link);
  for (const { probe } of agenda.rules) {
    let last: Draft | undefined;
    for (const draft of drafts) {
      if (!writtenBy(draft).some(({ slot }) => probe.covers(slot))) continue;
      link(last, draft);
      last = draft;
    }
  }
  postpone(edges, (draft) => disturbancesOf(draft.move).length > 0);
  postpone(edges, isIrreversible);
  return inWaves(edges);
}

type Link = (earlier: Draft | undefined, later: Draft) => void;

/** A step's inferred undo runs in the state that the step leaves, so what that needs counts too. */
function opsOf({ move, undo, partUndos = [] }: Draft): Op[] {
  if (typeof undo === 'string' && partUndos.length === 0) return [move];
  return [move, ...[undo, ...partUndos].flatMap((each) => (typeof each === 'string' ? [] : each))];
}

function columnsOf(draft: Draft): Column[] {
  const columns = new Set<Column>();
  for (const op of opsOf(draft))
    for (const { probe } of op.tests) for (const column of probe.columns) columns.add(column);
  return [...columns];
}

function writtenBy({ writes, move }: Draft): readonly { slot: Slot }[] {
  return move.moments.length === 0 ? writes : [...writes, ...move.moments.flat()];
}

function orderBySlots({ world }: Agenda, drafts: readonly Draft[], link: Link): void {
  const finalWriters = new DenseMap<Slot, Draft>(world.numbered.slots);
  for (const draft of drafts) for (const { slot } of writtenBy(draft)) finalWriters.set(slot, draft);
  const writers = new DenseMap<Slot, Draft>(world.numbered.slots);
  /** Since the slot was last written, where it is to be written again. */
  const readers = new Map<Slot, Draft[]>();
  const read = (slot: Slot, draft: Draft): void => {
    link(writers.get(slot), draft);
    if ((finalWriters.get(slot)?.place ?? -1) > draft.place) entry(readers, slot, () => []).push(draft);
  };
  for (const draft of drafts) {
    for (const op of opsOf(draft)) {
      for (const { slot } of op.needs) read(slot, draft);
      for (const { slot } of op.effects) read(slot, draft);
      for (const { probe } of op.tests) for (const slot of probe.slots) read(slot, draft);
    }
    for (const { slot } of writtenBy(draft)) {
      link(writers.get(slot), draft);
      writers.set(slot, draft);
      for (const reader of readers.get(slot) ?? []) link(reader, draft);
      readers.delete(slot);
    }
  }
}

/** Steps whose guards hold before all steps and after all others, such as those that give out different uids. */
function steadyAmong(drafts: readonly Draft[]): Set<Draft> {
  const listing = drafts.filter(({ move }) => move.tests.some(({ probe }) => probe.columns.size > 0));
  const end = new State();
  if (listing.length > 0) for (const { move } of drafts) end.apply(move.effects);
  return new Set(
    listing.filter(({ move, writes }) => {
      const last = new State(end);
      for (const { slot, before } of writes) last.set(slot, before);
      const tests = move.tests.filter(({ probe }) => probe.columns.size > 0);
      return tests.every((test) => passes(test, OBSERVED) && passes(test, last));
    }),
  );
}

function orderByColumns(drafts: readonly Draft[], steady: ReadonlySet<Draft>, link: Link): void {
  const uses = new Map<Column, { writers: Draft[]; readers: Draft[] }>();
  for (const draft of drafts) for (const column of columnsOf(draft)) uses.set(column, { writers: [], readers: [] });
  if (uses.size === 0) return;
  for (const draft of drafts) {
    const follow = (others: readonly Draft[] = []): void => {
      for (const other of others) {
        const commutes = steady.has(draft) && steady.has(other) && other.move.shape === draft.move.shape;
        if (!commutes) link(other, draft);
      }
    };
    for (const column of columnsOf(draft)) {
      follow(uses.get(column)?.writers);
      uses.get(column)?.readers.push(draft);
    }
    for (const column of new Set(draft.writes.map(({ slot }) => slot.column))) {
      follow(uses.get(column)?.readers);
      uses.get(column)?.writers.push(draft);
    }
  }
}

/** Steps on one resource or its parts go one at a time, but for the parts that one batch edits. */
function orderByResources(agenda: Agenda, drafts: readonly Draft[], link: Link): void {
  const turns = new Map<Thing, { previous: Draft[]; current: Draft[]; batch: unknown }>();
  for (const draft of drafts) {
    const { shape, subject } = draft.move;
    const things = new Set([subject]);
    for (const { slot } of draft.writes) things.add(slot.thing);
    const wholes = [...things].map((thing) => wholeOfStep(agenda, draft.move, thing));
    for (const whole of wholes) if (whole) things.add(whole);
    for (const thing of things) {
      const batch = wholes.includes(thing) && shape.action.definition.batch ? shape : undefined;
      const turn = turns.get(thing);
      if (batch && turn?.batch === batch) turn.current.push(draft);
      else turns.set(thing, { previous: turn?.current ?? [], current: [draft], batch });
      for (const earlier of turns.get(thing)?.previous ?? []) link(earlier, draft);
    }
  }
}

/** Holds late steps back until all that can be done without them is done. Those that are then ready share a wave. */
function postpone(edges: Edges, isLate: (draft: Draft) => boolean): void {
  if (![...edges.keys()].some(isLate)) return;
  const order = [...inWaves(edges).keys()];
  // Ordinary steps take even tiers, as early as they can; late ones take odd tiers, as late as they can.
  const tiers = new Map<Draft, number>();
  for (const draft of order) {
    const least = deepest(edges.get(draft), tiers, 0);
    tiers.set(draft, least % 2 === Number(isLate(draft)) ? least : least + 1);
  }
  const top = deepest(order, tiers, 0) | 1;
  const limits = new Map<Draft, number>();
  for (const draft of order.toReversed()) {
    if (isLate(draft)) tiers.set(draft, limits.get(draft) ?? top);
    const limit = (tiers.get(draft) ?? 0) - Number(!isLate(draft));
    for (const earlier of edges.get(draft) ?? []) limits.set(earlier, Math.min(limit, limits.get(earlier) ?? top));
  }
  const ends = new Set<Draft>();
  for (const [tier, group] of [...groupBy(order, (draft) => tiers.get(draft) ?? 0)].sort(([a], [b]) => a - b)) {
    const before = group.length * ends.size > MOST_PAIRS ? [...ends].slice(-1) : [...ends];
    const firsts = group.filter((draft) => ![...(edges.get(draft) ?? [])].some((other) => tiers.get(other) === tier));
    if (tier % 2 === 1) for (const draft of firsts) for (const earlier of before) edges.get(draft)?.add(earlier);
    if (tier % 2 === 1) ends.clear();
    for (const draft of group) {
      for (const earlier of edges.get(draft) ?? []) ends.delete(earlier);
      ends.add(draft);
    }
  }
}

function deepest(drafts: Iterable<Draft> | undefined, depths: ReadonlyMap<Draft, number>, floor: number): number {
  let depth = floor;
  for (const draft of drafts ?? []) depth = Math.max(depth, depths.get(draft) ?? floor);
  return depth;
}

function inWaves(edges: Edges): Edges {
  const depths = new Map<Draft, number>();
  for (const draft of postOrder(edges.keys(), (each) => edges.get(each) ?? [])) {
    depths.set(draft, deepest(edges.get(draft), depths, 0) + 1);
  }
  const waves = [...groupBy(edges, ([draft]) => depths.get(draft) ?? 0)].sort(([a], [b]) => a - b);
  return new Map(waves.flatMap(([, wave]) => wave));
}
