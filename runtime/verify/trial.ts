import type { Problem } from '../../core/diagnostics.ts';
import type { Step } from '../../core/plan.ts';
import { formatAddress } from '../../core/state.ts';
import type { Action, System } from '../../core/system.ts';
import { isIrreversible } from '../describe.ts';
import { lastLines, RunFailure } from '../failure.ts';
import type { OpenTransaction } from '../intent.ts';
import type { Stage } from '../stages.ts';
import { type FailedUndo, Savepoint } from '../transaction/savepoint.ts';
import { isWithinContract, mayDisturb } from './frame.ts';
import { type Lookout, writtenBy } from './lookout.ts';
import { type Difference, differenceText, Picture, valueText } from './picture.ts';
import { wrongAnswers } from './queries.ts';
import type { Finding, FindingKind, Tally } from './tally.ts';
import { filesWrittenBy } from './writes.ts';

const HINTS: { readonly [kind in FindingKind]?: string } = {
  run_failed: 'If it cannot take these arguments, say so in its parameters, `pre` or `guard`, or give `examples`.',
  outside_contract: 'Put that in its `post` or `disturbs`, or leave it alone.',
  observation_changes: 'An observer must change nothing. Mark a field that changes by itself `x-volatile`.',
};

/** Why a step failed, if it did. An interruption or a lost link is no fault of the step. */
export async function attempt(transaction: OpenTransaction, stage: Stage): Promise<Problem | undefined> {
  try {
    await transaction.perform(stage);
    return undefined;
  } catch (error) {
    const [problem] = error instanceof RunFailure ? error.problems : [];
    if (transaction.host.options.signal?.aborted || !problem || problem.kind === 'journal_failed') throw error;
    return problem;
  }
}

/** Holds steps and the observer of one system to their word. */
export class Examiner {
  private hasSeenPresent = false;

  constructor(
    private readonly transaction: OpenTransaction,
    private readonly system: System,
    private readonly lookout: Lookout,
    private readonly tally: Tally,
  ) {}

  /** Looks twice with nothing in between. False if the observer is of no use. */
  async examineObserver(key: string | undefined): Promise<boolean> {
    const wide = key === undefined;
    const first = await this.lookout.look(wide);
    if (this.reportMisobservations()) return false;
    this.reportUnsteady(first.differencesTo(await this.lookout.look(wide)));
    if (key !== undefined) await this.reportWrites(key);
    await this.reportWrongAnswers({});
    return true;
  }

  /** Runs the one step of a stage, and then its undo. True if it has none, and so stands. */
  async examine(stage: Stage, step: Step): Promise<boolean> {
    const { transaction, lookout, tally } = this;
    const { host } = transaction;
    // Listing all that a host has is slow, and an action's first run is likely to show what any run does.
    const wide = tally.trialsOf(step.action) === 0;
    const before = await lookout.look(wide);
    const savepoint = new Savepoint(transaction);
    const failure = await attempt(transaction, stage);
    tally.countTrial(step.action);
    const promised = new Picture(host.state, failure ? [] : writtenBy(step));
    if (failure && !this.reportMisobservations(step.action)) this.reportFailure(step, failure);

    const after = await lookout.look(wide);
    this.reportMisobservations(step.action);
    this.reportUnsteady(promised.differencesTo(after));
    const strays = before.differencesTo(after).filter((change) => !isWithinContract(step, change, host.state));
    if (strays.length > 0) this.reportUnsteady(after.differencesTo(await lookout.look(wide)));
    if (!this.hasSeenPresent && after.resource(step.subject)?.exists) await this.reportWrites(step.subject.key);
    if (!failure) await this.reportWrongAnswers(step.args);
    const changedFar = before.differencesTo(after).some((change) => !lookout.isAlwaysWatched(change));
    this.reportStrays(step, before, strays);

    if (isIrreversible(step, host)) return true;
    const failedUndos = await savepoint.rollBack();
    const left = before.differencesTo(await lookout.look(wide && changedFar));
    this.reportMisobservations(step.action);
    const isNews = (change: Difference): boolean => !strays.some((stray) => isSameField(stray, change));
    const isWatched = (change: Difference): boolean => lookout.isAlwaysWatched(change) || mayDisturb(step, change);
    this.reportUndo(step, left.filter(lookout.isSteady).filter(isNews).filter(isWatched), failure ? [] : failedUndos);
    return false;
  }

  private async reportWrongAnswers(args: Step['args']): Promise<void> {
    for (const finding of await wrongAnswers(this.transaction.host.state, this.system, args)) this.tally.add(finding);
  }

  reportFailure(step: Step, failure: Problem): void {
    const { state } = this.transaction.host;
    const unmet = (failure.kind === 'postcondition' ? step.post : []).flatMap((clause) => {
      const names = state.unmet(clause) ?? [];
      return (names.includes('exists') ? ['exists'] : names).flatMap((name) => {
        const field = state.systems.get(clause.system)?.fields.get(name);
        return field && !field.watch && !field.volatile ? [{ clause, field }] : [];
      });
    });
    for (const { clause, field } of unmet) {
      const [address, { name }] = [formatAddress(clause), field];
      const [is, wanted] = [state.resource(clause), clause.fields].map((of) => valueText(of?.[name] ?? null, field));
      const how = is === wanted ? `${name} is not as promised` : `${name} is ${is}, not ${wanted}`;
      this.report('postcondition', step, `its postcondition does not hold on ${address}: ${how}`, {
        address,
        field: name,
      });
    }
    if (unmet.length > 0) return;
    const kind = failure.kind === 'postcondition' ? 'postcondition' : 'run_failed';
    const said = [failure.message.replace(/^Step \d+, /, ''), ...(failure.details ?? [])];
    const what = kind === 'run_failed' ? 'it fails, though its precondition holds' : 'a postcondition does not hold';
    this.report(kind, step, what, { address: formatAddress(step.subject) }, said);
  }

  private reportStrays(step: Step, before: Picture, strays: readonly Difference[]): void {
    const { lookout, tally } = this;
    for (const change of strays.filter(lookout.isSteady)) {
      const [address, how] = [formatAddress(change), differenceText(change)];
      // Services start and stop by themselves.
      if (change.field.restore && !lookout.isAlwaysWatched(change)) {
        tally.notes.push(`${address} changed while ${step.action.id} ran, perhaps by itself: ${how}.`);
        continue;
      }
      lookout.note([change]);
      lookout.remember(before, [change]);
      const where = { address, field: change.field.name };
      this.report('outside_contract', step, `it changes ${address} outside its contract: ${how}`, where);
    }
  }

  private reportUndo(step: Step, left: readonly Difference[], failed: readonly FailedUndo[]): void {
    const inferred = typeof step.undo === 'string' ? [] : step.undo.map(({ action }) => action.id);
    const undo = inferred.length > 0 ? `its undo (inferred: ${inferred.join(', ')})` : 'its undo';
    const said = failed.flatMap(({ output }) => lastLines(output));
    const isPromised = (change: Difference): boolean =>
      writtenBy(step).some((clause) => formatAddress(clause) === formatAddress(change));
    let count = 0;
    for (const change of left) {
      const address = formatAddress(change);
      // A rollback allows that, and lists it.
      if (change.field.name === 'exists' && change.to && mayDisturb(step, change) && !isPromised(change)) {
        this.tally.notes.push(`${address} came with ${step.action.id}, whose undo left it behind.`);
        continue;
      }
      const where = { address, field: change.field.name };
      this.report('undo', step, `${undo} does not restore ${address}: ${differenceText(change)}`, where, said);
      count++;
    }
    if (count === 0 && failed.length > 0)
      this.report('undo', step, `${undo} fails`, { address: formatAddress(step.subject) }, said);
  }

  private reportMisobservations(action?: Action): boolean {
    const faults = this.lookout.misobservations();
    for (const { address, fault } of faults) {
      const after = action ? `After ${action.id}, ${address}` : address;
      const message = `${after} cannot be observed: ${fault.reason.replace(/\.$/, '')}.`;
      const kind = fault.breaksSchema ? 'observation_schema' : 'observation_failed';
      this.tally.add({ kind, message, action: action?.id, address, field: fault.field, sources: this.sources });
    }
    return faults.length > 0;
  }

  private reportUnsteady(changes: readonly Difference[]): void {
    for (const change of changes) {
      this.lookout.unsteady.add(`${change.system}.${change.field.name}`);
      if (change.system !== this.system.name) continue;
      const address = formatAddress(change);
      this.reportObserver(`Observing changes ${address}: ${differenceText(change)}.`, address, change.field.name);
    }
  }

  private async reportWrites(key: string): Promise<void> {
    const { transaction, system } = this;
    const address = { system: system.name, key };
    const [path, ...others] = await filesWrittenBy(transaction.host, system, key);
    this.hasSeenPresent ||= transaction.host.state.resource(address)?.exists === true;
    if (path === undefined) return;
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    this.reportObserver(`Observing ${formatAddress(address)} writes ${path}${more}.`, formatAddress(address));
  }

  private reportObserver(message: string, address: string, field?: string): void {
    const kind = 'observation_changes';
    this.tally.add({ kind, message, address, field, sources: this.sources, hint: HINTS[kind] });
  }

  private report(
    kind: FindingKind,
    { action, args }: Step,
    clause: string,
    where: Pick<Finding, 'address' | 'field'>,
    said: readonly string[] = [],
  ): void {
    const shown = JSON.stringify(this.transaction.host.site.secrets.maskJson(args));
    this.tally.add({
      kind,
      message: `${action.id}: ${clause}.`,
      action: action.id,
      ...where,
      sources: action.source ? [action.source] : [],
      details: [`Called with ${shown}.`, ...said],
      hint: HINTS[kind],
    });
  }

  private get sources(): Finding['sources'] {
    const { source, implementations, implementation } = this.system;
    const place = implementations.find(({ name }) => name === implementation)?.source ?? source;
    return place ? [place] : [];
  }
}

function isSameField(a: Difference, b: Difference): boolean {
  return a.field === b.field && a.key === b.key;
}
