import { chmodSync, chownSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { conforms } from '../../core/schema/index.ts';
import { Unknown } from '../../core/state.ts';
import { initProject } from '../../project/init.ts';
import { loadProject } from '../../project/load.ts';
import { toJson } from '../../project/values.ts';
import { parseYaml } from '../../project/yaml/index.ts';
import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { builtInSystems } from '../../systems/index.ts';
import { declare, folderWith, goalsOf, load, loadRole, refusals, SYSTEMS } from './support.ts';

describe('a project', () => {
  it('is found from a folder below it', async () => {
    const root = folderWith({
      'ordain.yaml': 'name: acme\ninventory: [inv/a.ini, inv/b.ini]\nprune: true\nhistory: {keep: 5}',
      'inv/a.ini': 'a ansible_port="{{ 20 + 2 }}"',
      'inv/b.ini': 'b',
      'deep/er/.keep': '',
    });
    const site = await loadProject({ cwd: join(root, 'deep/er') }, SYSTEMS);
    expect(site).toMatchObject({
      owner: 'project:acme',
      root,
      prune: true,
      history: { keep: 5, days: 90 },
      hosts: ['a', 'b'],
    });
    expect(site.target('a')).toMatchObject({ channel: 'ssh', port: 22 });
  });

  it.runIf(process.getuid?.() === 0)('is not one that another user left in a shared folder', async () => {
    const shared = folderWith({ 'ordain.yaml': 'name: planted', 'mine/.keep': '' });
    chmodSync(shared, 0o1777);
    chownSync(join(shared, 'ordain.yaml'), 12_345, 12_345);
    expect((await loadProject({ cwd: join(shared, 'mine'), withoutRoles: true }, SYSTEMS)).owner).toBe('none');
  });

  it('takes its inventory from the flags, ordain.yaml or ansible.cfg, in that order', async () => {
    const files = { 'ansible.cfg': '[defaults]\ninventory = c', a: 'a', b: 'b', c: 'c' };
    const named = { ...files, 'ordain.yaml': 'name: x\ninventory: b' };
    const sites = [
      await load(named, { inventory: ['a'] }),
      await load(named),
      await load({ ...files, 'ordain.yaml': 'name: x' }),
    ];
    expect(sites.map(({ hosts }) => hosts)).toEqual([['a'], ['b'], ['c']]);
  });

  it('reports every fault of ordain.yaml', async () => {
    expect(await refusals(load({ 'ordain.yaml': 'name: 1.10\ninventroy: x\nprune: yes' }))).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^ordain.yaml:1 .*name: "1.10"/),
        expect.stringMatching(/^ordain.yaml:2 .*Did you mean "inventory"/),
        expect.stringMatching(/^ordain.yaml:3 .*Write true/),
      ]),
    );
  });

  it('points to init where roles/ has no ordain.yaml, unless no role is needed', async () => {
    const files = { 'roles/web/tasks/main.yml': '', 'systems/rack.yml': '- not ours', 'hosts.ini': 'a' };
    expect(await refusals(load(files, { inventory: ['hosts.ini'] }))).toEqual([expect.stringContaining('ordain init')]);
    const site = await load(files, { inventory: ['hosts.ini'], withoutRoles: true });
    expect(declare(site, 'a').goals).toEqual([]);
  });

  it("tells who is assigned what when the role's files are gone", async () => {
    const files = { 'ordain.yaml': 'name: x', 'group_vars/all.yml': 'ordain_roles:\n  off: false\n  gone/a: {}' };
    const site = await load(files, { withoutRoles: true });
    expect(site.assignments('localhost')).toMatchObject([{ id: 'gone/a', name: 'gone', assignedAt: [{ line: 3 }] }]);
    expect(await refusals(() => declare(site))).toEqual([expect.stringContaining('no role "gone"')]);
  });

  it.each([
    ['CRLF and a BOM', (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('reads a role with %s', async (_, save) => {
    const text = 'name: a\nstate:\n  job:\n    a:\n      run: |\n        one\n        two\n';
    const site = await load({ 'role.yaml': save(text) }, { roleFile: 'role.yaml' });
    expect(goalsOf(site)['job:a']?.inputs.run).toBe('one\ntwo\n');
  });
});

describe("users' systems", () => {
  const yaml = (name: string): string => `system: ${name}\nobserve: echo {}\nstate: {properties: {n: {type: integer}}}`;

  it('are read from the project, from its roles, and from beside a role file', async () => {
    const site = await load(
      {
        'ordain.yaml': 'name: x',
        'systems/a.yaml': yaml('a'),
        'roles/r/role.yaml': '{}',
        'roles/r/systems/b.yml': yaml('b'),
        'one/systems/c.yaml': yaml('c'),
        'one/it.yaml': 'name: it\nstate: {a: {k: {n: 1}}, b: {k: {n: 1}}, c: {k: {n: 1}}}',
      },
      { roleFile: 'one/it.yaml' },
    );
    expect(Object.keys(goalsOf(site))).toEqual(['a:k', 'b:k', 'c:k']);
  });

  it('import this copy of ordain from TypeScript, with no node_modules near', async () => {
    const site = await loadRole('\nstate: {shout: {quiet: present}}', {
      'systems/loud.ts': 'export const loud = (text: string): string => text.toUpperCase();',
      'systems/shout.ts': `
import { defineSystem, Unknown, type Declared } from 'ordain';
import { loud } from './loud.ts';
export default defineSystem({
  system: 'shout',
  observe: { script: () => 'true', parse: () => [['k', new Unknown('why')]] },
  normalize: (goal: Declared) => ({ ...goal, key: loud(goal.key) }),
});`,
    });
    expect(Object.keys(goalsOf(site))).toEqual(['shout:QUIET']);
    const observer = site.systems.get('shout')?.definition.observe;
    const parsed =
      typeof observer === 'object' ? [...observer.parse(Buffer.of(), { keys: [], all: true, inputs: () => ({}) })] : [];
    expect(parsed[0]?.[1]).toBeInstanceOf(Unknown);
  });

  it.each([
    ['a.yaml', `${yaml('a')}\nactoins: {}`, /^a.yaml:4 .*Did you mean "actions"/],
    ['a.ts', '\n\nexport default {system: ;', /^a.ts:3 .*cannot be loaded/],
    ['a.ts', '\nthrow new Error("boom");', /^a.ts:2 .*boom/],
    ['a.ts', "import {defineSystem} from 'ordain';\ndefineSystem({system: 'a'});", /^a.ts:2 .*not exported/],
    [
      'a.ts',
      "export default {\n  system: 'a',\n  observe: 'x',\n  actoins: {},\n};",
      /^a.ts:4 .*Did you mean "actions"/,
    ],
  ])('are refused with file and line: %s %j', async (name, text, expected) => {
    expect(await refusals(loadRole('', { [`systems/${name}`]: text }))).toEqual([expect.stringMatching(expected)]);
  });
});

describe('init', () => {
  it('starts a project whose advice works', async () => {
    const root = folderWith({ 'group_vars/.keep': '' });
    const { written, advice } = initProject(root);
    expect(written).toEqual(['ordain.yaml', 'hosts.ini', 'roles/hello/role.yaml']);
    writeFileSync(join(root, 'group_vars/all.yml'), advice.filter((line) => line.startsWith('  ')).join('\n'));
    expect(declare(await loadProject({ cwd: root }, builtInSystems)).goals).toMatchObject([
      { system: 'file', role: 'hello' },
    ]);
    const role = parseYaml(readFileSync(join(root, 'roles/hello/role.yaml'), 'utf8'), 'role', { dialect: 'core' });
    expect(conforms(roleSchema, toJson(role.value))).toBe(true);
  });

  it.each([
    [{ 'inventory.ini': 'a' }, ['a']],
    [{ 'inventory/hosts': 'a', 'inventory/group_vars/all.yml': '' }, ['a']],
    [{ 'inventories/production/hosts': 'p', 'inventories/staging/hosts': 's' }, ['s']],
    [{ 'ansible.cfg': '[defaults]\ninventory = machines', machines: 'm' }, ['m']],
  ])('uses the inventory in %j', async (files, hosts) => {
    const root = folderWith(files);
    expect(initProject(root).written).toEqual(['ordain.yaml', 'roles/hello/role.yaml']);
    expect((await loadProject({ cwd: root }, builtInSystems)).hosts).toEqual(hosts);
  });

  it('overwrites nothing', () => {
    const root = folderWith({ 'ordain.yaml': 'name: mine', 'roles/hello/role.yml': '{}' });
    expect(initProject(root)).toMatchObject({ written: [], kept: ['ordain.yaml', 'roles/hello/role.yml'] });
    expect(readFileSync(join(root, 'ordain.yaml'), 'utf8')).toBe('name: mine');
  });
});
