import { openSync, readSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { ReadStream } from 'node:tty';
import { InputError } from '../index.ts';
import { printError, secrets } from './output.ts';

/** Asks on the terminal without echo, even when stdin is a pipe. With no terminal at all it reads a line of stdin. */
export async function askPassword(prompt: string): Promise<string> {
  const terminal = openTerminal();
  const password = terminal ? await readHidden(terminal, prompt) : readStdinLine();
  if (password === undefined) {
    throw new InputError({ kind: 'no_password', message: `There was no answer to "${prompt.trim()}"`, sources: [] });
  }
  secrets.add(password);
  return password;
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
  const answer = await new Promise<string | undefined>((resolve) => {
    reader.once('line', resolve).once('close', () => resolve(undefined));
  });
  reader.close();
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
