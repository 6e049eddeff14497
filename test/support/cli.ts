import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The built command. `ORDAIN_DIST` names another build than `dist`. */
export const ORDAIN = resolve(PROJECT_ROOT, process.env.ORDAIN_DIST ?? 'dist', 'ordain.js');

/** By relative path. What is neither text nor bytes is written as JSON, which is YAML too. */
export type Files = Readonly<Record<string, string | Uint8Array | object>>;

export interface RunOptions {
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string;
  /** A command that runs the rest, such as the lab's `ctl`. */
  readonly prefix?: readonly string[];
  /** Milliseconds. */
  readonly timeout?: number;
}

export interface Run {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams. */
  readonly text: string;
}

/** A temporary folder in which the built command runs, with a state directory of its own. */
export class Scratch {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'ordain-test-')));
  readonly stateDir = this.path('.state');

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      const isRaw = typeof content === 'string' || content instanceof Uint8Array;
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), isRaw ? content : JSON.stringify(content, null, 1));
    }
    return this;
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  run(args: readonly string[], options: RunOptions = {}): Run {
    const { file, rest, settings } = this.command(args, options);
    const result = spawnSync(file, rest, { ...settings, input: options.input, encoding: 'utf8', maxBuffer: 1 << 28 });
    if (result.error) throw result.error;
    return { code: result.status, stdout: result.stdout, stderr: result.stderr, text: result.stdout + result.stderr };
  }

  /** For tests that signal the command, or run two at once. */
  start(args: readonly string[], options: Omit<RunOptions, 'input'> = {}): ChildProcess {
    const { file, rest, settings } = this.command(args, options);
    return spawn(file, rest, settings);
  }

  remove(): void {
    rmSync(this.dir, { recursive: true, force: true });
  }

  private command(args: readonly string[], { env, prefix = [], timeout = 590_000 }: RunOptions) {
    const [file = process.execPath, ...rest] = [...prefix, process.execPath, ORDAIN, ...args];
    const variables = { ...process.env, ORDAIN_STATE_DIR: this.stateDir, NO_COLOR: '1', ...env };
    return { file, rest, settings: { cwd: this.dir, env: variables, timeout } };
  }
}

/** A scratch folder that goes when the current test ends. Outside a test, use `new Scratch()` and `remove`. */
export function scratch(files: Files = {}): Scratch {
  const folder = new Scratch().write(files);
  onTestFinished(() => folder.remove());
  return folder;
}
