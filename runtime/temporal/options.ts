/** How to reach Temporal. TLS and the API key come from its usual environment variables. */
export interface ServerOptions {
  /** `HOST:PORT`. */
  readonly address: string;
  readonly namespace?: string | undefined;
}

export interface TemporalOptions extends ServerOptions {
  /** Seconds after which a site without a worker is reported. */
  readonly workerWait?: number | undefined;
  /** The plans run whatever `confirm` says, and even if this process ends before they are made. */
  readonly approved?: boolean | undefined;
  /** Only follow the latest rollout of these options, running or ended, and start none. */
  readonly attach?: boolean | undefined;
  readonly onWorkflow?: (id: string, wasRunning: boolean) => void;
}

export interface WorkerOptions extends ServerOptions {
  readonly site: string;
  /** Aborting takes no more tasks, and finishes those that have begun. */
  readonly signal?: AbortSignal;
  /** Secrets are masked in it. */
  readonly onLog?: (line: string) => void;
}
