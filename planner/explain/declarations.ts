import type { Problem } from '../../core/diagnostics.ts';
import { type Goal, sourceOf } from '../../core/goal.ts';
import { formatAddress } from '../../core/state.ts';
import type { System } from '../../core/system.ts';
import type { Rule } from '../goals/agenda.ts';
import type { Claim } from '../goals/settle.ts';
import { describeSilence, isSilence } from '../model/probe.ts';
import { OBSERVED } from '../model/world.ts';
import { conditionText, roleText, sentence } from './phrases.ts';

// Problems that show in the declaration itself, before any search.

const LONGEST_CYCLE_SHOWN = 12;

export function clashProblem(field: string, claims: readonly Claim[], system: System | undefined): Problem {
  const goals = [...new Set(claims.map(({ goal }) => formatAddress(goal)))];
  const wish = ({ condition }: Claim): string =>
    field === 'exists'
      ? `it ${condition ? 'present' : 'absent'}`
      : conditionText(field, condition, system?.fields.get(field));
  return {
    kind: 'conflict',
    message: `The goals on ${goals[0]} conflict: they disagree on ${field === 'exists' ? 'whether it exists' : `its ${field}`}.`,
    sources: claims.map(({ goal }) => sourceOf(goal, field)),
    details: claims.map(
      (claim) => `${roleText({ ...claim.goal, source: sourceOf(claim.goal, field) })} wants ${wish(claim)}.`,
    ),
    hint: 'Drop one of them, or give the one that should win a higher `priority`.',
    goals,
  };
}

/** A goal on a part cannot stand beside one that fixes what the part edits, or removes the whole. */
export function partProblem(part: Goal, whole: Goal, system: System | undefined): Problem | undefined {
  const fixed = system?.definition.part_of?.fields?.find((field) => (whole.fields[field] ?? null) !== null);
  const isGone = whole.fields.exists === false && part.fields.exists !== false;
  if (fixed === undefined && !isGone) return undefined;
  const [partName, wholeName] = [formatAddress(part), formatAddress(whole)];
  const source = sourceOf(whole, fixed ?? 'exists');
  return {
    kind: 'conflict',
    message: `${partName} conflicts with the goal on ${wholeName}, of which it edits a part.`,
    sources: [part.source, source],
    details: [
      `${roleText(part)} declares ${partName}.`,
      `${roleText({ ...whole, source })} ${isGone ? `wants ${wholeName} absent` : `fixes the whole ${fixed} of ${wholeName}`}.`,
    ],
    hint: isGone ? 'Drop one of them.' : `Drop ${partName} and make it part of that ${fixed}, or drop the ${fixed}.`,
    goals: [partName, wholeName],
  };
}

export function cycleProblem(cycle: readonly Goal[]): Problem {
  const goals = cycle.map(formatAddress);
  const shown = cycle.slice(0, LONGEST_CYCLE_SHOWN);
  const round = [...goals.slice(0, shown.length), ...(shown.length < cycle.length ? ['…'] : []), goals[0]];
  return {
    kind: 'cycle',
    message: `\`requires\` forms a cycle: ${round.join(' → ')}.`,
    sources: shown.map((goal) => sourceOf(goal, 'requires')),
    details: shown.map(
      (goal, place) => `${goals[place]}, of ${roleText(goal)}, requires ${goals[(place + 1) % goals.length]}.`,
    ),
    hint: 'None of them can go first. Remove one `requires`; watching a goal requires it too.',
    goals,
  };
}

/** For an invariant that does not hold at the start. All but `invariant_false` stop the plan. */
export function ruleProblem({ invariant, probe }: Rule): Problem {
  const answer = probe.ask(OBSERVED);
  const name = `The invariant "${invariant.name}"`;
  const common = { sources: [invariant.source], goals: [] };
  const silence = isSilence(answer) ? answer : undefined;
  if (silence?.cause === 'unknown' && silence.unknown.cause === 'snapshot') {
    const message = sentence(`${name} cannot be checked: ${describeSilence(silence)}`);
    return { kind: 'not_in_snapshot', message, hint: SNAPSHOT_HINT, ...common };
  }
  if (probe.wasStopped && silence) {
    const message = sentence(`${name} cannot be checked: ${describeSilence(silence)}`);
    return { kind: 'query_stopped', message, hint: 'Rewrite its query so that it ends.', ...common };
  }
  return {
    kind: 'invariant_false',
    message: `${name} does not hold now; it binds from when it first does.`,
    details: [invariant.query.text, ...(silence ? [sentence(`It has no answer: ${describeSilence(silence)}`)] : [])],
    ...common,
  };
}

export const SNAPSHOT_HINT = 'Take a new snapshot with the same roles, or plan against the host itself.';
