import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { type Run, type RunOptions, type Scratch, scratch } from '../support/cli.ts';

/** A command that fails after the goals that it requires, and whose undo works. */
export function failingAfter(...requires: string[]): object {
  return { fail: { run: 'exit 1', check: 'false', undo: 'true', requires } };
}

export function exits(run: Run, code: number): string {
  expect(run.code, run.text).toBe(code);
  return run.text;
}

/** Roles applied to a temporary folder, `root`. */
export class Workbench {
  readonly folder: Scratch = scratch();
  readonly root = this.folder.path('host');

  constructor(private readonly options: RunOptions = {}) {
    chmodSync(this.folder.dir, 0o755);
    mkdirSync(this.root, { mode: 0o755 });
  }

  /** Runs shell in `root`. */
  sh(script: string, ...args: string[]): string {
    const { status, stdout, stderr } = spawnSync('sh', ['-ec', script, 'sh', ...args], { cwd: this.root });
    expect(status, stderr.toString()).toBe(0);
    return stdout.toString('latin1');
  }

  /** Every path with its type, owner, mode, target and digest. */
  tree(): string {
    return this.sh("find . -printf '%p %y %U:%G %m %l\\n' | sort; find . -type f -exec sha256sum {} + | sort");
  }

  run(command: 'plan' | 'check' | 'apply', state: object, name = 'role', rest: object = {}): Run {
    this.folder.write({ [`${name}.yaml`]: { name, state, ...rest } });
    return this.folder.run([command, `${name}.yaml`, ...(command === 'apply' ? ['--yes'] : [])], this.options);
  }

  ordain(args: readonly string[]): Run {
    return this.folder.run(args, this.options);
  }

  /** Applies the role, and sees that nothing is left to do. */
  converge(state: object, name?: string, rest?: object): string {
    const text = exits(this.run('apply', state, name, rest), 0);
    exits(this.run('check', state, name, rest), 0);
    return text;
  }

  /** Applies the role with a failure at its end, and sees that nothing has changed. */
  rollBack(state: Record<string, object>): void {
    const before = this.tree();
    const all = Object.entries(state).flatMap(([system, goals]) => Object.keys(goals).map((key) => `${system}:${key}`));
    exits(this.run('apply', { ...state, command: { ...state.command, ...failingAfter(...all) } }), 4);
    expect(this.tree()).toBe(before);
  }

  revoke(name = 'role'): string {
    return exits(this.folder.run(['revoke', name, '--yes'], this.options), 0);
  }

  /** Goals by paths relative to `root`. */
  files(goals: Record<string, object | string>): { file: object } {
    return { file: Object.fromEntries(Object.entries(goals).map(([path, goal]) => [`${this.root}/${path}`, goal])) };
  }
}
