import { type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';

/** A process on the controller. It has no `pid` if it could not be started. */
export type Program = EventEmitter &
  Pick<ChildProcessWithoutNullStreams, 'pid' | 'stdin' | 'stdout' | 'stderr' | 'stdio' | 'kill' | 'unref'>;

/**
 * Starts a program with pipes, and tells of every failure to do so by the `error` event.
 * Node itself throws for some, and for others gives a process without pipes.
 */
export function startProgram(
  [name = '', ...args]: readonly string[],
  options: Pick<SpawnOptions, 'detached' | 'env'> & { readonly stdio?: 'pipe'[] },
): Program {
  const failure = (error: unknown): Error => new Error(`spawn ${name} ${(error as NodeJS.ErrnoException).code}`);
  const standIn = (): Program => {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const stdio: Program['stdio'] = [stdin, stdout, stderr, new PassThrough(), undefined];
    return Object.assign(new EventEmitter(), { stdin, stdout, stderr, stdio, kill: () => false, unref() {} });
  };
  try {
    const child = spawn(name, args, options);
    if (child.pid !== undefined) return child;
    const program = standIn();
    child.on('error', (error) => program.emit('error', failure(error)));
    return program;
  } catch (error) {
    const program = standIn();
    process.nextTick(() => program.emit('error', failure(error)));
    return program;
  }
}

/** What to do about a failure that `startProgram` told of. */
export function adviceOnStart(failure: string): string | undefined {
  const [, name, code] = /^spawn (.+) (\w+)$/.exec(failure) ?? [];
  switch (code) {
    case 'ENOENT':
    case 'ENOTDIR':
      return `${name} is not installed on this machine, or not on its PATH.`;
    case 'EACCES':
      return `${name} is not a program that this user may run.`;
    case 'EMFILE':
    case 'ENFILE':
      return 'This machine allows no more open files. Raise the limit with ulimit -n, or take fewer hosts with -l.';
    case 'EAGAIN':
    case 'ENOMEM':
      return 'This machine has no room for another process. Take fewer hosts with -l.';
    default:
      return undefined;
  }
}

/** Signals a detached program together with whatever it started. */
export function killGroup({ pid }: Program, signal: NodeJS.Signals = 'SIGTERM'): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // It has ended by itself.
  }
}
