import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { wholeOf } from '../../core/system.ts';
import { cycleProblem, partProblem } from '../explain/declarations.ts';
import { compareText } from '../model/values.ts';
import type { Fact, Thing, World } from '../model/world.ts';
import { linkPreceding } from './precedence.ts';

/** Facts about one resource that must hold at the end of a plan. */
export type Target = GoalTarget | AidTarget | RestoreTarget;

interface Wanted {
  readonly thing: Thing;
  readonly facts: readonly Fact[];
}

export interface GoalTarget extends Wanted {
  readonly kind: 'goal';
  readonly goal: Goal;
  readonly requires: GoalTarget[];
  /** The resource of which it edits a part. */
  readonly whole: Thing | undefined;
}

/** What must hold before a deferred goal can be decided. */
export interface AidTarget extends Wanted {
  readonly kind: 'aid';
  readonly goal: Goal;
  /** As a clause: "db cannot be observed without it". */
  readonly reason: string;
}

/** An `x-restore` field that no goal mentions. */
export interface RestoreTarget extends Wanted {
  readonly kind: 'restore';
  readonly goal?: undefined;
}

export function factsOf(targets: readonly Target[]): Fact[] {
  const facts: Fact[] = [];
  for (const target of targets) for (const fact of target.facts) facts.push(fact);
  return facts;
}

function goalTarget(world: World, goal: Goal): GoalTarget {
  const thing = world.thing(goal);
  const whole = wholeOf(thing.table.system, goal.inputs);
  const facts = thing.facts(goal.fields);
  return { kind: 'goal', goal, thing, facts, requires: [], whole: whole && world.thing(whole) };
}

interface Targets {
  /** Each after those that it requires and, where that allows, after its whole. */
  readonly targets: readonly GoalTarget[];
  /** Those in a cycle, or at odds with their whole. */
  readonly refused: ReadonlySet<GoalTarget>;
  readonly problems: readonly Problem[];
}

/** Links merged goals to each other. */
export function linkTargets(world: World, goals: readonly Goal[]): Targets {
  const byThing = new Map<Thing | undefined, GoalTarget>();
  for (const goal of goals) {
    const target = goalTarget(world, goal);
    byThing.set(target.thing, target);
  }
  const problems: Problem[] = [];
  const refused = new Set<GoalTarget>();
  for (const target of byThing.values()) {
    if (target.goal.requires.length > 0) linkRequired(target, byThing);
    const whole = byThing.get(target.whole);
    const problem = whole && partProblem(target.goal, whole.goal, target.thing.table.system);
    if (!problem) continue;
    problems.push(problem);
    refused.add(target);
  }
  linkPreceding([...byThing.values()]);
  const strict = postOrder(
    byThing.values(),
    (target) => target.requires,
    (cycle) => {
      if (cycle.some((target) => refused.has(target))) return;
      for (const target of cycle) refused.add(target);
      problems.push(cycleProblem(cycle.map((target) => target.goal)));
    },
  );
  const targets = strict.some((target) => target.whole)
    ? postOrder(strict, (target) => [...target.requires, byThing.get(target.whole) ?? target])
    : strict;
  return { targets, refused, problems };
}

function linkRequired(target: GoalTarget, byThing: ReadonlyMap<Thing | undefined, GoalTarget>): void {
  const { world } = target.thing.table;
  const required = target.goal.requires.map(({ system, key }) => byThing.get(world.table(system).things.get(key)));
  for (const other of new Set(required)) if (other) target.requires.push(other);
  target.requires.sort((a, b) => compareText(a.thing.system, b.thing.system) || compareText(a.thing.key, b.thing.key));
}

/** Depth first, with a stack of its own: a chain may be far deeper than the call stack. */
export function postOrder<T>(
  roots: Iterable<T>,
  before: (item: T) => Iterable<T>,
  onCycle?: (cycle: T[]) => void,
): T[] {
  const order: T[] = [];
  /** An item's place on the path, or -1 once it is done. */
  const places = new Map<T, number>();
  const path: { item: T; rest: Iterator<T> }[] = [];
  const enter = (item: T): void => {
    const place = places.get(item);
    if (place === undefined) places.set(item, path.push({ item, rest: before(item)[Symbol.iterator]() }) - 1);
    else if (place >= 0) onCycle?.(path.slice(place).map((frame) => frame.item));
  };
  for (const root of roots) {
    enter(root);
    for (let frame = path.at(-1); frame; frame = path.at(-1)) {
      const next = frame.rest.next();
      if (!next.done) enter(next.value);
      else {
        path.pop();
        places.set(frame.item, -1);
        order.push(frame.item);
      }
    }
  }
  return order;
}
