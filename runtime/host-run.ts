import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf } from '../core/contents.ts';
import { InputError, type Problem } from '../core/diagnostics.ts';
import type { Site } from '../core/site.ts';
import type { Target } from '../core/target.ts';
import { Connection } from './connection.ts';
import { hostReport } from './describe.ts';
import { HostFailure, LinkLost, problemsOf } from './failure.ts';
import { fingerprintOf, outdatedPlan } from './fingerprint.ts';
import { planHost } from './first-stage.ts';
import type { Intent } from './intent.ts';
import type { HostReport, Outcome, RunOptions } from './report.ts';
import { sectionOf } from './shell/sections.ts';
import { silenceLimit } from './shell/session.ts';
import type { Checkout } from './stamp.ts';
import { LedgerChange } from './transaction/commit.ts';
import { idOf } from './transaction/records.ts';
import { describeRecovery, reportOfSettlement, settle } from './transaction/settle.ts';
import { type Planned, Transaction } from './transaction/transaction.ts';
import { checkoutWarnings } from './warnings.ts';

/** A plan older than this, as after a person has read it, is made again and compared before it runs. */
const FRESH_MS = 3000;
const RECONNECTS = 3;

/** One host through a command that changes it: locked, recovered, planned, and later run. */
export class HostRun {
  private host: Connection | undefined;
  private planned: Planned | undefined;
  private plannedAt = 0;
  private fingerprint = '';
  private readonly warnings: Problem[] = [];
  private shown: Outcome = { status: 'skipped' };

  constructor(
    private readonly site: Site,
    private readonly target: Target,
    private readonly intent: Intent,
    private readonly options: RunOptions,
    private readonly checkout: Checkout,
  ) {}

  /** There is something to commit, if only claims. */
  get pending(): boolean {
    return this.fingerprint !== '';
  }

  async prepare(): Promise<HostReport> {
    this.shown = await this.guarded(() => this.plan());
    if (!this.pending) await this.release();
    return this.report(this.shown);
  }

  /** Lets go of the lock and the connection. Running logs in again. */
  async release(): Promise<void> {
    await this.host?.session.close();
    this.planned = undefined;
  }

  async execute(): Promise<HostReport> {
    try {
      return this.report(await this.guarded(() => this.run()));
    } finally {
      await this.release();
    }
  }

  private async plan(): Promise<Outcome> {
    const { site, target, options } = this;
    this.fingerprint = '';
    if (this.host?.session.open) await this.host.describe();
    else this.host = await Connection.open(site, target, { ...options, diffs: true }, 'write');
    const { host } = this;
    const damaged = await this.recover(host);
    if (damaged) return damaged;
    host.emit({ type: 'phase', phase: 'planning' });
    const { planned, outcome } = await planHost(host, this.intent, host.session);
    const { stage, stages } = planned;
    const idle = outcome.status === 'unchanged' && new LedgerChange(host, stage.aim, [], stages.records).isEmpty;
    if (stage.verdict.status === 'planned' && !idle) this.fingerprint = digestOf(fingerprintOf(stage, host.state));
    this.planned = planned;
    this.plannedAt = Date.now();
    return { ...outcome, warnings: [...(outcome.warnings ?? []), ...(await checkoutWarnings(host, this.checkout))] };
  }

  private async recover(host: Connection): Promise<Outcome | undefined> {
    if (host.store.journal === 'none') return undefined;
    host.emit({ type: 'phase', phase: 'recovering' });
    const settlement = await settle(host);
    if (settlement.outcome === 'damaged') return reportOfSettlement(settlement, []);
    this.warnings.push({
      kind: 'recovered',
      message: describeRecovery(settlement),
      details: settlement.remarks.notes,
      sources: [],
    });
    await host.describe();
    return undefined;
  }

  private async run(): Promise<Outcome> {
    if (!this.planned || !this.host?.session.open || Date.now() - this.plannedAt > FRESH_MS) {
      const approved = this.fingerprint;
      const again = await this.plan();
      if (!this.pending) return again;
      if (this.fingerprint !== approved) throw outdatedPlan('it was shown');
    }
    const { host, planned } = this as unknown as { host: Connection; planned: Planned };
    const transaction = new Transaction(host, planned, await this.checkout.stamp());
    const { warnings, released, undeclared } = this.shown;
    try {
      return { warnings, released, undeclared, ...(await transaction.run()) };
    } catch (error) {
      if (!(error instanceof LinkLost)) throw error;
      return {
        warnings,
        transaction: idOf(transaction.name),
        steps: transaction.steps,
        ...(await this.askOutcome(transaction.name, error)),
      };
    }
  }

  /** The link went during a transaction. The host settles it by itself; this logs in again to learn how. */
  private async askOutcome(name: string, lost: LinkLost): Promise<Outcome> {
    const options = { ...this.options, signal: undefined, lockWait: 2 * silenceLimit() + 10 };
    for (let attempt = 1; attempt <= RECONNECTS; attempt++) {
      try {
        const login = attempt > 1 ? this.planned?.stage.aim.login : undefined;
        this.host = await Connection.open(this.site, { ...this.target, ...(attempt === 2 && login) }, options, 'write');
        return await outcomeOf(this.host, name, lost.problems);
      } catch (error) {
        if (!(error instanceof HostFailure)) throw error;
        if (!(error instanceof LinkLost) || /timed out/.test(`${error.problems[0]?.details}`)) break;
        await sleep(1000);
      }
    }
    const hint = 'Unless it has committed, the host rolls itself back. Run ordain recover when it can be reached.';
    return { status: 'unknown', problems: lost.problems.map((problem) => ({ ...problem, hint })) };
  }

  private async guarded(work: () => Promise<Outcome>): Promise<Outcome> {
    try {
      return await work();
    } catch (error) {
      this.fingerprint = '';
      if (error instanceof HostFailure) return { status: error.status, problems: error.problems };
      await this.release();
      // Once other hosts may have changed, nothing may end the run without their report.
      if (this.shown.status !== 'skipped')
        return { status: error instanceof InputError ? 'impossible' : 'unknown', problems: problemsOf(error) };
      throw error;
    }
  }

  private report(outcome: Outcome): HostReport {
    const place = this.host && { user: this.host.store.user, stateDir: this.host.store.dir };
    const shown = (steps: HostReport['steps'] = []): HostReport['steps'] =>
      this.options.diffs ? steps : steps.map(({ diff: _, ...step }) => step);
    const warnings = [...this.warnings, ...(outcome.warnings ?? [])];
    return hostReport(outcome.status, this.site.secrets, {
      ...place,
      ...outcome,
      warnings,
      steps: shown(outcome.steps),
      forecast: shown(outcome.forecast),
    });
  }
}

async function outcomeOf(host: Connection, name: string, causes: readonly Problem[]): Promise<Outcome> {
  if (host.store.journal !== 'none') {
    const settlement = await settle(host);
    const { steps: _, ...outcome } = reportOfSettlement(settlement, settlement.outcome === 'committed' ? [] : causes);
    if (settlement.name === name) return outcome;
  }
  const listing = await host.session.job(
    `for file in "$ordain_state"/history/${name}/outcome-*; do ordain_say "\${file##*/}"; done`,
  );
  if (sectionOf(listing, 'outcome-committed'))
    return {
      status: 'changed',
      notes: ['The answer to the commit was lost. Asked again, the host says that it committed.'],
    };
  return { status: sectionOf(listing, 'outcome-damaged') ? 'damaged' : 'rolled_back', problems: causes };
}
