import type { Problem } from '../../core/diagnostics.ts';
import { formatAddress } from '../../core/state.ts';
import type { Connection } from '../connection.ts';
import type { Outcome, StepReport } from '../report.ts';
import { packSealed, unpackSealed } from '../sealed.ts';
import { sectionOf, textOf } from '../shell/sections.ts';
import { Remarks } from './output.ts';
import { changeAsClause, idOf, madeBy, type TransactionRecord, type WaveRecord } from './records.ts';
import { journalPath, Staging } from './staging.ts';
import { undoWithErrands, wavesIn } from './undoing.ts';
import { type Verification, verifyRollback } from './verify.ts';

interface Settlement extends Omit<Verification, 'undone'> {
  readonly outcome: 'committed' | 'rolled_back' | 'damaged';
  readonly name: string;
  readonly record?: TransactionRecord;
  readonly steps: readonly StepReport[];
  readonly remarks: Remarks;
}

interface Settling {
  /** What the run that made the journal knows. Another run reads it from the host. */
  readonly known?: { readonly waves: readonly WaveRecord[]; readonly record: TransactionRecord };
  /** The steps of a run that lost its link. The journal's record has only those of the first stage. */
  readonly heard?: { readonly name: string; readonly steps: readonly StepReport[] };
  /** Give up on undos that fail, and close the journal all the same. */
  readonly accept?: boolean;
}

/** Ends the host's open journal as the ledger decides, verifies the result, and moves it to the history. */
export async function settle(host: Connection, { known, heard, accept }: Settling = {}): Promise<Settlement> {
  const { session, site, state } = host;
  session.set("ordain_upload_error=''");
  const sections = await undoWithErrands(host, 'ordain_settle', known?.waves);
  const marks = new Set(textOf(sections, 'marks')?.split('\n'));
  const name = [...marks].find((mark) => /^id-\d+-\w+$/.test(mark))?.slice('id-'.length) ?? '';
  const stored = unpackSealed<TransactionRecord>(sectionOf(sections, 'record')?.data, site.secrets);
  const remarks = new Remarks();
  await host.adopt(stored?.systems, stored && madeBy(stored));

  if (sectionOf(sections, 'committed')) {
    const damage = await verifyCommit(host, stored);
    await session.job(`ordain_archive ${name} committed`);
    const outcome = damage.length > 0 ? 'damaged' : 'committed';
    return {
      outcome,
      name,
      record: stored,
      steps: stored?.steps ?? [],
      damage,
      retryable: false,
      restored: [],
      remarks,
    };
  }

  const waves = known?.waves ?? wavesIn(sections, host);
  const said = new Map(
    sections.filter(({ tag }) => tag === 'said').map(({ words, data }) => [words[0] ?? '', `${data}`]),
  );
  const { undone, ...verified } = await verifyRollback(state, { waves, marks, said }, remarks);
  const damage = [...verified.damage, ...(known ? [] : unaccounted(waves, marks))];
  const outcome = damage.length > 0 ? 'damaged' : 'rolled_back';
  const record = known?.record ?? stored;
  const listed = heard?.name === name ? heard.steps : record?.steps;
  const steps = (listed ?? []).map((step) => withOutcome(step, undone.get(step.id)));

  if (![...marks].some((mark) => mark.startsWith('armed.'))) await session.job('ordain_discard');
  else if (!verified.retryable || accept) {
    const closing = record && { ...record, steps, changes: undefined, entries: undefined, roles: undefined };
    await session.job(`${closing ? await replaceRecord(host, closing) : ''}\nordain_archive ${name} ${outcome}`);
  }
  return { ...verified, outcome, name, record, steps, damage, retryable: verified.retryable && !accept, remarks };
}

/** Shell that puts a new record in the journal, and leaves the old one where there is no room. */
async function replaceRecord({ session, site }: Connection, record: TransactionRecord): Promise<string> {
  const staging = new Staging();
  staging.add(journalPath('record.new'), { bytes: packSealed(record, site.secrets, record.id) });
  return `(${await staging.send(session)}\nmv ${journalPath('record.new')} ${journalPath('record')}) >/dev/null 2>&1`;
}

export function withOutcome(step: StepReport, undone: boolean | undefined): StepReport {
  if (undone === undefined || step.outcome === 'failed') return step;
  return { ...step, outcome: undone ? 'undone' : 'not_undone' };
}

/** Steps that started, and of which the journal's record cannot be read. */
function unaccounted(waves: readonly WaveRecord[], marks: ReadonlySet<string>): Problem[] {
  const recorded = new Set(waves.flatMap((wave) => wave.calls.map((call) => `started.${call.id}`)));
  const count = [...marks].filter((mark) => mark.startsWith('started.') && !recorded.has(mark)).length;
  const message = `The journal's record of ${count} started steps cannot be read, so their undo cannot be verified.`;
  return count > 0
    ? [{ kind: 'journal_damaged', message, sources: [], hint: 'Run ordain check to see how the host stands.' }]
    : [];
}

async function verifyCommit({ state }: Connection, record: TransactionRecord | undefined): Promise<Problem[]> {
  const expected = (record?.changes ?? []).map(changeAsClause);
  state.takeInterest(expected);
  await state.refresh(expected);
  return expected.flatMap((clause) => {
    const unmet = state.unmet(clause) ?? [];
    const message = `${formatAddress(clause)} is not as the committed transaction left it, in: ${unmet.join(', ')}.`;
    return unmet.length > 0 ? [{ kind: 'not_as_committed', message, sources: [], hint: 'Apply the role again.' }] : [];
  });
}

export function reportOfSettlement(settlement: Settlement, causes: readonly Problem[]): Outcome {
  const { outcome, damage, retryable, steps, restored, remarks, name } = settlement;
  const retry = {
    kind: 'journal_kept',
    message: 'The journal is kept, and no other change is made to this host until it is settled.',
    hint: 'Mend the cause and run ordain recover. To close the journal as things stand, run ordain recover --accept.',
    sources: [],
  };
  return {
    status: outcome === 'committed' ? 'changed' : outcome,
    ...(name && { transaction: idOf(name) }),
    problems: [...causes, ...damage, ...(retryable ? [retry] : [])],
    steps,
    restored,
    notes: remarks.notes,
    kept: remarks.kept,
  };
}

export function describeRecovery({ outcome, name, record }: Settlement): string {
  const which = `The interrupted transaction${name ? ` ${idOf(name)}` : ''}${record ? ` (${record.why}, by ${record.stamp.who} at ${record.stamp.when})` : ''}`;
  return outcome === 'committed'
    ? `${which} had committed. The host is verified as it left it.`
    : `${which} is rolled back. The host is verified as it was found.`;
}
