import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { motdThen } from './roles.ts';

const PLAN = ['plan', 'role.yaml', '-i', 'hosts.ini', '-l', 'all', '--json'];
const ROLE = { 'role.yaml': { name: 'nothing', state: {} } };

test('an ssh program that cannot be started makes only its own host unreachable', () => {
  const hosts = 'odd ansible_ssh_executable=/dev/null/ssh\nhere ansible_connection=local\n';
  const run = scratch({ ...ROLE, 'hosts.ini': hosts }).run(PLAN);
  const { odd, here } = JSON.parse(run.stdout).hosts;
  expect([run.code, odd.status, here.status]).toEqual([6, 'unreachable', 'unchanged']);
});

test.each([
  ['/no/such/program', 'is not installed'],
  ['/dev/null/program', 'is not installed'],
  ['/dev/null', 'is not a program that this user may run'],
  ['x'.repeat(5000), 'ENAMETOOLONG'],
])("so does a channel's program (%#)", (program, said) => {
  const run = scratch({
    ...ROLE,
    'ordain.yaml': { name: 'p', channels: { odd: { command: [program] } } },
    'hosts.ini': 'odd ansible_connection=odd\nhere ansible_connection=local\n',
  }).run(PLAN);
  const { odd, here } = JSON.parse(run.stdout).hosts;
  expect([run.code, odd.status, here.status]).toEqual([6, 'unreachable', 'unchanged']);
  expect(JSON.stringify(odd.problems)).toContain(said);
});

test('the hosts for which the controller has no descriptors left are unreachable, and the others are planned', () => {
  const folder = scratch({ ...ROLE, 'hosts.ini': 'h[01:40] ansible_connection=local\n' });
  const run = folder.run([...PLAN, '-f', '40'], { prefix: ['sh', '-c', 'ulimit -n 80; exec "$@"', 'sh'] });
  const { h01, h40 } = JSON.parse(run.stdout).hosts;
  expect([run.code, h01.status, h40.status]).toEqual([6, 'unchanged', 'unreachable']);
  expect(h40.problems[0].hint).toContain('ulimit -n');
});

test('a last login that this machine cannot start is not blamed on the role', () => {
  const folder = motdThen('mv channel finished');
  folder.write({
    channel: '#!/bin/sh\nexec "$@"\n',
    'ordain.yaml': { name: 'p', channels: { own: { command: [folder.path('channel')] } } },
    'hosts.ini': `h ansible_connection=own ordain_state_dir=${folder.stateDir}\n`,
  });
  chmodSync(folder.path('channel'), 0o755);
  const run = folder.run(['apply', ...PLAN.slice(1), '--yes']);
  const [{ kind, hint }] = JSON.parse(run.stdout).hosts.h.problems;
  expect([run.code, folder.read('motd'), kind]).toEqual([4, 'old\n', 'not_started']);
  expect(hint).toContain('is not installed');
});
