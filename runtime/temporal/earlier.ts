import type { Site } from '../../core/site.ts';
import { type Past, readHistory, reversalOf } from '../commands/history.ts';
import { Connection } from '../connection.ts';
import { hostReport } from '../describe.ts';
import type { HostReport, RunOptions } from '../report.ts';
import { Checkout, type Stamp } from '../stamp.ts';
import { idOf } from '../transaction/records.ts';
import { reportOfSettlement, settle } from '../transaction/settle.ts';

/** Stamps transactions with the starter's name, and with a mark by which a later attempt knows them. */
export class MarkedCheckout extends Checkout {
  constructor(
    root: string,
    private readonly marks: Required<Pick<Stamp, 'who' | 'run' | 'rollout'>>,
  ) {
    super(root);
  }

  override async stamp(): Promise<Stamp> {
    return { ...(await super.stamp()), ...this.marks };
  }
}

/** A host's history, once whatever a lost attempt had begun there has ended. */
export class Aftermath {
  private constructor(
    private readonly site: Site,
    private readonly history: readonly Past[],
    /** Where the lost attempt could not be rolled back. */
    private readonly damage: HostReport | undefined,
  ) {}

  /** It waits for the lock, which the host holds while it settles. Throws `HostFailure`. */
  static async of(site: Site, name: string, options: RunOptions): Promise<Aftermath> {
    const host = await Connection.open(site, site.target(name), { ...options, signal: undefined }, 'write');
    try {
      const settled = host.store.journal === 'none' ? undefined : reportOfSettlement(await settle(host), []);
      const damage = settled?.status === 'damaged' ? hostReport('damaged', site.secrets, settled) : undefined;
      return new Aftermath(site, await readHistory(host), damage);
    } finally {
      await host.session.close();
    }
  }

  /** How the run with this mark ended, unless it left the host as it was found. */
  run(mark: string): HostReport | undefined {
    const own = this.history.findLast(
      ({ outcome, record }) => outcome !== 'rolled_back' && record?.stamp.rollout === mark,
    );
    // A failure on a delegate has the host undo its own change, under the same mark.
    const isTakenBack = own && this.history.some((past) => reversalOf(past, this.history) === own);
    return this.damage ?? (own && !isTakenBack ? this.reportOf(own) : undefined);
  }

  /** How the undo of a transaction ended, if there has been one. */
  undo(transaction: string): HostReport | undefined {
    const undone = this.past(transaction);
    const reversal = undone && reversalOf(undone, this.history);
    return this.damage ?? (reversal && this.reportOf(reversal));
  }

  /** The report of a transaction, as far as the host remembers it. */
  recall(transaction: string): HostReport | undefined {
    const past = this.past(transaction);
    return past && this.reportOf(past);
  }

  private past(transaction: string): Past | undefined {
    return this.history.find(({ name }) => idOf(name) === transaction);
  }

  private reportOf({ name, outcome, record }: Past): HostReport {
    const steps = record?.steps ?? [];
    const status = outcome === 'committed' ? (steps.length > 0 ? 'changed' : 'unchanged') : 'damaged';
    return hostReport(status, this.site.secrets, {
      transaction: idOf(name),
      steps,
      problems: record?.problems,
      notes: ["A worker was lost before it told the outcome. This is from the host's history."],
    });
  }
}
