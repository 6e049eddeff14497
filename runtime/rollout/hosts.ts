import { digestOf } from '../../core/contents.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Site } from '../../core/site.ts';
import { type DelegatingRun, HostRuns } from '../delegation/runs.ts';
import { hostReport } from '../describe.ts';
import { eachHost, finished } from '../each-host.ts';
import { problemsOf } from '../failure.ts';
import { outdatedPlan } from '../fingerprint.ts';
import type { Intent } from '../intent.ts';
import { undoing } from '../intents/undo.ts';
import type { HostReport, RunOptions } from '../report.ts';
import type { Checkout } from '../stamp.ts';
import { Census } from './census.ts';
import type { HostOperations, HostPlan, HostResult, HostSummary } from './model.ts';

/** How many planned hosts stay logged in and locked while they wait. */
const HELD_OPEN = 100;
/** More hosts than one round of logins takes are counted again at most this often. */
const RECOUNT_MS = 30_000;
const UNDO_LOCK_WAIT = 30;

/** The operations of a rollout, from this process. A host that is run without having been planned here is planned first. */
export class Hosts implements HostOperations {
  readonly census: Census;
  /** Only those that have something to run: all that is known of any other is in its report. */
  private readonly waiting = new Map<string, DelegatingRun>();
  private readonly runs: HostRuns;
  private readonly undos: HostRuns;
  private countedAt = Date.now();

  constructor(
    private readonly site: Site,
    intent: Intent,
    private readonly options: RunOptions,
    checkout: Checkout,
  ) {
    this.census = new Census(site, intent, options);
    this.runs = new HostRuns(site, options, checkout);
    const lockWait = Math.max(options.lockWait ?? 0, UNDO_LOCK_WAIT);
    this.undos = this.runs.with({ ...options, signal: undefined, lockWait });
  }

  /** Bad input on any host is thrown for all of them, once all have ended. */
  async planAll(names: readonly string[]): Promise<HostPlan[]> {
    const { site, options, census, waiting } = this;
    await eachHost(site, names, options, async (name) => site.target(name));
    const prepared = await eachHost(site, names, options, (name) => this.prepare(name));
    return [...(await this.runs.complete(prepared))].map(([name, report]) => {
      const run = waiting.get(name);
      if (run?.delegates) this.announce(run, report);
      const summary = census.summaryOf(name, report, waiting.has(name), run?.awaits);
      return { summary, report, ...(waiting.has(name) && { fingerprint: digestOf(run?.grounds ?? '') }) };
    });
  }

  async plan(host: string): Promise<HostPlan> {
    return (await this.planAll([host]))[0] as HostPlan;
  }

  look(host: string): Promise<HostSummary> {
    return this.census.look(host);
  }

  async recount(hosts: readonly string[]): Promise<HostSummary[]> {
    if (hosts.length > this.census.brief.forks && Date.now() - this.countedAt < RECOUNT_MS) return [];
    const summaries = await eachHost(this.site, hosts, this.options, (host) => this.count(host));
    this.countedAt = Date.now();
    return [...summaries.values()];
  }

  run(host: string, fingerprint: string): Promise<HostResult> {
    return this.resultOf(host, async () => {
      if (this.options.signal?.aborted) return hostReport('skipped', this.site.secrets);
      const plan = this.waiting.has(host) ? undefined : await this.plan(host);
      const run = this.waiting.get(host);
      if (!run) return (plan as HostPlan).report;
      if (!plan || plan.fingerprint === fingerprint) return run.execute();
      const { status, problems } = outdatedPlan('it was shown', [host]);
      return hostReport(status, this.site.secrets, { problems });
    });
  }

  undo(host: string, transaction: string): Promise<HostResult> {
    return this.resultOf(host, async () => {
      this.options.onProgress?.({ host, type: 'phase', phase: 'rolling_back' });
      const run = this.undos.start(host, { ...undoing(transaction), delegation: { does: 'undo', catchesUp: true } });
      const prepared = await run.prepare();
      const plan = (await this.undos.complete(new Map([[host, prepared]]))).get(host) ?? prepared;
      return run.pending ? run.execute() : plan;
    });
  }

  /** Lets go of a host that will not be run, or has been. */
  async release(host: string): Promise<void> {
    const run = this.waiting.get(host);
    this.waiting.delete(host);
    await run?.release();
  }

  async close(): Promise<void> {
    await this.runs.close();
  }

  private async prepare(name: string): Promise<HostReport> {
    const { site, options, waiting } = this;
    const skipped = hostReport('skipped', site.secrets);
    if (options.signal?.aborted) return finished(name, skipped, options);
    options.onProgress?.({ host: name, type: 'phase', phase: 'connecting' });
    const run = this.runs.start(name, this.census.intent);
    const plan = await run.prepare();
    const report = options.signal?.aborted && plan.status === 'unreachable' ? skipped : plan;
    waiting.set(name, run);
    // What it has to do on other hosts is planned once all are prepared.
    if (!run.delegates) this.announce(run, report);
    if (waiting.size > HELD_OPEN) await run.release();
    return report;
  }

  /** In its turn: in the middle of another host's work on it, it would pass for being down. */
  private count(host: string): Promise<HostSummary> {
    return this.runs.inTurn(host, () => this.census.count(host));
  }

  private announce({ name, pending }: DelegatingRun, report: HostReport): void {
    if (pending) this.options.onProgress?.({ host: name, type: 'planned' });
    else {
      this.waiting.delete(name);
      finished(name, report, this.options);
    }
  }

  /** Once other hosts may have changed, nothing may end the run without their report. */
  private async resultOf(host: string, work: () => Promise<HostReport>): Promise<HostResult> {
    const report = await work().catch((error: unknown) =>
      hostReport(error instanceof InputError ? 'impossible' : 'unknown', this.site.secrets, {
        problems: problemsOf(error),
      }),
    );
    await this.release(host);
    const isSettled = report.status === 'changed' || report.status === 'rolled_back' || report.status === 'unchanged';
    if (!isSettled || !this.census.isCounted(host)) return { report };
    this.census.noteDrain(host, report);
    const { standings } = await this.count(host);
    return { report, helps: standings.map((standing) => standing?.before ?? null) };
  }
}
