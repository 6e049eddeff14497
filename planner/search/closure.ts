import { entry } from '../../core/collections.ts';
import type { Agenda, Move } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import { passes } from '../ground/op.ts';
import { influencesOf } from '../model/influence.ts';
import type { Probe } from '../model/probe.ts';
import type { Effect } from '../model/state.ts';
import { type Change, changed, mayBreak, sameValue, type Value, valueKey } from '../model/values.ts';
import { type Column, type Fact, holds, OBSERVED, type Slot } from '../model/world.ts';
import { Grounder, type Seed } from './grounder.ts';

/** How many values of one field are followed where a `let` or a parameter reads it. */
const MOST_VALUES = 100;
/** In how many combinations of such values steps are grounded, all in all. */
export const ALL_SAMPLES = 100_000;

/**
 * All the steps that can matter to some targets, and all the targets that those steps can upset. Any plan stays
 * valid when the steps outside it are taken out, so where it is complete, finding no plan in it is a proof.
 */
export class Closure {
  readonly moves = new Set<Move>();
  readonly targets = new Set<Target>();
  readonly grounder: Grounder;
  /** For each query that is false or may turn false, the slots that can change its answer. */
  readonly influences = new Map<Probe, readonly Slot[]>();
  private readonly needed = new Set<Fact>();
  private readonly pursued = new Set<Fact | Slot>();
  private readonly changes = new Map<Slot, Change[]>();
  private readonly changedColumns = new Set<Column>();
  private readonly probes = new Set<Probe>();
  /** How much each query had read, and how many values each seed had to sample, when last looked at. */
  private readonly reviewed = new Map<Probe | Seed, number>();
  private readonly queue: (Fact | Slot)[] = [];
  private extent = 0;

  constructor(
    readonly agenda: Agenda,
    targets: Iterable<Target>,
    samples = ALL_SAMPLES,
  ) {
    this.grounder = new Grounder(agenda, samples);
    for (const rule of agenda.rules) this.probes.add(rule.probe);
    for (const target of targets) this.want(target);
    this.grow();
  }

  /** Takes in whatever has come to matter since the last call. True if there was any. */
  grow(): boolean {
    const size = (): number => this.moves.size + this.pursued.size;
    for (let last = -1; last !== size(); ) {
      last = size();
      for (const aim of this.queue) for (const seed of this.grounder.seedsOf(aim)) this.harvest(seed);
      this.queue.length = 0;
      for (const probe of this.probes) if (this.influences.has(probe) || this.isUpset(probe)) this.follow(probe);
      for (const known of this.reviewed.keys()) if ('sampled' in known) this.resample(known);
    }
    this.agenda.world.requireObserved();
    const before = this.extent;
    this.extent = [...this.probes].reduce((sum, probe) => sum + probe.slots.size + probe.columns.size, size());
    return this.extent > before;
  }

  private want(target: Target): void {
    if (this.targets.has(target)) return;
    this.targets.add(target);
    for (const fact of target.facts) this.need(fact);
  }

  private need(fact: Fact): void {
    if (this.needed.has(fact)) return;
    this.needed.add(fact);
    if (!fact.slot.thing.observed) return;
    const isAtRisk = this.changes.get(fact.slot)?.some((change) => mayBreak(change, fact.condition, fact.slot.isSet));
    if (isAtRisk || !holds(fact, OBSERVED)) this.pursue(fact);
  }

  private pursue(aim: Fact | Slot): void {
    if (!this.pursued.has(aim)) this.queue.push(aim);
    this.pursued.add(aim);
  }

  private harvest(seed: Seed): void {
    for (const move of seed.moves) if (!this.moves.has(move)) this.add(move);
    for (const slot of seed.sampled) if (this.grounder.mayChange(slot)) this.pursue(slot);
    if (seed.sampled.size > 0 && !this.reviewed.has(seed)) this.reviewed.set(seed, seed.sampled.size);
  }

  private add(move: Move): void {
    this.moves.add(move);
    for (const fact of move.needs) this.need(fact);
    for (const effect of move.effects) this.record(effect);
    for (const { slot } of move.moments.flat()) this.note(slot);
    for (const test of move.tests) {
      this.probes.add(test.probe);
      if (!passes(test, OBSERVED)) this.follow(test.probe);
    }
  }

  private note(slot: Slot): Change[] {
    this.changedColumns.add(slot.column);
    return entry(this.changes, slot, () => []);
  }

  private record({ slot, change }: Effect): void {
    if (!slot.isSet && sameValue(changed(slot.initial, change), slot.initial)) return;
    const changes = this.note(slot);
    if (changes.includes(change)) return;
    changes.push(change);
    const breaks = (fact: Fact): boolean => fact.slot === slot && mayBreak(change, fact.condition, slot.isSet);
    for (const fact of slot.facts) if (this.needed.has(fact) && breaks(fact)) this.pursue(fact);
    for (const target of this.agenda.on(slot.thing)) {
      if (target.facts.some((fact) => fact.slot === slot)) this.want(target);
    }
    const restore = this.agenda.restoreOf(slot);
    if (restore) this.want(restore);
  }

  private isUpset(probe: Probe): boolean {
    for (const column of probe.columns) if (this.changedColumns.has(column)) return true;
    for (const slot of probe.slots) if (this.changes.has(slot)) return true;
    return false;
  }

  private follow(probe: Probe): void {
    const { world } = this.agenda;
    const listed = [...probe.columns].reduce((sum, { system }) => sum + world.table(system).things.size, 0);
    if (this.reviewed.get(probe) === probe.slots.size + listed) return;
    this.reviewed.set(probe, probe.slots.size + listed);
    const slots = influencesOf(probe, (slot) => this.grounder.mayChange(slot) || this.changes.has(slot));
    this.influences.set(probe, slots);
    for (const slot of slots) this.pursue(slot);
  }

  private resample(seed: Seed): void {
    const values = new Map<Slot, readonly Value[]>();
    const valuesOf = (slot: Slot): readonly Value[] => entry(values, slot, () => this.valuesOf(slot));
    const count = [...seed.sampled].reduce((sum, slot) => sum + valuesOf(slot).length, 0);
    if (this.reviewed.get(seed) === count) return;
    this.reviewed.set(seed, count);
    this.grounder.sow(seed, valuesOf);
    this.harvest(seed);
  }

  /** Those that the slot can take, the observed one first. */
  valuesOf(slot: Slot): Value[] {
    const values = new Map([[valueKey(slot.initial), slot.initial]]);
    for (const value of values.values()) {
      for (const change of this.changes.get(slot) ?? []) {
        const next = changed(value, change);
        if (values.size < MOST_VALUES) values.set(valueKey(next), next);
        else if (!values.has(valueKey(next))) this.grounder.complete = false;
      }
      if (!slot.isSet) break;
    }
    return [...values.values()];
  }
}
