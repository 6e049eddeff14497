import type { Quest } from './quest.ts';
import type { Packed, Transition } from './space.ts';

const UNREACHED = -2;
const HOLDS = -1;

/** Plans as if no step undid anything: quick, and a good guess at what is left to do. */
export class RelaxedPlanner {
  private readonly users: number[][];
  private readonly free: number[] = [];
  private readonly needCounts: Int32Array;
  private readonly lacking: Int32Array;
  /** For each fact, the step that first gives it. */
  private readonly supporters: Int32Array;
  private readonly queue: Int32Array;
  private readonly isWanted: Uint8Array;
  private readonly chosenIn: Int32Array;
  private readonly firedAt: Int32Array;
  private readonly wantedCount: number;
  private round = 0;

  constructor(private readonly quest: Quest) {
    const { transitions, space, goal, hints } = quest;
    this.users = Array.from({ length: space.factCount }, () => []);
    for (const [step, { needs }] of transitions.entries()) {
      for (const fact of needs) this.users[fact]?.push(step);
      if (needs.length === 0) this.free.push(step);
    }
    this.needCounts = Int32Array.from(transitions, ({ needs }) => needs.length);
    this.lacking = new Int32Array(transitions.length);
    this.chosenIn = new Int32Array(transitions.length);
    this.firedAt = new Int32Array(space.transitions.length);
    this.supporters = new Int32Array(space.factCount);
    this.queue = new Int32Array(space.factCount);
    this.isWanted = new Uint8Array(space.factCount);
    const wanted = new Set([...goal, ...[...hints.values()].flat()]);
    for (const fact of wanted) this.isWanted[fact] = 1;
    this.wantedCount = wanted.size;
  }

  /** Undefined where the goal is out of reach even so, which makes the state a dead end. */
  plan(state: Packed, truth: Uint8Array): Transition[] | undefined {
    const { supporters, chosenIn, quest } = this;
    this.explore(truth);
    if (quest.goal.some((fact) => supporters[fact] === UNREACHED)) return undefined;
    const round = ++this.round;
    const chosen: Transition[] = [];
    const open = [...quest.goal];
    for (let fact = open.pop(); fact !== undefined; fact = open.pop()) {
      const step = supporters[fact] ?? HOLDS;
      const transition = step >= 0 && chosenIn[step] !== round ? quest.transitions[step] : undefined;
      if (!transition) continue;
      chosenIn[step] = round;
      chosen.push(transition);
      for (const need of transition.needs) open.push(need);
      const hints = transition.checks.length > 0 ? quest.hints.get(transition) : undefined;
      if (hints && !transition.checks.every((check) => check(state))) for (const hint of hints) open.push(hint);
    }
    return chosen;
  }

  /** The steps of the last plan, each after those that give what it needs. */
  inOrder(plan: readonly Transition[]): Transition[] {
    return plan.toSorted((a, b) => (this.firedAt[a.number] ?? 0) - (this.firedAt[b.number] ?? 0));
  }

  private explore(truth: Uint8Array): void {
    const { supporters, queue, lacking, isWanted, users, firedAt } = this;
    const { transitions } = this.quest;
    let [end, left, clock] = [0, this.wantedCount, 0];
    for (let fact = 0; fact < truth.length; fact++) {
      supporters[fact] = truth[fact] ? HOLDS : UNREACHED;
      if (!truth[fact]) continue;
      queue[end++] = fact;
      left -= isWanted[fact] ?? 0;
    }
    const fire = (step: number): void => {
      const transition = transitions[step];
      if (!transition) return;
      firedAt[transition.number] = clock++;
      for (const fact of transition.adds) {
        if (supporters[fact] !== UNREACHED) continue;
        supporters[fact] = step;
        queue[end++] = fact;
        left -= isWanted[fact] ?? 0;
      }
    };
    lacking.set(this.needCounts);
    for (const step of this.free) fire(step);
    for (let next = 0; next < end && left > 0; next++) {
      for (const step of users[queue[next] ?? 0] ?? []) {
        lacking[step] = (lacking[step] ?? 0) - 1;
        if (lacking[step] === 0) fire(step);
      }
    }
  }
}
