import {
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  upsertMemo,
} from '@temporalio/workflow';
import { REPORT_FORMAT } from '../report.ts';
import { type Changes, rollOut } from '../rollout/driver.ts';
import type { HostPlan, HostSummary } from '../rollout/model.ts';
import { Dispatcher } from './dispatch.ts';
import {
  ANSWER_SIGNAL,
  bareReport,
  type Ending,
  type Objection,
  type Phase,
  PROTOCOL_FORMAT,
  type RolloutState,
} from './protocol.ts';

const ANSWER_WITHIN = '1 hour';
/** More hosts than one round of logins takes are counted again at most this often. */
const RECOUNT_MS = 30_000;

/** Cancelling it interrupts the rollout, which then still runs to its end and reports. */
export async function rollout(state: RolloutState): Promise<Ending> {
  if (state.format !== PROTOCOL_FORMAT)
    throw ApplicationFailure.nonRetryable(`This worker knows format ${PROTOCOL_FORMAT}, not ${state.format}.`);
  const dispatcher = new Dispatcher(state);
  CancellationScope.current().cancelRequested.catch(() => dispatcher.interrupt());
  return CancellationScope.nonCancellable(() => new Workflow(state, dispatcher).run());
}

class Workflow {
  private readonly plans: Map<string, HostPlan>;
  private readonly outsiders: Map<string, HostSummary>;
  private readonly absent: ReadonlyMap<string, HostSummary>;
  private objection: Objection | undefined;
  private expired = false;
  private countedAt = Date.now();

  constructor(
    private readonly state: RolloutState,
    private readonly dispatcher: Dispatcher,
  ) {
    this.plans = new Map(state.plans.map((plan) => [plan.summary.name, plan]));
    this.outsiders = new Map(state.outsiders.map((summary) => [summary.name, summary]));
    this.absent = new Map(state.absent.map((summary) => [summary.name, summary]));
  }

  async run(): Promise<Ending> {
    const { state, dispatcher } = this;
    const { brief } = state;
    await this.survey(brief.hosts, this.plans, (batch) => this.plan(batch));
    if (this.objection) return this.objection;
    const plans = brief.hosts.flatMap((host) => this.plans.get(host) ?? []);
    if (plans.every(({ fingerprint }) => fingerprint === undefined)) {
      const hosts = Object.fromEntries(plans.map(({ summary, report }) => [summary.name, report]));
      return { report: { format: REPORT_FORMAT, hosts } };
    }
    await this.survey(brief.outsiders, this.outsiders, async (batch) => {
      for (const summary of await this.look(batch)) this.outsiders.set(summary.name, summary);
    });
    if (this.objection) return this.objection;
    const outsiders = brief.outsiders.flatMap((host) => this.outsiders.get(host) ?? []);
    const report = await rollOut(brief, { plans, outsiders }, this.operations(), {
      approve: () => this.approve(),
      interrupted: () => dispatcher.interrupted,
      finished: () => {},
      resumed: state.checkpoint,
      relay: { isDue: () => dispatcher.isDue, handOver: (checkpoint) => this.handOver(checkpoint) },
    });
    return { report, expired: this.expired };
  }

  private operations(): Changes {
    return {
      run: (host, fingerprint) => this.dispatcher.change('run', host, fingerprint),
      undo: (host, transaction) => this.dispatcher.change('undo', host, transaction),
      recount: (hosts) => this.recount(hosts),
    };
  }

  private async survey(
    hosts: readonly string[],
    known: ReadonlyMap<string, unknown>,
    work: (batch: string[]) => Promise<void>,
  ): Promise<void> {
    const left = (): string[] => hosts.filter((host) => !known.has(host));
    await this.dispatcher.inBatches(left(), () => !this.objection && !this.dispatcher.isDue, work);
    if (!this.objection && left().length > 0) await this.handOver();
  }

  private async plan(hosts: readonly string[]): Promise<void> {
    const reply = await this.dispatcher.send<HostPlan[]>('plan', hosts);
    if ('refusal' in reply || 'problems' in reply) this.objection ??= reply;
    const report = 'silence' in reply ? bareReport('unreachable', [reply.silence]) : bareReport('skipped');
    const plans = 'value' in reply ? reply.value : this.unseen(hosts).map((summary) => ({ summary, report }));
    for (const plan of plans) this.plans.set(plan.summary.name, plan);
  }

  private async look(hosts: readonly string[]): Promise<HostSummary[]> {
    const reply = await this.dispatcher.send<HostSummary[]>('look', hosts);
    if ('refusal' in reply || 'problems' in reply) this.objection ??= reply;
    return 'value' in reply ? reply.value : this.unseen(hosts);
  }

  private unseen(hosts: readonly string[]): HostSummary[] {
    return hosts.flatMap((host) => this.absent.get(host) ?? []);
  }

  private async recount(hosts: readonly string[]): Promise<HostSummary[]> {
    if (hosts.length > this.state.brief.forks && Date.now() - this.countedAt < RECOUNT_MS) return [];
    const summaries: HostSummary[] = [];
    const count = async (batch: string[]): Promise<void> => void summaries.push(...(await this.look(batch)));
    await this.dispatcher.inBatches(hosts, () => true, count);
    this.countedAt = Date.now();
    return summaries;
  }

  private async approve(): Promise<boolean> {
    const enter = (phase: Phase): void => upsertMemo({ phase });
    let answer: boolean | undefined = this.state.approved || undefined;
    setHandler(defineSignal<[boolean]>(ANSWER_SIGNAL), (yes) => {
      answer ??= yes === true;
    });
    if (answer === undefined) {
      enter('asking');
      this.expired = !(await condition(() => answer !== undefined || this.dispatcher.interrupted, ANSWER_WITHIN));
    }
    if (answer) enter('running');
    return answer === true;
  }

  private handOver(checkpoint?: RolloutState['checkpoint']): Promise<never> {
    const [plans, outsiders] = [[...this.plans.values()], [...this.outsiders.values()]];
    const { interrupted } = this.dispatcher;
    return continueAsNew<typeof rollout>({ ...this.state, plans, outsiders, interrupted, checkpoint });
  }
}
