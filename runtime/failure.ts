import { messageOf, type Problem } from '../core/diagnostics.ts';
import type { HostStatus } from './report.ts';

/** Work on one host ends here, with this status. Other hosts carry on. */
export class HostFailure extends Error {
  readonly problems: readonly Problem[];

  constructor(
    readonly status: HostStatus,
    problems: Omit<Problem, 'sources'> | readonly Problem[],
  ) {
    const all = 'kind' in problems ? [{ sources: [], ...problems }] : problems;
    super(all.map((problem) => problem.message).join('\n'));
    this.problems = all;
  }
}

/** The connection could not be made, or is gone. */
export class LinkLost extends HostFailure {
  constructor(problem: Omit<Problem, 'sources'>) {
    super('unreachable', problem);
  }
}

/** Something went wrong inside a transaction, which must now roll back. */
export class RunFailure extends HostFailure {
  constructor(problems: Omit<Problem, 'sources'> | readonly Problem[]) {
    super('rolled_back', problems);
  }
}

const SHOWN_LINES = 40;

/** The end of a program's output, as a problem's details. */
export function lastLines(output: string): string[] {
  const lines = output.split(/\r?\n/).filter((line) => line.trim() !== '');
  const omitted = lines.length - SHOWN_LINES;
  return omitted > 0 ? [`(${omitted} earlier lines left out)`, ...lines.slice(omitted)] : lines;
}

/** What to report for whatever was thrown, a fault of our own included. */
export function problemsOf(error: unknown): readonly Problem[] {
  if (error instanceof Error && 'problems' in error) return error.problems as readonly Problem[];
  return [
    {
      kind: 'internal',
      message: `Ordain itself failed: ${messageOf(error)}`,
      sources: [],
      hint: 'Please report this.',
    },
  ];
}
