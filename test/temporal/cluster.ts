import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { vi } from 'vitest';
import type { Report } from '../../index.ts';
import { dependencies } from '../../package.json';
import { type Files, ORDAIN, PROJECT_ROOT, type Run, type RunOptions, Scratch } from '../support/cli.ts';
import { finished, type Lab } from '../support/lab.ts';

export const TEMPORAL = process.env.ORDAIN_TEMPORAL;
/** On the loopback of the lab's own network, where every port is free. */
const ADDRESS = '127.0.0.1:7233';
export const PATIENTLY = { timeout: 240_000, interval: 250 };
/** So low that most rollouts here are carried on by a second run and a third. */
const HAND_OVER = 'limit.historyCount.suggestContinueAsNew=20';

export interface Worker {
  readonly process: ChildProcess;
  readonly checkout: Scratch;
  log: string;
}

/** A real Temporal server, and workers that each have a checkout of their own. */
export class Cluster {
  workers: Worker[] = [];
  private server: ChildProcess | undefined;
  private files: Files = {};
  private readonly home = new Scratch();

  constructor(private readonly lab: Lab) {}

  async start(): Promise<void> {
    installWithoutSdk(this.home);
    const flags = ['--headless', '--ip', '127.0.0.1', '--log-level', 'never', '--dynamic-config-value', HAND_OVER];
    const [file = '', ...args] = this.endingWithUs([TEMPORAL ?? '', 'server', 'start-dev', ...flags]);
    this.server = spawn(file, args, { stdio: 'ignore', env: this.environment() });
    const isUp = (): boolean => {
      const [program = '', ...rest] = this.command(['operator', 'namespace', 'describe', '-n', 'default']);
      return spawnSync(program, rest, { env: this.environment() }).status === 0;
    };
    await vi.waitUntil(isUp, { ...PATIENTLY, interval: 500 });
  }

  async stop(): Promise<void> {
    await Promise.all([...this.workers.map((worker) => this.kill(worker)), this.server && end(this.server)]);
    this.home.remove();
  }

  /** To the starter's checkout and to every worker's. */
  write(files: Files): void {
    this.files = { ...this.files, ...files };
    for (const folder of [this.lab.folder, ...this.workers.map(({ checkout }) => checkout)]) folder.write(files);
  }

  async addWorker(site: string, ...more: string[]): Promise<Worker> {
    const checkout = new Scratch().write(this.files);
    const args = ['worker', '--site', site, '--temporal', ADDRESS, '--vault-password-file', 'password', ...more];
    const worker = { checkout, log: '', process: this.spawnWorker(checkout, args) };
    this.workers.push(worker);
    for (const stream of [worker.process.stdout, worker.process.stderr])
      stream?.on('data', (chunk) => {
        worker.log += chunk;
      });
    let hasEnded = false;
    worker.process.on('close', () => {
      hasEnded = true;
    });
    await vi.waitUntil(() => worker.log.includes('Serving') || hasEnded, PATIENTLY);
    if (!hasEnded) return worker;
    await this.kill(worker);
    throw new Error(worker.log);
  }

  async kill(worker: Worker): Promise<void> {
    this.workers = this.workers.filter((each) => each !== worker);
    await end(worker.process);
    worker.checkout.remove();
  }

  /** The worker that has taken on this host since the logs were last cleared. */
  workerOf(host: string): Promise<Worker> {
    return vi.waitUntil(() => this.workers.find(({ log }) => log.includes(`${host}: running`)), PATIENTLY);
  }

  spawnApply(args: readonly string[], env: RunOptions['env'] = {}): ChildProcess {
    for (const worker of this.workers) worker.log = '';
    const common = ['apply', '--temporal', ADDRESS, '--vault-password-file', 'password'];
    return this.lab.folder.start([...common, ...args], {
      prefix: this.lab.prefix,
      env,
    });
  }

  apply(...args: string[]): Promise<Run> {
    return finished(this.spawnApply(args));
  }

  /** Every run of one workflow, with each payload decoded. */
  history(workflowId: string): { runs: number; text: string } {
    const cli = (...args: string[]): string => {
      const [file = '', ...rest] = this.command([...args, '-o', 'json']);
      return execFileSync(file, rest, { env: this.environment(), encoding: 'utf8', maxBuffer: 1 << 28 });
    };
    const texts: string[] = [];
    const decode = (_: string, value: unknown): unknown => {
      const { metadata, data } = (value ?? {}) as { metadata?: { encoding?: string }; data?: string };
      if (!metadata?.encoding || !data) return value;
      const bytes = Buffer.from(data, 'base64');
      return `${atob(metadata.encoding) === 'binary/brotli' ? brotliDecompressSync(bytes) : bytes}`;
    };
    const show = ['workflow', 'show', '--no-json-shorthand-payloads', '-w', workflowId];
    for (let run: string | undefined = ''; run !== undefined; ) {
      const text = JSON.stringify(JSON.parse(cli(...show, ...(run ? ['-r', run] : [])), decode));
      texts.push(text);
      run = /"continuedExecutionRunId":"([\w-]+)"/.exec(text)?.[1];
    }
    return { runs: texts.length, text: texts.join('\n') };
  }

  /** As after a global install: the SDK is in the project, and nowhere above Ordain. */
  private spawnWorker(checkout: Scratch, args: readonly string[]): ChildProcess {
    linkPackage('@temporalio/worker', checkout);
    const [file = '', ...rest] = this.endingWithUs([process.execPath, this.home.path('dist/ordain.js'), ...args]);
    return spawn(file, rest, { cwd: checkout.dir, env: { ...process.env, NO_COLOR: '1' } });
  }

  private command(args: readonly string[]): string[] {
    return [...this.lab.prefix, TEMPORAL ?? '', ...args, '--address', ADDRESS];
  }

  private endingWithUs(command: readonly string[]): string[] {
    return [...this.lab.prefix, 'setpriv', '--pdeathsig', 'KILL', ...command];
  }

  private environment(): NodeJS.ProcessEnv {
    return { PATH: process.env.PATH, HOME: this.home.dir };
  }
}

/** Copies the built command to the folder's `dist/`, with only the packages that every install has. */
export function installWithoutSdk(folder: Scratch): void {
  folder.write({ 'package.json': { type: 'module' } });
  cpSync(dirname(ORDAIN), folder.path('dist'), { recursive: true });
  for (const name of Object.keys(dependencies)) linkPackage(name, folder);
}

function linkPackage(name: string, folder: Scratch): void {
  mkdirSync(dirname(folder.path('node_modules', name)), { recursive: true });
  symlinkSync(join(PROJECT_ROOT, 'node_modules', name), folder.path('node_modules', name));
}

export function reportIn({ stdout, text }: Run): Report {
  if (!stdout.startsWith('{')) throw new Error(text);
  return JSON.parse(stdout);
}

export function statusesIn(run: Run): Record<string, string> {
  return Object.fromEntries(Object.entries(reportIn(run).hosts).map(([host, { status }]) => [host, status]));
}

async function end(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill('SIGKILL');
  await once(child, 'exit');
}
