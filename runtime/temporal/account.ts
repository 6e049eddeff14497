import { mapValues } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import { isSuccess } from '../delegation/commission.ts';
import { finished } from '../each-host.ts';
import { type HostReport, REPORT_FORMAT, type Report, type RunOptions } from '../report.ts';
import type { Brief, HostPlan, HostSummary } from '../rollout/model.ts';
import { notRun, type Outline, outlineOf } from '../rollout/outline.ts';
import { afterUndo, leftChanged } from '../rollout/undone.ts';
import { bareReport, noWorker, type RolloutState, type Tidings, WITHHELD } from './protocol.ts';

const PHASES = { plan: 'planning', run: 'running', undo: 'rolling_back' } as const;

/** The starter's picture of a rollout: the workflow's verdicts, filled in with what the workers have sealed. */
export class Account {
  private readonly plans = new Map<string, HostPlan>();
  private readonly summaries = new Map<string, HostSummary>();
  private readonly runs = new Map<string, HostReport>();
  private readonly undos = new Map<string, HostReport>();
  private readonly told = new Set<string>();
  private outlined: Outline | undefined;

  constructor(
    private readonly brief: Brief,
    private readonly state: Pick<RolloutState, 'sites' | 'absent' | 'patience'>,
    private readonly options: RunOptions,
  ) {}

  sent(activity: string, hosts: readonly string[]): void {
    const phase = Object.hasOwn(PHASES, activity) && PHASES[activity as keyof typeof PHASES];
    for (const host of hosts) if (phase) this.options.onProgress?.({ host, type: 'phase', phase });
  }

  hear({ plans = [], summaries = [], run, undo }: Tidings): void {
    for (const plan of plans) {
      const host = plan.summary.name;
      this.plans.set(host, plan);
      if (plan.fingerprint === undefined) this.tell(host, plan.report);
      else this.options.onProgress?.({ host, type: 'planned' });
    }
    // Later ones are recounts, and the plans that were shown did not go by those.
    for (const summary of summaries) if (!this.summaries.has(summary.name)) this.summaries.set(summary.name, summary);
    if (run) this.runs.set(...run);
    if (run) this.tell(...run);
    if (undo) this.undos.set(...undo);
    if (undo) this.told.delete(undo[0]);
  }

  /** The plans and their order, as the workflow has worked them out. */
  get shown(): Report {
    return this.outline().report;
  }

  ended(verdicts: Report): Report {
    const hasWork = [...this.plans.values()].some(({ fingerprint }) => fingerprint !== undefined);
    const outline = hasWork ? this.outline() : undefined;
    const cause = verdicts.rollout?.halted;
    const hosts = mapValues(verdicts.hosts, (verdict, host) => {
      // The same objection, in words that the workflow lacked.
      const barred = outline?.barred.has(host) ? outline.report.hosts[host] : undefined;
      const isSame = barred && barred.problems[0]?.kind === verdict.problems[0]?.kind;
      const report = isSame ? barred : this.filledIn(host, verdict, cause ?? '');
      const isTold = this.told.has(host) && report.status === (this.runs.get(host) ?? report).status;
      return isTold || report.status === 'planned' ? report : this.tell(host, report);
    });
    const rollout = verdicts.rollout && outline?.report.rollout;
    return {
      format: REPORT_FORMAT,
      hosts,
      ...(rollout && { rollout: { ...rollout, ...(cause && { halted: cause }) } }),
    };
  }

  /** For a rollout whose end is not known. */
  cutShort(problem: Problem): Report {
    const hosts = this.brief.hosts.map((host) => {
      const [plan, run, undo] = [this.plans.get(host), this.runs.get(host), this.undos.get(host)];
      const known = run && undo ? afterUndo(run, undo, 'the rollout did not finish') : run;
      const isSettled = plan !== undefined && plan.fingerprint === undefined;
      return [host, known ?? (isSettled ? plan.report : this.tell(host, bareReport('unknown', [problem])))];
    });
    return { format: REPORT_FORMAT, hosts: Object.fromEntries(hosts) };
  }

  /** For a rollout that no worker took up. */
  abandoned(): Report {
    const plans = this.unplanned();
    const hosts = this.brief.hosts.map((host) => [host, this.tell(host, (plans.get(host) as HostPlan).report)]);
    return { format: REPORT_FORMAT, hosts: Object.fromEntries(hosts) };
  }

  private filledIn(host: string, verdict: HostReport, cause: string): HostReport {
    const [plan, run, undo] = [this.plans.get(host)?.report, this.runs.get(host), this.undos.get(host)];
    if (!plan) return verdict;
    if (run && undo) return afterUndo(run, undo, cause);
    const problems = verdict.problems.filter(({ kind }) => kind !== WITHHELD.kind);
    const [problem] = problems;
    if (!problem) return run ?? plan;
    if (run && isSuccess(run.status) && verdict.status === 'failed') return { ...run, status: 'failed', problems };
    if (run && isSuccess(run.status)) return { ...leftChanged(run, cause, ''), problems };
    return notRun(run ?? plan, verdict.status, problem);
  }

  private outline(): Outline {
    const unplanned = this.unplanned();
    const planOf = (host: string): HostPlan => (this.plans.get(host) ?? unplanned.get(host)) as HostPlan;
    this.outlined ??= outlineOf(this.brief, {
      plans: this.brief.hosts.map(planOf),
      outsiders: this.brief.outsiders.map((host) => this.summaries.get(host) ?? planOf(host).summary),
    });
    return this.outlined;
  }

  private unplanned(): Map<string, HostPlan> {
    const { sites, absent, patience } = this.state;
    const siteOf = new Map(sites.flatMap(([site, hosts]) => hosts.map((host) => [host, site])));
    const reportOf = (host: string): HostReport =>
      bareReport('unreachable', [noWorker(siteOf.get(host) ?? '', patience.start)]);
    return new Map(absent.map((summary) => [summary.name, { summary, report: reportOf(summary.name) }]));
  }

  private tell(host: string, report: HostReport): HostReport {
    this.told.add(host);
    return finished(host, report, this.options);
  }
}
