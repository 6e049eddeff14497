import { groupBy } from '../../core/collections.ts';
import type { Agenda, Move } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import type { Fact } from '../model/world.ts';
import { blockedFailures } from './blocked.ts';
import { ALL_SAMPLES, Closure } from './closure.ts';
import { isUnmet } from './cores.ts';
import { type Allowance, planDetours, type Solution } from './detours.ts';
import { DirectPlanner } from './direct.ts';
import type { Failure } from './failure.ts';
import { Budget } from './quest.ts';

export const DEFAULT_BUDGET = 1_000_000;
const POLISH_BUDGET = 150_000;
/** After this many rounds, all that is unmet is searched together. */
const MOST_ROUNDS = 6;
/** Up to this many steps, a plan that had a choice of ways is held against a search. */
const SMALL_PLAN = 40;
const SECOND_OPINION = 5000;
const MANY_GOALS = 50;

/** Plans for `pursued`, and upsets none of the agenda's other targets. */
export function solve(agenda: Agenda, budget: number, pursued: readonly Target[] = agenda.wanted): Solution {
  const first = inRounds(agenda, pursued, [], allowanceOf(agenda, budget));
  if (first.doubtful.length === 0 || first.failures.length > 0 || first.moves.length > SMALL_PLAN) return first;
  const second = inRounds(agenda, pursued, first.doubtful, {
    ...allowanceOf(agenda, Math.min(budget, SECOND_OPINION)),
    samples: SECOND_OPINION / 10,
  });
  return second.failures.length === 0 && second.moves.length < first.moves.length ? second : first;
}

function allowanceOf({ world }: Agenda, budget: number): Allowance {
  const of = (states: number): Budget => new Budget(states, () => world.pulse());
  return { search: of(budget), explanation: of(budget / 2), polish: of(POLISH_BUDGET), samples: ALL_SAMPLES };
}

/**
 * One mistyped owner may hold up thousands of files. Where the first of them is proved to end at that fact, the
 * others are listed with it, and not each searched.
 */
function commonDeadEnds(agenda: Agenda, culprits: ReadonlyMap<Target, Fact>): Failure[] {
  return [...groupBy(culprits.keys(), (target) => culprits.get(target))].flatMap(([culprit, targets]) => {
    if (targets.length <= MANY_GOALS) return [];
    const sample = targets.slice(0, 1);
    const found = blockedFailures(new Closure(agenda, sample), sample);
    const isCommon = (failure: Failure): boolean => failure.kind === 'blocked' && failure.end.fact === culprit;
    return found.some(isCommon) ? found.map((failure) => (isCommon(failure) ? { ...failure, targets } : failure)) : [];
  });
}

/**
 * Where no step makes a missing resource even if its goal required nothing, all that the goal does require need not
 * be searched. That is the common case of a service that watches many files, before its package has come.
 */
function unmadeResources(agenda: Agenda, hard: Iterable<Target>): Failure[] {
  const missing = [...hard].flatMap((target) =>
    target.kind === 'goal' && target.requires.length > 0 && target.thing.seen?.exists === false
      ? [{ target, alone: { ...target, requires: [] } }]
      : [],
  );
  const relaxed = missing.length > 0 ? agenda.replacing(missing.map(({ alone }) => alone)) : agenda;
  return missing.flatMap(({ target, alone }) => {
    const [failure, ...more] = blockedFailures(new Closure(relaxed, [alone]), [alone]);
    if (failure?.kind !== 'blocked' || more.length > 0 || failure.chain.length > 0) return [];
    const { cause, fact } = failure.end;
    return cause === 'no_step' && fact.slot === target.thing.exists ? [{ ...failure, targets: [target] }] : [];
  });
}

/** The direct planner takes what it can. What it cannot is searched first, and then it starts again from there. */
function inRounds(
  whole: Agenda,
  pursued: readonly Target[],
  known: readonly Target[],
  allowance: Allowance,
): Solution & { readonly doubtful: readonly Target[] } {
  const hard = new Set(known);
  const failed = new Set<Target>();
  const failures: Failure[] = [];
  let agenda = whole;
  let prefix: readonly Move[] = [];
  const giveUp = (found: readonly Failure[]): void => {
    for (const failure of found) {
      failures.push(failure);
      for (const target of failure.targets) failed.add(target);
    }
    for (const target of failed) hard.delete(target);
    if (found.length > 0) agenda = whole.wanting(whole.wanted.filter((target) => !failed.has(target)));
  };
  const search = (): void => {
    const solution = planDetours(agenda, [...hard], allowance);
    prefix = solution.moves;
    giveUp(solution.failures);
  };
  if (hard.size > 0) search();
  for (let round = 1; ; round++) {
    const left = pursued.filter((target) => !failed.has(target));
    const direct = new DirectPlanner(agenda).plan(prefix, left);
    agenda.world.requireObserved();
    const result = { moves: direct.moves, failures, doubtful: direct.doubtful };
    if (direct.hard.length === 0) return result;
    if (direct.hard.every((target) => hard.has(target))) throw new Error('The search left a goal unmet, unnoticed.');
    const hadPrefix = prefix.length > 0;
    for (const target of round < MOST_ROUNDS ? direct.hard : left.filter(isUnmet)) hard.add(target);
    giveUp(commonDeadEnds(agenda, direct.culprits));
    giveUp(unmadeResources(agenda, hard));
    search();
    if (!hadPrefix && prefix.length === 0 && direct.hard.every((target) => failed.has(target))) return result;
  }
}
