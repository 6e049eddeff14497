import type { Client } from '@temporalio/client';
import type { Call, Ending, Sealed } from './protocol.ts';
import { valueIn } from './sdk.ts';

type Page = Awaited<ReturnType<Client['workflowService']['getWorkflowExecutionHistory']>>;
type HistoryEvent = NonNullable<NonNullable<Page['history']>['events']>[number];

/** What the history of a rollout says, as far as its starter cares. */
type News =
  | { readonly kind: 'sent'; readonly activity: string; readonly hosts: readonly string[] }
  | { readonly kind: 'answered'; readonly tidings: Sealed }
  | { readonly kind: 'planned' }
  | { readonly kind: 'ended'; readonly ending: Ending }
  /** It was closed from outside, or failed. */
  | { readonly kind: 'broken'; readonly how: string }
  /** No worker of any site takes the workflow's next step. */
  | { readonly kind: 'stalled' };

export interface Patience {
  /** Until a worker must have taken the workflow's next step. */
  readonly seconds: number;
  /** For which Temporal then leaves it to that worker. */
  readonly taskSeconds: number;
}

/** Reads a rollout's history from its first event, through all its runs, and waits for more. It needs no worker. */
export async function* follow(
  client: Client,
  workflowId: string,
  firstRun: string,
  { seconds, taskSeconds }: Patience,
): AsyncGenerator<News> {
  const { workflowService, connection, options } = client;
  let runId = firstRun;
  let nextPageToken: Uint8Array | undefined;
  let stalledAt: number | undefined;
  // Once there have been workers, one may have died with the task, and Temporal takes this long to notice.
  let grace = 0;
  for (;;) {
    const request = {
      namespace: options.namespace,
      execution: { workflowId, runId },
      nextPageToken,
      waitNewEvent: true,
    };
    const signal = stalledAt === undefined ? undefined : AbortSignal.timeout(Math.max(1000, stalledAt - Date.now()));
    const read = (): Promise<Page> => workflowService.getWorkflowExecutionHistory(request);
    const page = await (signal ? connection.withAbortSignal(signal, read) : read()).catch((error: unknown) => {
      if (!signal?.aborted) throw error;
    });
    if (!page) return yield { kind: 'stalled' };
    ({ nextPageToken } = page);
    for (const event of page.history?.events ?? []) {
      const news = newsIn(event);
      if (news) yield news;
      if (news?.kind === 'ended' || news?.kind === 'broken') return;
      if (event.workflowTaskCompletedEventAttributes) [stalledAt, grace] = [undefined, taskSeconds];
      if (event.workflowTaskScheduledEventAttributes) stalledAt ??= Date.now() + (seconds + grace) * 1000;
      const next = event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
      if (next) [runId, nextPageToken] = [next, undefined];
    }
  }
}

function newsIn(event: HistoryEvent): News | undefined {
  const sent = event.activityTaskScheduledEventAttributes;
  const hosts = valueIn<Call>(sent?.input?.payloads?.[0])?.hosts;
  if (hosts) return { kind: 'sent', activity: sent?.activityType?.name ?? '', hosts };
  const answer = event.activityTaskCompletedEventAttributes?.result?.payloads?.[0];
  const tidings = valueIn<{ tidings?: Sealed }>(answer)?.tidings;
  if (tidings) return { kind: 'answered', tidings };
  if (event.workflowPropertiesModifiedEventAttributes) return { kind: 'planned' };
  const ending = valueIn<Ending>(event.workflowExecutionCompletedEventAttributes?.result?.payloads?.[0]);
  if (ending) return { kind: 'ended', ending };
  const failed = event.workflowExecutionFailedEventAttributes;
  if (failed) return { kind: 'broken', how: `failed: ${failed.failure?.message?.replace(/\.$/, '')}` };
  const isClosed =
    event.workflowExecutionTerminatedEventAttributes ??
    event.workflowExecutionTimedOutEventAttributes ??
    event.workflowExecutionCanceledEventAttributes;
  return isClosed ? { kind: 'broken', how: 'was terminated' } : undefined;
}
