import type { Problem } from '../../core/diagnostics.ts';
import type { Connection } from '../connection.ts';
import { hostReport } from '../describe.ts';
import { HostFailure, problemsOf } from '../failure.ts';
import { HostRun } from '../host-run.ts';
import { undoing } from '../intents/undo.ts';
import type { DelegatedReport, HostReport, HostStatus, Phase } from '../report.ts';
import { sectionOf } from '../shell/sections.ts';
import { runChecks } from '../transaction/checks.ts';
import { type Commission, delegatedReport, isSuccess, onDelegate, stillSet } from './commission.ts';
import { type Orders, send } from './missions.ts';
import { isSame, type Noted, writeNote } from './note.ts';
import type { HostRuns } from './runs.ts';
import type { Mission, Tie } from './ties.ts';

/** The declaring host itself. */
interface OwnRun {
  /** Undefined where it has nothing to commit. */
  readonly execute: (() => Promise<HostReport>) | undefined;
  locked<T>(work: (host: Connection) => Promise<T>): Promise<T>;
}

/** Says `damaged` if the newest transaction that left anything behind did not commit. */
const LAST_OUTCOME = `ordain_outcome=committed
for ordain_entry in "$ordain_state"/history/*/outcome-*; do
  case $ordain_entry in *-committed | *-damaged) ordain_outcome=\${ordain_entry##*-} ;; esac
done
ordain_say "$ordain_outcome"`;

export function carryOut(runs: HostRuns, commission: Commission, own: OwnRun): Promise<HostReport> {
  return new Course(runs, commission, own).run();
}

/** Takes a host and its delegates through their plans, and back again if one of them fails. */
class Course {
  private readonly name: string;
  private readonly reports: DelegatedReport[] = [];
  private readonly problems: Problem[] = [];
  private readonly warnings: Problem[] = [];
  /** Where `while_changing` goals may be set. */
  private readonly set: Set<Tie>;
  /** The transaction in which each delegate's lasting goals changed. */
  private readonly changed = new Map<Tie, string>();
  private noted: readonly Noted[];
  private report: HostReport;
  /** In place of the host's own status. */
  private failure: HostStatus | undefined;
  /** The host is neither as it was found nor as it is declared. */
  private unfit = false;

  constructor(
    private readonly runs: HostRuns,
    private readonly commission: Commission,
    private readonly own: OwnRun,
  ) {
    ({ name: this.name, noted: this.noted } = commission.declarant());
    this.set = new Set(commission.ties.filter(({ leftover }) => leftover));
    const status = commission.own.status === 'planned' ? 'unchanged' : commission.own.status;
    this.report = { ...commission.own, status, steps: [], deferred: [], forecast: [], released: [] };
  }

  async run(): Promise<HostReport> {
    const done = await this.advance().catch((error: unknown) => this.fail(error));
    if (!done) await this.retreat();
    await this.putBack(done);
    if (done && this.set.size === 0) await this.tidyNote().catch(() => {});
    const { report, reports } = this;
    const acted = report.status === 'unchanged' && reports.some(({ status }) => status === 'changed');
    const status = this.failure ?? (acted ? 'changed' : report.status);
    const [problems, warnings] = [
      [...report.problems, ...this.problems],
      [...report.warnings, ...this.warnings],
    ];
    return this.commission.amend({ ...report, status, problems, warnings }, reports);
  }

  private async advance(): Promise<boolean> {
    const { ties } = this.commission;
    const lasting = (when: Mission['when']): Tie[] => ties.filter((tie) => tie.lasting?.when === when);
    await this.extendNote();
    this.emit('delegating');
    for (const tie of this.own.execute ? lasting('after') : []) {
      const orders = { shown: tie.lasting, rehearsal: true };
      if (!(await this.require(tie.lastingMission(true), orders))) return false;
    }
    for (const tie of ties.filter(({ during }) => during)) {
      const result = await this.perform(tie.duringMission() as Mission, { shown: tie.during });
      if (isSuccess(result.status) || isInDoubt(result.status)) this.set.add(tie);
      if (!this.passes(result)) return false;
    }
    for (const tie of lasting('before')) if (!(await this.changeLasting(tie, false))) return false;
    if (this.own.execute) this.report = await this.own.execute();
    const { status, transaction } = this.report;
    this.unfit = isInDoubt(status) || (transaction !== undefined && !isSuccess(status) && status !== 'rolled_back');
    if (!isSuccess(status)) return false;
    if (lasting('after').length > 0) this.emit('delegating');
    for (const tie of lasting('after')) if (!(await this.changeLasting(tie, true))) return false;
    return true;
  }

  private async changeLasting(tie: Tie, finishing: boolean): Promise<boolean> {
    const mission = tie.lastingMission();
    if (!mission) return true;
    const result = await this.perform(mission, { shown: tie.lasting, finishing });
    if (isSuccess(result.status) && result.transaction) this.changed.set(tie, result.transaction);
    return this.passes(result);
  }

  /** Leaves the host and its lasting goals as they were found. One that is in doubt is left alone. */
  private async retreat(): Promise<void> {
    if (this.unfit) return;
    const { status, transaction } = this.report;
    if (isSuccess(status) && transaction) await this.undoOwn(transaction);
    for (const [tie, before] of this.unfit ? [] : [...this.changed].toReversed()) {
      const result = await this.perform(tie.revertMission(before), { finishing: true });
      if (isSuccess(result.status)) continue;
      this.unfit = true;
      this.failure = 'damaged';
    }
  }

  private async undoOwn(transaction: string): Promise<void> {
    const { site, options, checkout } = this.runs;
    this.emit('rolling_back');
    const undone = await this.runs.borrow(this.name, async () => {
      const quiet = { ...options, signal: undefined, onProgress: undefined };
      const run = new HostRun(site, site.target(this.name), undoing(transaction), quiet, checkout);
      try {
        const plan = await run.prepare();
        return run.pending ? await run.execute() : plan;
      } catch (error) {
        return hostReport('impossible', site.secrets, { problems: problemsOf(error) });
      } finally {
        await run.release();
      }
    });
    const { steps } = this.report;
    this.unfit = !isSuccess(undone.status) || steps.some(({ irreversible }) => irreversible);
    const stands = (irreversible: boolean): boolean => irreversible || !isSuccess(undone.status);
    this.report = {
      ...this.report,
      steps: steps.map((step) => ({ ...step, outcome: stands(step.irreversible) ? 'not_undone' : 'undone' })),
      restored: [...new Set(undone.steps.filter(({ outcome }) => outcome === 'done').map(({ address }) => address))],
      released: [],
      kept: undone.kept,
    };
    this.problems.push(...undone.problems);
    if (this.unfit) this.failure = 'damaged';
    else if (!isInDoubt(this.failure)) this.failure = 'rolled_back';
  }

  private async putBack(done: boolean): Promise<void> {
    if (this.set.size === 0) return;
    const fit = !this.unfit && (await this.isFit(done).catch((error: unknown) => this.fail(error)));
    if (fit) this.emit('putting_back');
    for (const tie of fit ? [...this.set].toReversed() : []) {
      if (isSuccess((await this.perform(tie.putBackMission(), { finishing: true })).status)) this.set.delete(tie);
      else this.failure = 'damaged';
    }
    this.problems.push(...[...this.set].map(stillSet));
  }

  /** What this run has set is put back on what it has seen itself. For an earlier run's, the host must vouch. */
  private async isFit(done: boolean): Promise<boolean> {
    const { ties, hasSteps } = this.commission;
    const { policy, checks } = this.commission.declarant();
    if (!ties.some(({ leftover }) => leftover) || policy.accept) return true;
    if (done && policy.does === 'declare') {
      if (!hasSteps) await this.own.locked((host) => runChecks(host, checks));
      return true;
    }
    const behind = ties.find((tie) => tie.lacking(done ? 'after' : 'before').length > 0 && !this.changed.has(tie));
    const damaged = await this.own.locked(async ({ session }) => sectionOf(await session.job(LAST_OUTCOME), 'damaged'));
    if (!damaged && !behind) return true;
    const message = damaged
      ? 'An earlier run has left this host damaged.'
      : `This host has been changed, and its lasting goals on ${behind?.delegate} have not followed yet.`;
    throw new HostFailure(damaged ? 'damaged' : 'failed', { kind: 'not_fit', message });
  }

  private async extendNote(): Promise<void> {
    const used = this.commission.ties.filter((tie) => tie.holds || tie.lasting || tie.during);
    const added = used.filter((tie) => !tie.isNoted).map(({ owner, delegate }) => ({ owner, delegate }));
    const noted = [...this.noted, ...added];
    // This also takes the lock again, where it was let go.
    await this.own.locked(async (host) => added.length > 0 && writeNote(host, noted));
    this.noted = noted;
  }

  /** A name too many costs the next run a login, and that run takes it out. */
  private async tidyNote(): Promise<void> {
    const gone = this.commission.ties.filter(({ holds }) => !holds);
    const noted = this.noted.filter((each) => !gone.some((tie) => isSame(tie, each)));
    if (noted.length < this.noted.length) await this.own.locked((host) => writeNote(host, noted));
  }

  private async require(mission: Mission | undefined, orders: Orders): Promise<boolean> {
    return !mission || this.passes(await this.perform(mission, orders));
  }

  private async perform(mission: Mission, orders: Orders): Promise<HostReport> {
    const result = await send(this.runs, mission, orders);
    this.problems.push(...onDelegate(mission.delegate, result.problems));
    const recovered = result.warnings.filter(({ kind }) => kind === 'recovered');
    this.warnings.push(...onDelegate(mission.delegate, recovered));
    if (!orders.rehearsal) this.reports.push(delegatedReport(mission, result));
    return result;
  }

  private passes({ status }: HostReport): boolean {
    if (!isSuccess(status)) this.failure = status;
    return isSuccess(status);
  }

  private fail(error: unknown): false {
    this.problems.push(...problemsOf(error));
    const status = error instanceof HostFailure ? error.status : 'unknown';
    // A check that fails with no step before it has nothing to roll back.
    if (isSuccess(this.failure ?? this.report.status)) this.failure = status === 'rolled_back' ? 'failed' : status;
    return false;
  }

  private emit(phase: Phase): void {
    this.runs.options.onProgress?.({ host: this.name, type: 'phase', phase });
  }
}

function isInDoubt(status: HostStatus | undefined): boolean {
  return status === 'damaged' || status === 'unknown';
}
