import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, type Problem } from '../core/diagnostics.ts';
import type { Site } from '../core/site.ts';
import type { Target } from '../core/target.ts';
import { Connection } from './connection.ts';
import { hostReport } from './describe.ts';
import { HostFailure, LinkLost, problemsOf } from './failure.ts';
import { differingAddresses, type Fingerprint, fingerprintOf, outdatedPlan } from './fingerprint.ts';
import { planHost } from './first-stage.ts';
import type { Intent } from './intent.ts';
import type { HostReport, Outcome, RunOptions, StepReport } from './report.ts';
import { sectionOf } from './shell/sections.ts';
import { silenceLimit } from './shell/session.ts';
import type { Checkout } from './stamp.ts';
import { LedgerChange } from './transaction/commit.ts';
import { idOf } from './transaction/records.ts';
import { describeRecovery, reportOfSettlement, settle, withOutcome } from './transaction/settle.ts';
import { type Planned, Transaction } from './transaction/transaction.ts';
import { checkoutWarnings } from './warnings.ts';

/** A plan older than this, as after a person has read it, is made again and compared before it runs. */
const FRESH_MS = 3000;
const RECONNECTS = 3;

interface Ready {
  readonly host: Connection;
  readonly planned: Planned;
  readonly plannedAt: number;
}

/** One host through a command that changes it: locked, recovered, planned, and later run. */
export class HostRun {
  protected host: Connection | undefined;
  private place: Pick<HostReport, 'user' | 'stateDir'> | undefined;
  private ready: Ready | undefined;
  private closing: Promise<void> | undefined;
  private fingerprint: Fingerprint | undefined;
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
    return this.fingerprint !== undefined;
  }

  /** What its plan does and relies on, as one text. */
  get grounds(): string | undefined {
    return this.fingerprint && JSON.stringify([...this.fingerprint].sort());
  }

  async prepare(): Promise<HostReport> {
    this.shown = await this.guarded(() => this.plan());
    if (!this.pending) await this.release();
    return this.report(this.shown);
  }

  /** Lets go of the lock and the connection, and of all that was seen. Running logs in again. */
  async release(): Promise<void> {
    const { host } = this;
    this.ready = undefined;
    // What a damaged host has noted of its delegates is still wanted.
    if (this.shown.status !== 'damaged') this.host = undefined;
    // Whoever comes second waits as well, so that no command ends with a lock still held.
    if (host) this.closing = host.session.close();
    await this.closing;
  }

  async execute(): Promise<HostReport> {
    try {
      return this.report(await this.guarded(() => this.run()));
    } finally {
      await this.release();
    }
  }

  /** The addresses at which a plan is no longer the one that was approved. */
  protected differences(approved: Fingerprint, now: Fingerprint): string[] {
    return differingAddresses(approved, now);
  }

  private async plan(): Promise<Outcome> {
    const { site, target, options } = this;
    this.fingerprint = undefined;
    if (this.host?.session.open) await this.host.describe();
    else this.host = await Connection.open(site, target, { ...options, diffs: true }, 'write');
    const { host } = this;
    this.place = { user: host.store.user, stateDir: host.store.dir };
    const damaged = await this.recover(host);
    if (damaged) return damaged;
    host.emit({ type: 'phase', phase: 'planning' });
    const { planned, outcome } = await planHost(host, this.intent, host.session);
    const { stage, stages } = planned;
    const idle = outcome.status === 'unchanged' && new LedgerChange(host, stage.aim, [], stages.records).isEmpty;
    if (stage.verdict.status === 'planned' && (!idle || this.intent.script))
      this.fingerprint = fingerprintOf(stage, host.state);
    this.ready = { host, planned, plannedAt: Date.now() };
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
    let { ready } = this;
    if (!ready?.host.session.open || Date.now() - ready.plannedAt > FRESH_MS) {
      const approved = this.fingerprint;
      const again = await this.plan();
      ready = this.ready;
      if (!approved || !this.fingerprint || !ready) return again;
      const changed = this.differences(approved, this.fingerprint);
      if (changed.length > 0) throw outdatedPlan('it was shown', changed);
    }
    const { host, planned } = ready;
    const { run } = this.intent;
    const transaction = new Transaction(host, planned, { ...(run && { run }), ...(await this.checkout.stamp()) });
    // An interruption while planning again came before the transaction could listen for one.
    if (this.options.signal?.aborted) return { status: 'skipped' };
    const outcome = await this.transact(transaction);
    const { stages, stage } = planned;
    if (outcome.status !== 'changed' || stages.reboots.held.size === 0) return outcome;
    const { rebootAfter } = await import('./reboot/perform.ts');
    return rebootAfter(outcome, this.host ?? host, stages.reboots, stage.aim);
  }

  private async transact(transaction: Transaction): Promise<Outcome> {
    const { warnings, released, undeclared } = this.shown;
    try {
      return { warnings, released, undeclared, ...(await transaction.run()) };
    } catch (error) {
      if (!(error instanceof LinkLost)) throw error;
      return { warnings, transaction: idOf(transaction.name), ...(await this.askOutcome(transaction, error)) };
    }
  }

  /** The link went during a transaction. The host settles it by itself; this logs in again to learn how. */
  private async askOutcome({ name, steps }: Transaction, lost: LinkLost): Promise<Outcome> {
    const stateDir = this.host?.store.dir;
    const options = { ...this.options, signal: undefined, lockWait: 2 * silenceLimit() + 10 };
    for (let attempt = 1; attempt <= RECONNECTS; attempt++) {
      try {
        const login = attempt > 1 ? this.ready?.planned.stage.aim.login : undefined;
        this.host = await Connection.open(this.site, { ...this.target, ...(attempt === 2 && login) }, options, 'write');
        // Another user's state folder knows nothing of the transaction.
        if (this.host.store.dir !== stateDir) break;
        return await outcomeOf(this.host, name, steps, lost.problems);
      } catch (error) {
        if (!(error instanceof HostFailure)) throw error;
        const [cause] = error.problems;
        if (!(error instanceof LinkLost) || cause?.kind === 'timeout' || /timed out/.test(`${cause?.details}`)) break;
        await sleep(1000);
      }
    }
    const hint = 'Unless it has committed, the host rolls itself back. Run ordain recover when it can be reached.';
    return { status: 'unknown', steps, problems: lost.problems.map((problem) => ({ ...problem, hint })) };
  }

  private async guarded(work: () => Promise<Outcome>): Promise<Outcome> {
    try {
      return await work();
    } catch (error) {
      this.fingerprint = undefined;
      if (error instanceof HostFailure) return { status: error.status, problems: error.problems };
      await this.release();
      // Once other hosts may have changed, nothing may end the run without their report.
      if (this.shown.status !== 'skipped')
        return { status: error instanceof InputError ? 'impossible' : 'unknown', problems: problemsOf(error) };
      throw error;
    }
  }

  private report(outcome: Outcome): HostReport {
    const shown = (steps: HostReport['steps'] = []): HostReport['steps'] =>
      this.options.diffs ? steps : steps.map(({ diff: _, ...step }) => step);
    const warnings = [...this.warnings, ...(outcome.warnings ?? [])];
    return hostReport(outcome.status, this.site.secrets, {
      ...this.place,
      ...outcome,
      warnings,
      steps: shown(outcome.steps),
      forecast: shown(outcome.forecast),
    });
  }
}

/** `steps` are as the controller last heard of them. */
async function outcomeOf(
  host: Connection,
  name: string,
  steps: readonly StepReport[],
  causes: readonly Problem[],
): Promise<Outcome> {
  if (host.store.journal !== 'none') {
    const settlement = await settle(host, { heard: { name, steps } });
    if (settlement.name === name)
      return reportOfSettlement(settlement, settlement.outcome === 'committed' ? [] : causes);
  }
  const listing = await host.session.job(
    `for file in "$ordain_state"/history/${name}/outcome-*; do ordain_say "\${file##*/}"; done`,
  );
  if (sectionOf(listing, 'outcome-committed'))
    return {
      status: 'changed',
      steps,
      notes: ['The answer to the commit was lost. Asked again, the host says that it committed.'],
    };
  if (sectionOf(listing, 'outcome-damaged')) return { status: 'damaged', steps, problems: causes };
  return {
    status: 'rolled_back',
    steps: steps.map((step) => withOutcome(step, step.outcome && true)),
    problems: causes,
  };
}
