import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../core/diagnostics.ts';
import { readStart } from '../core/whole-file.ts';
import { reasonOf } from './text.ts';

const MAX_OUTPUT_BYTES = 128 * 2 ** 20;

/**
 * Whether a file is a script or a binary that we may run. The executable bit is not enough: some file systems
 * set it on everything, and the system would hand a plain inventory or password to `sh`.
 */
export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    if (!statSync(path).isFile()) return false;
    return /^(?:2321|7f454c46|cffaedfe|cafebabe)/.test(readStart(path, 4).toString('hex'));
  } catch {
    return false;
  }
}

/** What a user's program prints. `what` names it in the error if it fails. */
export function runProgram(what: string, path: string, args: readonly string[], stderr: 'pipe' | 'inherit'): Buffer {
  const run = spawnSync(resolve(path), args, { stdio: ['inherit', 'pipe', stderr], maxBuffer: MAX_OUTPUT_BYTES });
  if (run.status === 0 && !run.error) return run.stdout;
  const code = (run.error as NodeJS.ErrnoException | undefined)?.code;
  let outcome = run.signal ? `was ended by ${run.signal}` : `failed with exit status ${run.status}`;
  if (run.error) outcome = `cannot be run: ${reasonOf(run.error)}`;
  if (code === 'ENOENT')
    outcome = 'cannot be run: the interpreter on its first line is missing, or the line ends in CRLF';
  if (code === 'ENOBUFS') outcome = `printed more than the limit of ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`;
  throw new InputError({
    kind: code === 'ENOBUFS' ? 'limit' : 'program_failed',
    message: `The ${what} ${outcome}.`,
    sources: [{ file: path, line: 1 }],
    details: (run.stderr?.subarray(-4000).toString().split('\n') ?? []).filter((line) => line !== '').slice(-20),
  });
}
