import { once } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { awaiting, fleet, UPGRADE, webs } from './fleet.ts';

const FAIL = 'exit 1\n';

describe('without a rollout', () => {
  test('all hosts are planned first; then a slow one holds up no other, and a failure stops none', () => {
    const site = fleet({ hosts: webs(4), roles: { shop: UPGRADE } });
    site.write({
      'web1/on-install-2': awaiting('@/reached'),
      'web2/on-install-2': FAIL,
      'web4/on-start-': 'touch @/reached\n',
    });
    const run = site.json('apply', '-y', '-f', '2');
    expect(run.statuses).toEqual({ web1: 'changed', web2: 'rolled_back', web3: 'changed', web4: 'changed' });
    expect([run.code, run.rollout]).toEqual([4, undefined]);
  });
});

describe('--serial', () => {
  test('the plan shows the order before asking, and a host with nothing to change is no canary', () => {
    const site = fleet({ hosts: webs(5), roles: { shop: UPGRADE } });
    site.write({ 'web1/version': '2\n' });
    const run = site.folder.run(['apply', '--serial', '40%']);
    expect(run.stdout).toContain(
      'Rollout: 2 hosts at a time; halts at the first failure.\n  1. web2 (canary)\n  2. web3, web4\n  3. web5\n',
    );
    expect([run.code, site.log()]).toEqual([1, []]);
  });

  test('a bad release stops at the canary', () => {
    const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE } });
    site.write({ 'web1/on-install-2': FAIL });
    const run = site.json('apply', '-y', '--serial', '3');
    expect(run.statuses).toEqual({ web1: 'rolled_back', web2: 'skipped', web3: 'skipped' });
    expect(run.hosts.web2?.problems[0]?.message).toBe('It was never reached: the rollout halted, as web1 failed.');
    expect([run.code, site.turns(), site.versions()]).toEqual([4, ['web1'], '111']);
  });

  test('the command ends only once the hosts that it skipped have let go of their locks', () => {
    const site = fleet({ hosts: webs(2), roles: { shop: UPGRADE } });
    const lingering = 'touch "$HOST_HOME/open"; "$@"; case $HOST_HOME in *2) sleep 1 ;; esac; rm "$HOST_HOME/open"';
    const command = ['env', 'HOST_HOME=@/{{ inventory_hostname }}', 'sh', '-c', lingering, 'sh'];
    site.write({
      'ordain.yaml': { name: 'shop', inventory: 'hosts.yml', channels: { folder: { command } } },
      'web1/on-install-2': FAIL,
    });
    expect(site.json('apply', '-y', '--serial', '1').statuses).toEqual({ web1: 'rolled_back', web2: 'skipped' });
    expect(site.exists('web2/open')).toBe(false);
  });

  test('a host that drifts before its turn is left alone, and that halts the rollout', () => {
    const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE } });
    // A plan is made again once it is three seconds old.
    site.write({ 'web1/on-install-2': 'echo 7 >@/web2/version; sleep 4\n' });
    const run = site.json('apply', '-y', '--serial', '1');
    expect([run.code, run.kinds, site.versions()]).toEqual([3, { web2: 'plan_outdated', web3: 'halted' }, '271']);
  });

  test('--max-fail tolerates that many, a host without a plan is none of them, and finished hosts stay changed', () => {
    const site = fleet({ hosts: webs(6), roles: { shop: UPGRADE }, unreachable: ['web1'] });
    site.write({ 'web3/on-install-2': FAIL, 'web5/on-install-2': FAIL });
    const run = site.json('apply', '-y', '--serial', '1', '--max-fail', '1');
    expect(Object.values(run.statuses).join(' ')).toBe('unreachable changed rolled_back changed rolled_back skipped');
    expect([run.code, site.versions()]).toEqual([4, '121211']);
  });

  test('each role bounds its own hosts, and flags win', () => {
    const site = fleet({
      hosts: { ...webs(3), db1: ['db'], db2: ['db'] },
      roles: { shop: { ...UPGRADE, rollout: { serial: 2, max_fail: 1 } }, db: { ...UPGRADE, rollout: { serial: 1 } } },
    });
    expect(site.json('plan').rollout?.order).toEqual([
      ['web1', 'db1'],
      ['web2', 'web3', 'db2'],
    ]);
    expect(site.json('plan', '--serial', '100%').rollout).toMatchObject({
      order: [['web1'], ['db1'], ['web2', 'web3', 'db2']],
      maxFail: [
        { role: 'shop', hosts: 1 },
        { role: 'db', hosts: 0 },
      ],
    });
  });

  test('a saved plan keeps its pace', () => {
    const site = fleet({ hosts: webs(2), roles: { shop: UPGRADE } });
    expect(site.json('plan', '--serial', '1', '--out', 'saved.plan').code).toBe(0);
    site.write({ 'web1/on-install-2': FAIL });
    expect(site.json('apply', '-y', '--plan', 'saved.plan').statuses).toEqual({ web1: 'rolled_back', web2: 'skipped' });
  });

  test("revoking keeps the role's pace after its files have gone", () => {
    const site = fleet({ hosts: webs(2), roles: { shop: { ...UPGRADE, rollout: { serial: 1 } } } });
    expect(site.json('apply', '-y').code).toBe(0);
    site.declare({ hosts: { web1: [], web2: [] } });
    site.remove('roles');
    site.write({ 'web1/on-install-1': FAIL });
    expect(site.json('revoke', 'shop', '-y').statuses).toEqual({ web1: 'rolled_back', web2: 'skipped' });
  });

  test('an image, which takes only a part of the role, is not the canary', () => {
    const delegate = { lb1: { state: { file: { '@/lb1/{{ inventory_hostname }}': { content: '' } } } } };
    const site = fleet({ hosts: { ...webs(3), lb1: [] }, roles: { shop: { ...UPGRADE, delegate } } });
    site.write({ 'host_vars/web1.yml': { ordain_image: true } });
    expect(site.json('plan', '--serial', '2').rollout?.order).toEqual([['web2'], ['web1', 'web3']]);
  });

  test('undo after a halt takes back that rollout, and leaves the earlier release on the hosts that it missed', () => {
    const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE } });
    expect(site.json('apply', '-y').code).toBe(0);
    site.declare({ roles: { shop: { state: { app: { main: { version: '3' } } } } } });
    site.write({ 'web2/on-install-3': FAIL });
    expect([site.json('apply', '-y', '--serial', '1').code, site.versions()]).toEqual([4, '322']);
    expect(site.json('undo', '-C').statuses).toEqual({ web1: 'planned', web2: 'unchanged', web3: 'unchanged' });
    const undo = site.json('undo', '-y');
    expect([undo.code, site.versions()]).toEqual([0, '222']);
    expect(undo.hosts.web3?.warnings).toMatchObject([{ kind: 'not_of_latest_run' }]);
    expect([site.json('undo', '-y').code, site.versions()]).toEqual([0, '111']);
  });

  test('an action that is called by name is rolled out too', () => {
    const site = fleet({ hosts: webs(2), roles: { shop: UPGRADE } });
    site.write({ 'web1/on-annotate-new': FAIL });
    const run = site.json('run', 'app.annotate', 'note=new', '-y', '--serial', '1');
    expect(run.statuses).toEqual({ web1: 'rolled_back', web2: 'skipped' });
  });

  test('bad amounts are refused, in a role all at once and with their lines', () => {
    const site = fleet({ hosts: webs(1), roles: { shop: 'rollout:\n  serial: 0\n  max_fail: 101%\n  atomc: true\n' } });
    const { code, stderr } = site.folder.run(['plan']);
    expect(code).toBe(1);
    for (const text of ['role.yaml:2', 'role.yaml:3', 'Did you mean "atomic"?']) expect(stderr).toContain(text);
    site.declare({ roles: { shop: 'serial: 2\nrollout: {max_fail: "1"}\n' } });
    expect(site.folder.run(['plan']).stderr).toMatch(/It goes under "rollout".*Write 1, without quotes/s);
    site.declare({ roles: { shop: 'rollout: {serial: 2}\n' } });
    expect(site.folder.run(['plan', '--serial', '0%']).stderr).toContain('a share from 1% to 100%');
  });
});

describe('--atomic', () => {
  test('a failure undoes the finished hosts, last first, and their claims', () => {
    const site = fleet({ hosts: webs(4), roles: { shop: UPGRADE } });
    site.write({ 'web3/on-install-2': FAIL });
    const run = site.json('apply', '-y', '--serial', '1', '--atomic');
    expect(run.kinds).toMatchObject({ web1: 'undone', web2: 'undone', web4: 'halted' });
    expect([run.code, run.statuses.web1, site.versions()]).toEqual([4, 'rolled_back', '1111']);
    expect(site.turns()).toEqual(['web1', 'web2', 'web3', 'web2', 'web1']);
    expect(site.json('status').hosts.web1).toMatchObject({ roles: [] });
  });

  test('a host whose undo fails is named, and the others are still undone', () => {
    const site = fleet({ hosts: webs(3), roles: { shop: { ...UPGRADE, rollout: { serial: 1, atomic: true } } } });
    site.write({ 'web3/on-install-2': FAIL, 'web2/on-install-1': FAIL });
    const run = site.json('apply', '-y');
    expect(run.statuses).toEqual({ web1: 'rolled_back', web2: 'damaged', web3: 'rolled_back' });
    expect([run.code, run.kinds.web2, site.versions()]).toEqual([5, 'not_undone', '121']);
  });

  test('nothing starts if a step is irreversible, or a host cannot take part', () => {
    const seal = { state: { app: { main: { sealed: true } } }, rollout: { atomic: true } };
    const site = fleet({ hosts: { ...webs(2), db1: ['seal'] }, roles: { shop: UPGRADE, seal } });
    const sealing = site.json('apply', '-y');
    expect([sealing.code, sealing.kinds]).toEqual([3, { web1: 'not_started', web2: 'not_started', db1: 'not_atomic' }]);
    site.declare({ unreachable: ['web2'] });
    const lacking = site.json('apply', '-y', '--atomic', '-l', 'web');
    expect([lacking.code, lacking.statuses, site.log()]).toEqual([6, { web1: 'skipped', web2: 'unreachable' }, []]);
    expect(site.json('apply', '-y', '--no-atomic', '-l', 'db1').statuses).toEqual({ db1: 'changed' });
  });

  test('an interruption undoes the finished hosts too', async () => {
    const site = fleet({ hosts: webs(3), roles: { shop: UPGRADE } });
    site.write({ 'web2/on-install-2': `touch @/reached\n${awaiting('@/go')}` });
    const child = site.folder.start(['apply', '-y', '--json', '--serial', '1', '--atomic']);
    const printed = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) child[stream]?.on('data', (text) => (printed[stream] += text));
    const closed = once(child, 'close');
    await vi.waitUntil(() => site.exists('reached'), { timeout: 120_000 });
    child.kill('SIGINT');
    await vi.waitUntil(() => printed.stderr.includes('Interrupted'), { timeout: 120_000 });
    site.write({ go: '' });
    expect(await closed).toEqual([4, null]);
    const { hosts, rollout } = JSON.parse(printed.stdout);
    expect([hosts.web1.status, hosts.web2.status, hosts.web3.status]).toEqual([
      'rolled_back',
      'rolled_back',
      'skipped',
    ]);
    expect([rollout.halted, site.versions()]).toEqual(['the run was interrupted', '111']);
  });
});
