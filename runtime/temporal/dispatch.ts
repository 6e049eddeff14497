import {
  ActivityCancellationType,
  ActivityFailure,
  CancellationScope,
  isCancellation,
  scheduleActivity,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { groupBy } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { HostResult } from '../rollout/model.ts';
import {
  type Activities,
  type Answer,
  bareReport,
  type Call,
  DEFAULT_SITE,
  noWorker,
  queueOf,
  type RolloutState,
  refusalOf,
} from './protocol.ts';

const ATTEMPTS = 5;
const BATCH = 25;
/** Seconds for which a site is waited for again, once it has had no worker. */
const BRIEF_WAIT = 2;

type Name = keyof Activities;
type Details = Pick<Call, 'subject'>;

/** No worker answered. */
interface Silence {
  readonly silence: Problem;
}

/** If `lost`, a worker had taken the task and fell silent. */
type Reply<T> = (Answer<T> | Silence | { readonly cancelled: true }) & { readonly lost: boolean };

/** Hands the workflow's tasks to the sites. It tries again by itself, to know whether a task was ever taken. */
export class Dispatcher {
  interrupted: boolean;
  /** A run that hands over before any answer would do so for ever. */
  private hasProgressed = false;
  private readonly siteOf: ReadonlyMap<string, string>;
  private readonly deserted = new Set<string>();
  private readonly scopes = new Set<CancellationScope>();

  constructor(private readonly state: RolloutState) {
    this.interrupted = state.interrupted;
    this.siteOf = new Map(state.sites.flatMap(([site, hosts]) => hosts.map((host) => [host, site])));
  }

  /** The history has grown to where a new run should carry on. */
  get isDue(): boolean {
    return this.hasProgressed && workflowInfo().continueAsNewSuggested;
  }

  interrupt(): void {
    this.interrupted = true;
    for (const scope of this.scopes) scope.cancel();
  }

  /** Each site works on `forks` hosts at once, for as long as `goesOn`. */
  async inBatches(
    hosts: readonly string[],
    goesOn: () => boolean,
    work: (batch: string[]) => Promise<void>,
  ): Promise<void> {
    const { forks } = this.state.brief;
    const lanes = Math.ceil(forks / BATCH);
    const lane = async (queue: string[]): Promise<void> => {
      while (queue.length > 0 && goesOn()) await work(queue.splice(0, Math.floor(forks / lanes)));
    };
    const queues = [...groupBy(hosts, (host) => this.siteOf.get(host)).values()];
    await Promise.all(queues.flatMap((queue) => Array.from({ length: lanes }, () => lane(queue))));
  }

  async change(name: 'run' | 'undo', host: string, subject: string): Promise<HostResult> {
    const reply = await this.send<HostResult>(name, [host], { subject });
    if ('value' in reply) return reply.value;
    if ('cancelled' in reply) return { report: bareReport('skipped') };
    const problem = 'silence' in reply ? reply.silence : 'refusal' in reply ? refusalOf(reply.refusal) : UNREADABLE;
    if (!reply.lost) return { report: bareReport('silence' in reply ? 'unreachable' : 'impossible', [problem]) };
    const hint = 'A worker was lost with it. Unless it had committed, the host rolls itself back: run ordain recover.';
    return { report: bareReport('unknown', [{ ...problem, hint }]) };
  }

  /** The hosts are all of one site. */
  async send<T>(name: Name, hosts: readonly string[], details: Details = {}): Promise<Reply<T>> {
    const { orders, patience } = this.state;
    const site = this.siteOf.get(hosts[0] ?? '') ?? DEFAULT_SITE;
    let lost = false;
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const { interrupted } = this;
      const call = { orders, rollout: workflowInfo().firstExecutionRunId, hosts, again: lost, interrupted, ...details };
      // What takes a change back, or learns the outcome of one, outlasts an interruption.
      const isCancellable = name === 'plan' || (name === 'run' && !lost);
      if (interrupted && isCancellable) return { cancelled: true, lost };
      try {
        const answer = await this.attempt<T>(name, site, call, isCancellable);
        this.deserted.delete(site);
        return { ...answer, lost };
      } catch (error) {
        if (!(error instanceof ActivityFailure) && !isCancellation(error)) throw error;
        if (isCancellation(error)) return { cancelled: true, lost };
        const { cause } = error as ActivityFailure;
        if (cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START') {
          this.deserted.add(site);
          break;
        }
        lost = true;
      } finally {
        this.hasProgressed = true;
      }
    }
    return { silence: noWorker(site, patience.start), lost };
  }

  private async attempt<T>(name: Name, site: string, call: Call, cancellable: boolean): Promise<Answer<T>> {
    const { project, patience } = this.state;
    const scope = new CancellationScope();
    if (cancellable) this.scopes.add(scope);
    try {
      return await scope.run(() =>
        scheduleActivity<Answer<T>>(name, [call], {
          taskQueue: queueOf(project, site),
          scheduleToStartTimeout: 1000 * (this.deserted.has(site) ? BRIEF_WAIT : patience.start),
          heartbeatTimeout: 1000 * patience.silence,
          // Each step has its own limit on the host.
          startToCloseTimeout: '30 days',
          retry: { maximumAttempts: 1 },
          cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        }),
      );
    } finally {
      this.scopes.delete(scope);
    }
  }
}

const UNREADABLE: Problem = {
  kind: 'worker_failed',
  message: 'The worker could not take it on.',
  sources: [],
  hint: "The worker's output says why.",
};
