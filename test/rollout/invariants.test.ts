import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { awaiting, fleet, UPGRADE, webs } from './fleet.ts';

const serving = (least: number | string, where = '.app.main.running') => ({
  'enough serve': { hosts: 'web', at_least: least, where },
});

test('hosts that stop on the way take turns, and those that do not go together', () => {
  const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE }, always: serving('50%', 'app.serving') });
  expect(site.json('apply', '-y').rollout?.invariants).toMatchObject([{ limit: 2, count: 3 }]);
  expect([site.turns(), site.versions()]).toEqual([['web1', 'web2', 'web3'], '222']);
  site.declare({ roles: { shop: { state: { app: { main: { note: 'new' } } } } } });
  expect(site.json('plan').rollout?.order).toEqual([['web1', 'web2', 'web3']]);
});

test('a host that is down is mended first', () => {
  const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE }, always: serving(2, 'app.serving') });
  site.write({ 'web3/stopped': '' });
  expect(site.json('apply', '-y').code).toBe(0);
  expect(site.turns()).toEqual(['web3', 'web1', 'web2']);
});

test('with no order nothing changes, and plan and why say so with the line', () => {
  const note = { state: { app: { main: { note: 'new' } } } };
  const site = fleet({ hosts: { ...webs(3), db1: ['note'] }, roles: { shop: UPGRADE, note }, always: serving(2) });
  site.write({ 'web3/stopped': '' });
  const run = site.json('apply', '-y', '-l', '!web3');
  expect([run.code, run.statuses]).toEqual([3, { web1: 'impossible', web2: 'impossible', db1: 'skipped' }]);
  expect(site.log()).toEqual([]);
  for (const command of ['plan', 'why']) {
    const { code, stdout } = site.folder.run([command, '-l', 'web1']);
    expect(code).toBe(3);
    expect(stdout).toMatch(/No order of the hosts keeps the invariant "enough serve"\..*ordain\.yaml:\d+/s);
    expect(stdout).toMatch(/app\.stop on app:main.*web3 does not pass the test now/s);
  }
});

test('an unreachable host counts as down', () => {
  const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE }, always: serving(2), unreachable: ['web2'] });
  const run = site.json('plan', '-l', 'web1');
  expect([run.code, run.hosts.web1?.problems[0]?.details]).toEqual([
    3,
    expect.arrayContaining(['web2 cannot be reached.']),
  ]);
});

test('a host that goes down by itself during the rollout stops it', () => {
  const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE }, always: serving(2) });
  site.write({ 'web1/on-start-': 'touch @/web3/stopped\n' });
  const run = site.json('apply', '-y', '-l', 'web1,web2');
  expect([run.code, run.statuses, site.versions()]).toEqual([6, { web1: 'changed', web2: 'skipped' }, '211']);
  expect(run.hosts.web2?.problems[0]?.details).toContain('web3 has stopped helping since it was planned.');
});

test('hosts that can no longer be asked are not taken for down, and so are not all stopped at once', () => {
  const always = serving(2, '.app.main.running and (.file["@/fog"].exists | if . then error("fog") else true end)');
  const roles = { shop: { ...UPGRADE, rollout: { requires: ['db'] } }, db: UPGRADE };
  const site = fleet({ hosts: { db1: ['db'], ...webs(3) }, roles, always });
  site.write({ 'db1/on-start-': 'touch @/fog\n' });
  const run = site.json('apply', '-y');
  expect([run.code, site.turns()], run.text).toEqual([6, ['db1']]);
  expect(run.hosts.web1?.problems[0]?.details).toContainEqual(
    expect.stringMatching(/^web2 cannot be judged, as .*fog/),
  );
  expect(run.hosts.web1?.problems).toEqual(run.hosts.web3?.problems);
});

test('a second run does not count on the hosts that the first has yet to change', async () => {
  const site = fleet({ hosts: webs(4), roles: { shop: UPGRADE }, always: serving(2) });
  site.write({ 'web1/on-install-2': `touch @/reached\n${awaiting('@/go')}` });
  const closed = once(site.folder.start(['apply', '-y', '-l', 'web1,web2', '--serial', '1']), 'exit');
  await vi.waitUntil(() => site.exists('reached'), { timeout: 120_000 });
  const second = site.json('apply', '-y', '-l', 'web3');
  site.write({ go: '' });
  expect([await closed, second.code, site.versions()]).toEqual([[0, null], 3, '2211']);
  expect(second.hosts.web3?.problems[0]?.details).toContainEqual(
    expect.stringMatching(/^web2 is locked by another run/),
  );
});

test('a failure that is rolled back costs nothing, and one that leaves its host down stops the rest', () => {
  const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE }, always: serving(2) });
  site.write({ 'web1/on-install-2': 'exit 1\n', 'web2/on-start-': 'exit 1\n' });
  const run = site.json('apply', '-y');
  expect([run.code, run.statuses]).toEqual([5, { web1: 'rolled_back', web2: 'damaged', web3: 'skipped' }]);
});

test('at_most bounds the hosts that pass the test, and a plan from a snapshot has the same order', () => {
  const always = { 'few rest': { hosts: 'web', at_most: 2, where: '.app.main.running | not' } };
  const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE }, always });
  expect(site.json('plan').rollout?.order).toEqual([['web1', 'web2'], ['web3']]);
  site.write({ 'hosts.snapshot': site.folder.run(['snapshot']).stdout });
  expect(site.json('plan', '--state', 'hosts.snapshot').rollout?.order).toEqual([['web1', 'web2'], ['web3']]);
});

test('steps that may overlap are judged in every order', () => {
  const always = serving(1, '.file["@/old"].exists or .file["@/new"].exists');
  const moving = (requires: string[]) => ({
    shop: { state: { file: { '@/new': { content: '' }, '@/old': { exists: false, requires } } } },
  });
  const site = fleet({ hosts: webs(1), roles: moving([]), always });
  site.write({ old: '' });
  expect(site.json('plan').statuses).toEqual({ web1: 'impossible' });
  site.declare({ roles: moving(['file:@/new']) });
  expect(site.json('plan').statuses).toEqual({ web1: 'planned' });
});

test('a host that is drained does not count meanwhile, and an atomic rollout drains it again to undo it', () => {
  const drain = { file: { '@/lb1/{{ inventory_hostname }}': { content: 'drained' } } };
  const shop = { state: { app: { main: { note: 'new' } } }, delegate: { lb1: { while_changing: drain } } };
  const site = fleet({ hosts: { ...webs(3), lb1: [] }, roles: { shop }, always: serving(2) });
  expect(site.json('plan').rollout?.order).toEqual([['web1'], ['web2'], ['web3']]);
  expect(site.folder.run(['why', '-l', 'web1']).stdout).toContain('On lb1, while this host changes:');
  site.write({ 'web1/on-annotate-old': 'cat @/lb1/web1 >@/seen\n', 'web2/on-annotate-new': 'exit 1\n' });
  const run = site.json('apply', '-y', '--atomic');
  expect([run.code, run.kinds.web1, run.kinds.web3], run.text).toEqual([4, 'undone', 'halted']);
  expect([site.folder.read('seen'), site.exists('lb1/web1'), site.exists('lb1/web2')]).toEqual([
    'drained',
    false,
    false,
  ]);
});

test('a host that was left drained does not count: outside the run, for an action, or without a plan', () => {
  const drain = { run: 'touch "$mark"', check: 'test -e "$mark"', undo: 'false' };
  const command = { 'drain {{ inventory_hostname }}': { ...drain, env: { mark: '@/lb1/{{ inventory_hostname }}' } } };
  const shop = { state: { app: { main: { note: 'new' } } }, delegate: { lb1: { while_changing: { command } } } };
  const hosts = { ...webs(3), lb1: [] };
  const site = fleet({ hosts, roles: { shop }, always: serving(2) });
  const obstacles = (limit: string) => site.json('plan', '-l', limit).hosts.web2?.problems[0]?.details;
  expect(site.json('apply', '-y', '-l', 'web1').statuses).toEqual({ web1: 'damaged' });
  expect(obstacles('web2')).toContain('web1 is drained on lb1.');
  const stop = site.json('run', 'app.stop', '-y', '-l', 'web1,web2');
  expect(stop.hosts.web2?.problems[0]?.details, stop.text).toContain('web1 is drained on lb1.');
  const unseal = { state: { app: { main: { sealed: false } } } };
  site.write({ 'web1/sealed': '' });
  site.declare({ hosts: { ...hosts, web1: ['shop', 'unseal'] }, roles: { shop, unseal } });
  expect(obstacles('web1,web2')).toContain('web1 was left drained.');
});

test('a host that stops counting against its plan has failed, even as the last; an atomic rollout undoes it', () => {
  const shop = { state: { app: { main: { note: 'new' } } } };
  const site = fleet({ hosts: webs(2), roles: { shop }, always: serving(1, '.file["@/web1/sick"].exists | not') });
  site.write({ 'web1/on-annotate-new': 'touch sick\n', 'web1/on-annotate-old': 'rm sick\n' });
  const atomic = site.json('apply', '-y', '--atomic', '--serial', '1');
  expect([atomic.code, atomic.statuses], atomic.text).toEqual([4, { web1: 'rolled_back', web2: 'skipped' }]);
  expect(atomic.hosts.web1?.problems.map(({ kind }) => kind)).toEqual(['not_as_planned', 'undone']);
  const alone = site.json('apply', '-y', '-l', 'web1');
  expect([alone.code, alone.statuses, alone.kinds]).toEqual([4, { web1: 'failed' }, { web1: 'not_as_planned' }]);
});

test('faulty invariants are errors at their lines, all at once', () => {
  const site = fleet({ hosts: webs(1), roles: { shop: UPGRADE } });
  site.write({
    'ordain.yaml': `name: shop
inventory: hosts.yml
always:
  one: {hosts: wbe, at_least: 1, where: .app.main.running}
  two: {hosts: web, at_least: 1, where: .app.main.runing}
  three: {hosts: web, where: app.servng}
  four: {hosts: web, at_least: 1, where: 'any(.app[]; .running)'}
  five: {hosts: web, at_least: 1, where: '.file["{{ flag }}"].exists'}
  six: {hosts: web, at_least: 1, at_most: 0, where: .app.main.running}
`,
  });
  const { code, stderr } = site.folder.run(['plan']);
  expect(code).toBe(1);
  for (const text of ['"web"?', '"running"?', '"serving"?', 'needs "at_least"', 'yaml:4', 'yaml:5', 'yaml:6'])
    expect(stderr).toContain(text);
  expect(stderr).toMatch(/cannot list.*yaml:7.*never a template.*yaml:8.*can never hold.*yaml:9/s);
});

test('the plan says why a test has not decided on a host', () => {
  const always = serving(1, '.app.main.note | tonumber');
  const { stdout } = fleet({ hosts: webs(1), roles: { shop: UPGRADE }, always }).folder.run(['plan']);
  expect(stdout).toMatch(/Broken already: .*\n +web1 cannot be judged, as .*old/);
});
