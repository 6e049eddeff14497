import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as ActivitySdk from '@temporalio/activity';
import type * as Sdk from '@temporalio/worker';
import { InputError } from '../../core/diagnostics.ts';
import { activitiesOf, type Replica, type Surroundings } from './activities.ts';
import type { WorkerOptions } from './options.ts';
import { DEFAULT_SITE, queueOf } from './protocol.ts';
import { CODEC, load, locate, notServed, SANDBOX, serverOf } from './sdk.ts';

const HEARTBEAT_MS = 1000;
/** The starter's `-f` is the limit. A worker that held tasks back would pass for a missing one. */
const ACTIVITY_SLOTS = 2000;

/** Serves one site's hosts, and the workflows of the whole project, until the signal aborts. */
export async function serve<Request>(replica: Replica<Request>, home: string, options: WorkerOptions): Promise<void> {
  const { site, signal, onLog: log = () => {} } = options;
  if (site.trim() === '') {
    const hint = `Name a site of the inventory, or "${DEFAULT_SITE}" for the hosts that are in none.`;
    throw new InputError("The site's name is empty.", hint);
  }
  const path = locate('@temporalio/worker', home);
  const server = serverOf(options);
  const { project } = replica.edition();
  const sdk = load<typeof Sdk>(path);
  installRuntime(sdk, log);
  const failed = (error: unknown): never => {
    throw notServed(server, error);
  };
  const workflowBundle = await bundleWorkflow(sdk, path);
  const connection = await sdk.NativeConnection.connect(server).catch(failed);
  const common = {
    connection,
    namespace: server.namespace,
    dataConverter: { payloadCodecs: [CODEC] },
    // Until then the SDK would cancel the transactions that are under way.
    shutdownGraceTime: '30 days',
  } satisfies Partial<Sdk.WorkerOptions>;
  const attend = attending(load<typeof ActivitySdk>(path, '@temporalio/activity'));
  const workers = await Promise.all([
    sdk.Worker.create({
      ...common,
      taskQueue: queueOf(project, site),
      activities: activitiesOf(replica, { attend, log }),
      maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    }),
    sdk.Worker.create({
      ...common,
      ...SANDBOX,
      taskQueue: queueOf(project),
      workflowBundle,
      maxCachedWorkflows: 20,
      stickyQueueScheduleToStartTimeout: '2 seconds',
    }),
  ]).catch(failed);
  const stop = (): void => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const running = workers.map((worker) => worker.run().finally(stop));
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  log(`Serving the site ${site} of ${project}, through ${server.address}.`);
  await Promise.allSettled(running);
  signal?.removeEventListener('abort', stop);
  await connection.close();
  await Promise.all(running).catch(failed);
}

/** A process has one. Signals are the caller's business, and a lost worker's tasks are routine. */
function installRuntime(sdk: typeof Sdk, log: (line: string) => void): void {
  const logger = new sdk.DefaultLogger('ERROR', ({ message }) => log(`Temporal: ${message}`));
  const filter = sdk.makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' });
  try {
    sdk.Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter, forward: {} } } });
  } catch {
    // The program that embeds this worker has its own.
  }
}

/** The workflow is built beside the command, and takes its SDK from wherever the worker's is. */
function bundleWorkflow(sdk: typeof Sdk, path: string): Promise<Sdk.WorkflowBundleWithSourceMap> {
  const workflowsPath = fileURLToPath(new URL('workflow.js', import.meta.url));
  const modules = createRequire(path).resolve.paths('@temporalio/workflow') ?? [];
  // The entry point that the SDK writes for it counts as lying in the same folder.
  const rule = { include: dirname(workflowsPath), resolve: { modules } };
  return sdk.bundleWorkflowCode({
    workflowsPath,
    logger: new sdk.DefaultLogger('ERROR'),
    webpackConfigHook: (config) => ({
      ...config,
      module: { ...config.module, rules: [...(config.module?.rules ?? []), rule] },
    }),
  });
}

/** A task that Temporal has given up is carried on: its second attempt waits for the host, and finds it done. */
function attending({ Context }: typeof ActivitySdk): Surroundings['attend'] {
  return async (work) => {
    const context = Context.current();
    const interruption = new AbortController();
    context.cancellationSignal.addEventListener('abort', () => {
      if (context.cancellationDetails?.cancelRequested) interruption.abort();
    });
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await work(interruption.signal);
    } finally {
      clearInterval(heartbeat);
    }
  };
}
