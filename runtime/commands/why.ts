import { didYouMean, InputError, type Source } from '../../core/diagnostics.ts';
import { formatAddress } from '../../core/state.ts';
import { whyGoals } from '../../planner/index.ts';
import type { Host } from '../intent.ts';
import type { Outcome } from '../report.ts';
import type { Stage } from '../stages.ts';

export interface GoalAnswer {
  /** Under the key that the role wrote. */
  readonly address: string;
  readonly sources: readonly Source[];
  readonly verdict: 'holds' | 'reachable' | 'deferred' | 'blocked';
  /** The ids of the steps that lead to it. */
  readonly steps: readonly number[];
}

/** How each goal stands. Asked about one address, it answers for that goal alone. */
export function answersOf(
  { site }: Host,
  { task, verdict }: Stage,
  outcome: Outcome,
  address?: string,
): Outcome & { goals: GoalAnswer[] } {
  const written = new Map(task.goals.map((goal) => [formatAddress(goal), `${goal.system}:${goal.label ?? goal.key}`]));
  const only = task.goals.find((goal) => [formatAddress(goal), written.get(formatAddress(goal))].includes(address));
  const parts = new Set(task.goals.filter(({ via }) => via && via.address === address).map(formatAddress));
  if (address !== undefined && !only && parts.size === 0) {
    throw new InputError({
      kind: 'unknown_goal',
      message: `No role declares ${address}.`,
      hint: didYouMean(address, written.values()),
      sources: [],
    });
  }
  const goals = whyGoals(task, verdict, only)
    .filter((answer) => parts.size === 0 || parts.has(answer.address))
    .map((answer) => ({
      ...answer,
      address: site.secrets.mask(written.get(answer.address) ?? answer.address),
      sources: answer.sources.map(({ file, line }) => ({ file, line })),
    }));
  const blocked = goals.some((goal) => goal.verdict === 'blocked');
  const reachable = goals.some((goal) => goal.verdict !== 'holds') ? 'planned' : 'unchanged';
  const problems = outcome.problems?.filter(
    (problem) => !only || (blocked && (problem.goals?.includes(formatAddress(only)) ?? true)),
  );
  const status = verdict.status !== 'planned' && (blocked || !only) ? verdict.status : reachable;
  return { goals, status, problems: blocked && problems?.length === 0 ? outcome.problems : problems };
}
