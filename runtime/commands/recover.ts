import { entry } from '../../core/collections.ts';
import type { Site } from '../../core/site.ts';
import type { Connection } from '../connection.ts';
import { type DelegatingRun, HostRuns } from '../delegation/runs.ts';
import { visit } from '../fleet.ts';
import { emptyAim, type Intent } from '../intent.ts';
import type { Outcome, Report, RunOptions } from '../report.ts';
import { sectionOf } from '../shell/sections.ts';
import type { Checkout } from '../stamp.ts';
import { describeRecovery, reportOfSettlement, settle } from '../transaction/settle.ts';

/** Settles each host, and then puts back what was set on other hosts while it changed. */
export async function recover(
  site: Site,
  options: RunOptions & { readonly accept?: boolean },
  checkout: Checkout,
): Promise<Report> {
  const { accept } = options;
  const intent: Intent = {
    why: 'recover',
    delegation: { does: 'recover', accept },
    aim: async ({ ledger }) => emptyAim(ledger),
  };
  const runs = new HostRuns(site, options, checkout);
  const started = new Map<string, DelegatingRun>();
  const report = await visit(site, options, 'write', async (host) => {
    const outcome = await recoverHost(host, accept);
    if (sectionOf(host.store.sections, 'delegates'))
      await entry(started, host.name, () => runs.start(host.name, intent)).onlooker.see(host);
    return outcome;
  });
  return started.size > 0 ? (await import('../delegation/commands.ts')).withPutBack(runs, report, started) : report;
}

/** Finishes an interrupted transaction, and verifies the host as old or new. */
async function recoverHost(host: Connection, accept: boolean | undefined): Promise<Outcome> {
  if (host.store.journal === 'none') return { status: 'unchanged' };
  host.emit({ type: 'phase', phase: 'recovering' });
  const settlement = await settle(host, { accept });
  const outcome = reportOfSettlement(settlement, []);
  if (settlement.outcome === 'damaged') return outcome;
  return {
    ...outcome,
    status: 'changed',
    steps: [],
    notes: [describeRecovery(settlement), ...settlement.remarks.notes],
  };
}
