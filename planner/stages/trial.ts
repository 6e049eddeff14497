import type { Goal } from '../../core/goal.ts';
import { formatAddress, Unknown } from '../../core/state.ts';
import type { Agenda, Move } from '../goals/agenda.ts';
import type { AidTarget, Target } from '../goals/targets.ts';
import { clausesOf } from '../ground/terms.ts';
import { isSilence } from '../model/probe.ts';
import { holds, OBSERVED, type Thing, type World } from '../model/world.ts';
import { isUnmet } from '../search/cores.ts';
import type { Failure } from '../search/failure.ts';
import { solve } from '../search/solve.ts';
import { type Draft, draftsOf, isIrreversible } from '../steps/draft.ts';
import { orderOf } from '../steps/order.ts';

/** Why a goal is decided later, and what it waits for. */
export interface Wait {
  /** As a clause. */
  readonly reason: string;
  /** The last step that writes one of these; without them, the last that disturbs anything. */
  readonly things?: readonly Thing[];
}

/** A plan for all that can be planned now, as if no step disturbed anything. */
export interface Trial {
  readonly agenda: Agenda;
  readonly failures: readonly Failure[];
  /** The goals that cannot even be tried until more of the host can be seen. */
  readonly waits: ReadonlyMap<Goal, Wait>;
  drafts(): readonly Draft[];
}

/** How deep the `needs` of systems may nest. */
const MOST_LAYERS = 8;
/** A longer plan's undos are inferred only once. */
const MOST_STEPS_REVIEWED = 500;

export function trialOf(whole: Agenda, budget: number): Trial {
  const waits = new Map<Goal, Wait>();
  let agenda = whole;
  for (let layer = 0; ; layer++) {
    const { moves, failures } = solve(agenda, budget);
    const aids: AidTarget[] = [];
    const waiting = new Set<Target>();
    for (const failure of layer < MOST_LAYERS ? failures : []) {
      const found = aidsFor(whole.world, failure);
      const [first] = found;
      if (!first) continue;
      aids.push(...found);
      for (const target of failure.targets) {
        waiting.add(target);
        if (target.goal) waits.set(target.goal, { reason: first.wait, things: found.map(({ thing }) => thing) });
      }
    }
    // What is being taken back, and is needed to see something else, goes back after that.
    const aided = new Map(aids.map((aid) => [aid.thing, aid]));
    for (const target of aided.size > 0 ? agenda.wanted : []) {
      const aid = aided.get(target.thing);
      if (!aid || target.kind !== 'goal' || !target.goal.restores || !contradicts(target, aid)) continue;
      waiting.add(target);
      waits.set(target.goal, { reason: `${formatAddress(aid.goal)} needs it first`, things: [target.thing] });
    }
    if (aids.length > 0) {
      agenda = agenda.wanting([...agenda.wanted.filter((target) => !waiting.has(target)), ...aids]);
      continue;
    }
    let drafts: readonly Draft[] | undefined;
    const solved = agenda;
    return { agenda, failures, waits, drafts: () => (drafts ??= mostReversible(solved, moves)) };
  }
}

/** Whether the goal is content with something that the aid must change. */
function contradicts(goal: Target, aid: AidTarget): boolean {
  const changing = new Set(aid.facts.filter((fact) => !holds(fact, OBSERVED)).map(({ slot }) => slot));
  return goal.facts.some((fact) => changing.has(fact.slot) && holds(fact, OBSERVED));
}

/** A step with no way back goes as late as it can. By then other steps may have made one, so it is looked for again. */
function mostReversible(agenda: Agenda, moves: readonly Move[]): Draft[] {
  const drafts = draftsOf(agenda, moves);
  const stuck = drafts.filter(isIrreversible);
  const mayInfer = stuck.some(({ move }) => move.shape.action.definition.undo === undefined);
  if (!mayInfer || drafts.length > MOST_STEPS_REVIEWED) return drafts;
  const order = [...orderOf(agenda, drafts, true).keys()];
  const isOvertaken = stuck.some((draft) =>
    order.slice(0, order.indexOf(draft)).some(({ place }) => place > draft.place),
  );
  if (!isOvertaken) return drafts;
  const again = draftsOf(
    agenda,
    order.map(({ move }) => move),
  );
  return again.filter(isIrreversible).length < stuck.length ? again : drafts;
}

/** What must be brought about so that the state in the way can be observed. None if it is so already. */
function aidsFor(world: World, failure: Failure): (AidTarget & { readonly wait: string })[] {
  const goal = failure.targets.find((target) => target.goal)?.goal;
  if (!goal) return [];
  if (failure.kind === 'open') {
    return failure.things.map((thing) => {
      const wait = `some fields of ${formatAddress(thing)} are unknown until it exists`;
      const reason = thing === world.thing(goal) ? `role ${goal.role} declares it` : `${formatAddress(goal)} needs it`;
      return { kind: 'aid', goal, thing, facts: thing.facts({}), reason, wait };
    });
  }
  const hidden = unknownIn(failure);
  if (hidden?.unknown.cause !== 'needs') return [];
  const aids = clausesOf(world.systems.get(hidden.system)?.definition.needs ?? {}, {}).map((clause) => {
    const thing = world.thing(clause);
    const reason = `${hidden.system} cannot be observed without it`;
    const wait = `${hidden.system} cannot be observed until ${formatAddress(thing)} is ready`;
    return { kind: 'aid' as const, goal, thing, facts: thing.facts(clause.fields), reason, wait };
  });
  world.requireObserved();
  return aids.filter(isUnmet);
}

/** The state that could not be seen, where that is what is in the way. */
export function unknownIn(failure: Failure): { system: string; key?: string; unknown: Unknown } | undefined {
  if (failure.kind !== 'blocked') return undefined;
  const { end } = failure;
  if (end.cause === 'test') {
    const answer = end.test.probe.ask(OBSERVED);
    return isSilence(answer) && answer.cause === 'unknown' ? answer : undefined;
  }
  const banned = end.cause === 'no_step' ? end.obstacles.find((obstacle) => obstacle.cause === 'unknown') : undefined;
  const { system, key, observed } = banned && 'thing' in banned ? banned.thing : end.fact.slot.thing;
  return observed instanceof Unknown ? { system, key, unknown: observed } : undefined;
}
