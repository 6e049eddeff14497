import { InputError, type Problem, REPORT_FORMAT } from '../index.ts';
import { printError, printJson, printLines, secrets } from './output.ts';
import { problemLines, warningLines } from './render/problems.ts';
import { styleFor } from './render/style.ts';

let changesBegan = false;

/** From now on a failure cannot exit 1, which promises that no host was changed. */
export function noteChangesBegan(): void {
  changesBegan = true;
}

/** Tells of an error that ended a command: on stderr, and with `--json` as the document too. Gives the exit status. */
export function reportFailure(error: unknown, json: boolean): number {
  const problems = problemsIn(error);
  const style = styleFor(process.stderr);
  const lines = problems.flatMap((problem) => ['', ...problemLines(problem, style)]).slice(1);
  if (problems.length > 1) lines.push('', `${problems.length} errors.`);
  printLines(lines, printError);
  if (json) printJson({ format: REPORT_FORMAT, hosts: {}, problems });
  return changesBegan ? 6 : 1;
}

export function problemsIn(error: unknown): Problem[] {
  return (error instanceof InputError ? error.problems : [unexpected(error)]).map(masked);
}

export function printWarnings(warnings: readonly Problem[]): void {
  const style = styleFor(process.stderr);
  printLines(
    warnings.flatMap((warning) => warningLines(masked(warning), style)),
    printError,
  );
}

function unexpected(error: unknown): Problem {
  const stack = error instanceof Error && process.env.ORDAIN_DEBUG ? error.stack : undefined;
  return {
    kind: 'internal',
    message: `Ordain failed unexpectedly: ${error instanceof Error ? error.message : String(error)}`,
    sources: [],
    details: stack?.split('\n').slice(1),
    hint: `This is a bug; ORDAIN_DEBUG=1 shows where.${changesBegan ? ' Run "ordain recover" to verify the hosts.' : ''}`,
  };
}

function masked({ kind, message, sources, details, hint }: Problem): Problem {
  const mask = (text: string): string => secrets.mask(text);
  return {
    kind,
    message: mask(message),
    sources: sources.map((source) => ({ ...source, text: source.text && mask(source.text) })),
    details: details?.map(mask),
    hint: hint && mask(hint),
  };
}
