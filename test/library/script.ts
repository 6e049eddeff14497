import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ORDAIN, PROJECT_ROOT, type Run, type Scratch } from '../support/cli.ts';
import { finished } from '../support/lab.ts';

/** Puts the built package where a script in the folder finds it by its name. */
export function installPackage(folder: Scratch): void {
  folder.write({ 'node_modules/ordain/package.json': readFileSync(join(PROJECT_ROOT, 'package.json')) });
  symlinkSync(dirname(ORDAIN), folder.path('node_modules/ordain/dist'));
}

export function startScript(folder: Scratch, ...args: string[]): ChildProcess {
  return spawn(process.execPath, args, { cwd: folder.dir, env: { ...process.env, ORDAIN_STATE_DIR: folder.stateDir } });
}

export function runScript(folder: Scratch, ...args: string[]): Promise<Run> {
  return finished(startScript(folder, ...args));
}
