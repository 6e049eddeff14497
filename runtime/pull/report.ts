import { readFileSync, statSync } from 'node:fs';
import type { Problem } from '../../core/diagnostics.ts';
import { isObject, parsed } from '../../core/json.ts';
import type { HostReport, HostStatus } from '../report.ts';

export const PULL_REPORT_FORMAT = 1;

/** `refused`: the bundle was not accepted. `invalid`: the host's keys, or the roles on this host, are faulty. */
export type PullStatus = HostStatus | 'refused' | 'invalid';

const STATUSES: readonly PullStatus[] = [
  ...(['unchanged', 'changed', 'planned', 'refused', 'invalid', 'unreachable', 'locked', 'impossible'] as const),
  ...(['undecided', 'failed', 'rolled_back', 'damaged', 'unknown', 'skipped'] as const),
];

export interface PullReport {
  readonly format: typeof PULL_REPORT_FORMAT;
  readonly status: PullStatus;
  readonly exit: number;
  readonly project?: string;
  readonly host?: string;
  readonly source?: string;
  readonly started: string;
  readonly seconds: number;
  /** When a run last ended as `changed` or `unchanged`. */
  readonly lastSuccess?: string;
  /** Once its signature is verified. */
  readonly bundle?: { readonly made: string; readonly by?: string; readonly commit?: string };
  readonly problems: readonly Problem[];
  /** Once the host was planned, as `apply --json` has it for each host. */
  readonly run?: HostReport;
}

export function isSuccess(status: PullStatus): boolean {
  return status === 'changed' || status === 'unchanged';
}

export function lastSuccessIn(path: string): string | undefined {
  try {
    // Reading a pipe or a terminal would wait for ever.
    const earlier = statSync(path).isFile() ? parsed(readFileSync(path, 'utf8')) : undefined;
    return isObject(earlier) && typeof earlier.lastSuccess === 'string' ? earlier.lastSuccess : undefined;
  } catch {
    // There is none; or writing the new one will say what is wrong with the place.
    return undefined;
  }
}

/** Prometheus' text format. */
export function metricsOf(report: PullReport): string {
  const { status, run, bundle, lastSuccess, problems } = report;
  const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const gauge = (
    name: string,
    help: string,
    samples: readonly (readonly [labels: string, value: number])[],
  ): string[] => [
    `# HELP ordain_pull_${name} ${help}`,
    `# TYPE ordain_pull_${name} gauge`,
    ...samples.map(
      ([labels, value]) => `ordain_pull_${name}{project=${quoted(report.project ?? '')}${labels}} ${value}`,
    ),
  ];
  const single = (name: string, help: string, value: number): string[] => gauge(name, help, [['', value]]);
  const seconds = (time: string | undefined): number => (time ? Date.parse(time) / 1000 : 0);
  const kinds = [...new Set(problems.map(({ kind }) => kind))];
  const lines = [
    single('success', 'Whether the last run left the host as its bundle declares.', Number(isSuccess(status))),
    gauge(
      'status',
      'How the last run ended.',
      STATUSES.map((each) => [`,status="${each}"`, Number(each === status)]),
    ),
    gauge(
      'problem',
      'The kinds of problem that the last run met.',
      kinds.map((kind) => [`,kind=${quoted(kind)}`, 1]),
    ),
    single('last_run_timestamp_seconds', 'When the last run began.', seconds(report.started)),
    single('last_success_timestamp_seconds', 'When the last good run began, or 0.', seconds(lastSuccess)),
    single('bundle_timestamp_seconds', 'When the bundle of the last run was made, or 0.', seconds(bundle?.made)),
    single('duration_seconds', 'How long the last run took.', report.seconds),
    single('steps', 'How many steps the last run planned.', run?.steps.length ?? 0),
    single('warnings', 'How many warnings the last run gave.', run?.warnings.length ?? 0),
  ];
  return `${lines.flat().join('\n')}\n`;
}
