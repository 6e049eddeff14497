import type { Agenda, Move } from '../goals/agenda.ts';
import { factsOf, type Target } from '../goals/targets.ts';
import type { Thing } from '../model/world.ts';
import { blockedFailures } from './blocked.ts';
import { Closure } from './closure.ts';
import { narrowConflict } from './conflict.ts';
import { type Core, coresOf, isUnmet } from './cores.ts';
import type { Conflict, Failure } from './failure.ts';
import type { Budget, Path } from './quest.ts';
import { leftOpen, Reach } from './reach.ts';
import { Searcher } from './searcher.ts';

export interface Solution {
  readonly moves: readonly Move[];
  /** The moves meet every target but for those in these. */
  readonly failures: readonly Failure[];
}

/** What one planning may spend, in states. */
export interface Allowance {
  readonly search: Budget;
  /** On narrowing conflicts down. */
  readonly explanation: Budget;
  /** On shortening plans that have been found. */
  readonly polish: Budget;
  /** On grounding steps in the states that their `let` values tell apart. */
  readonly samples: number;
}

/** The states of a first try, after which parts of a core are searched on their own. */
const FIRST_TRY = 8000;
const MOST_PARTS = 64;

/** Plans for targets that interfere, afresh from the observed state, with all that they can upset. */
export function planDetours(agenda: Agenda, hard: readonly Target[], allowance: Allowance): Solution {
  const closure = new Closure(agenda, hard, allowance.samples);
  for (;;) {
    const solution = new Detours(closure, allowance).solve();
    // A query may have read, in some state of the search, what it does not read in the observed one.
    if (!closure.grow()) return solution;
  }
}

class Detours {
  private readonly reach: Reach;
  private readonly moves: Move[] = [];
  private readonly failures: Failure[] = [];

  constructor(
    private readonly closure: Closure,
    private readonly allowance: Allowance,
  ) {
    this.reach = new Reach(closure);
  }

  solve(): Solution {
    const isBlocked = (target: Target): boolean => !target.facts.every((fact) => this.reach.has(fact));
    const inOrder = this.closure.agenda.wanted.filter((target) => this.closure.targets.has(target));
    const targets = [...new Set([...inOrder, ...this.closure.targets])];
    const blocked = blockedFailures(this.closure, targets.filter(isBlocked));
    for (const core of this.cores(targets.filter((target) => !isBlocked(target)))) this.solveCore(core);
    return { moves: this.moves, failures: [...blocked, ...this.failures] };
  }

  /** Their steps are in the order in which the actions are defined, which decides between equal plans. */
  private cores(targets: readonly Target[]): Core[] {
    const moves = [...this.closure.moves].filter((move) => this.reach.moves.has(move));
    return coresOf(
      this.closure,
      moves.sort((a, b) => a.shape.rank - b.shape.rank),
      targets,
    );
  }

  /** After a conflict it goes on without its members, so that independent conflicts are all found. */
  private solveCore(core: Core): void {
    const { search, explanation, polish } = this.allowance;
    const searcher = new Searcher(this.closure, core);
    let targets = core.targets;
    for (let isFirst = true; ; isFirst = false) {
      const found = this.attempt(searcher, targets, isFirst ? search : explanation.share(explanation.left / 4));
      if (!('kind' in found)) {
        for (const { move } of searcher.polish(found, factsOf(targets), core.rules, polish)) this.moves.push(move);
        return;
      }
      const isVague = found.kind === 'gave_up' || (found.kind === 'conflict' && !found.isMinimal);
      const failure: Failure = isVague && !isFirst ? { kind: 'rest', targets: targets.filter(isUnmet) } : found;
      const settled =
        failure.kind === 'conflict'
          ? this.withRemedy(searcher, targets, { ...failure, followsOthers: !isFirst })
          : failure;
      this.failures.push(settled);
      const dropped = new Set(settled.targets);
      targets = targets.filter((target) => !dropped.has(target));
      if (!targets.some(isUnmet)) return;
    }
  }

  private attempt(searcher: Searcher, targets: readonly Target[], budget: Budget): Path | Failure {
    const { core } = searcher;
    const firstTry = FIRST_TRY + 2 * core.moves.length;
    let outcome = searcher.find(factsOf(targets), core.rules, budget.share(firstTry));
    if (outcome === 'spent' && budget.left > 0) {
      const failure = this.failureOfPart(core, targets, budget);
      if (failure) return failure;
      outcome = searcher.find(factsOf(targets), core.rules, budget);
    }
    if (typeof outcome !== 'string') return outcome;
    const isCapped = outcome === 'none';
    const failure = isCapped ? this.failureOf(searcher, targets) : undefined;
    return failure ?? { kind: 'gave_up', targets: targets.filter(isUnmet), steps: core.moves.length, isCapped };
  }

  private withRemedy(searcher: Searcher, targets: readonly Target[], conflict: Failure & Conflict): Failure {
    const { explanation } = this.allowance;
    const rest = targets.filter((target) => target !== conflict.drop);
    const outcome = searcher.find(factsOf(rest), searcher.core.rules, explanation.share(explanation.left / 4));
    if (typeof outcome !== 'string') return { ...conflict, isEnough: true };
    return { ...conflict, targets: [...new Set([conflict.drop, ...conflict.members.filter(isUnmet)])] };
  }

  /** A core too large to exhaust may hold a small part that has no plan. */
  private failureOfPart(core: Core, targets: readonly Target[], budget: Budget): Failure | undefined {
    const agenda = this.closure.agenda.wanting(targets.filter((target) => target.kind !== 'restore'));
    const covered = new Set<Target>();
    let tries = 0;
    for (const target of targets.filter(isUnmet)) {
      if (covered.has(target) || ++tries > MOST_PARTS) continue;
      const part = new Detours(new Closure(agenda, [target]), this.allowance);
      for (const each of part.cores([...part.closure.targets])) {
        for (const member of each.targets)
          if (each.moves.length < core.moves.length || member === target) covered.add(member);
        if (each.moves.length === core.moves.length) continue;
        const searcher = new Searcher(part.closure, each);
        const outcome = searcher.find(factsOf(each.targets), each.rules, budget.share(FIRST_TRY));
        if (outcome === 'none') return part.failureOf(searcher, each.targets);
      }
    }
    return undefined;
  }

  /** Undefined where steps were left out, so that nothing is proved. */
  private failureOf(searcher: Searcher, targets: readonly Target[]): Failure | undefined {
    const { closure, reach } = this;
    const { core } = searcher;
    const conflict =
      closure.grounder.complete && narrowConflict(searcher, targets, core.rules, this.allowance.explanation);
    if (!conflict) return undefined;
    const things = this.openThings(core, conflict.members);
    if (things.length > 0) return { kind: 'open', targets: conflict.members.filter(isUnmet), things };
    return {
      kind: 'conflict',
      targets: [conflict.drop],
      ...conflict,
      isEnough: false,
      followsOthers: false,
      closure,
      reach,
    };
  }

  /** The new resources on whose open fields the way to these targets may depend. */
  private openThings(core: Core, members: readonly Target[]): Thing[] {
    const open = new Set(core.moves.flatMap(leftOpen));
    if (open.size === 0) return [];
    const facts = new Set(factsOf(members));
    const things = new Set<Thing>();
    for (const fact of facts) {
      const move = this.reach.firstBy.get(fact);
      const read = move?.tests.flatMap(({ probe }) => [...probe.slots].filter((slot) => probe.names(slot))) ?? [];
      for (const slot of read) if (open.has(slot)) things.add(slot.thing);
      for (const need of move?.needs ?? []) facts.add(need);
    }
    return [...things];
  }
}
