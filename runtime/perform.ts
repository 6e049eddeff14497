import { messageOf } from '../core/diagnostics.ts';
import type { Script } from '../core/script.ts';
import type { System } from '../core/system.ts';
import type { Reply } from './observe/observer.ts';
import { killGroup, startProgram } from './shell/program.ts';
import { ShellWriter } from './shell/scripts.ts';

export function runsOnController(system: System | undefined): boolean {
  return system?.definition.runs_on === 'controller';
}

/** Runs a script of such a system here, for at most `seconds`. It never throws: the reply says how it went. */
export async function perform(script: Script, seconds: number): Promise<Reply> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), Math.min(seconds * 1000, 2 ** 31 - 1));
  const failure = (status: string, errors: string): Reply => ({ output: Buffer.alloc(0), errors, status });
  const late = new Promise<Reply>((resolve) =>
    limit.signal.addEventListener('abort', () => resolve(failure('late', ''))),
  );
  try {
    return await Promise.race([
      late,
      script.perform ? call(script.perform, limit.signal) : inShell(script, limit.signal),
    ]);
  } catch (error) {
    // `fetch` says only that it failed, and keeps the reason apart.
    const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
    return failure('thrown', `${messageOf(error)}${cause}`);
  } finally {
    clearTimeout(timer);
  }
}

/** What a timer of the work throws, or a promise that it does not await, fails the work, and must not end the process. */
async function call(work: NonNullable<Script['perform']>, signal: AbortSignal): Promise<Reply> {
  const domain = (await import('node:domain')).create();
  const result = await new Promise((resolve, reject) => {
    domain.on('error', reject).run(() => work(signal).then(resolve, reject));
  });
  return { output: Buffer.from(JSON.stringify(result) ?? ''), errors: '', status: '0' };
}

/** The text and its values go in on stdin, so no argument list shows them. Ctrl-C waits for the step, as on a host. */
function inShell(script: Script, signal: AbortSignal): Promise<Reply> {
  const child = startProgram(['sh', '-eu'], { detached: true });
  const [output, errors]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => errors.push(chunk));
  child.stdin.on('error', () => {}).end(`${new ShellWriter().script(script, 'ordain_script </dev/null')}`);
  signal.addEventListener('abort', () => killGroup(child, 'SIGKILL'));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      resolve({ output: Buffer.concat(output), errors: `${Buffer.concat(errors)}`, status: `${code ?? 137}` });
    });
  });
}
