import type { Problem } from '../../core/diagnostics.ts';
import { sourceOf } from '../../core/goal.ts';

import { formatAddress } from '../../core/state.ts';
import type { Move } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import { passes, type Test } from '../ground/op.ts';
import { State, withEffects } from '../model/state.ts';
import { type Fact, holds, OBSERVED } from '../model/world.ts';
import type { Conflict, Link } from '../search/failure.ts';
import { chainLines, wantText } from './chain.ts';

import { listText, opText, roleText, sentence, toBe } from './phrases.ts';
import type { Remedies } from './remedies.ts';
import { changesOf, queryLine, spareHint, type TestStory, testStory, witnessText } from './tests.ts';

const MOST_MEMBERS_SHOWN = 40;

/** How the most direct way goes wrong. It shows the conflict; the exhausted search is what proves it. */
interface Snag {
  readonly lines: readonly string[];
  readonly guard?: { readonly move: Move; readonly test: Test; readonly story: TestStory };
}

export function conflictProblem(conflict: Conflict, remedies: Remedies): Problem {
  const { members, rules, isMinimal } = conflict;
  const declared = members.flatMap(({ goal }) => goal ?? []);
  const goals = [...new Set(declared.map(formatAddress))];
  const kept = new Set(conflict.facts);
  const factsOf = (target: Target): Fact[] =>
    target.facts
      .filter((fact) => kept.has(fact))
      .sort((a, b) => Number(a.slot.field === 'exists') - Number(b.slot.field === 'exists'));
  const names = [...goals, ...rules.map(({ invariant }) => `the invariant "${invariant.name}"`)];
  const isAlone = names.length === 1;
  const snag = rivalryOf(conflict) ?? snagOf(conflict);
  const wishes = [
    ...members.flatMap((target) =>
      factsOf(target)
        .filter(({ slot }, place) => place === 0 || slot.field !== 'exists')
        .map((fact) => wantText(target, fact)),
    ),
    ...rules.map(
      ({ invariant }) =>
        `${roleText(invariant)} wants "${invariant.name}" to hold throughout: ${invariant.query.text.trim()}`,
    ),
  ];
  const story = snag?.guard?.story;
  const refusal = story?.isOwn && story.verdict;
  return {
    kind: isAlone ? 'precondition' : 'conflict',
    message: isAlone
      ? sentence(`${names[0]} cannot be met: ${refusal || 'no order of the possible steps reaches it'}`)
      : `${listText(names)} conflict: no plan meets ${names.length === 2 ? 'both' : 'them all'}.`,
    sources: [
      ...members.flatMap((target) =>
        target.goal ? [sourceOf(target.goal, factsOf(target)[0]?.slot.field ?? 'exists')] : [],
      ),
      ...rules.map(({ invariant }) => invariant.source),
    ].slice(0, MOST_MEMBERS_SHOWN),
    details: [
      ...wishes.slice(0, MOST_MEMBERS_SHOWN),
      ...(snag?.lines ?? []),
      `Every other way was tried too.${isAlone ? '' : isMinimal ? ' Without any one of these, the rest have a plan.' : ' A smaller set may conflict as well: the budget ran out in looking for one.'}`,
    ],
    hint: hintOf(conflict, snag, isAlone, remedies),
    goals,
  };
}

function hintOf(conflict: Conflict, snag: Snag | undefined, isAlone: boolean, remedies: Remedies): string {
  const { drop, isEnough, followsOthers, members, rules } = conflict;
  const goals = members.flatMap(({ goal }) => goal ?? []);
  const dropping = `Drop or change the goal on ${formatAddress(drop.goal ?? drop.thing)}${rules.length > 0 ? ', or relax the invariant' : ''}.`;
  const without = followsOthers ? 'that goal and those of the problems above' : 'that goal';
  const fallback =
    isEnough && !isAlone ? `${dropping} Checked: without ${without}, the others here have a plan.` : dropping;
  const restore = members.find((member) => member.kind === 'restore')?.facts[0];
  if (!snag?.guard)
    return restore
      ? `${fallback} A goal on the ${restore.slot.field} of ${formatAddress(restore.slot.thing)} lets a plan leave that changed.`
      : fallback;
  const { move, test } = snag.guard;
  const spare = spareHint(move, test, goals, remedies);
  if (spare) return spare;
  const { witness } = snag.guard.story;
  const result = isAlone && remedies.check(changesOf(witness), goals);
  return result ? `First ${witnessText(witness)}, by a goal or by hand. ${result}` : fallback;
}

/** Two steps that each make the other's guard false, as when two goals want the same port. */
function rivalryOf({ facts, reach }: Conflict): Snag | undefined {
  const ways = facts.slice(0, MOST_MEMBERS_SHOWN).flatMap((fact): Link[] => {
    const move = holds(fact, OBSERVED) ? undefined : reach.firstBy.get(fact);
    return move && move.tests.length > 0 ? [{ fact, move }] : [];
  });
  for (const [place, { fact, move }] of ways.entries()) {
    for (const rival of ways.slice(place + 1)) {
      const test = rival.move === move ? undefined : guardSpoiledBy(rival.move, move);
      if (!test || !guardSpoiledBy(move, rival.move)) continue;
      return {
        lines: [
          `Getting ${toBe(fact)} takes ${opText(move)}, and getting ${toBe(rival.fact)} takes ${opText(rival.move)}.`,
          'Whichever goes first, the guard of the other is then false.',
          queryLine(test),
        ],
      };
    }
  }
  return undefined;
}

/** What is in the guard's way already is supposed gone, as other steps may see to that. */
function guardSpoiledBy(rival: Move, move: Move): Test | undefined {
  return move.tests.find((test) => {
    if (test.gives || !rival.effects.some(({ slot }) => test.probe.covers(slot))) return false;
    const state = new State();
    if (!passes(test, state)) for (const { slot, value } of testStory(move, test).witness) state.set(slot, value);
    return passes(test, state) && !passes(test, withEffects(state, rival.effects));
  });
}

function snagOf(conflict: Conflict): Snag | undefined {
  for (const target of conflict.members) {
    for (const fact of target.facts) {
      const snag = conflict.facts.includes(fact) ? snagOnTheWay(conflict, target, fact) : undefined;
      if (snag) return snag;
    }
  }
  return undefined;
}

function snagOnTheWay(conflict: Conflict, target: Target, goal: Fact): Snag | undefined {
  const chain: Link[] = [];
  for (let fact: Fact | undefined = goal; fact; ) {
    const move: Move | undefined = conflict.reach.firstBy.get(fact);
    if (move) chain.push({ fact, move });
    fact = move?.needs.find((need) => !holds(need, OBSERVED));
  }
  const state = new State();
  for (let link = chain.pop(); link; link = chain.pop()) {
    const { move, fact } = link;
    const tell = (what: string, ...more: readonly string[]): string[] =>
      [...chainLines(target, chain, fact).slice(1), sentence(`That takes ${opText(move)}, ${what}`), ...more].map(
        (line, place) => (place === 0 ? line.replace(/^That takes/, `Getting ${toBe(goal)} takes`) : line),
      );
    const test = move.tests.find((each) => !passes(each, state) && !passes(each, OBSERVED));
    if (test) {
      const story = testStory(move, test);
      return { lines: tell(`which is refused: ${story.verdict}`, ...story.details), guard: { move, test, story } };
    }
    const states = [...move.moments, move.effects].map((effects) => withEffects(state, effects));
    const rule = conflict.rules.find(({ probe }) => probe.holds(state) && states.some((each) => !probe.holds(each)));
    if (rule) return { lines: tell(`which would break "${rule.invariant.name}"`) };
    const written = new Set(state.apply(move.effects).map(({ slot }) => slot));
    const isSpoiled = (each: Fact): boolean => each.slot !== goal.slot && written.has(each.slot) && !holds(each, state);
    const spoiled = conflict.facts.find(isSpoiled);
    if (spoiled) return { lines: tell(`which goes against the wish for ${toBe(spoiled)}`) };
    for (const rival of conflict.facts.flatMap((each) =>
      holds(each, state) ? [] : (conflict.reach.firstBy.get(each) ?? []),
    )) {
      const lost = chain.some((link) => link.move === rival)
        ? undefined
        : rival.needs.find((need) => holds(need, OBSERVED) && isSpoiled(need));
      if (lost) return { lines: tell(`but ${opText(rival)} needs ${toBe(lost)}, and then that is no longer so`) };
    }
  }
  return undefined;
}
