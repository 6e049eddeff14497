import { once } from 'node:events';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { seal } from '../../project/vault/envelope.ts';
import { describeLab, finished } from '../support/lab.ts';
import { Cluster, PATIENTLY, reportIn, statusesIn, TEMPORAL } from './cluster.ts';

const WEB = ['h1', 'h2', 'h3'];
const EAST = '[east]\nh1\n[east:vars]\nordain_site={}\n';
const VAULTED = 'vaulted-7c1f9b2e';

/** Its one step is not idempotent, so /srv/runs counts how often it stands. It waits while /srv/gate is there. */
const RELEASE = {
  run: 'echo "$RELEASE" >>/srv/runs; touch /srv/began; while [ -e /srv/gate ]; do sleep 0.1; done',
  check: 'grep -qsx "$RELEASE" /srv/runs',
  undo: 'sed -i "/^$RELEASE$/d" /srv/runs',
  env: { RELEASE: '{{ release }}' },
};
const APP = { state: { command: { release: RELEASE } }, checks: { healthy: 'test ! -e /srv/sick' } };

/** Holds a transaction between the rename that commits it and the answer that says so. */
const SLOW_COMMIT = `#!/bin/sh
/bin/mv "$@" || exit
case $* in */ordain/ledger) touch /srv/committed; while [ -e /srv/gate-after ]; do sleep 0.1; done ;; esac`;

describe.skipIf(!TEMPORAL)(`Temporal${TEMPORAL ? '' : ' (ORDAIN_TEMPORAL names no server)'}`, () =>
  describeLab('a rollout', { hosts: 4, init: 'sshd' }, (lab) => {
    let cluster: Cluster;
    const onWeb = (script: string): string[] => WEB.map((host) => lab.sh(host, script));
    const project = (app: object, more: object = {}): void =>
      cluster.write({ 'ordain.yaml': { name: 'shop', inventory: 'hosts.yml', ...more }, 'roles/app/role.yaml': app });

    beforeAll(async () => {
      cluster = new Cluster(lab);
      const hosts = Object.fromEntries(WEB.map((host) => [host, {}]));
      const children = {
        web: { hosts, vars: { ordain_site: { name: 'east' }, ordain_roles: { app: {} } } },
        lb: { hosts: { h4: {} }, vars: { ordain_site: {} } },
      };
      cluster.write({
        password: 'open sesame\n',
        'hosts.yml': { all: { vars: { ansible_ssh_common_args: lab.sshArguments }, children } },
      });
      cluster.write({ 'group_vars/all.yml': seal(Buffer.from(`token: ${VAULTED}`), Buffer.from('open sesame')) });
      project(APP);
      await cluster.start();
      await cluster.addWorker('east');
    });
    afterAll(() => cluster.stop());
    beforeEach(() => {
      project(APP);
      for (const host of lab.hosts) lab.sh(host, 'rm -rf /var/lib/ordain /usr/local/bin/mv /srv/[!r]* /srv/runs');
    });

    it('shows the plans, and changes nothing without consent', async () => {
      const { code, text } = await cluster.apply('-l', 'web', '-e', 'release=a', '--serial', '2');
      expect(code, text).toBe(1);
      expect(text).toMatch(/command:release.*h1 \(canary\).*no terminal to ask on/s);
      expect(onWeb('cat /srv/runs 2>/dev/null || true')).toEqual(['', '', '']);
    });

    it('halts at a failure, and undoes an atomic rollout', async () => {
      lab.sh('h2', 'touch /srv/sick');
      const run = await cluster.apply('-l', 'web', '-e', 'release=b', '--serial', '1', '--atomic', '-y', '--json');
      expect([run.code, statusesIn(run)]).toEqual([4, { h1: 'rolled_back', h2: 'rolled_back', h3: 'skipped' }]);
      const { hosts, rollout } = reportIn(run);
      expect(WEB.map((host) => hosts[host]?.problems[0]?.kind)).toEqual(['undone', 'check_failed', 'halted']);
      expect(rollout?.halted).toContain('h2 failed');
      expect(onWeb('cat /srv/runs 2>/dev/null || true')).toEqual(['', '', '']);
    });

    it('lets no secret into its history', async () => {
      const [given, filed] = ['given-51d0aa93', 'filed-e83b60c4'];
      const all = '{{ token }} {{ given }} {{ filed }}';
      const leak = { run: 'echo "$ALL"; test ! -e /srv/sick', env: { ALL: all } };
      const file = { '/srv/a-{{ given }}': { content: '{{ given }} {{ filed }}' }, '/srv/b': { content: all } };
      project({ state: { file }, checks: { leak } });
      lab.write({ 'outside/vars.yml': { filed } }).sh('h3', 'touch /srv/sick');
      const run = await cluster.apply(
        '-l',
        'web',
        '-e',
        `given=${given}`,
        '-e',
        '@outside/vars.yml',
        '--serial',
        '1',
        '-y',
      );
      expect(run.code, run.text).toBe(4);
      expect(run.text).toContain(`+${given} ${filed}`);
      expect(lab.sh('h1', 'cat /srv/b')).toBe(`${VAULTED} ${given} ${filed}`);
      const { runs, text } = cluster.history(/workflow (\S+)\./.exec(run.stderr)?.[1] ?? '');
      expect(runs).toBeGreaterThan(1);
      expect(text).toMatch(/status\\":\\"rolled_back/);
      const unpacked = text.match(/[\w+/]{40,}/g)?.map((word) => Buffer.from(word, 'base64').toString('latin1'));
      for (const secret of [VAULTED, given, filed, 'open sesame', '/srv/a-'])
        expect(`${text}${unpacked}`).not.toContain(secret);
      expect(`${run.text}${cluster.workers.map(({ log }) => log)}`).not.toContain(VAULTED);
    });

    it.each([
      ['roles', { 'roles/app/role.yaml': { ...APP, description: 'newer' } }, []],
      ['the inventory', { 'other.ini': EAST }, ['-i', 'other.ini']],
      ['vault password', { other: 'another' }, []],
    ])('is refused by a worker that differs in: %s', async (part, files, args) => {
      lab.write(files);
      if (args.length > 0) cluster.workers[0]?.checkout.write({ 'other.ini': `${EAST}port=1\n` });
      const env = 'other' in files ? { ORDAIN_TEMPORAL_KEY: 'another' } : {};
      const { code, text } = await finished(cluster.spawnApply(['-l', 'h1', '-e', 'release=c', '-y', ...args], env));
      expect([code, text]).toEqual([1, expect.stringMatching(new RegExp(`refuses: .*${part}`))]);
    });

    it('has a worker say that its namespace is missing', () =>
      expect(cluster.addWorker('east', '--namespace', 'gone')).rejects.toThrow('does not serve the namespace gone'));

    it('reports a site that has no worker', async () => {
      const run = await cluster.apply('-l', 'h4', '--worker-wait', '2', '-y', '--json');
      expect(run.code, run.text).toBe(6);
      expect(reportIn(run).hosts.h4).toMatchObject({ status: 'unreachable', problems: [{ kind: 'no_worker' }] });
    });

    it('rolls back and skips the rest on Ctrl-C', async () => {
      const waiting = { run: 'touch /srv/began; false', within: '5m' };
      project({ ...APP, checks: { waiting } });
      const starter = cluster.spawnApply(['-l', 'web', '-e', 'release=d', '--serial', '1', '-y', '--json']);
      const ending = finished(starter);
      await lab.until('h1', 'test -e /srv/began');
      starter.kill('SIGINT');
      expect(statusesIn(await ending)).toEqual({ h1: 'rolled_back', h2: 'skipped', h3: 'skipped' });
      expect(lab.sh('h1', 'cat /srv/runs')).toBe('');
    });

    it('keeps tiers, invariants and delegated goals across sites', async () => {
      await cluster.addWorker('lb');
      const pool = { '/srv/pool': { type: 'directory' } };
      const member = { '/srv/pool/{{ inventory_hostname }}': { content: 'up' } };
      const always = { spare: { hosts: 'web', at_least: 2, where: '.file["/srv/down"].exists | not' } };
      project(
        { ...APP, rollout: { requires: ['balancer'] }, delegate: { lb: { state: { file: member } } } },
        { always },
      );
      cluster.write({
        'roles/balancer/role.yaml': { state: { file: pool } },
        'host_vars/h4.yml': { ordain_roles: { balancer: {} } },
      });
      const run = await cluster.apply('-e', 'release=e', '-y', '--json');
      expect(statusesIn(run), run.text).toEqual({ h1: 'changed', h2: 'changed', h3: 'changed', h4: 'changed' });
      expect(reportIn(run).rollout).toMatchObject({ order: [['h4'], WEB], invariants: [{ name: 'spare', count: 3 }] });
      expect(lab.sh('h4', 'ls /srv/pool').split('\n')).toEqual(WEB);
      const again = await cluster.apply('-e', 'release=e', '-y', '--json');
      expect(new Set(Object.values(statusesIn(again)))).toEqual(new Set(['unchanged']));
    });

    it.each([
      ['in the middle of a transaction', '/srv/gate', '/srv/began'],
      ['just after a commit', '/srv/gate-after', '/srv/committed'],
    ])('changes every host once, though a worker is killed %s, and then the starter', async (_, gate, reached) => {
      const drained = { '/srv/drained-{{ inventory_hostname }}': { content: 'yes' } };
      project({ ...APP, delegate: { lb: { while_changing: { file: drained } } } });
      await cluster.addWorker('east');
      lab.sh('h2', `printf '%s\\n' "$1" >/usr/local/bin/mv; chmod +x /usr/local/bin/mv; touch ${gate}`, SLOW_COMMIT);
      const args = ['-l', 'web', '-e', 'release=f', '--serial', '1', '-y', '--json'];
      // A worker that is silent for that long counts as lost.
      const starter = cluster.spawnApply(args, { ORDAIN_SILENCE: '8' });
      await lab.until('h2', `test -e ${reached}`);
      await cluster.kill(await cluster.workerOf('h2'));
      starter.kill('SIGKILL');
      await once(starter, 'exit');
      lab.sh('h2', `rm ${gate}`);
      await vi.waitUntil(() => lab.trySh('h3', 'test -e /var/lib/ordain/has-ledger').code === 0, PATIENTLY);

      const run = await cluster.apply(...args, '--attach');
      expect([run.code, statusesIn(run)], run.text).toEqual([0, { h1: 'changed', h2: 'changed', h3: 'changed' }]);
      expect(reportIn(run).hosts.h2?.steps).toMatchObject([{ address: 'command:release', outcome: 'done' }]);
      expect(onWeb('cat /srv/runs')).toEqual(['f', 'f', 'f']);
      expect(lab.sh('h4', 'ls /srv')).not.toContain('drained');
      expect(onWeb('ls /var/lib/ordain/history/*/outcome-committed | wc -l')).toEqual(['1', '1', '1']);
    });
  }),
);
