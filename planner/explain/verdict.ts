import type { Problem, Source } from '../../core/diagnostics.ts';
import { provesNothing, type Task, type Verdict } from '../../core/plan.ts';
import { formatAddress } from '../../core/state.ts';
import type { Failure } from '../search/failure.ts';
import { DEFAULT_BUDGET } from '../search/solve.ts';
import { blockedProblem } from './blocked.ts';
import { conflictProblem } from './conflict.ts';
import { count, listText } from './phrases.ts';
import { Remedies } from './remedies.ts';

const MOST_SOURCES = 6;

export function verdictOf(task: Task, known: readonly Problem[], failures: readonly Failure[]): Verdict {
  const remedies = new Remedies(task, failures);
  const explained = failures.flatMap((failure): Problem[] => {
    if (failure.kind === 'rest' && failures.some(({ kind }) => kind === 'conflict')) return [];
    if (failure.kind === 'conflict') return [conflictProblem(failure, remedies)];
    return [failure.kind === 'blocked' ? blockedProblem(failure, remedies) : gaveUpProblem(failure, task)];
  });
  const problems = [...known, ...explained].map((problem) => ({ ...problem, sources: distinct(problem.sources) }));
  return { status: problems.every(provesNothing) ? 'undecided' : 'impossible', problems };
}

/** The goals of one `for_each` all have the same source. */
function distinct(sources: readonly Source[]): Source[] {
  return [...new Map(sources.map((source) => [`${source.file}:${source.line}:${source.column}`, source])).values()];
}

function gaveUpProblem(failure: Failure, { budget = DEFAULT_BUDGET }: Task): Problem {
  const declared = failure.targets.flatMap(({ goal }) => goal ?? []);
  const goals = [...new Set(declared.map(formatAddress))];
  const hasRunOut = failure.kind !== 'gave_up' || !failure.isCapped;
  const steps = failure.kind === 'gave_up' ? count(failure.steps, 'possible step') : 'steps';
  return {
    kind: 'gave_up',
    message: `The search gave up on ${listText(goals, 4)}: there may still be a plan.`,
    sources: distinct(declared.map((goal) => goal.source)).slice(0, MOST_SOURCES),
    details: [
      hasRunOut
        ? `It spent its budget of ${count(budget, 'state')} on ${steps} that interfere with each other.`
        : 'Some parameter or `let` can take more values than it tries, and those that it tried give no plan.',
    ],
    hint: hasRunOut
      ? `Raise the limit with --budget ${budget * 10}, or apply fewer of these goals at a time.`
      : 'Narrow the parameters of the actions, or declare a state on the way and apply that first.',
    goals,
  };
}
