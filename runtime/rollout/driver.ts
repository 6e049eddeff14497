import type { HostReport, HostStatus, Report } from '../report.ts';
import type { Attempt, Brief, Course, HostOperations, HostResult, Moves, Rollout, Standing, Survey } from './model.ts';
import { notRun, type Outline, outlineOf } from './outline.ts';
import { haltOf, nextMoves } from './schedule.ts';
import { afterUndo, isRestored, leftChanged } from './undone.ts';

// Like the scheduler, this reads no clock and imports nothing from Node.

/** What is left to do once the hosts are planned. */
export type Changes = Pick<HostOperations, 'run' | 'undo' | 'recount'>;

interface Control {
  /** Asked once with the plans and the order, if any host would change. */
  approve(plans: Report): Promise<boolean>;
  interrupted(): boolean;
  /** A host that had something to run has its report. One that is undone gets a second. */
  finished(host: string, report: HostReport): void;
  /** Where an earlier driver left off. Nothing is asked then. */
  readonly resumed?: Checkpoint;
  /** Once it is due, the running hosts are waited for, and another driver takes over. */
  readonly relay?: { isDue(): boolean; handOver(checkpoint: Checkpoint): Promise<never> };
}

/** All that a driver knows beside the brief and the survey, while no host is running. */
export interface Checkpoint extends Pick<Course, 'runs' | 'undos'> {
  readonly rollout: Rollout;
  readonly reports: readonly (readonly [string, HostReport])[];
  readonly troubles: readonly (readonly [string, string])[];
  readonly fallen: readonly (readonly [string, string])[];
  readonly cause?: string;
}

const TROUBLES: Partial<Record<HostStatus, string>> = {
  skipped: 'was skipped',
  unreachable: 'cannot be reached',
  locked: 'is locked',
  unknown: 'was lost',
};

const UNBOUND = { tiers: false, invariants: [], pace: { atomic: false } };
const LOST = { before: false, during: false, after: false };

/** Asks, and then changes the hosts as the scheduler says. */
export async function rollOut(brief: Brief, survey: Survey, operations: Changes, control: Control): Promise<Report> {
  const { resumed } = control;
  // Hosts that an interruption kept from being planned must not pass for being down.
  const isMoot = !resumed && control.interrupted();
  const outline = outlineOf(isMoot ? { ...brief, ...UNBOUND } : brief, isMoot ? uncounted(survey) : survey);
  if (resumed) return new Driver(outline, survey, operations, control).drive();
  const reports = Object.entries(outline.report.hosts);
  for (const [host, report] of reports) if (outline.barred.has(host)) control.finished(host, report);
  const isAsking = reports.some(([, { status }]) => status === 'planned') && !control.interrupted();
  if (isAsking && !(await control.approve(outline.report))) return outline.report;
  return new Driver(outline, survey, operations, control).drive();
}

function uncounted({ plans }: Survey): Survey {
  return { plans: plans.map((plan) => ({ ...plan, summary: { ...plan.summary, standings: [] } })), outsiders: [] };
}

class Driver {
  private rollout: Rollout;
  private readonly reports: Map<string, HostReport>;
  private readonly fingerprints: ReadonlyMap<string, string | undefined>;
  private readonly runs = new Map<string, Attempt>();
  private readonly undos = new Map<string, Attempt>();
  private readonly troubles: Map<string, string>;
  private readonly fallen: Map<string, string>;
  private readonly working = new Map<string, Promise<void>>();
  /** Why it did not finish, as it was first known. */
  private cause: string | undefined;

  constructor(
    private readonly outline: Outline,
    survey: Survey,
    private readonly operations: Changes,
    private readonly control: Control,
  ) {
    const { resumed } = control;
    this.rollout = resumed?.rollout ?? outline.rollout;
    this.reports = new Map(resumed?.reports ?? Object.entries(outline.report.hosts));
    this.troubles = new Map(resumed?.troubles);
    this.fallen = new Map(resumed?.fallen);
    this.cause = resumed?.cause;
    this.fingerprints = new Map(survey.plans.map(({ summary, fingerprint }) => [summary.name, fingerprint]));
    for (const host of outline.barred) this.runs.set(host, { host, status: 'skipped' });
    for (const attempt of resumed?.runs ?? []) this.runs.set(attempt.host, attempt);
    for (const attempt of resumed?.undos ?? []) this.undos.set(attempt.host, attempt);
  }

  async drive(): Promise<Report> {
    try {
      for (;;) {
        if (this.control.relay?.isDue()) await this.control.relay.handOver(await this.checkpoint());
        let moves = nextMoves(this.rollout, this.course());
        const doubtful = this.worthRecounting(moves);
        if (doubtful.length > 0) {
          await this.recount(doubtful);
          moves = nextMoves(this.rollout, this.course());
        }
        this.make(moves);
        if (moves.skip.length + moves.leave.length > 0) continue;
        if (this.working.size === 0) break;
        await Promise.race(this.working.values());
      }
    } finally {
      await Promise.allSettled(this.working.values());
    }
    const { report } = this.outline;
    const halted = report.rollout && this.cause && { rollout: { ...report.rollout, halted: this.cause } };
    return { ...report, hosts: Object.fromEntries(this.reports), ...halted };
  }

  private async checkpoint(): Promise<Checkpoint> {
    await Promise.all(this.working.values());
    const { rollout, reports, troubles, fallen, cause } = this;
    const { runs, undos } = this.course();
    return { rollout, runs, undos, reports: [...reports], troubles: [...troubles], fallen: [...fallen], cause };
  }

  private course(): Course {
    return { runs: [...this.runs.values()], undos: [...this.undos.values()], interrupted: this.control.interrupted() };
  }

  private make({ start, skip, undo, leave }: Moves): void {
    const { explainer } = this.outline;
    const halt = haltOf(this.rollout, this.course());
    const isCut = undo.length + leave.length > 0 || skip.some(({ reason }) => reason.kind === halt?.kind);
    if (isCut) this.cause ??= explainer.halt(halt);
    for (const { host } of skip) {
      this.troubles.set(host, 'was skipped');
      this.runs.set(host, { host, status: 'skipped' });
    }
    for (const passed of skip) {
      const { host, reason } = passed;
      const troubles = reason.kind === 'invariant' ? this.failures() : this.troubles;
      this.finish(host, (plan) => notRun(plan, 'skipped', explainer.skipped(passed, troubles)));
    }
    for (const passed of leave) {
      this.undos.set(passed.host, { host: passed.host, status: 'skipped' });
      this.finish(passed.host, (run) => leftChanged(run, this.cause ?? '', explainer.left(passed)));
    }
    for (const host of start) this.begin(host, this.runs, () => this.run(host));
    for (const host of undo) this.begin(host, this.undos, () => this.undo(host));
  }

  /** Those that hold its latest. */
  private attemptsOf(host: string): Map<string, Attempt> {
    return this.undos.has(host) ? this.undos : this.runs;
  }

  private failures(): Map<string, string> {
    return new Map([
      ...this.fallen,
      ...[...this.troubles].filter(([host]) => this.runs.get(host)?.status !== 'skipped'),
    ]);
  }

  private begin(host: string, attempts: Map<string, Attempt>, work: () => Promise<Attempt>): void {
    attempts.set(host, { host, status: 'running' });
    const ended = work().then((attempt) => {
      attempts.set(host, attempt);
      this.working.delete(host);
    });
    // A fault is thrown by the race, and may come while a recount is awaited.
    ended.catch(() => undefined);
    this.working.set(host, ended);
  }

  private async run(host: string): Promise<Attempt> {
    const { report, helps } = await this.operations.run(host, this.fingerprints.get(host) ?? '');
    const { status, transaction, problems } = report;
    if (status !== 'changed' && status !== 'unchanged') this.troubles.set(host, TROUBLES[status] ?? 'failed');
    const { explainer } = this.outline;
    const standings = status === 'changed' ? this.rollout.tasks.find(({ name }) => name === host)?.standings : [];
    const letDown = (standings ?? []).flatMap((each, at) =>
      each?.after && helps?.[at] === false ? explainer.fell(at) : [],
    );
    if (letDown.length > 0) this.troubles.set(host, 'was changed, and did not end as planned');
    this.finish(host, () => {
      if (letDown.length > 0) return { ...report, status: 'failed', problems: [...problems, ...letDown] };
      return status === 'skipped' && problems.length === 0
        ? notRun(report, status, explainer.skipped({ host, reason: { kind: 'interrupted' } }))
        : report;
    });
    return { host, status, helps, fell: letDown.length > 0, committed: transaction !== undefined };
  }

  private async undo(host: string): Promise<Attempt> {
    const run = this.reports.get(host) as HostReport;
    const { report, helps }: HostResult = await this.operations.undo(host, run.transaction ?? '');
    this.finish(host, () => afterUndo(run, report, this.cause ?? ''));
    return { host, status: isRestored(run, report) ? 'changed' : 'damaged', helps };
  }

  private finish(host: string, next: (last: HostReport) => HostReport): void {
    const report = next(this.reports.get(host) as HostReport);
    this.reports.set(host, report);
    this.control.finished(host, report);
  }

  /** The idle hosts of each invariant that these moves draw on, or give up for. Hosts also go down by themselves. */
  private worthRecounting({ start, undo, skip }: Moves): string[] {
    const { tasks, needs } = this.rollout;
    if (needs.length === 0 || !this.operations.recount) return [];
    const moving = new Set([
      ...start,
      ...undo,
      ...skip.flatMap(({ host, reason }) => (reason.kind === 'invariant' ? host : [])),
    ]);
    const movers = tasks.filter(({ name }) => moving.has(name));
    const atRisk = needs.flatMap((_, at) =>
      movers.some(({ standings }) => standings[at]?.unsure || (standings[at]?.before && !standings[at].during))
        ? at
        : [],
    );
    const isIdle = (host: string): boolean =>
      !['running', 'damaged', 'unknown'].includes(this.attemptsOf(host).get(host)?.status ?? '');
    return tasks.flatMap(({ name, standings }) => (isIdle(name) && atRisk.some((at) => standings[at]) ? name : []));
  }

  /** A host that has yet to run only ever counts for less than was planned: its plan was made for that state. */
  private async recount(hosts: readonly string[]): Promise<void> {
    const fresh = new Map((await this.operations.recount?.(hosts))?.map(({ name, standings }) => [name, standings]));
    const tasks = this.outline.rollout.tasks.map((planned, index) => {
      const [current = planned, now] = [this.rollout.tasks[index], fresh.get(planned.name)];
      if (!now) return current;
      const attempts = this.attemptsOf(planned.name);
      const attempt = attempts.get(planned.name);
      const hasFallen = (at: number): boolean => now[at]?.before === false && planned.standings[at]?.before === true;
      const fall = now.find((_, at) => hasFallen(at));
      if (fall) this.fallen.set(planned.name, fall.because ?? 'has stopped helping since it was planned');
      else this.fallen.delete(planned.name);
      const lost = (at: number): Standing =>
        now[at]?.because !== undefined && !planned.standings[at]?.during ? { ...LOST, unsure: true } : LOST;
      if (!attempt)
        return { ...planned, standings: planned.standings.map((each, at) => (hasFallen(at) ? lost(at) : each)) };
      attempts.set(planned.name, { ...attempt, helps: now.map((each) => each?.before ?? null) });
      return current;
    });
    this.rollout = { ...this.rollout, tasks };
  }
}
