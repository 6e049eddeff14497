import { formatSource, type Lack, type Problem } from '../../core/diagnostics.ts';
import { sourceOf } from '../../core/goal.ts';
import { provesNothing } from '../../core/plan.ts';
import { type Fields, formatAddress } from '../../core/state.ts';
import { type System, whereUsed } from '../../core/system.ts';
import type { Move } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import { Catalogue, type Writer } from '../ground/shapes.ts';
import { Open, SetEdit } from '../model/values.ts';
import type { Fact, Thing } from '../model/world.ts';
import type { DeadEnd, Failure } from '../search/failure.ts';
import type { Obstacle } from '../search/grounder.ts';
import { unknownIn } from '../stages/trial.ts';
import { chainLines } from './chain.ts';
import { actionLines, declarationText, exampleOf, missingAction, missingPart } from './contract.ts';
import { SNAPSHOT_HINT } from './declarations.ts';
import { count, listText, observedText, opText, sentence, toBe, valueText, wishText } from './phrases.ts';
import type { Remedies, Remedy } from './remedies.ts';
import { changesOf, isBeyondReach, spareHint, testStory, witnessText } from './tests.ts';

type Blocked = Failure & { readonly kind: 'blocked' };

/** What is in the way at the end of a chain. */
interface Finding {
  readonly kind: string;
  /** As a clause. */
  readonly cause: string;
  readonly details?: readonly string[];
  readonly hint?: string;
  readonly remedy?: readonly Remedy[];
  /** To follow the hint, as it is. */
  readonly paste?: readonly string[];
  readonly lacks?: Lack | undefined;
}

const MOST_SOURCES = 4;
const MOST_UNSEEN = 20;
const TEACH_HINT = '"ordain teach", with the same arguments, asks for what is missing and writes it.';

export function blockedProblem(failure: Blocked, remedies: Remedies): Problem {
  const { targets, chain, end } = failure;
  const [target] = targets;
  const declared = [...new Set(targets.flatMap(({ goal }) => goal ?? []))];
  const goals = declared.map(formatAddress);
  const found = findingOf(failure, remedies);
  const isProved = failure.proved || end.cause === 'unknown';
  const others =
    goals.length > 1
      ? [`The same holds up ${count(goals.length - 1, 'other goal')}: ${listText(goals.slice(1), 4)}.`]
      : [];
  const field = (chain[0]?.fact ?? end.fact).slot.field;
  const hint =
    swapHint(failure, found, remedies) ??
    [found.hint, target && checked(found, failure, target, remedies)].filter(Boolean).join(' ');
  const outcome = provesNothing(found) || !isProved ? 'cannot be planned' : 'cannot be met';
  return {
    kind: isProved ? found.kind : 'gave_up',
    message: sentence(`${goals[0] ?? formatAddress(end.fact.slot.thing)} ${outcome}: ${found.cause}`),
    sources: declared.slice(0, MOST_SOURCES).map((goal, place) => (place === 0 ? sourceOf(goal, field) : goal.source)),
    details: [
      ...(target && (chain.length > 0 || end.cause !== 'unknown' || target.kind === 'aid')
        ? chainLines(target, chain, end.fact)
        : []),
      ...(found.details ?? []),
      ...others,
      ...(found.paste ?? []),
    ],
    ...(hint && { hint: found.lacks ? `${hint}\n${TEACH_HINT}` : hint }),
    goals,
    ...(found.lacks && { lacks: found.lacks }),
  };
}

/** Where what is in the way is itself declared to move, a spare value may let the two pass each other. */
function swapHint({ end, targets }: Blocked, { remedy = [] }: Finding, remedies: Remedies): string | undefined {
  if (end.cause !== 'test') return undefined;
  const inTheWay = new Set(remedy.flatMap((each) => ('change' in each ? formatAddress(each.change) : [])));
  const movers = remedies.task.goals.filter((goal) => inTheWay.has(formatAddress(goal)));
  const goals = [...targets.flatMap(({ goal }) => goal ?? []), ...movers];
  return movers.length > 0 ? spareHint(end.move, end.test, goals, remedies) : undefined;
}

/** A goal that is held up in several ways is checked with the remedies for all of them. */
function checked(found: Finding, failure: Blocked, target: Target, remedies: Remedies): string | undefined {
  if (!found.remedy || !target.goal) return undefined;
  const siblings = remedies
    .failuresOf(target)
    .filter((other): other is Blocked => other !== failure && other.kind === 'blocked');
  const all = [...found.remedy, ...siblings.flatMap((other) => findingOf(other, remedies).remedy ?? [])];
  const result = remedies.check(all, [target.goal]);
  return siblings.length > 0 ? result?.replace('Checked:', 'Checked, with the other fixes for this goal:') : result;
}

function findingOf(failure: Blocked, remedies: Remedies): Finding {
  const { end, chain } = failure;
  const hidden = unknownIn(failure);
  if (hidden) return unknownFinding(hidden, failure.alike, remedies.task.systems.get(hidden.system));
  if (end.cause === 'test') return testFinding(end);
  if (end.cause === 'no_step') return noStepFinding(end.fact, end.obstacles, chain.at(-1)?.move, remedies);
  return {
    kind: 'precondition',
    cause: `every way to it needs ${toBe(end.fact)} already`,
    details: [`${observedText(end.fact.slot)}, so these steps wait for each other.`],
    ...byHand(end.fact),
  };
}

function unknownFinding(
  hidden: NonNullable<ReturnType<typeof unknownIn>>,
  alike: readonly Thing[],
  system: System | undefined,
): Finding {
  const { key, unknown } = hidden;
  const name = key === undefined ? hidden.system : formatAddress({ system: hidden.system, key });
  if (unknown.cause === 'platform') return platformFinding(`${name} cannot be observed`, system, key);
  if (unknown.cause === 'snapshot') {
    const others =
      alike.length > 0 ? [`Nor does it hold ${listText(alike.map(formatAddress), MOST_UNSEEN, 'or')}.`] : [];
    const details = [...others, 'What a snapshot lacks is unknown, not absent.'];
    return { kind: 'not_in_snapshot', cause: `the snapshot does not hold ${name}`, details, hint: SNAPSHOT_HINT };
  }
  const [reason = '', ...more] = unknown.reason.split('\n');
  return { kind: 'unknown_state', cause: `the state of ${name} is unknown: ${reason}`, details: more };
}

function platformFinding(lack: string, system: System | undefined, key?: string, actionId?: string): Finding {
  const action = [...(system?.actions.values() ?? [])].find(({ id }) => id === actionId);
  const isOthers = actionId !== undefined && !action;
  const name = system?.name;
  const chosen = system?.implementation;
  const implementations = (system?.implementations ?? []).map(
    ({ name, source, definition }) =>
      `  ${name}${source ? ` (${formatSource(source)})` : ''}, ${whereUsed(definition)}`,
  );
  return {
    kind: 'no_implementation',
    lacks: system && !isOthers ? missingPart(system, key, action) : undefined,
    cause: chosen
      ? `${lack}: ${chosen}, which implements ${name} on this host, lacks it`
      : `${name} has no implementation for this platform`,
    details: [
      ...(chosen ? [] : [`So ${lack}.`]),
      ...(system?.onlyOn ? [`Its own scripts are for hosts where ${system.onlyOn.text}.`] : []),
      implementations.length > 0
        ? `The implementations of ${name} are:`
        : `Nothing ${system?.onlyOn ? 'else ' : ''}implements ${name} yet.`,
      ...implementations,
    ],
    hint: chosen
      ? `Give ${chosen} a \`run\` for that action.`
      : `Add a system with \`implements: ${name}\`, a \`platform\` test that this host's facts pass, and the bodies.`,
  };
}

function testFinding({ move, test }: DeadEnd & { readonly cause: 'test' }): Finding {
  const { verdict, isOwn, details, witness } = testStory(move, test);
  if (test.probe.wasStopped) {
    const cause = `${test.shape.action.id} cannot be tried, as ${verdict}`;
    return { kind: 'query_stopped', cause, details, hint: 'Rewrite that query so that it ends.' };
  }
  return {
    kind: 'precondition',
    cause: isOwn ? verdict : `${test.shape.action.id} is refused, as ${verdict}`,
    details: [`That takes ${opText(move)}, and no step that is allowed changes what stops it.`, ...details],
    ...(witness.length > 0 && {
      hint: `First ${witnessText(witness)}, by a goal or by hand.`,
      remedy: changesOf(witness),
    }),
  };
}

/** What else `needer` asks of a resource that must come to exist. A declaration without it would not be enough. */
function alsoNeeded({ slot, condition }: Fact, needer: Move | undefined): Fields {
  if (slot.field !== 'exists' || condition !== true) return {};
  const others = (needer?.needs ?? []).filter((need) => need.slot.thing === slot.thing && need.slot !== slot);
  return Object.fromEntries(
    others.flatMap((need) => {
      const value = exampleOf(need);
      return value === undefined || value === null || need.slot.column.traits?.secret ? [] : [[need.slot.field, value]];
    }),
  );
}

/** `needer` is the step whose precondition the fact is; without one, it is a goal. */
function noStepFinding(
  fact: Fact,
  obstacles: readonly Obstacle[],
  needer: Move | undefined,
  remedies: Remedies,
): Finding {
  const isGoal = needer === undefined;
  const { slot, condition } = fact;
  const { thing } = slot;
  const now = observedText(slot);
  const banned = (cause: Obstacle['cause']): string[] => [
    ...new Set(obstacles.flatMap((each) => (each.cause === cause && 'op' in each ? [each.op.shape.action.id] : []))),
  ];
  const [abstract] = banned('abstract');
  if (abstract) {
    const found = platformFinding(`${abstract} has no body`, thing.table.system, thing.key, abstract);
    const chosen = thing.table.system?.implementation;
    if (!chosen || slot.field === 'exists') return found;
    const cause = `${chosen}, which implements ${thing.system} on this host, cannot change \`${slot.field}\``;
    const hint = `Leave \`${slot.field}\` as it is, or use an implementation that has a \`run\` for ${abstract}.`;
    return { ...found, cause, details: [`${now}, and ${abstract} has no body.`, ...(found.details ?? [])], hint };
  }
  const advice = thing.table.system?.definition.advice;
  if (advice && obstacles.length === 0) {
    const cause = isGoal ? now : `it needs ${toBe(fact)}`;
    const hint = advice.replaceAll('$key', () => thing.key);
    return { kind: 'precondition', cause, details: [`${now}, and no action changes that.`], hint };
  }
  if (isBeyondReach(slot)) {
    const by = banned('declared_only');
    const ways =
      by.length > 0 ? ` ${listText(by, undefined, 'or')} would change that, for a goal that asks for it.` : '';
    return {
      kind: 'precondition',
      cause: now,
      details: [`${now}.${ways}`],
      hint: 'Change the goal, or declare what ends that.',
    };
  }
  const slip = isGoal && thing.seen?.exists ? undefined : remedies.slipFor(fact);
  const [forbidden] = [...banned('declared_only'), ...banned('destroys')];
  if (forbidden) {
    const [given] = obstacles.flatMap((each) =>
      'op' in each ? each.op.effects.filter((effect) => effect.slot === slot) : [],
    );
    const isPicked = !slot.isSet && given && !(given.change instanceof Open || given.change instanceof SetEdit);
    const fields = { ...alsoNeeded(fact, needer), [slot.field]: isPicked ? given.change : condition };
    const rule =
      banned('declared_only').length > 0
        ? 'only where a role declares that'
        : 'only for an `absent` that a user wrote, as it loses data';
    const isContrary = isGoal || remedies.contradicts(fact);
    return {
      kind: 'precondition',
      cause: isGoal ? `${forbidden} may be used ${rule}` : `it needs ${toBe(fact)}`,
      details: [`${now}. ${forbidden} would change that, but is used ${rule}.`],
      ...(isContrary
        ? byHand(fact)
        : {
            hint: `${slip ? `${slip} If not, declare` : 'Declare'} it: \`${declarationText(thing, fields)}\`.`,
            remedy: [{ declare: { system: thing.system, key: thing.key, fields } }],
          }),
    };
  }
  const isForGoals = ({ shape }: Writer): boolean => shape.action.definition.declared_only === true;
  const writers = Catalogue.of(remedies.task.systems).writers(thing.system, thing.key, slot.field);
  if (!isGoal && writers.some(isForGoals) && remedies.contradicts(fact)) {
    const address = formatAddress(thing);
    const hint = `Change this goal, or the one on ${address}.`;
    return {
      kind: 'precondition',
      cause: `it needs ${toBe(fact)}`,
      details: [`${now}, and its own goal does not ask for that.`],
      hint,
    };
  }
  const misses = [...new Set(obstacles.flatMap((obstacle) => missText(obstacle, fact) ?? []))];
  const where = thing.table.system?.source ? ` in ${thing.table.system.source.file}` : '';
  const lacks = missingAction(fact);
  const contract = [
    `The missing action, to paste under the \`actions\` of ${thing.system}${where}:`,
    ...actionLines(lacks).map((line) => `  ${line}`),
  ];
  const manual = isGoal ? undefined : byHand(fact);
  return {
    kind: isGoal ? 'no_action' : 'precondition',
    cause: isGoal
      ? slot.field === 'exists' && condition === true
        ? 'it does not exist, and no action makes it'
        : `no action gets it ${wishText(fact)}`
      : `it needs ${toBe(fact)}, and no action achieves that`,
    details: [`${now}, and no action ${misses.length > 0 ? 'that applies ' : ''}changes that.`, ...misses.slice(0, 4)],
    hint: [slip, manual?.hint ?? 'Change the goal, or add that action.'].filter(Boolean).join(' '),
    ...(manual?.remedy && { remedy: manual.remedy }),
    ...(!slot.column.traits?.readOnly && { paste: contract, lacks }),
  };
}

function byHand(fact: Fact): Pick<Finding, 'hint' | 'remedy'> {
  const { thing, field } = fact.slot;
  const value = exampleOf(fact);
  const hint = `Get ${toBe(fact)} by other means first.`;
  return value === undefined
    ? { hint }
    : { hint, remedy: [{ change: { system: thing.system, key: thing.key, fields: { [field]: value } } }] };
}

/** Why an action whose postcondition comes close does not apply. */
function missText(obstacle: Obstacle, { slot }: Fact): string | undefined {
  if ('op' in obstacle || obstacle.cause === 'too_many') return undefined;
  const { id } = obstacle.shape.action;
  if (obstacle.cause === 'misfit') return sentence(`${id} does not apply: ${obstacle.reason}`);
  const { name } = obstacle.param;
  if (obstacle.cause === 'unbound')
    return `${id} needs a value for "${name}", and no goal, default or spare gives one.`;
  const field = slot.thing.table.system?.fields.get(name) ?? slot.column.traits;
  return `${id} does not accept ${valueText(obstacle.value, field?.secret ? field : undefined)} as its "${name}".`;
}
