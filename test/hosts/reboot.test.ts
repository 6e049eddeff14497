import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import type { JsonObject } from '../../core/json.ts';
import { isOwnMachine } from '../../runtime/reboot/boot.ts';
import { scratch } from '../support/cli.ts';
import { bootAfterReboots } from '../support/firmware.ts';
import { describeLab } from '../support/lab.ts';
import { outcomeOf, Site } from './site.ts';

it('takes for its own machine whatever would take it along', () => {
  const isOwn = (boot: string, own = 'kernel-a 500'): boolean => isOwnMachine({ channel: 'ssh' }, boot, own);
  expect([isOwn('kernel-a 500'), isOwn('kernel-a 3'), isOwn('kernel-a 900', 'kernel-a undefined')]).toEqual([
    true,
    true,
    true,
  ]);
  expect([isOwn('kernel-a 900'), isOwn('kernel-b 500')]).toEqual([false, false]);
  expect(isOwnMachine({ channel: 'local' }, 'kernel-b 1', 'kernel-a 500')).toBe(true);
});

// The role's `run` only makes a file, so that a fault here could not reboot the machine that runs the tests.
it.runIf(process.getuid?.() === 0)('leaves the reboot of this machine to a person, and keeps saying so', () => {
  const folder = scratch();
  const [conf, mark] = [folder.path('conf'), folder.path('rebooted')];
  const reboot = { watch: [`file:${conf}`], run: 'touch "$mark"', env: { mark }, within: 5 };
  folder.write({
    'role.yaml': { name: 'own', state: { file: { [conf]: { content: 'x' } }, reboot: { conf: reboot } } },
  });
  const apply = (): unknown => JSON.parse(folder.run(['apply', 'role.yaml', '--yes', '--json']).stdout).hosts.localhost;
  const warnings = [{ kind: 'reboot_pending', hint: expect.stringContaining('reboot it yourself') }];
  expect(apply()).toMatchObject({ status: 'changed', reboot: 'pending', warnings });
  expect(apply()).toMatchObject({ status: 'unchanged', reboot: 'pending', warnings });
  expect(existsSync(mark)).toBe(false);
});

describeLab('reboot', { init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  /** sshd, as the first process of the lab host, ends on this signal. */
  const run = 'echo >>/var/log/reboots; [ ! -e /refuse ] || { echo not now; exit 3; }; [ -e /ignore ] || kill 1';
  const attempts = (): number => Number(site.sh('cat /var/log/reboots 2>/dev/null | wc -l'));
  const watching = (content: string, more: JsonObject = {}): JsonObject => ({
    file: { '/etc/boot.conf': { content } },
    reboot: { conf: { watch: ['file:/etc/boot.conf'], run, ...more } },
  });

  it('reboots once for all reasons, also for one that a step brings, and checks the host again', () => {
    bootAfterReboots(lab, 'h1');
    const upgrade = { run: 'touch /run/reboot-required /upgraded', creates: '/upgraded', undo: 'rm /upgraded' };
    const state = {
      command: { upgrade },
      reboot: { a: { if_required: true, run }, b: { check: 'test ! -e /run/reboot-required', run } },
    };
    const checks = { count: { run: 'echo >>/var/log/checked' } };
    expect(site.plan(state).reboot).toBe('possible');
    const outcome = site.converge(state, { checks });
    expect([outcome.reboot, attempts(), site.sh('wc -l </var/log/checked')]).toEqual(['done', 1, '2']);
    expect(outcome.steps.map((step) => step.outcome)).toEqual(['done', 'done', 'done']);
  });

  it('keeps a reboot that failed or never came, until the host has booted', async () => {
    site.sh('touch /refuse');
    expect(lab.ordain(['plan', ...site.role(watching('a')).slice(0, -1)]).text).toContain('the host is rebooted');
    const failed = site.apply(watching('a'));
    expect([failed.code, failed.reboot, site.sh('cat /etc/boot.conf')], failed.text).toEqual([5, 'pending', 'a']);
    expect(failed.said).toContain('not now');
    const other = site.apply({ file: { '/etc/other': { content: 'x' } } }, { name: 'other' });
    expect([other.code, other.warnings[0]?.kind, attempts()]).toEqual([0, 'reboot_pending', 1]);

    site.sh('mv /refuse /ignore');
    const unproved = site.apply(watching('a', { within: 3 }));
    expect([unproved.code, unproved.did, unproved.reboot]).toEqual([6, ['reboot.boot conf'], 'pending']);
    await lab.crash('h1');
    await lab.boot('h1');
    expect(site.apply(watching('a'))).toMatchObject({ status: 'unchanged', warnings: [] });
  });

  it('reboots when a change is undone, and not when it is rolled back', () => {
    bootAfterReboots(lab, 'h1');
    site.rollBack(watching('a'));
    expect([site.apply(watching('a')).reboot, attempts()]).toEqual(['done', 1]);
    const undone = outcomeOf(lab.ordain(['undo', '-l', 'h1', '--yes', '--json']));
    expect([undone.code, undone.reboot, attempts()], undone.text).toEqual([0, 'done', 2]);
  });

  it('says so when the host still asks for a reboot afterwards', () => {
    bootAfterReboots(lab, 'h1');
    const outcome = site.apply({ reboot: { always: { check: 'false', run } } });
    expect([outcome.code, outcome.reboot, outcome.problems[0]?.kind, attempts()]).toEqual([
      5,
      'done',
      'reboot_futile',
      1,
    ]);
  });

  it('does not reboot for what it adopts, for a broken check, or for a goal that would have to follow', () => {
    site.sh('printf a >/etc/boot.conf');
    expect(site.converge(watching('a')).did).toEqual([]);
    expect(site.refusal({ reboot: { a: { check: 'no-such-program', run } } })).toContain('exited with 127');
    const following = { ...watching('b'), user: { late: { requires: ['reboot:conf'] } } };
    expect(site.refusal(following)).toContain('cannot wait for reboot:conf');
    expect(site.rejection({ reboot: { a: 'present', b: { watch: [], within: 'soon' } } })).toMatch(
      /Nothing says when.*not a time limit/s,
    );
    expect(attempts()).toBe(0);
  });
});
