import type { Report } from '../index.ts';

/** Every document that `--json` prints has the format of the reports. */
export const FORMAT: Report['format'] = 1;

let exitStatus = 0;
let changesBegan = false;
let outputFailed = false;

for (const stream of [process.stdout, process.stderr]) {
  // A reader that has left, as `head` does, must not stop a run halfway.
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || error.code === 'EIO' || stream === process.stderr) return;
    printError(`error: Cannot write the output: ${error.message}\n`);
    outputFailed = true;
  });
}

/** Writes to stdout as it is: pass users' and hosts' text through `printable` first. */
export function print(text: string | Uint8Array): void {
  if (process.stdout.writable) process.stdout.write(text);
}

export function printError(text: string): void {
  if (process.stderr.writable) process.stderr.write(text);
}

export function printLines(lines: readonly string[], write: (text: string) => void = print): void {
  if (lines.length > 0) write(`${lines.join('\n')}\n`);
}

export function printJson(document: unknown): void {
  print(`${jsonText(document, 2)}\n`);
}

/** JSON leaves DEL and the C1 controls raw, and a terminal would act on them. */
export function jsonText(value: unknown, indent = 0): string {
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
}

/** Kept apart from `process.exitCode`, which the jq library sets whenever a query fails. */
export function setExitStatus(status: number): void {
  exitStatus ||= status;
}

export function noteChangesBegan(): void {
  changesBegan = true;
}

/** For a failure of the command itself. 1 promises that no host was changed. */
export function failureStatus(): 1 | 6 {
  return changesBegan ? 6 : 1;
}

/** Exits once a slow reader has taken all of the output. */
export async function exit(status?: number): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.writable) await new Promise((resolve) => stream.write('', resolve));
  }
  process.exit(status ?? (exitStatus || (outputFailed ? failureStatus() : 0)));
}
