import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, type Scratch, scratch } from '../support/cli.ts';

/** Runs before the command, and writes down the size of each script that it compiles, and when it first starts a program. */
const PROBE = `
  const [vm, processes, events] = [require('node:vm'), require('node:child_process'), []];
  vm.Script = class extends vm.Script {
    constructor(source, options) {
      super(source, options);
      if (options?.filename) events.push(source.length);
    }
  };
  const { spawn } = processes;
  processes.spawn = (...args) => (events.push('spawn'), spawn(...args));
  process.on('exit', () => require('node:fs').writeFileSync('events.json', JSON.stringify(events)));`;

function eventsOf(folder: Scratch, args: string[], code = 0): (number | 'spawn')[] {
  const run = folder.write({ 'probe.cjs': PROBE }).run(args, { env: { NODE_OPTIONS: '--require ./probe.cjs' } });
  expect(run.code, run.text).toBe(code);
  return JSON.parse(folder.read('events.json'));
}

function kilobytesIn(events: readonly (number | 'spawn')[]): number {
  return events.reduce<number>((sum, event) => sum + (event === 'spawn' ? 0 : event / 1000), 0);
}

function withRole(): Scratch {
  const folder = scratch({ 'hosts.ini': "far ansible_ssh_common_args='-F none -o ProxyCommand=false'\n" });
  return folder.write({ 'role.yaml': { name: 'site', state: { file: { [folder.path('out')]: { content: 'x' } } } } });
}

test('--version loads no script', () => {
  expect(eventsOf(scratch(), ['--version'])).toEqual([]);
});

test('the login begins before the systems, the templates and the planner are loaded', () => {
  const events = eventsOf(withRole(), ['apply', 'role.yaml', '-i', 'hosts.ini', '-l', 'far', '--yes'], 6);
  expect(events).toContain('spawn');
  expect(kilobytesIn(events.slice(0, events.indexOf('spawn')))).toBeLessThan(600);
});

test('a run with nothing to change loads no feature that it does not use', () => {
  const folder = withRole();
  const apply = ['apply', 'role.yaml', '--yes'];
  eventsOf(folder, apply);
  const events = eventsOf(folder, apply);
  expect(events.length).toBeLessThan(150);
  expect(kilobytesIn(events)).toBeLessThan(2500);
});

test('no module exports a variable, since the built scripts hand their exports over by value', () => {
  const sources = ['api', 'cli', 'core', 'importer', 'planner', 'project', 'pull', 'runtime', 'systems'].flatMap(
    (room) =>
      readdirSync(join(PROJECT_ROOT, room), { recursive: true, encoding: 'utf8' }).map((name) => join(room, name)),
  );
  const exportsVariable = (path: string): boolean =>
    path.endsWith('.ts') && /^export (let|var) /m.test(readFileSync(join(PROJECT_ROOT, path), 'utf8'));
  expect(sources.filter(exportsVariable)).toEqual([]);
});
