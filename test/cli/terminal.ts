import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, vi } from 'vitest';
import { quote } from '../../core/script.ts';
import { ORDAIN, type Scratch } from '../support/cli.ts';

/** `script` takes other flags elsewhere. */
export const hasTerminal = process.platform === 'linux';

/** The built command on a pseudo-terminal. */
export class Terminal {
  /** Everything that reached the terminal, escape sequences included. */
  output = '';
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly closed: Promise<unknown[]>;

  constructor(folder: Scratch, args: readonly string[], env: NodeJS.ProcessEnv = {}) {
    const command = `exec ${[process.execPath, ORDAIN, ...args].map(quote).join(' ')}`;
    const settings = {
      SHELL: '/bin/sh',
      TERM: 'xterm',
      NO_COLOR: '',
      FORCE_COLOR: '',
      ORDAIN_STATE_DIR: folder.stateDir,
    };
    this.child = spawn('script', ['--quiet', '--return', '--flush', '--command', command, '/dev/null'], {
      cwd: folder.dir,
      env: { ...process.env, ...settings, ...env },
    });
    this.closed = once(this.child, 'close');
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => {
      this.output += text;
    });
    onTestFinished(() => void this.child.kill('SIGKILL'));
  }

  async shows(text: string): Promise<this> {
    await vi.waitFor(() => expect(this.output).toContain(text), { timeout: 60_000 });
    return this;
  }

  type(keys: string): this {
    this.child.stdin.write(keys);
    return this;
  }

  async exitCode(): Promise<unknown> {
    return (await this.closed)[0];
  }
}
