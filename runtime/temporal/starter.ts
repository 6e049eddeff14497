import type * as Sdk from '@temporalio/client';
import { groupBy } from '../../core/collections.ts';
import { InputError, messageOf, type Problem, type Source } from '../../core/diagnostics.ts';
import type { Site } from '../../core/site.ts';
import type { Intent } from '../intent.ts';
import type { ApplyOptions } from '../intents/apply.ts';
import type { Report, RunOptions } from '../report.ts';
import { Census } from '../rollout/census.ts';
import type { Brief } from '../rollout/model.ts';
import { silenceLimit } from '../shell/session.ts';
import { whoAmI } from '../stamp.ts';
import { Account } from './account.ts';
import type { Commission } from './activities.ts';
import { follow, type Patience } from './follow.ts';
import { type Edition, type Key, keysOf, partsOf } from './key.ts';
import type { TemporalOptions } from './options.ts';
import {
  ANSWER_SIGNAL,
  bareReport,
  DEFAULT_SITE,
  type Ending,
  openSummary,
  type Phase,
  PROTOCOL_FORMAT,
  queueOf,
  type RolloutState,
  refusalOf,
  type Tidings,
  WORKFLOW,
} from './protocol.ts';
import { CODEC, load, locate, notServed, serverOf } from './sdk.ts';

const DEFAULT_WORKER_WAIT = 60;
const LONGEST_SILENCE = 20;
/** Temporal lets a workflow have 2,000 activities at once. */
const MOST_FORKS = 1000;
/** Each task carries the orders. */
const LARGEST_ORDERS = 262_144;

/** A rollout to start or to join. `request` is what a worker needs to open the same project. */
interface Undertaking<Request> {
  readonly site: Site;
  readonly home: string;
  readonly intent: Intent;
  readonly edition: Edition;
  readonly request: Request;
  /** The name of a host's site, if the inventory gives it one. */
  siteOf(host: string): string | undefined;
}

type Options = RunOptions & ApplyOptions & { readonly temporal: TemporalOptions };

/** The same options on the same project name the same workflow, so a second command joins the first one's rollout. */
export async function startRollout<Request>(undertaking: Undertaking<Request>, options: Options): Promise<Report> {
  const { site, home, intent, edition, request } = undertaking;
  const { temporal, budget, lockWait, diffs, forks, tiers, prune, purge } = options;
  const sdk = load<typeof Sdk>(locate('@temporalio/client', home));
  const server = serverOf(temporal);
  const census = new Census(site, intent, options);
  const [key] = keysOf(edition);
  const deciding = { ...census.brief.pace, tiers, prune, purge };
  const commission: Commission<Request> = {
    request,
    who: whoAmI(),
    options: { ...deciding, budget, lockWait, diffs, forks },
  };
  const state = stateOf(undertaking, census, key.seal(commission), options);
  const workflowId = `${queueOf(edition.project)}/${key.tag(JSON.stringify([request, deciding]))}`;
  const failed = (error: unknown): never => {
    throw error instanceof InputError ? error : notServed(server, error);
  };
  const connection = await sdk.Connection.connect(server).catch(failed);
  try {
    const dataConverter = { payloadCodecs: [CODEC] };
    const client = new sdk.Client({ connection, namespace: server.namespace, dataConverter });
    const { firstRun, wasRunning } = await begin(sdk, client, workflowId, state, temporal).catch(failed);
    temporal.onWorkflow?.(workflowId, wasRunning);
    const handle = client.workflow.getHandle(workflowId, undefined, { firstExecutionRunId: firstRun });
    const patience = { seconds: state.patience.start, taskSeconds: taskSecondsFor(state) };
    const account = new Account(census.brief, state, options);
    return await new Watch(client, handle, account, key, options).untilEnd(firstRun, patience);
  } finally {
    await connection.close();
  }
}

function stateOf<R>(
  { siteOf, edition }: Undertaking<R>,
  census: Census,
  sealed: string,
  options: Options,
): RolloutState {
  const { brief } = census;
  const { workerWait = DEFAULT_WORKER_WAIT, approved = !options.confirm } = options.temporal;
  if (brief.forks > MOST_FORKS) throw new InputError(`Through Temporal, -f is at most ${MOST_FORKS}.`);
  if (sealed.length > LARGEST_ORDERS)
    throw new InputError(
      'The variables of -e take more than 256 KB when packed.',
      "Put them in the project's group_vars.",
    );
  const everyone = [...brief.hosts, ...brief.outsiders];
  return {
    format: PROTOCOL_FORMAT,
    project: edition.project,
    orders: { parts: partsOf(edition), sealed },
    brief: withoutQuotes(brief),
    sites: [...groupBy(everyone, (host) => siteOf(host) ?? DEFAULT_SITE)],
    absent: everyone.map((host) => openSummary(census.summaryOf(host, bareReport('unreachable'), false))),
    patience: { start: workerWait, silence: Math.min(LONGEST_SILENCE, silenceLimit()) },
    approved,
    interrupted: false,
    plans: [],
    outsiders: [],
  };
}

/** With many hosts, a worker may take longer than Temporal's usual 10 seconds to replay a run. */
function taskSecondsFor({ absent }: RolloutState): number {
  return absent.length > 200 ? 60 : 10;
}

/** A source quotes its whole line, and more may stand there. */
function withoutQuotes(brief: Brief): Brief {
  const bare = <T extends { readonly source: Source }>(item: T): T => {
    const { file, line } = item.source;
    return { ...item, source: { file, line } };
  };
  return { ...brief, requirements: brief.requirements.map(bare), invariants: brief.invariants.map(bare) };
}

async function begin(
  sdk: typeof Sdk,
  client: Sdk.Client,
  workflowId: string,
  state: RolloutState,
  { attach }: TemporalOptions,
): Promise<{ firstRun: string; wasRunning: boolean }> {
  try {
    if (!attach) {
      const workflowTaskTimeout = 1000 * taskSecondsFor(state);
      const taskQueue = queueOf(state.project);
      const started = await client.workflow.start(WORKFLOW, {
        workflowId,
        taskQueue,
        workflowTaskTimeout,
        args: [state],
      });
      return { firstRun: started.firstExecutionRunId, wasRunning: false };
    }
  } catch (error) {
    if (!(error instanceof sdk.WorkflowExecutionAlreadyStartedError)) throw error;
  }
  try {
    const { raw, runId } = await client.workflow.getHandle(workflowId).describe();
    return { firstRun: raw.workflowExecutionInfo?.firstRunId || runId, wasRunning: true };
  } catch (error) {
    if (!(error instanceof sdk.WorkflowNotFoundError)) throw error;
    throw new InputError(
      'Temporal knows no such rollout.',
      'Attach with the checkout, the password, the hosts, the variables and the rollout flags that started it.',
    );
  }
}

/** Follows one rollout, and passes on what the user has to say to it. */
class Watch {
  private isPlanned = false;

  constructor(
    private readonly client: Sdk.Client,
    private readonly handle: Sdk.WorkflowHandle,
    private readonly account: Account,
    private readonly key: Key,
    private readonly options: Options,
  ) {}

  async untilEnd(firstRun: string, patience: Patience): Promise<Report> {
    const { signal } = this.options;
    // It fails if the rollout has just ended, or the server is gone. Following shows either.
    const interrupt = (): void => void this.handle.cancel().catch(() => {});
    if (signal?.aborted) interrupt();
    signal?.addEventListener('abort', interrupt);
    try {
      return await this.read(firstRun, patience);
    } catch (error) {
      if (error instanceof InputError) throw error;
      return this.leave(`Temporal no longer answers: ${messageOf(error)}`);
    } finally {
      signal?.removeEventListener('abort', interrupt);
    }
  }

  private async read(firstRun: string, patience: Patience): Promise<Report> {
    const { account, handle } = this;
    for await (const news of follow(this.client, handle.workflowId, firstRun, patience)) {
      if (news.kind === 'sent') account.sent(news.activity, news.hosts);
      else if (news.kind === 'answered') account.hear(this.key.open<Tidings>(news.tidings) ?? {});
      else if (news.kind === 'planned') await this.ask();
      else if (news.kind === 'ended') return this.conclude(news.ending);
      else if (news.kind === 'broken') {
        const hint = 'Run ordain recover, and then ordain check, to see how the hosts stand.';
        return account.cutShort({ kind: 'rollout_ended', message: `The workflow ${news.how}.`, hint, sources: [] });
      }
    }
    if (this.isPlanned) return this.leave(`No worker of any site has answered for ${patience.seconds} seconds.`);
    // Left open, it would change the hosts whenever a worker came, with nobody watching.
    const wasOpen = await this.ifOpen(handle.terminate('No worker answered.'));
    return wasOpen ? account.abandoned() : this.read(firstRun, patience);
  }

  private async ask(): Promise<void> {
    if (this.isPlanned) return;
    this.isPlanned = true;
    const { confirm, temporal } = this.options;
    const { memo, status } = await this.handle.describe();
    const isAsking = status.name === 'RUNNING' && (memo?.phase as Phase | undefined) === 'asking';
    if (!isAsking && !temporal.approved) return;
    const yes = (await confirm?.(this.account.shown)) ?? true;
    if (!isAsking) return;
    await this.ifOpen(this.handle.signal(ANSWER_SIGNAL, yes));
  }

  /** False if the request failed because the workflow had ended. */
  private async ifOpen(request: Promise<unknown>): Promise<boolean> {
    try {
      await request;
      return true;
    } catch (error) {
      if ((await this.handle.describe()).status.name === 'RUNNING') throw error;
      return false;
    }
  }

  private conclude(ending: Ending): Report {
    if ('refusal' in ending) throw new InputError(refusalOf(ending.refusal));
    if ('problems' in ending) throw new InputError(this.key.open<Problem[]>(ending.problems) ?? []);
    if (ending.expired)
      throw new InputError('The plan waited an hour for its answer, and was dropped.', 'Apply again.');
    return this.account.ended(ending.report);
  }

  private leave(message: string): Report {
    const hint = 'The rollout goes on when it can. Run the same command with --attach to follow it.';
    return this.account.cutShort({ kind: 'rollout_stalled', message, hint, sources: [] });
  }
}
