import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { BACKEND, DRAIN, Fleet, WEB } from './support.ts';

const UPGRADE = ['apply', '-e', 'release=2'];

/** Starts an upgrade, and sends the signal while the host's step waits at a gate. */
async function interrupt(fleet: Fleet, signal: NodeJS.Signals): Promise<void> {
  const { folder } = fleet;
  fleet.write({ hook: 'touch "$dir/waiting"; while [ -e "$dir/hook" ]; do sleep 0.05; done' });
  const child = folder.start([...UPGRADE, '--yes']);
  let said = '';
  child.stderr?.on('data', (text) => {
    said += text;
  });
  const ended = once(child, 'exit');
  await vi.waitUntil(() => existsSync(folder.path('waiting')), { timeout: 120_000 });
  child.kill(signal);
  await (signal === 'SIGKILL' ? ended : vi.waitUntil(() => /interrupt/i.test(said), { timeout: 120_000 }));
  rmSync(folder.path('hook'));
  await ended;
}

test('a host is drained before its first step, and returns after its new line is in', () => {
  const fleet = new Fleet(['w1']).applied();
  const { code, stdout } = fleet.folder.run([...UPGRADE, '-e', 'port=90', '--yes']);
  expect([code, fleet.news()]).toEqual([0, ['drain w1', 'restart w1', 'reload lb', 'resume w1']]);
  expect(stdout).toMatch(/On lb, while this host changes:.*drain w1.*w1.release.*On lb, afterwards:.*On lb, put back/s);
  expect(fleet.run('undo', '-l', 'w1').code).toBe(0);
  expect(fleet.news()).toEqual(['drain w1', 'restart w1', 'reload lb', 'resume w1']);
});

test('a host that is rolled back returns; one that cannot be drained is not changed', () => {
  const fleet = new Fleet(['w1']).applied().write({ 'sick.w1': '' });
  expect(fleet.run(...UPGRADE, '-e', 'port=90').code).toBe(4);
  expect(fleet.news()).toEqual(['drain w1', 'restart w1', 'unrestart w1', 'resume w1']);
  expect(fleet.write({ 'no-drain': '' }).run(...UPGRADE).code).toBe(4);
  expect(fleet.news()).toEqual([]);
});

test('a damaged host stays drained, and says so, until it is recovered', () => {
  const fleet = new Fleet(['w1']).applied().write({ 'sick.w1': '', 'no-undo': '' });
  for (const command of [UPGRADE, UPGRADE, ['recover']]) {
    const { code, text } = fleet.run(...command);
    expect([code, fleet.isDrained('w1')]).toEqual([5, true]);
    expect(text).toContain('What is set on lb while w1 changes stays set.');
  }
  rmSync(fleet.folder.path('no-undo'));
  expect([fleet.run('recover').code, fleet.isDrained('w1')]).toEqual([0, false]);
});

test('a host whose damage was accepted returns only on request', () => {
  const fleet = new Fleet(['w1']).applied().write({ 'sick.w1': '', 'no-undo': '' });
  fleet.run(...UPGRADE);
  fleet.run('recover', '--accept');
  expect([fleet.run('recover').code, fleet.isDrained('w1')]).toEqual([5, true]);
  expect([fleet.run('apply').code, fleet.isDrained('w1')]).toEqual([4, true]);
  expect([fleet.run('recover', '--accept').code, fleet.isDrained('w1')]).toEqual([0, false]);
});

test('what could not be put back is named, and tried again by the next run', () => {
  const fleet = new Fleet(['w1']).applied().write({ 'no-resume': '' });
  expect([fleet.run(...UPGRADE).code, fleet.isDrained('w1')]).toEqual([5, true]);
  rmSync(fleet.folder.path('no-resume'));
  expect([fleet.run(...UPGRADE).code, fleet.isDrained('w1')]).toEqual([0, false]);
});

test.each(['recover', 'apply'])(
  'after the controller has died, check sees the drain and %s lifts it',
  async (command) => {
    const fleet = new Fleet(['w1']).applied();
    await interrupt(fleet, 'SIGKILL');
    const isSeen = (): boolean => fleet.run('check').hosts.w1?.delegated?.[0]?.kind === 'put_back';
    await vi.waitUntil(isSeen, { timeout: 120_000 });
    if (command === 'recover') rmSync(fleet.folder.path('roles'), { recursive: true });
    const { code, text } = fleet.run(command, '--lock-wait', '120');
    expect([code, fleet.isDrained('w1'), fleet.folder.read('w1.release')], text).toEqual([0, false, 'v1\n']);
  },
);

test('an interrupted run puts its host back', async () => {
  const fleet = new Fleet(['w1']).applied();
  await interrupt(fleet, 'SIGINT');
  expect(fleet.isDrained('w1')).toBe(false);
});

test('what an operator has drained stays drained', () => {
  const fleet = new Fleet(['w1']).applied().write({ 'lb.drained.w1': '' });
  expect([fleet.run(...UPGRADE).code, fleet.news(), fleet.isDrained('w1')]).toEqual([0, ['restart w1'], true]);
});

test('a passing goal outranks a lasting one on the same line, and gives way to its new value', () => {
  const disabled = { line: { backend: { ...BACKEND, line: 'server {{ inventory_hostname }} disabled' } } };
  const delegate = { balancers: { ...WEB.delegate.balancers, while_changing: disabled } };
  const fleet = new Fleet(['w1']).write({ 'roles/web/role.yaml': { ...WEB, delegate } }).applied();
  expect(fleet.backends()).toEqual(['server w1 80']);
  fleet.write({ hook: 'cat "$dir/lb.backends" >>"$dir/log"' });
  expect(fleet.run(...UPGRADE, '-e', 'port=90').code).toBe(0);
  expect(fleet.news()).toEqual(['reload lb', 'restart w1', 'server w1 disabled', 'reload lb']);
  expect(fleet.backends()).toEqual(['server w1 90']);
});

test('a passing goal without an undo is refused', () => {
  const delegate = { balancers: { while_changing: { command: { drain: { ...DRAIN, undo: undefined } } } } };
  const fleet = new Fleet(['w1']).write({ 'roles/web/role.yaml': { ...WEB, delegate } });
  expect(fleet.run('plan').hosts.w1?.problems).toMatchObject([{ kind: 'cannot_put_back' }]);
});

test('--atomic drains the finished hosts again, and takes their lines back', () => {
  const fleet = new Fleet().applied().write({ 'sick.w2': '' });
  expect(fleet.run(...UPGRADE, '-e', 'port=90', '--serial', '1', '--atomic').code).toBe(4);
  expect(fleet.news().slice(-4)).toEqual(['drain w1', 'restart w1', 'reload lb', 'resume w1']);
  expect(fleet.backends()).toEqual(['server w1 80', 'server w2 80']);
});
