import { entry } from '../../core/collections.ts';
import type { Invariant } from '../../core/goal.ts';
import { Unknown } from '../../core/state.ts';
import type { GroundContext } from '../ground/achievers.ts';
import type { Wish } from '../ground/bind.ts';
import { actionsOf, establishes, type Op } from '../ground/op.ts';
import type { Probe } from '../model/probe.ts';
import { Open } from '../model/values.ts';
import { type Fact, factOf, type Reader, type Slot, type Thing, type World } from '../model/world.ts';
import { factsOf, type GoalTarget, type RestoreTarget, type Target } from './targets.ts';

/** An invariant. One that is false at the start binds from when it first holds. */
export interface Rule {
  readonly invariant: Invariant;
  readonly probe: Probe;
  readonly heldAtStart: boolean;
}

/** A step that the declaration allows. Its needs include the goals that those it achieves require. */
export interface Move extends Op {
  readonly achieves: readonly GoalTarget[];
}

/** Why the declaration or the host rules a step out. */
export type Ban = { readonly op: Op } & (
  | { readonly cause: 'declared_only' | 'destroys' | 'abstract' }
  | { readonly cause: 'unknown'; readonly thing: Thing }
);

/** All that is declared, and which of it one plan must reach. */
export class Agenda {
  private readonly byThing = new Map<Thing, Target[]>();

  constructor(
    readonly world: World,
    /** They bind parameters and allow actions, whether or not they are wanted now. */
    readonly declared: ReadonlyMap<Thing, GoalTarget>,
    readonly wanted: readonly Target[],
    readonly rules: readonly Rule[],
    private readonly restores = new Map<Slot, RestoreTarget>(),
  ) {
    for (const target of wanted) entry(this.byThing, target.thing, () => []).push(target);
  }

  wanting(targets: readonly Target[]): Agenda {
    return new Agenda(this.world, this.declared, targets, this.rules, this.restores);
  }

  /** The same, with these in place of the goals on their resources. */
  replacing(goals: readonly GoalTarget[]): Agenda {
    const byThing = new Map(goals.map((goal) => [goal.thing, goal]));
    const wanted = this.wanted.map((target) => (target.kind === 'goal' && byThing.get(target.thing)) || target);
    return new Agenda(this.world, new Map([...this.declared, ...byThing]), wanted, this.rules, this.restores);
  }

  on(thing: Thing): readonly Target[] {
    return this.byThing.get(thing) ?? [];
  }

  context(state: Reader, broad: boolean): GroundContext {
    return { world: this.world, state, broad, wishOf: (thing): Wish | undefined => this.declared.get(thing)?.goal };
  }

  /** What a plan that changes the slot must put back. */
  restoreOf(slot: Slot): RestoreTarget | undefined {
    const { thing, initial, column } = slot;
    if (!column.traits?.restore || column.traits.volatile || initial instanceof Open) return undefined;
    const fields = this.declared.get(thing)?.goal.fields ?? {};
    if (fields.exists === false || fields[slot.field] !== undefined) return undefined;
    if (this.on(thing).some((target) => target.facts.some((fact) => fact.slot === slot))) return undefined;
    const facts = slot.isSet ? thing.facts({ [slot.field]: { $exact: initial } }).slice(1) : [factOf(slot, initial)];
    return entry(this.restores, slot, () => ({ kind: 'restore', thing, facts }));
  }

  admit(op: Op): Move | Ban {
    const achieves: GoalTarget[] = [];
    for (const { slot } of op.effects) {
      if (slot !== slot.thing.exists) continue;
      if (slot.thing.observed instanceof Unknown) return { op, cause: 'unknown', thing: slot.thing };
      const target = this.declared.get(slot.thing);
      if (target?.facts.some((fact) => isAchieved(fact, op))) achieves.push(target);
    }
    const cause = banOf(op, achieves);
    if (cause) return { op, cause };
    const needs = achieves.some(({ requires }) => requires.length > 0) ? withRequired(op.needs, achieves) : op.needs;
    const { shape, args, derived, subject, pre, post, effects, tests, moments, parts } = op;
    // Spelt out, as a spread makes objects that are several times slower to read.
    return { shape, args, derived, subject, pre, post, needs, effects, tests, moments, parts, achieves };
  }
}

function withRequired(needs: readonly Fact[], achieves: readonly GoalTarget[]): Fact[] {
  const required = achieves.flatMap((target) => target.requires).filter((target) => !achieves.includes(target));
  return [...new Set([...needs, ...factsOf(required)])];
}

export function isMove(admitted: Move | Ban): admitted is Move {
  return !('cause' in admitted);
}

/** The goal by whose `requires` the step needs the fact, where its own contract does not mention that resource. */
export function requirerOf({ achieves, pre }: Move, { slot: { thing } }: Fact): GoalTarget | undefined {
  if (pre.some(({ system, key }) => system === thing.system && key === thing.key)) return undefined;
  return achieves.find(({ requires }) => requires.length > 0);
}

/** Whether it deletes something, and not in order to meet an `absent`. */
export function isDrastic({ effects, achieves }: Move): boolean {
  const deletes = effects.some(({ slot, change }) => slot === slot.thing.exists && slot.initial && change === false);
  return deletes && !achieves.some(({ goal }) => goal.fields.exists === false);
}

/** Setting a field of a resource does not count as making it exist, nor does making it anew. */
function isAchieved(fact: Fact, op: Op): boolean {
  if (fact.slot === fact.slot.thing.exists && fact.slot.initial === fact.condition) return false;
  return establishes(op, fact) && !op.needs.includes(fact);
}

function banOf(op: Op, achieves: readonly GoalTarget[]): 'declared_only' | 'destroys' | 'abstract' | undefined {
  const actions = actionsOf(op);
  if (actions.some((action) => action.abstract)) return 'abstract';
  if (actions.some((action) => action.definition.destroys)) {
    if (!achieves.some(({ goal }) => goal.fields.exists === false && !goal.restores)) return 'destroys';
  }
  const isDeclared = makesOrRemovesSubject(op)
    ? achieves.some(({ thing }) => thing === op.subject)
    : achieves.length > 0;
  return !isDeclared && actions.some((action) => action.definition.declared_only) ? 'declared_only' : undefined;
}

/** A goal on what comes or goes with the subject does not call for that: an absent group must not remove its user. */
function makesOrRemovesSubject({ effects, subject }: Op): boolean {
  return effects.some(({ slot, change }) => slot === subject.exists && change !== slot.initial);
}
