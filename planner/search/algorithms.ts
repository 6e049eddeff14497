import { type Budget, type Outcome, type Path, type Quest, stateCost, Walk } from './quest.ts';
import { RelaxedPlanner } from './relaxed.ts';
import { allTrue } from './space.ts';
import { Visited } from './visited.ts';

/** Follows relaxed plans as far as they go, with no going back. Most cores on a host need no more. */
export function dive(quest: Quest, budget: Budget): Path | undefined {
  const relaxed = new RelaxedPlanner(quest);
  const walk = new Walk(quest);
  const visited = new Visited(walk.state.length);
  let [best, stalls] = [Number.POSITIVE_INFINITY, 0];
  while (!walk.arrived) {
    const plan = relaxed.plan(walk.state, walk.truth);
    if (!plan || visited.add(walk.state) < 0) return undefined;
    [best, stalls] = plan.length < best ? [plan.length, 0] : [best, stalls + 1];
    if (stalls > MOST_STALLS) return undefined;
    for (const transition of relaxed.inOrder(plan)) if (walk.take(transition) && !budget.spend(1)) return undefined;
  }
  return walk.path;
}

const MOST_STALLS = 8;

/** First in, first out among entries of the same whole-number priority. An entry is two numbers. */
class Frontier {
  size = 0;
  private readonly buckets: { items: number[]; next: number }[] = [];
  private lowest = 0;

  push(priority: number, state: number, step: number): void {
    this.buckets[priority] ??= { items: [], next: 0 };
    this.buckets[priority].items.push(state, step);
    if (this.size++ === 0 || priority < this.lowest) this.lowest = priority;
  }

  pop(): [state: number, step: number] {
    for (; ; this.lowest++) {
      const bucket = this.buckets[this.lowest];
      if (!bucket || bucket.next === bucket.items.length) continue;
      this.size--;
      bucket.next += 2;
      return [bucket.items[bucket.next - 2] ?? 0, bucket.items[bucket.next - 1] ?? 0];
    }
  }
}

/** How many turns the steps of relaxed plans get to themselves after each gain. */
const BOOST = 1000;

/**
 * Best first by the length of the relaxed plan. Given a plan to beat, it weighs the steps taken too, and
 * its `none` proves nothing.
 */
export function guided(quest: Quest, budget: Budget, shorterThan?: number): Outcome {
  const { space, transitions, goal, rules } = quest;
  const relaxed = new RelaxedPlanner(quest);
  const visited = new Visited(space.start.length);
  const [all, helpful] = [new Frontier(), new Frontier()];
  const truth = new Uint8Array(space.factCount);
  const state = space.start.slice();
  const cost = stateCost(quest);
  let [best, credit] = [Number.POSITIVE_INFINITY, 0];
  for (let number = visited.add(state); ; ) {
    if (number >= 0) {
      if (allTrue(goal, space.truthOf(state, truth))) return visited.pathTo(number);
      if (!budget.spend(cost)) return 'spent';
      const depth = visited.depths[number] ?? 0;
      const plan = depth + 1 < (shorterThan ?? Number.POSITIVE_INFINITY) ? relaxed.plan(state, truth) : undefined;
      if (plan) {
        if (plan.length < best) [best, credit] = [plan.length, shorterThan ? credit : BOOST];
        const priority = shorterThan ? 2 * depth + 3 * plan.length : plan.length;
        for (const step of relaxed.inOrder(plan))
          if (allTrue(step.needs, truth)) helpful.push(priority, number, step.number);
        for (const step of transitions) if (allTrue(step.needs, truth)) all.push(priority, number, step.number);
      }
    }
    if (all.size === 0) return 'none';
    const isHelpful = helpful.size > 0 && credit > 0;
    credit = isHelpful ? credit - 1 : Math.max(credit, 1);
    const [parent, step] = (isHelpful ? helpful : all).pop();
    const transition = space.transitions[step];
    state.set(visited.state(parent));
    number = transition && space.advance(transition, state, rules) ? visited.add(state, parent, transition) : -1;
  }
}

/** Breadth first, so the plan is a shortest one. Without a heuristic, a state costs little. */
export function sweep(quest: Quest, budget: Budget, shorterThan = Number.POSITIVE_INFINITY): Outcome {
  const { space, transitions, goal, rules } = quest;
  const visited = new Visited(space.start.length);
  const truth = new Uint8Array(space.factCount);
  const next = space.start.slice();
  const cost = stateCost(quest);
  const wanted = new Set(goal);
  const mostAtOnce = transitions.reduce(
    (most, { adds }) => Math.max(most, adds.filter((f) => wanted.has(f)).length),
    1,
  );
  for (let number = visited.add(next); number < visited.size; number++) {
    const state = visited.state(number);
    space.truthOf(state, truth);
    let unmet = 0;
    for (const fact of goal) unmet += 1 - (truth[fact] ?? 0);
    if ((visited.depths[number] ?? 0) + Math.ceil(unmet / mostAtOnce) >= shorterThan) continue;
    if (unmet === 0) return visited.pathTo(number);
    for (const transition of transitions) {
      if (!allTrue(transition.needs, truth)) continue;
      next.set(state);
      if (!space.advance(transition, next, rules) || visited.add(next, number, transition) < 0) continue;
      if (!budget.spend(cost)) return 'spent';
    }
  }
  return 'none';
}

/** Takes out each step that the plan can do without, along with the later ones that only it made possible. */
export function withoutNeedless(quest: Quest, path: Path): Path {
  let kept = path;
  for (let place = 0; place < kept.length; ) {
    const walk = new Walk(quest);
    for (const [at, transition] of kept.entries()) if (at !== place) walk.take(transition);
    if (walk.arrived) kept = walk.path;
    else place++;
  }
  return kept;
}
