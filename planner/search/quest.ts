import type { Rule } from '../goals/agenda.ts';
import { allTrue, type Packed, type Space, type Transition } from './space.ts';

/** One search problem in a core. */
export interface Quest {
  readonly space: Space;
  readonly goal: readonly number[];
  readonly rules: ReadonlySet<Rule>;
  readonly transitions: readonly Transition[];
  /** For a step whose guard is false at the start, facts that would make it true. */
  readonly hints: ReadonlyMap<Transition, readonly number[]>;
}

export type Path = readonly Transition[];

/** `none` is a proof, and `spent` is not. */
export type Outcome = Path | 'none' | 'spent';

/** A count of states, which makes the same input meet the same end on any machine. */
export class Budget {
  constructor(
    public left: number,
    private readonly onSpend: (states: number) => unknown,
  ) {}

  /** At most that many, which count against this one too. */
  share(states: number): Budget {
    return new Budget(Math.min(states, this.left), (spent) => this.spend(spent));
  }

  spend(states: number): boolean {
    if (this.left <= 0) return false;
    this.left -= states;
    this.onSpend(states);
    return true;
  }
}

/** A state of a core with more steps and slots than this costs more time and memory, and counts as several. */
const ORDINARY_SIZE = 400;

export function stateCost({ space, transitions }: Quest): number {
  const queries = transitions.reduce((sum, { checks, rules }) => sum + checks.length + rules.length, 0);
  return Math.max(1, (transitions.length + 4 * space.start.length + 4 * queries) / ORDINARY_SIZE);
}

/** A walk from the start, one step at a time. */
export class Walk {
  readonly state: Packed;
  readonly truth: Uint8Array;
  readonly path: Transition[] = [];

  constructor(private readonly quest: Quest) {
    this.state = quest.space.start.slice();
    this.truth = quest.space.truthOf(this.state, new Uint8Array(quest.space.factCount));
  }

  get arrived(): boolean {
    return allTrue(this.quest.goal, this.truth);
  }

  take(transition: Transition): boolean {
    const { space, rules } = this.quest;
    if (!allTrue(transition.needs, this.truth) || !space.advance(transition, this.state, rules)) return false;
    space.updateTruth(transition, this.state, this.truth);
    this.path.push(transition);
    return true;
  }
}
