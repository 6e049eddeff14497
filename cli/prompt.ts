import { openSync, readSync } from 'node:fs';
import { createInterface, type Interface } from 'node:readline';
import { Writable } from 'node:stream';
import { ReadStream } from 'node:tty';
import { InputError } from '../index.ts';
import { printError } from './output.ts';

/** Asks on the terminal without echo, even when stdin is a pipe. With no terminal at all it reads a line of stdin. */
export async function askPassword(prompt: string): Promise<string> {
  const terminal = openTerminal();
  const password = terminal ? await readHidden(terminal, prompt) : readStdinLine();
  if (password === undefined) {
    throw new InputError({ kind: 'no_password', message: `There was no answer to "${prompt.trim()}"`, sources: [] });
  }
  return password;
}

/** Anything but a yes is a no: the end of input and an interruption too. */
export async function askYesNo(question: string, signal: AbortSignal): Promise<boolean> {
  printError(`${question} [y/N] `);
  const reader = createInterface({ input: process.stdin, terminal: false, signal });
  const answer = await firstLine(reader);
  if (!signal.aborted) printError('\n');
  return /^y(es)?$/i.test(answer?.trim() ?? '');
}

async function firstLine(reader: Interface): Promise<string | undefined> {
  const line = await new Promise<string | undefined>((resolve) => {
    reader.once('line', resolve).once('close', () => resolve(undefined));
  });
  reader.close();
  return line;
}

function openTerminal(): ReadStream | undefined {
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
}

async function readHidden(terminal: ReadStream, prompt: string): Promise<string | undefined> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done): void => done() });
  const reader = createInterface({ input: terminal, output: nowhere, terminal: true, historySize: 0 });
  // Only now is the echo off.
  printError(prompt);
  const answer = await firstLine(reader);
  terminal.destroy();
  printError('\n');
  return answer;
}

/** Byte by byte, so that the rest of stdin is left for its next reader. */
function readStdinLine(): string | undefined {
  const bytes: number[] = [];
  const byte = Buffer.alloc(1);
  while (readSync(0, byte) === 1) {
    bytes.push(byte.readUInt8());
    if (byte.readUInt8() === 0x0a) break;
  }
  return bytes.length === 0
    ? undefined
    : Buffer.from(bytes)
        .toString()
        .replace(/\r?\n$/, '');
}
