import { exit } from './output.ts';
import type { Display } from './progress/display.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/**
 * The first Ctrl-C aborts `work` and waits for its rollback. The second leaves that to the hosts.
 * Work that is `durable` goes on elsewhere when this process is terminated.
 */
export async function interruptible<T>(
  display: Display,
  work: (signal: AbortSignal) => Promise<T>,
  durable = false,
): Promise<T> {
  const signals = durable ? SIGNALS.slice(0, 1) : SIGNALS;
  const controller = new AbortController();
  const onSignal = (): void => {
    if (controller.signal.aborted) {
      display.pause();
      display.say(['Leaving. Each host finishes its rollback alone; "ordain recover" verifies it.']);
      void exit(6);
    } else {
      display.say(['Interrupted. Any host that is being changed is rolled back; interrupt again to stop waiting.']);
      controller.abort();
    }
  };
  for (const name of signals) process.on(name, onSignal);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of signals) process.off(name, onSignal);
  }
}
