import type { HostStatus, Report } from './report.ts';

const EXIT_CODES: readonly (readonly [number, readonly HostStatus[]])[] = [
  [5, ['damaged']],
  [4, ['rolled_back', 'failed']],
  [6, ['unreachable', 'locked', 'unknown']],
  [3, ['impossible', 'undecided']],
  // A host is mostly skipped for another's sake, and then that one tells the outcome.
  [6, ['skipped']],
];

/** The command's exit code. With `drift`, as for `check`, a host that has something to do gives 2. */
export function exitCode(report: Report, { drift = false }: { readonly drift?: boolean } = {}): number {
  const statuses = new Set(Object.values(report.hosts).map((host) => host.status));
  const worst = EXIT_CODES.find(([, among]) => among.some((status) => statuses.has(status)));
  return worst?.[0] ?? (drift && statuses.has('planned') ? 2 : 0);
}
