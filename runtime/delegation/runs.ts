import { entry } from '../../core/collections.ts';
import type { Site } from '../../core/site.ts';
import { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import type { Fingerprint } from '../fingerprint.ts';
import { HostRun } from '../host-run.ts';
import type { Intent } from '../intent.ts';
import { Declarer, factsByLogin } from '../intents/declare.ts';
import type { HostReport, RunOptions } from '../report.ts';
import { Slots } from '../slots.ts';
import type { Checkout } from '../stamp.ts';
import type { Commission } from './commission.ts';
import { Onlooker } from './declarant.ts';

/**
 * The runs of one command. Work on a host takes turns, and nothing waits for one host's turn during another's, so
 * hosts may delegate to each other in any pattern.
 */
export class HostRuns {
  readonly declarer: Declarer;

  constructor(
    readonly site: Site,
    readonly options: RunOptions,
    readonly checkout: Checkout,
    private readonly runs = new Map<string, DelegatingRun[]>(),
    private readonly turns = new Map<string, Slots>(),
  ) {
    this.declarer = new Declarer(factsByLogin(site));
  }

  /** For further runs of the same command. */
  with(options: RunOptions): HostRuns {
    return new HostRuns(this.site, options, this.checkout, this.runs, this.turns);
  }

  start(name: string, intent: Intent): DelegatingRun {
    const run = new DelegatingRun(this, name, new Onlooker(intent, this.declarer));
    entry(this.runs, name, () => []).push(run);
    return run;
  }

  /** Plans what these hosts, all prepared, have to do on others. Gives their reports with that. */
  async complete(plans: ReadonlyMap<string, HostReport>): Promise<Map<string, HostReport>> {
    const runs = [...plans.keys()].flatMap((name) => this.runs.get(name)?.at(-1) ?? []);
    if (!runs.some(({ delegates }) => delegates)) return new Map(plans);
    const { planDelegations } = await import('./planning.ts');
    const onlookers = new Map(runs.map((run) => [run.name, run.onlooker]));
    const commissions = await planDelegations(this.site, this.options, plans, onlookers);
    for (const run of runs) run.commission = commissions.get(run.name);
    await Promise.all(runs.filter((run) => !run.pending).map((run) => run.release()));
    return new Map([...plans].map(([name, plan]) => [name, commissions.get(name)?.report ?? plan]));
  }

  inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
    return entry(this.turns, name, () => new Slots(1)).run(work);
  }

  /** Gives `work` a host's lock, which that host's own run may hold. `work` adds what it writes to `written`. */
  borrow<T>(name: string, work: (written: Set<string>) => Promise<T>): Promise<T> {
    return this.inTurn(name, async () => {
      const runs = this.runs.get(name) ?? [];
      await Promise.all(runs.map((run) => run.letGo()));
      return work(runs.at(-1)?.writtenByGuests ?? new Set());
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.runs.values()].flat().map((run) => run.letGo()));
  }
}

/** One host's run, with what it does on other hosts before and after. */
export class DelegatingRun extends HostRun {
  commission: Commission | undefined;
  /** The addresses that other hosts have changed here, as their plans showed. They do not outdate this host's. */
  readonly writtenByGuests = new Set<string>();
  /** The lock is kept until all is put back, so that no other run takes what is set for abandoned. */
  private keepsLock = false;
  /** What its plan keeps, perhaps for a guest's sake. That may go after all, once the guests have left. */
  private kept: readonly string[] = [];

  constructor(
    private readonly runs: HostRuns,
    readonly name: string,
    readonly onlooker: Onlooker,
  ) {
    super(runs.site, runs.site.target(name), onlooker.intent, runs.options, runs.checkout);
  }

  override get pending(): boolean {
    return !this.commission?.blocks && (super.pending || this.commission?.acts === true);
  }

  /** Its report lacks what it does on others, until `complete` has added that. */
  get delegates(): boolean {
    return this.onlooker.declarant !== undefined;
  }

  /** The delegates whose own plans run first. */
  get awaits(): readonly string[] {
    return this.commission?.awaits ?? [];
  }

  /** Steps on a delegate change as siblings run, so the goals stand for them. */
  override get grounds(): string | undefined {
    const editions = this.onlooker.declarant?.after.map((role) => role.editions);
    return editions && this.pending ? JSON.stringify([super.grounds, editions]) : super.grounds;
  }

  override async prepare(): Promise<HostReport> {
    const report = await this.runs.inTurn(this.name, () => super.prepare());
    this.kept = report.kept.map(({ what }) => what);
    if (report.status === 'damaged' && this.host) await this.onlooker.see(this.host).catch(ignoreHostFailure);
    return report;
  }

  override async release(): Promise<void> {
    if (!this.keepsLock) await this.letGo();
  }

  letGo(): Promise<void> {
    return super.release();
  }

  override async execute(): Promise<HostReport> {
    const { runs, name, commission } = this;
    const execute = (): Promise<HostReport> => runs.inTurn(name, () => super.execute());
    if (!commission?.acts) return execute().then((report) => commission?.amend(report) ?? report);
    const { carryOut } = await import('./course.ts');
    this.keepsLock = true;
    try {
      return await carryOut(runs, commission, {
        execute: super.pending ? execute : undefined,
        locked: (work) => runs.inTurn(name, async () => work(await this.lockedHost())),
      });
    } finally {
      this.keepsLock = false;
      await runs.inTurn(name, () => this.letGo());
    }
  }

  protected override differences(approved: Fingerprint, now: Fingerprint): string[] {
    const { writtenByGuests: written, kept } = this;
    const isGuestsDoing = (address: string): boolean =>
      written.has(address) || (written.size > 0 && kept.includes(address));
    return super.differences(approved, now).filter((address) => !isGuestsDoing(address));
  }

  private async lockedHost(): Promise<Connection> {
    const { site, options } = this.runs;
    if (!this.host?.session.open)
      this.host = await Connection.open(site, site.target(this.name), { ...options, diffs: true }, 'write');
    return this.host;
  }
}

function ignoreHostFailure(error: unknown): void {
  if (!(error instanceof HostFailure)) throw error;
}
