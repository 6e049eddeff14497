import { type Agenda, isDrastic, isMove, type Move, type Rule } from '../goals/agenda.ts';
import type { GoalTarget, Target } from '../goals/targets.ts';
import { type GroundContext, likelyOps } from '../ground/achievers.ts';
import { establishes, passes } from '../ground/op.ts';
import { State, type Write, withEffects, writesOf } from '../model/state.ts';
import { meets, Open } from '../model/values.ts';
import { type Fact, holds, type Slot, type Thing } from '../model/world.ts';

interface DirectResult {
  /** Those that it was given, then its own. */
  readonly moves: readonly Move[];
  /** The targets that take more than a plain chain of steps. */
  readonly hard: readonly Target[];
  /** For hard targets, the first fact on their likeliest way for which it found no step at all. */
  readonly culprits: ReadonlyMap<Target, Fact>;
  /** The targets for which it took a longer way, with another left untried. */
  readonly doubtful: readonly Target[];
}

interface Candidate {
  readonly move: Move;
  /** How many unmet facts of goals it meets, how many it needs, and how many fields it changes unasked. */
  readonly gain: number;
  readonly needs: number;
  readonly writes: number;
  /** A later candidate meets as much. */
  readonly hasRival: boolean;
}

/** Yields each fact that it needs first, and is told whether that came about. */
type Attempt = Generator<Fact, boolean, boolean>;

/**
 * Meets targets one after another by chaining backwards, in time linear in the steps. It takes only steps that
 * interfere with nothing: each field is set once, and only towards its goal.
 */
export class DirectPlanner {
  private readonly state: State;
  private readonly context: GroundContext;
  private readonly moves: Move[] = [];
  private readonly binding: Set<Rule>;
  /** How to take back what the current target has done so far. */
  private trail: (() => void)[] = [];
  /** Facts that are being worked on, or have failed once, each with its culprit. */
  private readonly barred = new Map<Fact, Fact | undefined>();
  private culprit: Fact | undefined;
  private hadChoice = false;

  constructor(private readonly agenda: Agenda) {
    this.state = State.forPlan(agenda.world);
    this.context = agenda.context(this.state, false);
    this.binding = new Set(agenda.rules.filter((rule) => rule.heldAtStart));
  }

  /** Goes on from where `prefix` leaves the host. */
  plan(prefix: readonly Move[], targets: readonly Target[]): DirectResult {
    for (const move of prefix) this.commit(move, writesOf(move.effects, this.state));
    const hard: Target[] = [];
    const doubtful: Target[] = [];
    const culprits = new Map<Target, Fact>();
    for (const target of targets) {
      if (target.facts.every((fact) => this.isMet(fact))) continue;
      this.trail = [];
      this.hadChoice = false;
      this.blame(undefined);
      if (!this.run(this.meetAll(target.facts))) {
        this.rewind(0);
        hard.push(target);
        if (this.culprit) culprits.set(target, this.culprit);
      } else if (this.hadChoice) doubtful.push(target);
    }
    return { moves: this.moves, hard, culprits, doubtful };
  }

  private blame(culprit: Fact | undefined): void {
    this.culprit = culprit;
  }

  /** Runs attempts on a stack of its own: a chain may be far deeper than the call stack. */
  private run(root: Attempt): boolean {
    const stack = [root];
    let outcome = true;
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.next(outcome);
      if (next.done) {
        outcome = next.value;
        stack.pop();
      } else if (this.barred.has(next.value)) {
        outcome = false;
        this.blame(this.culprit ?? this.barred.get(next.value));
      } else stack.push(this.meet(next.value));
    }
    return outcome;
  }

  private *meetAll(facts: readonly Fact[]): Attempt {
    for (let place = 0, fact = facts[0]; fact; fact = facts[++place]) {
      const { culprit } = this;
      if (this.isMet(fact) || (yield fact)) continue;
      // It may take one of a resource's fields to say which action makes it.
      if (fact.slot.field !== 'exists' || facts[place + 1]?.slot.thing !== fact.slot.thing) return false;
      this.blame(culprit);
    }
    return facts.every((fact) => this.isMet(fact));
  }

  private *meet(fact: Fact): Attempt {
    const earlier = this.culprit;
    let isTried = false;
    this.barred.set(fact, undefined);
    this.blame(undefined);
    for (const { move, hasRival } of this.candidates(fact)) {
      isTried = true;
      const mark = this.trail.length;
      const before = this.moves.length;
      const isReady = yield* this.meetAll(move.needs);
      if (isReady && (holds(fact, this.state) || this.take(move))) {
        this.hadChoice ||= this.moves.length > before + 1 && hasRival;
        this.barred.delete(fact);
        this.blame(earlier);
        return true;
      }
      this.rewind(mark);
    }
    const culprit = isTried ? this.culprit : fact;
    this.barred.set(fact, culprit);
    this.blame(earlier ?? culprit);
    return false;
  }

  /** What is unobserved counts as met, so that the rest of the batch is found. */
  private isMet(fact: Fact): boolean {
    return holds(fact, this.state) || !fact.slot.thing.observed;
  }

  /** Best first: it meets most, needs least, and does least besides. One that cannot be bettered ends the looking. */
  private *candidates(fact: Fact): Generator<Candidate> {
    const goal = this.agenda.declared.get(fact.slot.thing);
    const most = goal ? this.countUnmet(goal.facts) : Number.POSITIVE_INFINITY;
    const others: Candidate[] = [];
    for (const op of likelyOps(fact, this.context)) {
      const move = this.agenda.admit(op);
      if (!isMove(move)) continue;
      const candidate = this.rate(move, fact.slot.thing, goal);
      if (candidate.gain >= most && candidate.needs + candidate.writes === 0) yield candidate;
      else others.push(candidate);
    }
    others.sort(
      (a, b) => b.gain - a.gain || a.needs - b.needs || a.writes - b.writes || a.move.shape.rank - b.move.shape.rank,
    );
    for (const [place, each] of others.entries()) yield { ...each, hasRival: others[place + 1]?.gain === each.gain };
  }

  private rate(move: Move, thing: Thing, goal: GoalTarget | undefined): Candidate {
    let gain = 0;
    for (const { facts } of move.achieves) {
      for (const fact of facts) if (!this.isMet(fact) && establishes(move, fact)) gain++;
    }
    const unasked = move.effects.filter(
      ({ slot }) => slot.thing === thing && goal?.goal.fields[slot.field] === undefined,
    );
    const writes = writesOf(unasked, this.state).filter(
      ({ before, after }) => !(before instanceof Open || after instanceof Open),
    );
    return { move, gain, needs: this.countUnmet(move.needs), writes: writes.length, hasRival: false };
  }

  private countUnmet(facts: readonly Fact[]): number {
    let unmet = 0;
    for (const fact of facts) if (!this.isMet(fact)) unmet++;
    return unmet;
  }

  private take(move: Move): boolean {
    const writes = writesOf(move.effects, this.state);
    if (isDrastic(move) || !writes.every((write) => this.isHarmless(write))) return false;
    if (!move.tests.every((test) => passes(test, this.state))) return false;
    const keepsRules = [...this.binding].every(({ probe }) =>
      [...move.moments, move.effects].every(
        (effects) => !effects.some(({ slot }) => probe.covers(slot)) || probe.holds(withEffects(this.state, effects)),
      ),
    );
    if (keepsRules) this.commit(move, writes);
    return keepsRules;
  }

  private isHarmless({ slot, before, after }: Write): boolean {
    if (!slot.isSet && this.state.wasWritten(slot)) return false;
    if (this.agenda.restoreOf(slot)) return false;
    for (const target of this.agenda.on(slot.thing)) {
      for (const fact of target.facts) {
        if (fact.slot !== slot || meets(after, fact.condition, slot.isSet)) continue;
        if (!slot.isSet || meets(before, fact.condition, true)) return false;
      }
    }
    return true;
  }

  private commit(move: Move, writes: readonly Write[]): void {
    const { state, binding } = this;
    const rewritten = writes.filter(({ slot }) => state.wasWritten(slot));
    for (const { slot, after } of writes) state.set(slot, after);
    const touches = (covers: (slot: Slot) => boolean): boolean => writes.some(({ slot }) => covers(slot));
    const bound = this.agenda.rules.filter(
      (rule) => !binding.has(rule) && touches((slot) => rule.probe.covers(slot)) && rule.probe.holds(state),
    );
    for (const rule of bound) binding.add(rule);
    this.moves.push(move);
    this.trail.push(() => {
      this.moves.pop();
      for (const rule of bound) binding.delete(rule);
      for (const { slot } of writes) state.reset(slot);
      for (const { slot, before } of rewritten) state.set(slot, before);
    });
  }

  private rewind(mark: number): void {
    while (this.trail.length > mark) this.trail.pop()?.();
  }
}
