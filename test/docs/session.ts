import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { quote } from '../../core/script.ts';
import { ORDAIN, type Scratch } from '../support/cli.ts';
import type { Block } from './manual.ts';

export interface Setting {
  readonly folder: Scratch;
  /** A command that runs the rest, such as the lab's. */
  readonly prefix?: readonly string[];
  /** Called after each command, with its line. */
  readonly after?: (line: string) => void;
}

/** Matches the whole output, where a line `...` stands for any number of lines. */
export function patternOf(shown: string): RegExp {
  const lines = shown.split(/(?<=\n)/);
  const parts = lines.map((line) => (line === '...\n' ? '(?:.*\\n)*?' : line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')));
  return new RegExp(`^${parts.join('')}$`);
}

/**
 * Follows a page as its reader would: saves each block that names a file, and runs each `$` line of a `console` block.
 * `/tmp/` stands for the folder. Gives the lines that it ran.
 */
export function follow(blocks: readonly Block[], setting: Setting): string[] {
  const { folder } = setting;
  folder.write({ '.bin/ordain': `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(ORDAIN)} "$@"\n` });
  chmodSync(folder.path('.bin/ordain'), 0o755);
  const ran: string[] = [];
  for (const { place, language, isFragment, file, text } of blocks) {
    if (file) folder.write({ [file]: text.replaceAll('/tmp/', `${folder.dir}/`) });
    if (language !== 'console' || isFragment) continue;
    for (const [, line = '', shown = ''] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      const { status, output } = run(line, setting);
      const advice = `${place}: "${line}" prints something else. Show what it prints, with "..." for lines left out`;
      expect(output, advice).toMatch(patternOf(shown));
      if (shown === '' || shown === '...\n') expect(status, `${place}: "${line}" fails:\n${output}`).toBe(0);
      setting.after?.(line);
      ran.push(line);
    }
  }
  return ran;
}

function run(line: string, { folder, prefix = [] }: Setting): { status: number | null; output: string } {
  const [program = '', ...args] = [...prefix, 'sh', '-c', line.replaceAll('/tmp/', `${folder.dir}/`)];
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('ANSIBLE_'));
  const path = `${folder.path('.bin')}:${process.env.PATH}`;
  const env = { ...Object.fromEntries(own), PATH: path, ORDAIN_STATE_DIR: folder.stateDir, NO_COLOR: '1' };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: folder.dir, env, encoding: 'utf8' });
  // On a terminal, the progress on stderr is gone by the end. The manual shows runs by root.
  const output = (status === 1 ? stdout + stderr : stdout)
    .replace(/as \S+, state in \S+/g, 'as root, state in /var/lib/ordain')
    .replaceAll(`${folder.dir}/`, '/tmp/');
  return { status, output };
}
