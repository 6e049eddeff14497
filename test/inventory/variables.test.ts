import { describe, expect, test } from 'vitest';
import { Secrets } from '../../core/secrets.ts';
import type { LoadedInventory } from '../../project/inventory/index.ts';
import { hostJson } from '../../project/inventory/listing.ts';
import { whyVariable } from '../../project/inventory/why.ts';
import { createScope } from '../../project/scope/index.ts';
import { toJson } from '../../project/values.ts';
import { complaints, inline, load, sealed, varsOf } from './support.ts';

function rendered(inventory: LoadedInventory, name: string): unknown {
  const [host] = inventory.select();
  if (!host) throw new Error('There is no host.');
  return toJson(createScope({ host, inventory, secrets: new Secrets(), root: '.' }).variable(name)?.value ?? null);
}

test('every level of precedence, from the winner down', () => {
  const files = {
    'inv/hosts': '[child]\nh x=8\n[parent:children]\nchild\n[child:vars]\nx=3\n[parent:vars]\nx=2\n[all:vars]\nx=1',
    'inv/group_vars/all.yml': 'x: 4',
    'group_vars/all.yml': 'x: 5',
    'inv/group_vars/child.yml': 'x: 6',
    'group_vars/parent.yml': 'x: 7',
    'inv/host_vars/h.yml': 'x: 9',
    'host_vars/h/main.yml': 'y: 0\nx: 10',
  };
  const [origin] = whyVariable(load(files, { sources: ['inv/hosts'], extraVars: ['{x: 11}'] }), 'x');
  expect(origin?.definitions.map(({ value }) => Number(value))).toEqual([11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
  expect(origin?.definitions.slice(0, 2)).toMatchObject([
    { outcome: 'won', level: '-e' },
    { outcome: 'overridden', level: 'host h', source: { line: 2 } },
  ]);
});

describe('merge policies', () => {
  const withPolicy = (policy: string, all: string, web: string): LoadedInventory =>
    load({
      hosts: '[web]\nh',
      'group_vars/all.yml': `ordain_merge: {x: ${policy}}\nmore: [b, c]\nb: b\nx: ${all}`,
      'group_vars/web.yml': `ordain_merge: {}\nx: ${web}`,
    });

  test.each([
    ['replace', '[a]', '[b]', ['b']],
    ['append', '[a, b]', '[b]', ['a', 'b', 'b']],
    ['append', '[a]', 'null', null],
    ['append', '[a]', '"{{ more }}"', ['a', 'b', 'c']],
    ['union', '[{k: 1, j: 2}, b]', '[{j: 2, k: 1}, c]', [{ k: 1, j: 2 }, 'b', 'c']],
    ['union', '[b]', '["{{ b }}", c]', ['b', 'c']],
    ['deep', '{m: {a: 1, l: [1]}, n: 1}', '{m: {b: "{{ b }}", l: [2]}}', { m: { a: 1, b: 'b', l: [2] }, n: 1 }],
    ['deep', `"{{ {'a': 1} }}"`, '{b: 2}', { a: 1, b: 2 }],
  ])('%s of %s and %s', (policy, all, web, result) => {
    expect(rendered(withPolicy(policy, all, web), 'x')).toEqual(result);
  });

  test('--why marks each part', () => {
    const [origin] = whyVariable(withPolicy('append', '[a]', '[b]'), 'x');
    expect(origin).toMatchObject({ value: '["a", "b"]', definitions: [{ outcome: 'merged' }, { outcome: 'merged' }] });
  });

  test('a wrong policy or type is refused at its line', () => {
    expect(complaints(() => varsOf(withPolicy('apend', '[]', '[]'), 'h'))[0]).toMatch(
      /all.yml:1 .*Did you mean "append"/,
    );
    expect(complaints(() => varsOf(withPolicy('union', '[]', 'a'), 'h'))[0]).toMatch(/web.yml:2 .*must be a list/);
    expect(complaints(() => rendered(withPolicy('union', '[]', '"{{ b }}"'), 'x'))[0]).toMatch(
      /web.yml:2 .*must be a list/,
    );
  });

  test('what comes from a vault stays secret, and the rest does not become so', () => {
    const inventory = load({
      hosts: 'h',
      'group_vars/all.yml': 'ordain_merge: {x: union}\nx: [open]',
      'host_vars/h.yml': sealed('x: [hunter2]'),
    });
    expect(JSON.parse(hostJson(inventory, 'h')).x).toEqual(['open', '********']);
    expect(rendered(inventory, 'x')).toEqual(['open', 'hunter2']);
  });

  test("Ansible's hash_behaviour is honoured", () => {
    const files = {
      'ansible.cfg': '[defaults]\nhash_behaviour=merge',
      hosts: `h x="{'a': 1}"`,
      'group_vars/all': 'x: {b: 2}',
    };
    expect(varsOf(load(files), 'h')).toEqual({ x: { a: 1, b: 2 } });
  });
});

describe('tags', () => {
  test('put a host in groups, whose variables and patterns then apply', () => {
    const inventory = load({
      hosts: 'a ordain_tags=web,new\nb\nc\n[web]\n[prod:children]\nweb',
      'host_vars/b.yml': 'ordain_tags: [new]',
      'group_vars/prod.yml': 'x: 1',
    });
    expect(Object.fromEntries(inventory.groups())).toMatchObject({ prod: ['a'], new: ['a', 'b'], ungrouped: ['c'] });
    expect(inventory.host('a')?.groupNames()).toEqual(['new', 'prod', 'web']);
    expect(varsOf(inventory, 'a').x).toBe(1);
  });

  test.each([
    [{ 'group_vars/all.yml': 'ordain_tags: [web]' }],
    [{ 'host_vars/h.yml': sealed('ordain_tags: [web]') }],
    [{ 'host_vars/h.yml': 'ordain_tags: ["{{ role }}"]' }],
  ])('that cannot take effect are refused (%#)', (files) => {
    expect(complaints(() => varsOf(load({ hosts: 'h', ...files }), 'h'))[0]).toMatch(/yml:1 ordain_tags/);
  });
});

describe('organization, site and network', () => {
  const hosts = '[ams]\nh\n[lan]\nh\n[storage]\nh\n[eu:children]\nams\n[fra]\n';

  test('a host sees its places, and an inner one inherits', () => {
    const inventory = load({
      hosts,
      'group_vars/all.yml': `domain: example.com\nordain_organization:\n  name: Acme\n  domain: "{{ domain }}"\n  contact: ${inline('ada')}`,
      'group_vars/eu.yml': 'ordain_site: {name: Europe, timezone: CET, data: {a: 1}}',
      'group_vars/ams.yml': 'ordain_site: {data: {b: 2}}',
      'group_vars/lan.yml': 'ordain_network: {cidr: 192.0.2.0/24, gateway: 192.0.2.1}',
      'group_vars/storage.yml': 'ordain_network: {vlan: "{{ 2 + 2 }}"}',
    });
    expect(rendered(inventory, 'organization')).toEqual({ name: 'Acme', domain: 'example.com', contact: 'ada' });
    expect(rendered(inventory, 'site')).toEqual({ name: 'ams', timezone: 'CET', data: { a: 1, b: 2 } });
    expect(rendered(inventory, 'network')).toEqual({ name: 'storage', vlan: 4 });
    expect(Object.keys(rendered(inventory, 'networks') as object)).toEqual(['lan', 'storage']);
  });

  test.each([
    [{ 'group_vars/ams.yml': 'ordain_site:\n  timezon: CET' }, /ams.yml:2 .*Did you mean "timezone"/],
    [{ 'group_vars/lan.yml': 'ordain_network:\n  vlan: 5000' }, /lan.yml:2 .*4094/],
    [{ 'group_vars/lan.yml': 'ordain_network:\n  cidr: 192.0.2.0/24\n  gateway: 198.51.100.1' }, /lan.yml:3 .*outside/],
    [
      { 'group_vars/lan.yml': 'ordain_site: {}', 'group_vars/ams.yml': 'ordain_site:' },
      /more than one site: lan and ams/,
    ],
    [{ 'host_vars/h.yml': 'ordain_site: {}' }, /h.yml:1 .*describes a group/],
    [{ 'group_vars/ams.yml': 'ordain_site: {}\nsite: old' }, /ams.yml:2 .*Rename/],
  ])('bad data is refused (%#)', (files, message) => {
    expect(
      complaints(() =>
        load({ hosts, ...files })
          .host('h')
          ?.magicVariables(),
      )[0],
    ).toMatch(message);
  });
});
