import { createRequire } from 'node:module';
import type { MessagePort, Worker } from 'node:worker_threads';
import type { Json } from '../json.ts';
import { QueryError } from '../query.ts';
import type { Fields } from '../state.ts';
import { FULL_JQ_BYTES, LONGEST_OUTPUT, MOST_ITEMS, MOST_SECONDS, tooLarge, tooLong } from './limits.ts';
import { type Reply, type Request, serve, type WorkerSetup } from './worker.ts';

type Threads = typeof import('node:worker_threads');

/** A query sees its input and its variables, and gives outputs. Nothing else goes in or out. */
const SEALED = [
  'def env: {}; def input: error("there is no further input"); def inputs: empty; def input_filename: null;',
  'def debug: .; def debug(message): .; def stderr: .;',
  'def halt: error("halted"); def halt_error: error; def halt_error(code): error; {} as $ENV |',
].join(' ');

/**
 * jq-web on a thread of its own, called synchronously. A thread can be ended in the middle of a loop, takes its
 * heap along, and has neither this process's environment nor its standard streams.
 */
class Thread {
  private readonly threads: Threads;
  private readonly worker: Worker;
  private readonly port: MessagePort;
  private readonly replied = new Int32Array(new SharedArrayBuffer(4));

  constructor() {
    const load = createRequire(import.meta.url);
    this.threads = load('node:worker_threads');
    const { port1, port2 } = new this.threads.MessageChannel();
    const library = load.resolve('jq-web');
    const workerData: WorkerSetup = { library, mostBytes: FULL_JQ_BYTES, port: port2, replied: this.replied };
    const program = `console.warn = console.error = () => {}; (${serve})(require, require('node:worker_threads').workerData)`;
    this.port = port1;
    this.worker = new this.threads.Worker(program, {
      eval: true,
      workerData,
      transferList: [port2],
      env: {},
      execArgv: [],
    });
    // A thread that dies gives no reply, and `ask` reports that.
    this.worker.on('error', () => {}).unref();
  }

  /** Undefined if no reply comes in time. */
  ask(request: Request): Reply | undefined {
    Atomics.store(this.replied, 0, 0);
    this.port.postMessage(request);
    const deadline = performance.now() + MOST_SECONDS * 1000;
    // A wake-up may be left over from the previous reply.
    while (Atomics.load(this.replied, 0) === 0 && performance.now() < deadline) {
      Atomics.wait(this.replied, 0, 0, deadline - performance.now());
    }
    return this.threads.receiveMessageOnPort(this.port)?.message;
  }

  end(): void {
    this.port.close();
    void this.worker.terminate();
  }
}

let thread: Thread | undefined;

function execute(program: string, input: Json): string {
  thread ??= new Thread();
  const reply = thread.ask({ program, input: JSON.stringify(input) });
  if (!reply || reply.crash !== undefined) {
    thread.end();
    thread = undefined;
    if (!reply?.crash) throw tooLong();
    throw /memory|call stack/i.test(reply.crash) ? tooLarge() : new QueryError(`jq broke off: ${reply.crash}`);
  }
  if (reply.complaint !== undefined) throw new QueryError(tidy(reply.complaint));
  return reply.output ?? '';
}

/** jq names its own files, quotes our wrapping of the query, and shows the start of values, which may be secret. */
function tidy(complaint: string): string {
  return complaint
    .replace(/ at <top-level>.*/s, '')
    .replace(/^jq: error(?: \(at [^)]*\))?:? ?/, '')
    .replace(' (Unix shell quoting issues?)', '')
    .replace(/\b(string|array|object) \(["[{].{0,12}?\.\.\.\)/gs, '$1');
}

function declarations(variables: readonly string[]): string {
  return variables.map((name, place) => `.[${place + 1}] as $${name} |`).join(' ');
}

/** Throws `QueryError` unless the full jq compiles it. Text that passes cannot break out of parentheses. */
export function checkWithFullJq(text: string, variables: readonly string[]): void {
  execute(`${SEALED} ${declarations(variables)} empty | ${text}`, null);
}

export function runFullJq(text: string, input: Json, variables: Fields): Json[] {
  const outputs = `[limit(${MOST_ITEMS + 1}; .[0] | (${text}\n))]`;
  const bounded = `if length > ${MOST_ITEMS} then empty else tojson | select(length <= ${LONGEST_OUTPUT}) end`;
  const program = `${SEALED} ${declarations(Object.keys(variables))} ${outputs} | ${bounded}`;
  const output = execute(program, [input, ...Object.values(variables)]);
  if (output === '') throw tooLarge();
  return JSON.parse(output);
}
