import { isDrastic, type Move, type Rule } from '../goals/agenda.ts';
import { passes } from '../ground/op.ts';
import { type Fact, factOf, OBSERVED } from '../model/world.ts';
import { dive, guided, sweep, withoutNeedless } from './algorithms.ts';
import type { Closure } from './closure.ts';
import type { Core } from './cores.ts';
import type { Budget, Outcome, Path, Quest } from './quest.ts';
import { Space } from './space.ts';
import { witnessOf } from './witness.ts';

/** The states that each attempt at shortening one core's plan may take. */
const POLISH_STATES = 15_000;
/** Dropping needless steps takes time quadratic in the plan. */
const LONGEST_POLISHED = 1500;
/** The part of a budget that goes to the guided search; the rest goes to one that is cheaper by the state. */
const GUIDED_SHARE = 0.25;

/** Searches one core, for all its targets or for some. */
export class Searcher {
  private readonly space: Space;
  private readonly hints: Quest['hints'];

  constructor(
    closure: Closure,
    readonly core: Core,
  ) {
    const witnesses = new Map(core.moves.map((move) => [move, hintsFor(closure, move)]));
    this.space = new Space(core, [...witnesses.values()].flat());
    const hints = this.space.transitions.map((t) => [t, this.space.numbersOf(witnesses.get(t.move) ?? [])] as const);
    this.hints = new Map(hints.filter(([, facts]) => facts.length > 0));
  }

  /** Deleting what is not declared absent is the last resort. */
  find(facts: readonly Fact[], rules: readonly Rule[], budget: Budget): Outcome {
    const quest = this.quest(facts, rules, true);
    const mild = this.quest(facts, rules, false);
    if (mild.transitions.length < quest.transitions.length) {
      const outcome = search(mild, budget.share(budget.left / 2));
      if (typeof outcome !== 'string') return outcome;
    }
    return search(quest, budget);
  }

  /** A shortest plan while the core is small; otherwise the best that `effort` finds. */
  polish(path: Path, facts: readonly Fact[], rules: readonly Rule[], effort: Budget): Path {
    if (path.length > LONGEST_POLISHED) return path;
    const quest = this.quest(
      facts,
      rules,
      path.some(({ move }) => isDrastic(move)),
    );
    let best = withoutNeedless(quest, path);
    const shortest = sweep(quest, effort.share(POLISH_STATES), best.length);
    if (shortest !== 'spent') return shortest === 'none' ? best : shortest;
    for (const share = effort.share(POLISH_STATES); ; ) {
      const shorter = guided(quest, share, best.length);
      if (typeof shorter === 'string') return best;
      best = withoutNeedless(quest, shorter);
    }
  }

  private quest(facts: readonly Fact[], rules: readonly Rule[], drastic: boolean): Quest {
    const { space, hints } = this;
    const transitions = space.transitions.filter(({ move }) => drastic || !isDrastic(move));
    return { space, goal: space.numbersOf(facts), rules: new Set(rules), transitions, hints };
  }
}

function search(quest: Quest, budget: Budget): Outcome {
  const outcome = dive(quest, budget) ?? guided(quest, budget.share(budget.left * GUIDED_SHARE));
  return outcome === 'spent' ? sweep(quest, budget) : outcome;
}

function hintsFor(closure: Closure, move: Move): Fact[] {
  return move.tests
    .filter((test) => !passes(test, OBSERVED))
    .flatMap((test) => witnessOf(test, closure.influences.get(test.probe) ?? [], (slot) => closure.valuesOf(slot)))
    .flatMap(({ slot, value }) =>
      slot.isSet ? slot.thing.facts({ [slot.field]: { $exact: value } }) : factOf(slot, value),
    );
}
