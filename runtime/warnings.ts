import type { Problem } from '../core/diagnostics.ts';
import type { Connection } from './connection.ts';
import type { Host } from './intent.ts';
import type { Checkout } from './stamp.ts';

/** What a read-only command must say of an unfinished transaction. */
export function journalWarnings({ store }: Connection): Problem[] {
  if (store.journal === 'none') return [];
  const busy = { kind: 'run_in_progress', message: `Another run is changing this host: ${store.holder}.` };
  const cutOff = {
    kind: 'interrupted_transaction',
    message: `A transaction was interrupted, and has not been verified: ${store.holder}.`,
    hint: 'Run ordain recover. Any apply does that first.',
  };
  return [{ ...(store.journal === 'busy' ? busy : cutOff), sources: [] }];
}

export async function checkoutWarnings({ ledger, site }: Host, checkout: Checkout): Promise<Problem[]> {
  const last = ledger.changed[site.owner];
  if (!last?.commit || (await checkout.includes(last.commit))) return [];
  return [
    {
      kind: 'stale_checkout',
      message: `This host was last changed from commit ${last.commit.slice(0, 10)}, by ${last.who} at ${last.when}, and this checkout lacks that commit.`,
      hint: 'Pull first, or this run may take back what that commit brought.',
      sources: [],
    },
  ];
}
