import { exitCode, type HostReport, type Report } from '../index.ts';
import { printError, printJson, printLines, setExitStatus } from './output.ts';
import { hostSections } from './render/hosts.ts';
import { type Look, lookFor } from './render/look.ts';
import { captionOf, remarks } from './render/plan.ts';
import type { HostFlags } from './run-flags.ts';

/** Ends a command that only reads. The answer goes to stdout, as JSON or as `lines`, and sets the exit status. */
export function answer(report: Report, flags: HostFlags, lines: (look: Look) => readonly string[]): void {
  if (flags.json) printJson(report);
  else printLines(lines(lookFor(process.stdout, flags)));
  setExitStatus(exitCode(report));
}

/** For a command whose stdout is data: the hosts' problems and warnings, on stderr. */
export function printTroubles(report: Report, flags: HostFlags): void {
  const look = lookFor(process.stderr, flags);
  const troubled = (host: HostReport): boolean => host.problems.length + host.warnings.length > 0;
  const sections = hostSections(
    report.hosts,
    (host) => (troubled(host) ? { caption: captionOf(host, look), blocks: remarks(host, look) } : undefined),
    look,
  );
  printLines(sections, printError);
}
