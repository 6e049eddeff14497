import type { Connection } from '../connection.ts';
import type { Outcome } from '../report.ts';
import { describeRecovery, reportOfSettlement, settle } from '../transaction/settle.ts';

/** Finishes an interrupted transaction, and verifies the host as old or new. */
export async function recoverHost(host: Connection, accept: boolean | undefined): Promise<Outcome> {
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
