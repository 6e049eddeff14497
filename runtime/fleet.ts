import { setMaxListeners } from 'node:events';
import { InputError, type Problem } from '../core/diagnostics.ts';
import { canonical, type Json } from '../core/json.ts';
import type { Site } from '../core/site.ts';
import { Connection } from './connection.ts';
import { hostReport, maskProblem } from './describe.ts';
import { HostFailure } from './failure.ts';
import { HostRun } from './host-run.ts';
import type { Intent } from './intent.ts';
import {
  type HostReport,
  type Outcome,
  REPORT_FORMAT,
  type Report,
  type ReportWith,
  type RunOptions,
} from './report.ts';
import { Slots } from './slots.ts';
import type { Checkout } from './stamp.ts';
import { journalWarnings } from './warnings.ts';

const DEFAULT_FORKS = 25;
/** How many planned hosts stay logged in and locked while the rest are planned. */
const HELD_OPEN = 100;

/** Runs `work` for each host, some at a time. Bad input on any host is thrown for all of them, once all have ended. */
export async function eachHost<T>(
  site: Site,
  hosts: readonly string[],
  options: RunOptions,
  work: (host: string) => Promise<T>,
): Promise<Map<string, T>> {
  // Each host that is worked on listens to it.
  if (options.signal) setMaxListeners(0, options.signal);
  const slots = new Slots(Math.max(1, options.forks ?? DEFAULT_FORKS));
  const settled = await Promise.allSettled(
    hosts.map((host) => slots.run(async () => [host, await work(host)] as const)),
  );
  const problems = new Map<string, { problem: Problem; hosts: string[] }>();
  for (const [index, result] of settled.entries()) {
    if (result.status === 'fulfilled') continue;
    if (!(result.reason instanceof InputError)) throw result.reason;
    for (const problem of result.reason.problems.map((raw) => maskProblem(raw, site.secrets))) {
      const key = canonical(problem as unknown as Json);
      problems.set(key, { problem, hosts: [...(problems.get(key)?.hosts ?? []), hosts[index] ?? ''] });
    }
  }
  if (problems.size > 0)
    throw new InputError([...problems.values()].map((found) => onHosts(found.problem, found.hosts, hosts.length)));
  return new Map(settled.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
}

function onHosts(problem: Problem, hosts: readonly string[], total: number): Problem {
  if (total === 1) return problem;
  const names = hosts.length > 5 ? `${hosts.slice(0, 5).join(', ')} and ${hosts.length - 5} more` : hosts.join(', ');
  return { ...problem, details: [...(problem.details ?? []), `On ${names}.`] };
}

/** Logs in to each host for `work`, which answers for it. */
export async function visit<Extra extends object>(
  site: Site,
  options: RunOptions,
  mode: 'read' | 'write',
  work: (host: Connection) => Promise<Outcome & Partial<Extra>>,
): Promise<ReportWith<Extra>> {
  const targets = await eachHost(site, site.hosts, options, async (name) => site.target(name));
  const reports = await eachHost(site, site.hosts, options, async (name) => {
    let host: Connection | undefined;
    const stop = (): void => void (mode === 'read' && host?.session.close());
    const outcomeOf = async (): Promise<Outcome> => {
      if (options.signal?.aborted) return { status: 'skipped' };
      options.onProgress?.({ host: name, type: 'phase', phase: 'connecting' });
      host = await Connection.open(site, targets.get(name) ?? site.target(name), options, mode);
      const outcome = await work(host);
      const warnings = [...(mode === 'read' ? journalWarnings(host) : []), ...(outcome.warnings ?? [])];
      return { user: host.store.user, stateDir: host.store.dir, ...outcome, warnings };
    };
    options.signal?.addEventListener('abort', stop);
    try {
      const outcome = await outcomeOf().catch((error: unknown): Outcome => {
        if (error instanceof HostFailure)
          return options.signal?.aborted ? { status: 'skipped' } : { status: error.status, problems: error.problems };
        throw error;
      });
      return finished(name, hostReport(outcome.status, site.secrets, outcome), options);
    } finally {
      options.signal?.removeEventListener('abort', stop);
      await host?.session.close();
    }
  });
  return reportOf(reports) as ReportWith<Extra>;
}

/** Plans every host, asks once, and then runs the plans side by side. */
export async function change(site: Site, intent: Intent, options: RunOptions, checkout: Checkout): Promise<Report> {
  const runs = await eachHost(
    site,
    site.hosts,
    options,
    async (name) => new HostRun(site, site.target(name), intent, options, checkout),
  );
  const runOf = (name: string): HostRun => runs.get(name) as HostRun;
  const skipped = hostReport('skipped', site.secrets);
  let held = 0;
  try {
    const plans = await eachHost(site, site.hosts, options, async (name) => {
      if (options.signal?.aborted) return skipped;
      options.onProgress?.({ host: name, type: 'phase', phase: 'connecting' });
      const report = await runOf(name).prepare();
      if (!runOf(name).pending)
        return finished(name, options.signal?.aborted && report.status === 'unreachable' ? skipped : report, options);
      if (++held > HELD_OPEN) await runOf(name).release();
      return report;
    });
    intent.review?.(plans);
    const asking = [...plans.values()].some((report) => report.status === 'planned') && !options.signal?.aborted;
    if (asking && options.confirm && !(await options.confirm(reportOf(plans)))) return reportOf(plans);
    const pending = site.hosts.filter((name) => runOf(name).pending);
    const results = await eachHost(site, pending, options, async (name) =>
      finished(name, options.signal?.aborted ? skipped : await runOf(name).execute(), options),
    );
    return reportOf(new Map([...plans, ...results]));
  } finally {
    await Promise.all([...runs.values()].map((run) => run.release()));
  }
}

function finished(host: string, report: HostReport, options: RunOptions): HostReport {
  options.onProgress?.({ host, type: 'finished', report });
  return report;
}

export function reportOf<T extends HostReport>(
  hosts: ReadonlyMap<string, T>,
): { format: typeof REPORT_FORMAT; hosts: Record<string, T> } {
  return { format: REPORT_FORMAT, hosts: Object.fromEntries(hosts) };
}
