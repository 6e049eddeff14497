import type { Site } from '../core/site.ts';
import { Connection } from './connection.ts';
import { hostReport } from './describe.ts';
import { eachHost, finished } from './each-host.ts';
import { HostFailure } from './failure.ts';
import type { Intent } from './intent.ts';
import {
  type HostReport,
  type Outcome,
  REPORT_FORMAT,
  type Report,
  type ReportWith,
  type RunOptions,
} from './report.ts';
import type { Census } from './rollout/census.ts';
import { Hosts } from './rollout/hosts.ts';
import type { HostPlan, Survey } from './rollout/model.ts';
import type { Checkout } from './stamp.ts';
import { journalWarnings } from './warnings.ts';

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

/** Plans every host, asks once, and then runs the plans: side by side, as far as the rollout allows. */
export async function change(site: Site, intent: Intent, options: RunOptions, checkout: Checkout): Promise<Report> {
  const run = Math.random().toString(36).slice(2);
  const hosts = new Hosts(site, { ...intent, run }, options, checkout);
  try {
    await intent.survey?.(site, options);
    const plans = await hosts.planAll(site.hosts);
    const reports = new Map(plans.map(({ summary, report }) => [summary.name, report]));
    intent.review?.(reports);
    const survey = await surveyWith(plans, hosts.census, site, options);
    if (!survey) return reportOf(reports);
    const { rollOut } = await import('./rollout/driver.ts');
    return await rollOut(hosts.census.brief, survey, hosts, {
      approve: async (shown) => (await options.confirm?.(shown)) ?? true,
      interrupted: () => options.signal?.aborted === true,
      finished(host, report) {
        void hosts.release(host);
        finished(host, report, options);
      },
    });
  } finally {
    await hosts.close();
  }
}

/** Adds the order to plans that were made with the census's intent, and what it rules out. */
export async function inOrder<Extra>(
  report: ReportWith<Extra>,
  census: Census,
  site: Site,
  options: RunOptions,
): Promise<ReportWith<Extra>> {
  const plans = site.hosts.map((name): HostPlan => {
    const plan = report.hosts[name] as HostReport;
    return { summary: census.summaryOf(name, plan, plan.status === 'planned'), report: plan };
  });
  const survey = await surveyWith(plans, census, site, options);
  if (!survey || options.signal?.aborted) return report;
  const { outlineOf } = await import('./rollout/outline.ts');
  return outlineOf(census.brief, survey).report as ReportWith<Extra>;
}

/** Where no host has anything to run there is no rollout, and no other host is contacted. */
async function surveyWith(
  plans: readonly HostPlan[],
  census: Census,
  site: Site,
  options: RunOptions,
): Promise<Survey | undefined> {
  if (plans.every(({ summary }) => summary.work === 'none' || summary.work === 'unfit')) return undefined;
  const outsiders = await eachHost(site, options.signal?.aborted ? [] : census.brief.outsiders, options, (name) =>
    census.look(name),
  );
  return { plans, outsiders: [...outsiders.values()] };
}

export function reportOf<T extends HostReport>(
  hosts: ReadonlyMap<string, T>,
): { format: typeof REPORT_FORMAT; hosts: Record<string, T> } {
  return { format: REPORT_FORMAT, hosts: Object.fromEntries(hosts) };
}
