import { elementsOf } from '../../core/conditions.ts';
import type { Contract } from '../../core/definition.ts';
import { InputError, messageOf } from '../../core/diagnostics.ts';
import { canonical, equal, type Json } from '../../core/json.ts';
import type { Clause, Fields } from '../../core/state.ts';
import type { Action } from '../../core/system.ts';
import { isSilence, Probe, type Silence } from '../model/probe.ts';
import type { Effect } from '../model/state.ts';
import { asSet, type Change, composed, mayBreak, mayEstablish, OPEN, SetEdit } from '../model/values.ts';
import type { Fact, Reader, Slot, Thing, World } from '../model/world.ts';
import { Catalogue, type Shape } from './shapes.ts';
import { clausesOf, fillFields, isPlain, keysOf } from './terms.ts';
import { setTerm } from './values.ts';

/** What a query must say for a step to be right: a guard holds, and a `let` still gives what it was bound to. */
export interface Test {
  readonly probe: Probe;
  readonly shape: Shape;
  /** Left out for a guard. A late `let` has no value yet, and only has to give one. */
  readonly gives?: { readonly name: string; readonly value?: Json };
}

/** An action with its parameters bound, in the planner's own terms. */
export interface Op {
  readonly shape: Shape;
  readonly args: Fields;
  readonly derived: Fields;
  readonly subject: Thing;
  readonly pre: readonly Clause[];
  readonly post: readonly Clause[];
  readonly needs: readonly Fact[];
  /** One for each slot. */
  readonly effects: readonly Effect[];
  readonly tests: readonly Test[];
  /** The states that it passes through, each as effects on the state before it. */
  readonly moments: readonly (readonly Effect[])[];
  readonly parts?: readonly Op[];
}

/** Why bound arguments make no step. */
export class Misfit {
  constructor(readonly reason: string) {}
}

export function passes({ probe, gives }: Test, state: Reader): boolean {
  if (!gives) return probe.holds(state);
  const answer = probe.ask(state);
  if (isSilence(answer)) return answer.cause === 'unobserved';
  return gives.value === undefined || equal(answer[0] ?? null, gives.value);
}

/** The step with its late `let` values, as they are in the state just before it. */
export function settled<T extends Op>(op: T, state: Reader): T {
  if (op.shape.lateLets.size === 0 && !op.parts) return op;
  const derived: Record<string, Json> = { ...op.derived };
  for (const { probe, shape, gives } of op.tests) {
    if (shape !== op.shape || !gives || gives.value !== undefined) continue;
    const answer = probe.ask(state);
    const value = isSilence(answer) ? null : (answer[0] ?? null);
    if (value !== null) derived[gives.name] = value;
  }
  return { ...op, derived, ...(op.parts && { parts: op.parts.map((part) => settled(part, state)) }) };
}

/** Its own action, and those of its parts. */
export function actionsOf({ shape, parts }: Op): Action[] {
  return parts ? [shape.action, ...parts.map((part) => part.shape.action)] : [shape.action];
}

export function opKey({ shape, args, derived }: Op): string {
  return `${shape.action.id}${canonical([args, derived])}`;
}

export function establishes(op: Op, { slot, condition }: Fact): boolean {
  for (const effect of op.effects) if (effect.slot === slot) return mayEstablish(effect.change, condition, slot.isSet);
  return false;
}

/** Binds the `let` values in that state, and spells the contract out. `about` is the subject of one without `post`. */
export function instantiate(
  world: World,
  shape: Shape,
  args: Fields,
  state: Reader,
  about: Thing,
  given: readonly Effect[] = [],
): Op | Misfit {
  world.pulse();
  const { action } = shape;
  const tests: Test[] = [];
  const derived: Record<string, Json> = {};
  const values: Record<string, Json> = Object.assign({}, args);
  for (const [name, source] of action.lets) {
    let value: Json | Misfit;
    if (typeof source === 'function') value = compute(name, source, values);
    else {
      const probe = new Probe(world, source, Object.assign({}, values), action.definition.reads, given);
      if (shape.lateLets.has(name)) {
        tests.push({ probe, shape, gives: { name } });
        continue;
      }
      const answer = probe.ask(state);
      value = isSilence(answer) ? null : (answer[0] ?? null);
      if (probe.readsState || isError(answer)) tests.push({ probe, shape, gives: { name, value } });
    }
    if (value instanceof Misfit) return value;
    if (value === null) continue;
    derived[name] = value;
    values[name] = value;
  }
  if (action.guard)
    tests.unshift({ probe: new Probe(world, action.guard, values, action.definition.reads, given), shape });

  const pre = clausesOf(action.pre, values);
  const post = outcomeOf(world, action.post, values);
  const [subjectKey] = shape.subject ? keysOf(shape.subject.key, values) : [];
  const subject =
    shape.subject && subjectKey !== undefined ? { system: shape.subject.system, key: subjectKey } : post[0];
  const op: Op = {
    shape,
    args,
    derived,
    subject: subject ? world.thing(subject) : about,
    pre,
    post,
    needs: needsOf(world, pre),
    effects: effectsOf(world, post),
    tests,
    moments: momentsOf(world, outcomeOf(world, action.during, values)),
  };
  return action.definition.steps ? withParts(world, op, values, state, given) : op;
}

function isError(answer: readonly Json[] | Silence): boolean {
  return isSilence(answer) && answer.cause === 'error';
}

function compute(name: string, source: (args: Fields) => Json, values: Fields): Json | Misfit {
  try {
    return source(values) ?? null;
  } catch (error) {
    if (error instanceof InputError) throw error;
    return new Misfit(`its value "${name}" cannot be worked out: ${messageOf(error)}`);
  }
}

function needsOf(world: World, clauses: readonly Clause[]): Fact[] {
  const facts: Fact[] = [];
  for (const clause of clauses) for (const fact of world.thing(clause).facts(clause.fields)) facts.push(fact);
  return facts;
}

/** Postconditions with `exists` and the set operators spelt out. */
function outcomeOf(world: World, contract: Contract, values: Fields): Clause[] {
  return clausesOf(contract, values).map(({ system, key, fields }) => {
    if (fields.exists === false) return { system, key, fields: { exists: false } };
    const table = world.table(system);
    const explicit: Record<string, Json> = { exists: true, ...fields };
    for (const field in fields) if (table.column(field).traits?.set) explicit[field] = setTerm(fields[field] ?? []);
    return { system, key, fields: explicit };
  });
}

function effectsOf(world: World, clauses: readonly Clause[]): Effect[] {
  const effects: Effect[] = [];
  for (const clause of clauses) {
    const thing = world.thing(clause);
    for (const field in clause.fields) {
      const slot = thing.slot(field);
      effects.push({ slot, change: changeOf(slot, clause.fields[field] ?? null) });
    }
    if (clause.fields.exists !== false) continue;
    for (const field of thing.table.fields) effects.push({ slot: thing.slot(field), change: OPEN });
  }
  return clauses.length > 1 ? merged(effects) : effects;
}

function changeOf(slot: Slot, condition: Json): Change {
  if (!slot.isSet) return isPlain(condition) ? condition : OPEN;
  const { $with, $without, $exact } = setTerm(condition);
  const edit = new SetEdit(elementsOf($with), elementsOf($without));
  return $exact === undefined ? edit : composed(asSet($exact), edit);
}

function momentsOf(world: World, during: readonly Clause[]): Effect[][] {
  return during.length === 0 ? [] : [effectsOf(world, during)];
}

function merged(effects: readonly Effect[]): Effect[] {
  const changes = new Map<Slot, Change>();
  for (const { slot, change } of effects) {
    const earlier = changes.get(slot);
    changes.set(slot, earlier === undefined ? change : composed(earlier, change));
  }
  return [...changes].map(([slot, change]) => ({ slot, change }));
}

/** A composite needs what its parts need of the state before it, and does all that they do. */
function withParts(world: World, whole: Op, values: Fields, state: Reader, given: readonly Effect[]): Op | Misfit {
  const { action } = whole.shape;
  const needs = new Set(whole.needs);
  const [tests, moments, parts] = [[...whole.tests], [...whole.moments], [] as Op[]];
  let done: Effect[] = [];
  for (const step of action.definition.steps ?? []) {
    const catalogue = Catalogue.of(world.systems);
    const shape = catalogue.shape(step.action) ?? catalogue.shape(`${action.system}.${step.action}`);
    if (!shape) return new Misfit(`its step ${step.action} is no action`);
    const args = partArguments(shape, fillFields(step.args ?? {}, values) ?? {});
    const part =
      args instanceof Misfit
        ? args
        : instantiate(world, shape, args, state, whole.subject, merged([...given, ...done]));
    if (part instanceof Misfit) return part;
    for (const fact of part.needs) {
      const change = done.find((effect) => effect.slot === fact.slot)?.change;
      if (change !== undefined && mayBreak(change, fact.condition, fact.slot.isSet)) {
        return new Misfit(`its earlier steps do not leave the ${fact.slot.field} that ${shape.action.id} needs`);
      }
      if (change === undefined || !mayEstablish(change, fact.condition, fact.slot.isSet)) needs.add(fact);
    }
    for (const moment of [...part.moments, part.effects]) moments.push(merged([...done, ...moment]));
    done = merged([...done, ...part.effects]);
    tests.push(...part.tests);
    parts.push(...(part.parts ?? [part]));
  }
  return { ...whole, needs: [...needs], effects: merged([...done, ...whole.effects]), tests, moments, parts };
}

function partArguments({ action }: Shape, given: Fields): Fields | Misfit {
  const args: Record<string, Json> = {};
  for (const param of action.params.values()) {
    const value = given[param.name] === undefined ? param.default : given[param.name];
    if (value === undefined && param.optional) continue;
    if (value === undefined || !param.accepts(value)) {
      return new Misfit(`its step ${action.id} is given no "${param.name}" that it accepts`);
    }
    args[param.name] = value;
  }
  return args;
}
