import type { Problem } from '../../core/diagnostics.ts';
import { maskProblem } from '../../core/secrets.ts';
import type { Connection } from '../connection.ts';
import type { Outcome, StepReport } from '../report.ts';
import { unpackSealed } from '../sealed.ts';
import type { Stamp } from '../stamp.ts';
import { idOf, RECORD_FORMAT, type TransactionRecord } from '../transaction/records.ts';

/** One transaction of a host's history. */
export interface Transaction extends Partial<Stamp> {
  readonly id: string;
  readonly outcome: 'committed' | 'rolled_back' | 'damaged';
  /** The command that ran it. */
  readonly why: string;
  readonly steps: readonly StepReport[];
  readonly problems: readonly Problem[];
  /** The roles that came, went or got other arguments with it. */
  readonly roles: readonly { readonly id: string; readonly change: 'added' | 'changed' | 'removed' }[];
  /** The id of the transaction that reversed it. */
  readonly undoneBy?: string;
}

export interface Past {
  /** Its folder in the history. */
  readonly name: string;
  readonly outcome: Transaction['outcome'];
  /** Missing where it is torn, or of a newer format. */
  readonly record?: TransactionRecord;
}

const LISTING = `for folder in "$ordain_state"/history/*; do
  for outcome in "$folder"/outcome-*; do
    [ -e "$outcome" ] && { cat "$folder/record" 2>/dev/null; ordain_say past "\${folder##*/}" "\${outcome##*/outcome-}"; }
  done
done`;

/** Oldest first. */
export async function readHistory({ session, site }: Connection): Promise<Past[]> {
  const sections = await session.job(LISTING, { conceal: () => true });
  return sections
    .filter(({ tag }) => tag === 'past')
    .map(({ words: [name = '', outcome], data }) => {
      const record = unpackSealed<TransactionRecord>(data, site.secrets);
      return {
        name,
        outcome: outcome as Past['outcome'],
        record: record?.format === RECORD_FORMAT ? record : undefined,
      };
    });
}

/** The transaction that reversed this one, unless it was reversed in its turn. */
export function reversalOf(past: Past, history: readonly Past[]): Past | undefined {
  return history.find(
    (later) =>
      later.outcome === 'committed' && later.record?.why === `undo ${idOf(past.name)}` && !reversalOf(later, history),
  );
}

export function noSuchTransaction(id: string): Problem {
  const hint = 'ordain history lists those that the host keeps.';
  return { kind: 'unknown_transaction', message: `The history holds no transaction ${id}.`, hint, sources: [] };
}

export async function historyOf(host: Connection, id?: string): Promise<Outcome & { transactions: Transaction[] }> {
  const history = await readHistory(host);
  const chosen = history.filter((past) => id === undefined || idOf(past.name) === id);
  const transactions = chosen.toReversed().map((past): Transaction => {
    const { name, outcome, record } = past;
    const reversal = reversalOf(past, history);
    const roles = (record?.roles ?? [])
      .filter(({ before, after }) => JSON.stringify(before?.args) !== JSON.stringify(after?.args))
      .map(
        ({ before, after }) =>
          ({ id: (after ?? before)?.id ?? '', change: before ? (after ? 'changed' : 'removed') : 'added' }) as const,
      );
    return {
      id: idOf(name),
      outcome,
      why: host.site.secrets.mask(record?.why ?? 'its record cannot be read'),
      ...record?.stamp,
      steps: record?.steps ?? [],
      problems: (record?.problems ?? []).map((problem) => maskProblem(problem, host.site.secrets)),
      roles,
      ...(reversal && { undoneBy: idOf(reversal.name) }),
    };
  });
  return {
    status: 'unchanged',
    transactions,
    warnings: id !== undefined && chosen.length === 0 ? [noSuchTransaction(id)] : [],
  };
}
