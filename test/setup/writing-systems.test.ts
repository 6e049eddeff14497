import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, type Run, type Scratch, scratch } from '../support/cli.ts';

const PAGE = readFileSync(join(PROJECT_ROOT, 'docs/writing-systems.md'), 'utf8');

function example(start: string): string {
  const blocks = [...PAGE.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code = '']) => code);
  return blocks.find((code) => code.startsWith(start)) ?? '';
}

/** Keeps each app's port and whether it runs in a file, and insists on what the contracts promise. */
const APPCTL = `#!/bin/sh
set -eu
cd "$(dirname "$0")/apps"
if [ "$1" = status ]; then
  for name in *; do read -r port running <"$name"; printf '"%s": {"port": %s, "running": %s}\\n' "$name" "$port" "$running"; done |
    paste -sd, - | sed 's/.*/{&}/'
  exit
fi
read -r port running <"$2"
case $1.$running in
  stop.true) echo "$port false" >"$2" ;;
  start.false) echo "$port true" >"$2" ;;
  move.false) if grep -q "^$3 " ./*; then exit 1; fi; echo "$3 false" >"$2" ;;
  *) exit 1 ;;
esac
`;

const SWAP = { name: 'swap', state: { app: { a: { port: 8002 }, b: { port: 8001 } } } };
const FAILING = { checks: { never: { run: 'false' } } };

function shop(role: object): Scratch {
  const apps = { 'apps/a': '8001 true\n', 'apps/b': '8002 true\n', appctl: APPCTL };
  const folder = scratch({ ...apps, 'systems/app.yaml': example('system: app\n'), 'role.yaml': role });
  chmodSync(folder.path('appctl'), 0o755);
  return folder;
}

function apply(folder: Scratch, code: number): Run {
  const run = folder.run(['apply', 'role.yaml', '--yes'], { env: { PATH: `${folder.dir}:${process.env.PATH}` } });
  expect(run.code, run.text).toBe(code);
  return run;
}

test('the first system is short, and passes verify, apply, rollback and revoke', () => {
  const system = example('system: release\n');
  expect(system.trimEnd().split('\n').length).toBeLessThanOrEqual(40);
  const folder = scratch();
  const here = (text: string): string => text.replaceAll('/tmp/', `${folder.dir}/`);
  const declare = (version: string, more = ''): Scratch =>
    folder.write({ 'role.yaml': here(example('name: shop\n')).replace('v1', version) + more });
  const live = (): unknown[] => [readlinkSync(folder.path('shop/current')), ...readdirSync(folder.path('shop'))];
  folder.write({ 'systems/release.yaml': here(system) });

  const verified = folder.run(['verify', 'systems/release.yaml', '--yes', '--json']);
  expect(verified.code, verified.text).toBe(0);
  const { actions } = JSON.parse(verified.stdout).hosts.localhost;
  expect(actions.map(({ verdict }: { verdict: string }) => verdict)).toEqual(Array(4).fill('passed'));
  expect(existsSync(folder.path('ordain-example-release'))).toBe(false);

  apply(declare('v1'), 0);
  expect(live()).toEqual(['v1', 'current']);
  apply(declare('v2', 'checks: {never: {run: "false"}}\n'), 4);
  expect(live()).toEqual(['v1', 'current']);
  expect(apply(declare('v2'), 0).text).toMatch(/serve.*switch.*serve/s);
  expect(live()).toEqual(['v2', 'current']);
  const revoked = folder.run(['revoke', 'shop', '--yes']);
  expect(revoked.code, revoked.text).toBe(0);
  expect(existsSync(folder.path('shop'))).toBe(false);
});

function loggers(logger: object): Scratch {
  return scratch({
    'systems/logger.yaml': example('system: logger\n'),
    'role.yaml': { name: 'logs', state: { logger } },
  });
}

test('each spelling comes to the canonical form', () => {
  const folder = loggers({
    a: 'chatty',
    b: { verbosity: 'debug' },
    c: { level: 'warn' },
    d: { level: { $in: ['warn'] } },
  });
  const { goals } = JSON.parse(folder.run(['render', 'role.yaml', '--json']).stdout).hosts.localhost;
  const levels = ['debug', 'debug', 'warning', { $in: ['warning'] }];
  expect(goals).toMatchObject(levels.map((level) => ({ state: { exists: true, level } })));
});

test('two spellings of a key are one resource', () => {
  const { stdout } = loggers({ db: 'chatty', DB: { level: 'warn' } }).run(['plan', 'role.yaml', '--json']);
  expect(stdout).toContain('"kind": "conflict"');
});

test('a refusal of normalize, a field under two names and an unknown word are all told at their lines', () => {
  const goals = ['root: present', 'a: {level: debug, verbosity: debug}', 'b: chaty'];
  const role = `name: logs\nstate:\n  logger:\n${goals.map((goal) => `    ${goal}\n`).join('')}`;
  const run = scratch({ 'systems/logger.yaml': example('system: logger\n'), 'role.yaml': role }).run([
    'plan',
    'role.yaml',
  ]);
  expect(run.text).toMatch(
    /not managed.*role.yaml:4.*two of its names.*role.yaml:5.*role.yaml:6.*Did you mean "chatty"/s,
  );
});

test('the extension gives a built-in system its word', () => {
  const role = { name: 'web', state: { service: { nginx: 'started' } } };
  const folder = scratch({ 'systems/extras.yaml': example('system: service_extras\n'), 'role.yaml': role });
  const run = folder.run(['render', 'role.yaml', '--json']);
  expect(JSON.parse(run.stdout).hosts.localhost?.goals, run.text).toMatchObject([{ state: { running: true } }]);
});

test('the YAML example swaps two ports through its spare', () => {
  const folder = shop(SWAP);
  expect(apply(folder, 0).text).toContain('9000');
  expect([folder.read('apps/a'), folder.read('apps/b')]).toEqual(['8002 true\n', '8001 true\n']);
});

test('its undo is inferred', () => {
  const folder = shop({ ...SWAP, ...FAILING });
  apply(folder, 4);
  expect([folder.read('apps/a'), folder.read('apps/b')]).toEqual(['8001 true\n', '8002 true\n']);
});

test('the TypeScript example sets a flag, and takes it back', () => {
  const folder = scratch({ 'systems/flag.ts': example('import') });
  const declare = (value: string, more = {}): Scratch =>
    folder.write({ 'role.yaml': { name: 'flags', state: { flag: { [folder.path('flag')]: { value } } }, ...more } });
  apply(declare('first', FAILING), 4);
  expect(existsSync(folder.path('flag'))).toBe(false);
  apply(declare('first'), 0);
  apply(declare('second', FAILING), 4);
  expect(folder.read('flag')).toBe('first\n');
});
