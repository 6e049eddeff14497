import { entry } from '../../core/collections.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Delegation } from '../../core/goal.ts';
import type { Site } from '../../core/site.ts';
import { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import { guestOwner } from '../ledger/guests.ts';
import type { RunOptions } from '../report.ts';
import type { Noted } from './note.ts';

/** Finds out whether hosts are drained, where no plan shows it. Only their delegates know, and each is asked once. */
export class Drains {
  private readonly owners = new Map<string, Promise<ReadonlySet<string> | undefined>>();

  constructor(
    private readonly site: Site,
    private readonly options: RunOptions,
  ) {}

  /** As a clause, or undefined where the host is in service. `declared` is what its roles delegate now. */
  async troubleOf(host: string, noted: readonly Noted[], declared: readonly Delegation[]): Promise<string | undefined> {
    for (const { owner, delegate } of noted) {
      const owners = await entry(this.owners, delegate, () => this.ownersOn(delegate));
      if (owners?.has(guestOwner({ owner, host, term: 'while_changing' }))) return `is drained on ${delegate}`;
      const drainsThere = declared.some((each) => each.host === delegate && each.whileChanging.goals.length > 0);
      if (!owners && drainsThere) return `may be drained on ${delegate}, which cannot be asked`;
    }
    return undefined;
  }

  private async ownersOn(delegate: string): Promise<ReadonlySet<string> | undefined> {
    const { site, options } = this;
    let host: Connection | undefined;
    try {
      host = await Connection.open(site, site.target(delegate), { signal: options.signal }, 'read');
      return new Set(host.ledger.roles.map(({ owner }) => owner));
    } catch (error) {
      if (error instanceof HostFailure || error instanceof InputError) return undefined;
      throw error;
    } finally {
      await host?.session.close();
    }
  }
}
