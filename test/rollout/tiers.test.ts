import { expect, test } from 'vitest';
import { fleet, UPGRADE, webs } from './fleet.ts';

const requiring = (requires: string) => ({ ...UPGRADE, rollout: { requires: [requires] } });
const ROLES = { proxy: requiring('shop'), shop: requiring('db'), db: UPGRADE };
const HOSTS = { edge1: ['proxy'], web1: ['shop'], db1: ['db'] };

test('the required role goes first; undoing and pruning go in reverse, the latter without any role file', () => {
  const site = fleet({ hosts: HOSTS, roles: ROLES });
  expect(site.json('apply', '-y').code).toBe(0);
  expect(site.turns()).toEqual(['db1', 'web1', 'edge1']);
  expect(site.json('undo', '-C').rollout?.order).toEqual([['edge1'], ['web1'], ['db1']]);
  site.declare({ hosts: { ...HOSTS, db1: [] } });
  expect(site.json('revoke', 'db', '-C', '-l', 'db1').kinds).toEqual({ db1: 'still_required' });
  site.declare({ hosts: { edge1: [], web1: [], db1: [] } });
  site.remove('roles');
  const early = site.json('revoke', 'db', '-y');
  expect([early.code, early.kinds]).toEqual([3, { db1: 'still_required' }]);
  site.write({ log: '' });
  const pruned = site.json('apply', '-y', '--prune');
  expect(pruned.code, pruned.text).toBe(0);
  expect([site.turns(), site.versions()]).toEqual([['edge1', 'web1', 'db1'], '111']);
});

test('a failed tier holds back those above it, even across one with nothing to change, and no others', () => {
  const site = fleet({ hosts: { ...HOSTS, mail1: ['mail'] }, roles: { ...ROLES, mail: UPGRADE } });
  site.write({ 'db1/on-install-2': 'exit 1\n', 'web1/version': '2\n' });
  const run = site.json('apply', '-y');
  expect(run.statuses).toEqual({ edge1: 'skipped', web1: 'skipped', db1: 'rolled_back', mail1: 'changed' });
  expect(run.hosts.web1?.problems).toMatchObject([
    { message: 'It waits for the role db on db1, and db1 failed.', sources: [{ file: 'roles/shop/role.yaml' }] },
  ]);
  expect(run.code).toBe(4);
});

test('an unreachable tier holds them back in the plan already', () => {
  const site = fleet({ hosts: HOSTS, roles: ROLES, unreachable: ['db1'] });
  const run = site.json('plan');
  expect([run.code, run.kinds.web1, run.kinds.edge1]).toEqual([6, 'held_back', 'held_back']);
  expect(site.json('plan', '--no-tiers').statuses.web1).toBe('planned');
});

test('a required host outside -l is not changed, and must have its role as declared', () => {
  const site = fleet({ hosts: HOSTS, roles: ROLES });
  const early = site.json('apply', '-y', '-l', 'web');
  expect([early.code, early.kinds, site.exists('db1/state')]).toEqual([3, { web1: 'held_back' }, false]);
  expect(site.json('apply', '-y', '-l', 'db').code).toBe(0);
  expect(site.json('plan', '-l', 'web').statuses).toEqual({ web1: 'planned' });
  expect(site.json('plan', 'roles/shop/role.yaml', '-l', 'web').statuses).toEqual({ web1: 'planned' });
  site.write({ 'db1/version': '1\n' });
  expect(site.json('plan', '-l', 'web').statuses).toEqual({ web1: 'impossible' });
});

test('hosts that have both roles do not wait for each other; hosts that wait in a circle have no order', () => {
  const site = fleet({ hosts: { web1: ['shop'], both1: ['shop', 'db'], both2: ['shop', 'db'] }, roles: ROLES });
  expect(site.json('plan').rollout?.order).toEqual([['both1', 'both2'], ['web1']]);
  site.declare({ hosts: { web1: ['shop'], both1: ['proxy', 'db'] } });
  const run = site.json('plan');
  expect([run.code, run.kinds]).toEqual([3, { web1: 'tier_cycle', both1: 'tier_cycle' }]);
});

test('a delegate goes before its guests, and after them when it is taken apart', () => {
  const entry = { line: { member: { path: '@/lb1/conf/members', line: '{{ inventory_hostname }}' } } };
  const file = { '@/lb1/conf': { type: 'directory' }, '@/lb1/conf/members': { type: 'file' } };
  const balancer = { state: { ...UPGRADE.state, file } };
  const roles = { shop: { ...UPGRADE, delegate: { lb1: { state: entry } } }, balancer };
  const site = fleet({ hosts: { lb1: ['balancer'], web1: ['shop'] }, roles });
  expect(site.json('apply', '-y').code).toBe(0);
  expect(site.turns()).toEqual(['lb1', 'web1']);
  site.declare({ hosts: { lb1: [], web1: [] } });
  site.write({ log: '' });
  const pruned = site.json('apply', '-y', '--prune');
  expect(pruned.code, pruned.text).toBe(0);
  expect([site.turns(), site.versions(), site.exists('lb1/conf')]).toEqual([['web1', 'lb1'], '11', false]);
});

test('a role that hosts and their delegate share is revoked on the delegate last', () => {
  const entry = { file: { '@/web1/{{ inventory_hostname }}': { content: 'member' } } };
  const site = fleet({ hosts: webs(2), roles: { shop: { ...UPGRADE, delegate: { web1: { state: entry } } } } });
  expect(site.json('apply', '-y').code).toBe(0);
  site.declare({ hosts: { web1: [], web2: [] } });
  site.write({ log: '' });
  const { code, text } = site.json('revoke', 'shop', '-y');
  expect([code, site.turns(), site.versions(), site.exists('web1/web2')], text).toEqual([
    0,
    ['web2', 'web1'],
    '11',
    false,
  ]);
});

test('a circle of roles, and a required role that no host has, are errors at their lines', () => {
  const roles = {
    shop: 'rollout:\n  requires:\n    - db\n    - cache\n    - mial\n',
    db: '\nrollout: {requires: shop}\n',
    cache: UPGRADE,
    mail: UPGRADE,
  };
  const { code, stderr } = fleet({ hosts: { web1: ['shop'], db1: ['db'] }, roles }).folder.run(['apply', '-y']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/in a circle: shop → db → shop\..*shop\/role.yaml:3.*db\/role.yaml:2/s);
  expect(stderr).toMatch(/requires the role cache, and no host has that\..*shop\/role.yaml:4/s);
  expect(stderr).toContain('Did you mean "mail"?');
});
