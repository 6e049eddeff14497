import { randomBytes } from 'node:crypto';
import type { Problem } from '../../core/diagnostics.ts';
import { quote } from '../../core/script.ts';
import { formatAddress } from '../../core/state.ts';
import type { Connection } from '../connection.ts';
import { isIrreversible, StageDescription } from '../describe.ts';
import { diffsOf } from '../diffs.ts';
import { LinkLost, problemsOf, RunFailure } from '../failure.ts';
import { implementationsOf, systemsOf } from '../implementations.ts';
import type { Aim, Intent } from '../intent.ts';
import { carriedFor } from '../ledger/carried.ts';
import { isReboot } from '../reboot/reboots.ts';
import type { HostReport, Outcome, StepReport } from '../report.ts';
import { packSealed } from '../sealed.ts';
import { isUndecided, planOf, type Stage, type Stages } from '../stages.ts';
import type { Stamp } from '../stamp.ts';
import { proveLogin, runChecks } from './checks.ts';
import { LedgerChange } from './commit.ts';
import { Remarks } from './output.ts';
import { idOf, nextName, RECORD_FORMAT, type TransactionRecord } from './records.ts';
import { interruption, Runner, throwIfFaulty } from './runner.ts';
import { reportOfSettlement, settle } from './settle.ts';
import { spaceChecks } from './space.ts';
import { journalPath, slices } from './staging.ts';
import type { WaveContext } from './wave-script.ts';

const MOST_STAGES = 100;

export interface Planned {
  readonly intent: Intent;
  readonly stages: Stages;
  readonly stage: Stage;
  readonly description: StageDescription;
}

/** Changes one host wholly, or leaves it as it was found. */
export class Transaction {
  readonly name: string;
  private readonly remarks = new Remarks();
  private readonly context: WaveContext;
  private readonly runner: Runner;
  private readonly reports: StepReport[] = [];
  private readonly rescued = new Set<string>();
  private committed: Partial<HostReport> | undefined;

  constructor(
    private readonly host: Connection,
    private readonly planned: Planned,
    private readonly stamp: Stamp,
  ) {
    const { state, site, ledger } = host;
    const token = randomBytes(6).toString('hex');
    this.name = nextName(host.store.last, token);
    const stored = [
      ...ledger.stored.map((digest) => [digest, `contents/${digest}`] as const),
      ...(planned.stage.aim.contents ?? []),
    ];
    const onHost = new Map(stored.map(([digest, path]) => [digest, `"$ordain_state"/${quote(path)}`]));
    this.context = { state, name: this.name, token, contents: site.contents, onHost };
    // Taken before any step, since one step may change what a later one is about.
    const concerned = [...planned.stage.task.goals, ...planOf(planned.stage).steps.flatMap((step) => step.post)];
    const found = [...new Map(concerned.map((address) => [formatAddress(address), address])).values()].flatMap(
      (goal) => {
        const resource = state.resource(goal);
        return resource ? [{ ...state.interestIn(goal), resource }] : [];
      },
    );
    this.runner = new Runner(host, this.context, this.remarks, found);
  }

  /** What the steps came to, as far as is known. */
  get steps(): StepReport[] {
    return this.reports.map((step) => {
      const outcome = this.runner.outcomes.get(step.id);
      return outcome ? { ...step, outcome } : step;
    });
  }

  /** Throws `LinkLost` if the host went away before it told the outcome. */
  async run(): Promise<Outcome> {
    const { session, options } = this.host;
    const abort = (): void => session.set('true >"$ordain_scratch/abort"');
    options.signal?.addEventListener('abort', abort);
    try {
      await this.begin();
      const stage = await this.runStages();
      if ((await this.runScript()) === 'discard') return await this.discard();
      await this.commit(stage);
    } catch (error) {
      if (!this.committed && error instanceof LinkLost) throw error;
      if (!this.committed) return await this.rollBack(problemsOf(error));
    } finally {
      options.signal?.removeEventListener('abort', abort);
    }
    return {
      status: this.reports.length + this.planned.stage.aim.released.length > 0 ? 'changed' : 'unchanged',
      transaction: idOf(this.name),
      steps: this.steps.map((step) => this.withOutput(step)),
      ...this.committed,
    };
  }

  /** The history does not keep it. */
  private withOutput(step: StepReport): StepReport {
    const output = this.planned.intent.showsOutput && this.runner.outputs.get(step.id);
    return output ? { ...step, output: this.host.site.secrets.mask(output) } : step;
  }

  private get record(): TransactionRecord {
    const systems = carriedFor(
      this.planned.stage.goals.map((goal) => goal.system),
      this.host.unbound,
    );
    const { stage } = this.planned;
    const { steps, forecast } = planOf(stage);
    const concerned = [...stage.goals, ...[...steps, ...forecast].flatMap(({ post }) => post), ...this.runner.writes];
    const why = this.planned.stage.aim.why ?? this.planned.intent.why;
    return {
      format: RECORD_FORMAT,
      id: idOf(this.name),
      why,
      owner: this.host.site.owner,
      systems,
      implementations: implementationsOf(systemsOf(concerned), this.host.state.systems),
      stamp: this.stamp,
      steps: this.steps,
    };
  }

  private async begin(): Promise<void> {
    const { session, site, target } = this.host;
    const { steps, forecast } = planOf(this.planned.stage);
    if (steps.length > 0 || this.planned.intent.script)
      session.set(`ordain_leave_cgroup ${this.name} ${quote(target.channel)}`);
    throwIfFaulty(
      await session.job(`${spaceChecks([...steps, ...forecast], this.host)}\nordain_begin ${this.name}`),
      this.host,
    );
    const record = {
      ...this.record,
      steps: [...this.planned.description.steps.values()].map(({ diff: _, ...step }) => step),
    };
    await session.upload(journalPath('record'), slices(packSealed(record, site.secrets, this.name)));
  }

  private async runStages(): Promise<Stage> {
    const { host } = this;
    const { stages } = this.planned;
    let { stage, description } = this.planned;
    for (let count = 1; ; count++) {
      const { steps } = planOf(stage);
      for (const { address, rescue } of stage.aim.restorations) if (rescue) this.rescued.add(address);
      if (steps.length > 0) await this.runStage(stage, description);
      stages.finish(stage);
      const isBehind = steps.length > 0 && stages.makeUpFor(stage, this.runner.forestalled);
      // What could not be taken back may be free to go now: a folder that has been emptied.
      const retry = stages.kept(stage.aim).length > 0;
      const undecided = isBehind || isUndecided(stage);
      if (steps.every(isReboot) || (!undecided && !retry)) return stage;
      if (count === MOST_STAGES)
        throw new RunFailure({
          kind: 'no_progress',
          message: `The host is still not as declared after ${count} stages.`,
        });

      host.emit({ type: 'phase', phase: 'planning' });
      await host.describe();
      stage = await stages.next(undecided ? undefined : stage.aim.goals);
      this.refuseSurprises(stage);
      description = new StageDescription(host, stage, await diffsOf(host, stage, host.session), this.reports.length);
      if (description.steps.size > 0) host.emit({ type: 'stage', steps: [...description.steps.values()] });
    }
  }

  private async runScript(): Promise<'commit' | 'discard' | undefined> {
    const { host, runner } = this;
    const perform = async (stage: Stage): Promise<StepReport[]> => {
      const first = this.reports.length;
      await this.runStage(stage, new StageDescription(host, stage, await diffsOf(host, stage, host.session), first));
      return this.steps.slice(first).map((step) => this.withOutput(step));
    };
    return this.planned.intent.script?.({ host, waves: runner.waves, perform });
  }

  private async discard(): Promise<Outcome> {
    await settle(this.host, { known: { waves: [], record: this.record } });
    return { status: 'unchanged' };
  }

  private async runStage(stage: Stage, description: StageDescription): Promise<void> {
    this.host.emit({ type: 'phase', phase: 'running' });
    for (const report of description.steps.values()) this.reports.push(report);
    const { reboots } = this.planned.stages;
    const steps = reboots.holdBack(planOf(stage).steps, stage.task.view);
    const lasting = planOf(stage).deferred.length === 0 ? stage.goals.filter((goal) => !reboots.canReboot(goal)) : [];
    await this.runner.run({
      steps,
      reportOf: (step) => description.steps.get(step) as StepReport,
      sourcesOf: (step) => description.sourcesOf(step),
      watches: stage.watches,
      goals: [...lasting, ...stage.watches.flatMap((watch) => watch.watched)],
    });
    const broken = lasting.filter((goal) => !goal.restores && this.host.state.unmet(goal)?.length);
    if (broken.length === 0) return;
    throw new RunFailure(
      broken.map((goal) => ({
        kind: 'goal_broken',
        message: `Every step has run, but ${formatAddress(goal)} is not as declared, in: ${this.host.state.unmet(goal)?.join(', ')}.`,
        sources: [goal.source],
        hint: 'A step has changed it without its contract saying so. Order the goal after that one with "requires".',
      })),
    );
  }

  /** A later stage may not fail to plan, nor do for good what nobody was shown. */
  private refuseSurprises(stage: Stage): void {
    if (stage.verdict.status !== 'planned') throw new RunFailure(stage.verdict.problems);
    const { forecast, deferred } = planOf(this.planned.stage);
    const shown = new Set([
      ...forecast.filter((step) => isIrreversible(step, this.host)).map((step) => formatAddress(step.subject)),
      ...deferred.filter(({ irreversible }) => irreversible).map(({ goal }) => formatAddress(goal)),
    ]);
    const surprise = stage.verdict.plan.steps.find(
      (step) => isIrreversible(step, this.host) && !shown.has(formatAddress(step.subject)),
    );
    if (!surprise) return;
    throw new RunFailure({
      kind: 'irreversible_not_shown',
      message: `${surprise.action.id} on ${formatAddress(surprise.subject)} turns out to be needed. It cannot be undone, and the plan did not show it.`,
      hint: 'Give it an undo, or apply the earlier steps by themselves first.',
    });
  }

  private async commit(stage: Stage): Promise<void> {
    const { host, remarks } = this;
    const { reboots } = this.planned.stages;
    const aim = { ...stage.aim, ledger: reboots.enterIn(stage.aim.ledger) };
    const ranSteps = this.reports.length > reboots.held.size;
    if (ranSteps) {
      host.emit({ type: 'phase', phase: 'checking' });
      await runChecks(host, aim.checks);
    }
    // The ledger is staged during the login. Both must have ended before either's failure starts a rollback.
    const [proof, staging] = [ranSteps && proveLogin(host, aim.login), this.stageLedger(aim)];
    await Promise.allSettled([proof, staging]);
    await proof;
    const { commit, rescues } = await staging;
    if (host.options.signal?.aborted) throw interruption();
    host.emit({ type: 'phase', phase: 'committing' });
    const saved = [...rescues].map(([address, path]) => `What ${address} held is saved as ${host.store.dir}/${path}.`);
    const moved = Object.entries(aim.login ?? {}).filter(
      ([name, value]) => host.target[name as 'port' | 'user'] !== value,
    );
    const login = moved.map(
      ([name, value]) => `Log in with ansible_${name}=${value} from now on: put that in the inventory.`,
    );
    const result = {
      notes: [...remarks.notes, ...saved, ...login],
      kept: [...this.planned.stages.kept(aim), ...remarks.kept],
    };
    const sections = await host.session.job(commit, {
      onSection: ({ tag }) => {
        if (tag === 'committed') this.committed = result;
      },
    });
    if (!this.committed) throwIfFaulty(sections, host);
  }

  private async stageLedger(aim: Aim): ReturnType<LedgerChange['stage']> {
    const change = new LedgerChange(this.host, aim, this.runner.writes, this.planned.stages.records, this.runner.found);
    return change.stage(this.host, this.record, this.name, this.rescued);
  }

  private async rollBack(problems: readonly Problem[]): Promise<Outcome> {
    this.host.emit({ type: 'phase', phase: 'rolling_back' });
    const settlement = await settle(this.host, {
      known: { waves: this.runner.waves, record: { ...this.record, problems } },
    });
    return { ...reportOfSettlement(settlement, problems), released: [] };
  }
}
