import type { MessagePort } from 'node:worker_threads';

export interface WorkerSetup {
  /** The path of jq-web. */
  readonly library: string;
  readonly mostBytes: number;
  readonly port: MessagePort;
  /** Set to 1 once a reply is on the port. */
  readonly replied: Int32Array;
}

export interface Request {
  readonly input: string;
  readonly program: string;
}

export interface Reply {
  readonly output?: string;
  /** jq's own complaint. */
  readonly complaint?: string;
  /** It broke off some other way, and its heap can no longer be trusted. */
  readonly crash?: string;
}

interface JqWeb {
  raw(input: string, program: string, flags: string[]): string | undefined;
}

interface Globals {
  readonly WebAssembly: { Memory: { prototype: { buffer: ArrayBuffer; grow(pages: number): number } } };
}

/** The worker's whole program. It is sent there as text, so it may use nothing from outside its own body. */
export function serve(load: (path: string) => Promise<JqWeb>, setup: WorkerSetup): void {
  const memory = (globalThis as unknown as Globals).WebAssembly.Memory.prototype;
  const grow = memory.grow;
  memory.grow = function (pages) {
    if (this.buffer.byteLength + pages * 65_536 > setup.mostBytes) throw new RangeError('out of memory');
    return grow.call(this, pages);
  };
  const loading = Promise.resolve(setup.library).then(load);
  setup.port.on('message', async ({ input, program }: Request) => {
    try {
      setup.port.postMessage({ output: (await loading).raw(input, program, ['-j']) });
    } catch (error) {
      const { exitCode, stderr } = error as { exitCode?: number; stderr?: string };
      setup.port.postMessage(exitCode ? { complaint: stderr ?? '' } : { crash: stderr ?? String(error) });
    }
    Atomics.store(setup.replied, 0, 1);
    Atomics.notify(setup.replied, 0);
  });
}
