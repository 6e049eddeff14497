import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { type Scratch, scratch } from '../support/cli.ts';
import { finished } from '../support/lab.ts';
import { motdFolder, motdThen } from './roles.ts';

const APPLY = ['apply', 'role.yaml', '--yes'];

function manyFiles(count: number): Scratch {
  const folder = scratch({ 'out/other': '' });
  const files = Array.from({ length: count }, (_, i) => [folder.path('out', `file${i}`), { content: `${i}\n` }]);
  return folder.write({ 'role.yaml': { name: 'many', state: { file: Object.fromEntries(files) } } });
}

test.each([
  [['plan', 'role.yaml'], 0],
  [['apply', 'role.yaml'], 1],
  [[...APPLY, '-vv'], 0],
  [['why', 'role.yaml'], 0],
  [['graph', 'role.yaml'], 0],
  [['status'], 0],
  [['plan', 'missing.yaml'], 1],
  [['plan', '--no-such-flag'], 1],
])('%j --json prints one document', (args, status) => {
  const { code, stdout } = motdFolder().run([...args, '--json']);
  expect(code).toBe(status);
  expect(JSON.parse(stdout)).toMatchObject({
    format: 1,
    hosts: {},
    ...(status === 1 && { problems: [{ sources: expect.any(Array) }] }),
  });
});

test('a slow reader gets all of a large document', async () => {
  const child = manyFiles(600).start(['plan', 'role.yaml', '--json']);
  await new Promise((resolve) => child.stdout?.once('readable', resolve));
  await sleep(300);
  const { stdout } = await finished(child);
  expect(JSON.parse(stdout).hosts.localhost.steps).toHaveLength(600);
});

test('a reader that leaves stops no run, and causes no complaint', async () => {
  const folder = manyFiles(3);
  const child = folder.start(APPLY);
  child.stdout?.destroy();
  const { code, stderr } = await finished(child);
  expect([code, existsSync(folder.path('out', 'file2'))]).toEqual([0, true]);
  expect(stderr).not.toMatch(/error|EPIPE/i);
});

test.runIf(existsSync('/dev/full'))('output that cannot be written is an error', () => {
  const { code, stderr } = motdFolder().run(['snapshot', 'role.yaml'], {
    prefix: ['sh', '-c', '"$@" >/dev/full', 'sh'],
  });
  expect(code).toBe(1);
  expect(stderr.match(/Cannot write/g)).toHaveLength(1);
});

test.runIf(existsSync('/dev/full')).each([
  ['has changed', 'touch finished', 6],
  ['was rolled back', 'exit 1', 4],
])('lost output does not exit 1 once a host %s', (_, script, status) => {
  const { code, stderr } = motdThen(script).run(APPLY, { prefix: ['sh', '-c', '"$@" >/dev/full', 'sh'] });
  expect([code, stderr]).toEqual([status, expect.stringContaining('Cannot write the output')]);
});

test.runIf(existsSync('/dev/full'))('nor once only its claims have changed', () => {
  const folder = motdFolder().write({ motd: 'new\n' });
  expect(folder.run(APPLY, { prefix: ['sh', '-c', '"$@" >/dev/full', 'sh'] }).code).toBe(6);
  expect(folder.run(['status']).stdout).toContain('motd');
});

test('a current folder that is gone is named as the cause', () => {
  const prefix = ['sh', '-c', 'mkdir gone; cd gone; rmdir ../gone; exec "$@"', 'sh'];
  const { code, stderr } = scratch().run(['plan'], { prefix });
  expect([code, stderr]).toEqual([1, expect.stringContaining('The current folder no longer exists.')]);
});

test('control characters in names, contents and output never arrive raw', () => {
  const folder = motdThen(String.raw`printf 'out\033[2J\r\302\233x\n'; exit 1`);
  const role = JSON.parse(folder.read('role.yaml'));
  role.state.file[folder.path('a\x1b[31m\nb')] = { content: 'bell\x07 \u202e\r\n' };
  folder.write({ 'role.yaml': role });
  const runs = [
    [...APPLY, '-vv'],
    [...APPLY, '--json'],
    ['history', '-v'],
    ...['why', 'graph', 'render'].map((name) => [name, 'role.yaml']),
  ];
  for (const args of runs)
    expect(folder.run(args).text).not.toMatch(
      args.includes('--json') ? /(?![\n\t])\p{Cc}/u : /(?![\n\t])[\p{Cc}\u202e]/u,
    );
  expect(folder.run(APPLY).stdout).toMatch(/a\\x1b\[31m\\nb.*out\\x1b\[2J/s);
});

test('-vv traces scripts and replies on stderr, without the secret', () => {
  const folder = scratch({ password: 'open sesame\n', 'vars.yml': 'token: tiger-lily-42\n' });
  const vault = ['--vault-password-file', 'password'];
  folder.run(['vault', 'encrypt', 'vars.yml', ...vault]);
  folder.write({
    'role.yaml': { name: 'r', state: { file: { [folder.path('conf')]: { content: 'token={{ token }}\n' } } } },
  });
  const { code, stderr, text } = folder.run([...APPLY, '-vv', '-e', '@vars.yml', ...vault]);
  expect([code, folder.read('conf')]).toEqual([0, 'token=tiger-lily-42\n']);
  expect(stderr).toMatch(/^localhost: > .*^localhost: < /ms);
  expect(text).not.toContain('tiger-lily');
});

test('a run with nothing to change takes no more round trips for 1,000 files than for 10', () => {
  const requests = (count: number): number | undefined => {
    const folder = manyFiles(count);
    folder.write(Object.fromEntries(Array.from({ length: count }, (_, i) => [`out/file${i}`, `${i}\n`]))).run(APPLY);
    const { stdout, stderr } = folder.run([...APPLY, '-vv']);
    expect(stdout).toContain('Nothing to do');
    return stderr.match(/^localhost: request$/gm)?.length;
  };
  const few = requests(10);
  expect(few).toBeGreaterThan(0);
  expect(requests(1000)).toBe(few);
});
