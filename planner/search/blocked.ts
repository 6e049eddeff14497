import { entry } from '../../core/collections.ts';
import { operatorsOf } from '../../core/conditions.ts';
import { Unknown } from '../../core/state.ts';
import { type Move, requirerOf } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import { establishes, passes } from '../ground/op.ts';
import { type Fact, OBSERVED, type Slot, type Thing } from '../model/world.ts';
import type { Closure } from './closure.ts';
import type { DeadEnd, Failure, Link } from './failure.ts';
import { Reach } from './reach.ts';

/** Why each of these targets is out of reach: one failure for each dead end, with all the targets that lead there. */
export function blockedFailures(closure: Closure, targets: readonly Target[]): Failure[] {
  if (targets.length === 0) return [];
  const needed = new Set([...closure.moves].flatMap((move) => move.needs.filter((fact) => !requirerOf(move, fact))));
  const hopeful = new Reach(closure, (fact) => needed.has(fact) || !hasWriter(closure, fact));
  const isOpen = (target: Target): boolean => target.facts.every((fact) => hopeful.has(fact));
  const tracer = new Tracer(closure, hopeful);
  const failures: Failure[] = [];
  const madeFirst = new Map<Fact, readonly Thing[]>();
  for (const target of targets) {
    if (isOpen(target))
      failures.push({ kind: 'open', targets: [target], things: assumedThings(hopeful, target, madeFirst) });
    else tracer.trace(target);
  }
  return [...failures, ...tracer.failures()];
}

function hasWriter(closure: Closure, fact: Fact): boolean {
  return closure.grounder.seedsOf(fact).some(({ moves }) => moves.size > 0);
}

/** The nearest resources on whose open fields the target's way depends. */
function assumedThings(reach: Reach, target: Target, known: Map<Fact, readonly Thing[]>): Thing[] {
  const things = new Set<Thing>();
  const facts = new Set(target.facts);
  for (const fact of facts) {
    const found = reach.assumed.has(fact) ? [fact.slot.thing] : known.get(fact);
    for (const thing of found ?? []) things.add(thing);
    if (!found) for (const need of reach.firstBy.get(fact)?.needs ?? []) facts.add(need);
  }
  for (const fact of target.facts) known.set(fact, [...things]);
  return [...things];
}

interface Trail {
  readonly link: Link;
  readonly above: Trail | undefined;
}

interface Found {
  readonly end: DeadEnd;
  readonly trail: Trail | undefined;
  readonly targets: Set<Target>;
  readonly alike: Set<Thing>;
}

/** Walks from facts that are out of reach down the likeliest steps. It visits each fact once for all targets. */
class Tracer {
  private readonly found = new Map<unknown, Found>();
  /** A dead end that the fact leads to. */
  private readonly ends = new Map<Fact, Found>();

  constructor(
    private readonly closure: Closure,
    private readonly reach: Reach,
  ) {}

  failures(): Failure[] {
    const proved = this.closure.grounder.complete;
    return [...this.found.values()].map(({ end, trail, targets, alike }) => {
      const chain: Link[] = [];
      for (let at = trail; at; at = at.above) chain.push(at.link);
      return { kind: 'blocked', targets: [...targets], chain: chain.reverse(), end, proved, alike: [...alike] };
    });
  }

  trace(target: Target): void {
    const begun = new Set<Fact>();
    const stack = this.lacking(target.facts).map((fact) => ({ fact, trail: undefined as Trail | undefined }));
    stack.reverse();
    for (let next = stack.pop(); next; next = stack.pop()) {
      const { fact, trail } = next;
      const isPending = (each: Fact): boolean => begun.has(each) && !this.ends.has(each);
      const way =
        this.ends.get(fact) ?? (isPending(fact) ? { fact, cause: 'circle' as const } : this.wayTo(fact, isPending));
      begun.add(fact);
      if ('needs' in way) {
        const below = { link: { fact, move: way }, above: trail };
        for (const need of this.lacking(way.needs).reverse()) stack.push({ fact: need, trail: below });
        continue;
      }
      const found =
        'end' in way
          ? way
          : entry(this.found, identityOf(way), () => ({
              end: way,
              trail,
              targets: new Set<Target>(),
              alike: new Set<Thing>(),
            }));
      if ('cause' in way && way.cause === 'unknown' && fact.slot.thing !== found.end.fact.slot.thing) {
        found.alike.add(fact.slot.thing);
      }
      found.targets.add(target);
      this.ends.set(fact, found);
      for (let at = trail; at && this.ends.get(at.link.fact) === undefined; at = at.above)
        this.ends.set(at.link.fact, found);
    }
  }

  /** Of a resource that cannot exist, nothing else is worth saying; nor of a whole set, after one of its elements. */
  private lacking(facts: readonly Fact[]): Fact[] {
    const lacking = facts.filter((fact) => !this.reach.has(fact));
    const firsts = new Map<Slot, Fact>();
    for (const fact of lacking)
      if (!fact.slot.isSet || !firsts.has(fact.slot) || operatorsOf(fact.condition)?.$exact === undefined)
        firsts.set(fact.slot, fact);
    return lacking.filter((fact) => {
      const { slot } = fact;
      if (slot === slot.thing.exists) return !this.isMadeByField(fact, lacking);
      const isImplied = slot.isSet && operatorsOf(fact.condition)?.$exact !== undefined && firsts.get(slot) !== fact;
      const existence = firsts.get(slot.thing.exists);
      return !isImplied && (!existence || this.isMadeByField(existence, lacking));
    });
  }

  /** Whether only one of its fields says which action makes the resource. */
  private isMadeByField(existence: Fact, facts: readonly Fact[]): boolean {
    const movesFor = (fact: Fact): Move[] => this.closure.grounder.seedsOf(fact).flatMap(({ moves }) => [...moves]);
    const makes = (fact: Fact): boolean => movesFor(fact).some((move) => !move.needs.includes(existence));
    const { thing } = existence.slot;
    return !makes(existence) && facts.some((fact) => fact.slot.thing === thing && makes(fact));
  }

  private wayTo(fact: Fact, isPending: (fact: Fact) => boolean): Move | DeadEnd {
    if (fact.slot.thing.observed instanceof Unknown) return { fact, cause: 'unknown' };
    const seeds = this.closure.grounder.seedsOf(fact);
    const obstacles = seeds.flatMap((seed) => seed.obstacles);
    const scored = seeds
      .flatMap((seed) => [...seed.moves])
      .map((move) => {
        const lacking = this.lacking(move.needs);
        return {
          move,
          circles: Number(lacking.some(isPending)),
          gain: move.achieves.flatMap((target) => target.facts).filter((each) => establishes(move, each)).length,
          remakes: lacking.filter(({ slot }) => slot.thing === fact.slot.thing).length,
          lacks: lacking.length + this.reach.stuckTests(move).length,
        };
      })
      .sort((a, b) => a.circles - b.circles || a.remakes - b.remakes || b.gain - a.gain || a.lacks - b.lacks);
    const [best] = scored;
    const isBanned = obstacles.some(
      (obstacle) =>
        'op' in obstacle &&
        // Why the harmless step is refused says more than that a destructive one is ruled out.
        obstacle.cause !== 'destroys' &&
        obstacle.op.subject === fact.slot.thing &&
        obstacle.op.needs.every((f) => this.reach.has(f)) &&
        obstacle.op.tests.every((test) => passes(test, OBSERVED)),
    );
    if (!best || isBanned) return { fact, cause: 'no_step', obstacles };
    const [test] = this.reach.stuckTests(best.move);
    return test && this.lacking(best.move.needs).length === 0
      ? { fact, cause: 'test', move: best.move, test }
      : best.move;
  }
}

/** Resources that are unknown for the same reason make one problem, and so does a query that does not end. */
function identityOf(end: DeadEnd): unknown {
  const { system, observed } = end.fact.slot.thing;
  if (end.cause === 'unknown' && observed instanceof Unknown) return `${system}:${observed.reason}`;
  if (end.cause !== 'test') return end.fact;
  return end.test.probe.wasStopped ? end.test.probe.query : end.move;
}
