import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { RoleStatus } from '../../index.ts';
import { BACKEND, Fleet, WEB } from './support.ts';

const BOTH = ['server w1 80', 'server w2 80'];
const UNASSIGNED = { 'host_vars/w1.yml': { ordain_roles: { web: false } } };

function delegating(state: object): object {
  return { delegate: { balancers: { state } } };
}

/** Applied, with no draining. */
function joined(webs?: readonly string[]): Fleet {
  const role = { ...WEB, ...delegating({ line: { backend: BACKEND } }) };
  return new Fleet(webs).write({ 'roles/web/role.yaml': role }).applied();
}

test('one run builds the balancer and joins it, and the next has nothing to do', () => {
  const fleet = new Fleet();
  const plan = fleet.folder.run(['plan']);
  expect(plan.stdout).toMatch(/On lb, afterwards:\s+Decided once lb has run its own plan/);
  expect(existsSync(fleet.folder.path('state'))).toBe(false);
  fleet.applied();
  expect(fleet.backends()).toEqual(BOTH);
  const again = fleet.run('apply', '--prune');
  expect(Object.values(again.hosts).map(({ status, transaction }) => [status, transaction])).toEqual(
    Array(3).fill(['unchanged', undefined]),
  );
  expect(fleet.run('apply', '--prune', '-l', 'lb,w2').code).toBe(0);
  expect([fleet.news(), fleet.backends()]).toEqual([[], BOTH]);
  expect(readFileSync(fleet.folder.path('state/w1/ledger'), 'utf8')).not.toContain('server w1');
});

test("drift is seen by check and status, and mended without draining; the balancer's watch fires", () => {
  const fleet = new Fleet().applied().write({ 'lb.backends': 'server w1 81\nserver w2 80\n' });
  const check = fleet.run('check', '-l', 'web');
  expect([check.code, check.hosts.w1?.status]).toEqual([2, 'planned']);
  expect(check.hosts.w1?.delegated).toMatchObject([{ host: 'lb', kind: 'lasting', when: 'after' }]);
  const status = fleet.run('status').hosts as Record<string, { roles?: RoleStatus[] }>;
  expect(status.w1?.roles).toMatchObject([
    { id: 'web' },
    { id: 'web for w1', on: 'lb', drift: [{ fields: ['line'] }] },
  ]);
  expect(status.lb?.roles?.map(({ id }) => id).sort()).toEqual(['balancer', 'web for w1', 'web for w2']);
  expect(fleet.run('apply', '-l', 'w1').hosts.w1?.status).toBe('changed');
  expect([fleet.news(), fleet.backends()]).toEqual([['reload lb'], BOTH]);
});

test('revoking takes the line off first, without the files of the role', () => {
  const fleet = joined(['w1']).write(UNASSIGNED);
  rmSync(fleet.folder.path('roles/web'), { recursive: true });
  const revoked = fleet.run('revoke', 'web');
  expect(revoked.code, revoked.text).toBe(0);
  expect(revoked.hosts.w1?.delegated).toMatchObject([{ when: 'before', status: 'changed' }]);
  expect([fleet.backends(), existsSync(fleet.folder.path('state/w1/delegates'))]).toEqual([[], false]);
  expect(fleet.run('undo', '-l', 'w1').code).toBe(0);
  expect(fleet.backends()).toEqual(['server w1 80']);
});

test('what is no longer declared stays until --prune; forget leaves it for good', () => {
  const fleet = joined().write({ 'roles/web/role.yaml': { ...WEB, delegate: undefined } });
  expect(fleet.run('apply').hosts.w1?.delegated).toMatchObject([{ undeclared: [{ role: 'web for w1' }] }]);
  expect(fleet.backends()).toEqual(BOTH);
  expect(fleet.run('apply', '--prune', '-l', 'w1').code).toBe(0);
  expect(fleet.run('forget', 'web', '-l', 'w2').code).toBe(0);
  expect(fleet.backends()).toEqual(['server w2 80']);
  expect(fleet.run('status', '-l', 'lb').text).not.toContain('web for');
});

test("a dead host's line is revoked on the balancer", () => {
  const fleet = joined();
  expect(fleet.run('revoke', 'web for w1', '-l', 'lb').code).toBe(0);
  expect(fleet.backends()).toEqual(['server w2 80']);
});

test('undo takes the lines back with their hosts, and passes over them on the balancer', () => {
  const fleet = joined();
  expect(fleet.run('apply', '-e', 'port=90').code).toBe(0);
  expect(fleet.run('undo', '-l', 'w1').code).toBe(0);
  expect(fleet.backends()).toEqual(['server w1 80', 'server w2 90']);
  expect(fleet.run('undo', '--check', '-l', 'lb').text).toContain('Transaction 1 cannot be undone');
});

test('a balancer that refuses the new line takes the host back as well', () => {
  const fleet = new Fleet(['w1']).applied();
  const { code, hosts } = fleet.run('apply', '-e', 'port=poison', '-e', 'release=2');
  expect([code, hosts.w1?.status]).toEqual([4, 'rolled_back']);
  expect(hosts.w1?.problems[0]?.message).toMatch(/^On lb: /);
  expect([fleet.folder.read('w1.release'), fleet.backends(), fleet.isDrained('w1')]).toEqual([
    'v1\n',
    ['server w1 80'],
    false,
  ]);
});

test('an impossible or unreachable delegate leaves the host as it is', () => {
  const fleet = new Fleet(['w1']);
  const impossible = fleet.run('apply', '-l', 'w1');
  expect([impossible.code, impossible.hosts.w1?.steps]).toEqual([3, []]);
  fleet.write({ 'host_vars/lb.yml': { ansible_connection: 'ssh', ansible_ssh_executable: 'false' } });
  const unreachable = fleet.run('apply', '-l', 'w1');
  expect([unreachable.code, unreachable.hosts.w1?.problems[0]?.message]).toEqual([6, expect.stringMatching(/^On lb/)]);
  expect(existsSync(fleet.folder.path('w1.release'))).toBe(false);
});

test('hosts that disagree are both refused, and a value that they share can be changed', () => {
  const shared = (content: string): object => delegating({ file: { '{{ dir }}/shared': { content } } });
  const fleet = new Fleet().write({ 'roles/web/role.yaml': shared('{{ inventory_hostname }}') });
  const both = fleet.run('apply', '-l', 'web');
  expect([both.code, both.hosts.w1?.status, both.hosts.w2?.status]).toEqual([3, 'impossible', 'impossible']);
  expect(both.text).toMatch(/web for w1.*web for w2/s);
  expect(fleet.run('apply', '-l', 'w1').code).toBe(0);
  expect(fleet.run('apply', '-l', 'w2').text).toContain('holds the claim of role web for w1 (project:shop)');
  for (const content of ['one', 'two']) {
    expect(
      fleet.write({ 'roles/web/role.yaml': shared(content) }).run('apply', '-l', 'web', '--serial', '1').code,
    ).toBe(0);
    expect(fleet.folder.read('shared')).toBe(content);
  }
  // w1 has replaced the content, and w2 is the first to go back.
  expect(fleet.run('undo', '-l', 'w2').code).toBe(0);
  expect(fleet.folder.read('shared')).toBe('one');
  expect(fleet.run('undo', '-l', 'w1').code).toBe(0);
});

test('hosts that all delegate to each other, and edit the same file themselves, do not hold each other up', () => {
  const peers = ['w1', 'w2', 'w3'];
  const own = { path: '{{ dir }}/{{ inventory_hostname }}.backends', line: 'own' };
  const role = { state: { line: { own } }, delegate: { web: { state: { line: { peer: BACKEND } } } } };
  const files = Object.fromEntries(peers.map((name) => [`${name}.backends`, '']));
  const fleet = new Fleet(peers).write({ ...files, 'roles/web/role.yaml': role });
  const { code, text } = fleet.run('apply', '-l', 'web');
  expect(code, text).toBe(0);
  for (const name of peers) expect(fleet.backends(name)).toEqual(['own', ...BOTH, 'server w3 80']);
});

test('with nothing to change, all hosts share one login to the balancer', () => {
  const fleet = joined(['w1', 'w2', 'w3']);
  const counted = ['sh', '-c', `echo login >>'${fleet.folder.path('log')}'; exec "$@"`, 'sh'];
  fleet.write({
    'ordain.yaml': { name: 'shop', inventory: 'hosts.ini', channels: { counted: { command: counted } } },
    'host_vars/lb.yml': { ansible_connection: 'counted' },
  });
  const { code, text } = fleet.run('apply', '-l', 'web');
  expect([code, fleet.news()], text).toEqual([0, ['login']]);
});

test("templates see the declaring host, and the delegate's variables by name", () => {
  const content = '{{ colour }} {{ hostvars[delegate_host].colour }}';
  const fleet = new Fleet(['w1'], ['lb', 'lc']).write({
    'roles/web/role.yaml': {
      delegate: { '{{ front }}': { state: { file: { '{{ dir }}/{{ delegate_host }}': { content } } } } },
    },
    'host_vars/w1.yml': { colour: 'red', front: ['lb', 'lc'] },
    'host_vars/lb.yml': { colour: 'green' },
    'host_vars/lc.yml': { colour: 'blue' },
  });
  expect(fleet.run('apply', '-l', 'w1').code).toBe(0);
  expect([fleet.folder.read('lb'), fleet.folder.read('lc')]).toEqual(['red green', 'red blue']);
});

test("a goal that reads the host is rendered again after the host's steps, with its secrets masked", () => {
  const content = `{{ query('.file["' ~ dir ~ '/made"]').mode }} {{ token }}`;
  const fleet = new Fleet(['w1']).write({
    'roles/web/role.yaml': {
      params: { token: { type: 'string', 'x-secret': true, default: 'hush-hush' } },
      state: { file: { '{{ dir }}/made': { content: '', mode: '0640' } } },
      ...delegating({ file: { '{{ dir }}/told': { content } } }),
    },
  });
  const { code, text } = fleet.run('apply', '-l', 'w1');
  expect([code, text.includes('hush-hush')], text).toEqual([0, false]);
  expect(fleet.folder.read('told')).toBe('0640 hush-hush');
  expect(fleet.run('check', '-l', 'w1').code).toBe(0);
});

test('a saved plan carries the delegated goals, and refuses a step that it does not list', () => {
  const fleet = joined(['w1']);
  expect(fleet.run('plan', '--out', 'plan.json', '-e', 'port=90').code).toBe(0);
  fleet.write({ 'lb.backends': 'server w1 85\n', 'roles/web/role.yaml': 'gone' });
  expect(fleet.run('apply', '--plan', 'plan.json', '-l', 'w1').hosts.w1?.problems).toMatchObject([
    { kind: 'plan_outdated' },
  ]);
  const applied = fleet.write({ 'lb.backends': 'server w1 80\n' }).run('apply', '--plan', 'plan.json');
  expect([applied.code, fleet.backends()], applied.text).toEqual([0, ['server w1 90']]);
});

test('faults are reported at once, with their lines', () => {
  const role = `delegate:
  balancer:
    state: {}
  balancers:
    while_changes: {}
    state:
      file:
        /x: {content: "{{ nothing }}"}
`;
  const { code, text } = new Fleet().write({ 'roles/web/role.yaml': role }).folder.run(['plan']);
  expect(code).toBe(1);
  expect(text).toMatch(
    /No host or group matches "balancer".*role.yaml:2.*while_changes.*role.yaml:5.*nothing.*role.yaml:8/s,
  );
});
