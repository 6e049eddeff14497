import { InputError, type Problem, problemsOf } from '../index.ts';
import { FORMAT, failureStatus, printError, printJson, printLines } from './output.ts';
import { problemLines, warningLines } from './render/problems.ts';
import { styleFor } from './render/style.ts';

/** Tells of an error that ended a command: on stderr, and with `--json` as the document too. Gives the exit status. */
export function reportFailure(error: unknown, json: boolean): number {
  const problems = problemsIn(error);
  const style = styleFor(process.stderr);
  const lines = problems.flatMap((problem) => ['', ...problemLines(problem, style)]).slice(1);
  if (problems.length > 1) lines.push('', `${problems.length} errors.`);
  printLines(lines, printError);
  if (json) printJson({ format: FORMAT, hosts: {}, problems });
  return failureStatus();
}

export function problemsIn(error: unknown): Problem[] {
  const hint = `This is a bug; ORDAIN_DEBUG=1 shows where.${failureStatus() === 6 ? ' Run "ordain recover" to verify the hosts.' : ''}`;
  const problems = problemsOf(error, { stack: Boolean(process.env.ORDAIN_DEBUG) });
  return error instanceof InputError ? problems : problems.map((problem) => ({ ...problem, hint }));
}

export function printWarnings(warnings: readonly Problem[]): void {
  const style = styleFor(process.stderr);
  printLines(
    warnings.flatMap((warning) => warningLines(warning, style)),
    printError,
  );
}
