import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { exits, type Workbench } from '../systems/workbench.ts';

const SERVER = fileURLToPath(new URL('server.mjs', import.meta.url));

export interface Server {
  readonly url: string;
  readonly port: number;
  /** The paths that have been asked for. */
  requests(): string[];
  stop(): void;
}

interface Place {
  /** A command that runs the rest, such as on a lab's network. */
  readonly prefix?: readonly string[];
  readonly address?: string;
  readonly port?: number;
}

/** Serves a folder over HTTP from a process of its own, as the command under test blocks this one. */
export async function startServer(folder: string, place: Place = {}): Promise<Server> {
  const { prefix = [], address = '127.0.0.1' } = place;
  const [program = '', ...args] = [...prefix, process.execPath, SERVER, folder, address, String(place.port ?? 0)];
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const port = Number(String((await once(child.stdout, 'data'))[0]));
  const requests = (): string[] => readFileSync(`${folder}/requests.log`, 'utf8').split('\n').filter(Boolean);
  return { url: `http://${address}:${port}`, port, requests, stop: () => void child.kill() };
}

/** A server on loopback, for the current test. */
export async function serve(folder: string): Promise<Server> {
  const server = await startServer(folder);
  onTestFinished(server.stop);
  return server;
}

export function checksumOf(data: string | Uint8Array, algorithm = 'sha256'): string {
  return `${algorithm}:${createHash(algorithm).update(data).digest('hex')}`;
}

export function undo(bench: Workbench): string {
  return exits(bench.ordain(['undo', '--yes']), 0);
}

export type Entry = readonly [name: string, type?: 'file' | 'link' | 'hard' | 'folder' | 'pipe', value?: string];

/** A tar archive with whatever entries, also such as no tar would write. */
export function tarOf(entries: readonly Entry[], mode = '0000644'): Buffer {
  const blocks = entries.flatMap(([name, type = 'file', value = '']) => {
    const body = Buffer.from(type === 'file' ? value : '');
    const header = Buffer.alloc(512);
    header.write(name);
    header.write(
      `${mode}\0${'0000000\0'.repeat(2)}${body.length.toString(8).padStart(11, '0')}\0${'0'.repeat(11)}\0`,
      100,
    );
    header.write(
      `        ${{ file: 0, hard: 1, link: 2, folder: 5, pipe: 6 }[type]}${type === 'file' ? '' : value}`,
      148,
    );
    header.write('ustar\u000000', 257);
    const sum = header.reduce((total, byte) => total + byte, 0);
    header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** Shell after which `release NAME` commits and tags a version. */
export const GIT = `git() { command git -c user.name=Test -c user.email=test@localhost -c init.defaultBranch=main "$@"; }
  release() { mkdir -p src; echo "$1" >src/version; git add .; git commit -qm "$1"; git tag -am "$1" "$1"; }`;

/** A test runs the command a dozen times, which a busy machine takes its time over. */
export const PATIENT = { timeout: 600_000 };
