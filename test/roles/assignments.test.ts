import { describe, expect, it } from 'vitest';
import type { Site } from '../../core/site.ts';
import { declare, type Files, goalsOf, load, problemsOf, refusals } from './support.ts';

const PROJECT: Files = {
  'ordain.yaml': 'name: acme\ninventory: hosts.ini',
  'hosts.ini': '[web]\nw1\nw2\n[db]\nd1',
  'roles/site/role.yaml': `
params: {port: {type: integer, default: 80}, title: {type: string, default: "at {{ port }}"}}
state: {account: {"site{{ port }}": {version: "{{ title }}"}}}`,
};

const assigning = (roles: string, files: Files = {}): Promise<Site> =>
  load({ ...PROJECT, 'group_vars/all.yml': `ordain_roles: ${roles}`, ...files });

const argsOn = (site: Site, host = 'w1'): Record<string, unknown> =>
  Object.fromEntries(declare(site, host).roles.map(({ id, args }) => [id, args]));

describe('assignments', () => {
  it('add up across groups, merge key by key, and let false opt out', async () => {
    const site = await assigning('{site: {port: 1, title: "{{ overridden }}"}}', {
      'group_vars/web.yml': 'ordain_roles:\n  site/blog:\n  site: {title: "{{ inventory_hostname }}"}',
      'host_vars/w2.yml': 'ordain_roles: {site: {port: 2}, site/blog: false}',
      'host_vars/d1.yml': 'ordain_roles: {site: false}',
    });
    expect(argsOn(site)).toEqual({ site: { port: 1, title: 'w1' }, 'site/blog': { port: 80, title: 'at 80' } });
    expect(argsOn(site, 'w2')).toEqual({ site: { port: 2, title: 'w2' } });
    expect(argsOn(site, 'd1')).toEqual({});
    expect(declare(site, 'w1').roles[0]?.assignedAt.map(({ line }) => line)).toEqual([3, 1]);
  });

  it("give a goal in which nothing is rendered each host's own params and implementation", async () => {
    const site = await assigning('{r: {port: 1}}', {
      'roles/r/role.yaml': 'params: {port: {type: integer}}\nstate: {job: {start: {run: serve}}, unit: {web: present}}',
      'host_vars/w2.yml': 'ordain_roles: {r: {port: 2}}',
    });
    const on = (host: string, os: string): unknown[] => {
      const goals = goalsOf(site, host, { 'host:self': { exists: true, os } });
      return [goals['job:start']?.inputs.env, Object.keys(goals).find((address) => address.startsWith('unit:'))];
    };
    expect([on('w1', 'debian'), on('w2', 'debian'), on('d1', 'other')]).toEqual([
      [{ port: '1' }, 'unit:web.unit'],
      [{ port: '2' }, 'unit:web.unit'],
      [{ port: '1' }, 'unit:web'],
    ]);
  });

  it('let -e outrank the inventory, and let no plain variable set a param', async () => {
    const files = { ...PROJECT, 'group_vars/all.yml': 'title: no\nordain_roles: {site: {port: 1}}' };
    const site = await load(files, {
      extraVars: ['{"ordain_roles": {"site": {"port": 9}}}', 'title=x', '{"ordain_roles": {"site/b": {}}}'],
    });
    expect(goalsOf(site, 'w1')['account:site9']?.fields.version).toBe('at 9');
  });

  it("let a param's default use other params, and the inventory's variable of its own name", async () => {
    const role = (params: string): Files => ({
      'roles/r/role.yaml': `params: ${params}`,
      'group_vars/web.yml': '{a: 5, b: 6}',
    });
    const site = await assigning('{r: "{{ a is defined }}"}', role('{a: {default: "{{ a + b }}"}, b: {default: 1}}'));
    expect(argsOn(site)).toEqual({ r: { a: 6, b: 1 } });
    const early = assigning('{r: {}}', role('{a: {default: "{{ b }}"}, b: {default: "{{ 1 }}"}}'));
    expect(await refusals(early)).toEqual([expect.stringContaining('Move "b" above it')]);
  });

  it('may hang on a template', async () => {
    const site = await assigning(`{site/a: "{{ facts.os == 'debian' }}", site/b: "{{ facts.os == 'alpine' }}"}`);
    expect(Object.keys(argsOn(site))).toEqual(['site/a']);
    expect(site.assignments('w1').map(({ id }) => id)).toEqual(['site/a', 'site/b']);
  });

  it('give a role file its arguments, and nothing else', async () => {
    const files = { ...PROJECT, 'group_vars/web.yml': 'ordain_roles: {site: {port: 1}, other: {}}' };
    const site = await load(files, { roleFile: 'roles/site', limit: 'w1,d1' });
    expect(site).toMatchObject({ owner: 'file:site', hosts: ['w1', 'd1'] });
    expect([argsOn(site), argsOn(site, 'd1')]).toMatchObject([{ site: { port: 1 } }, { site: { port: 80 } }]);
  });

  it.each([
    ['{sit: {}}', 'Did you mean "site"?'],
    ['{site: {prot: 1}}', 'Did you mean "port"?'],
    ['{site: {port: x}}', 'whole number'],
    ['{site: {title: 0644}}', 'cannot be guessed'],
    ['{site: 5}', 'a map of arguments'],
    ['[site]', 'shop: {port: 80}'],
    ['{site/a/b: {}}', 'NAME/INSTANCE'],
  ])('refuse %s', async (roles, expected) => {
    const [only, ...others] = await refusals(assigning(roles));
    expect(only).toMatch(/^all.yml:1 /);
    expect(only).toContain(expected);
    expect(others).toEqual([]);
  });
});

describe('nested roles', () => {
  const including = (roles: Record<string, string>): Files =>
    Object.fromEntries(Object.entries(roles).map(([name, nested]) => [`roles/${name}/role.yaml`, `roles: ${nested}`]));

  it('share an instance where the arguments are the same', async () => {
    const site = await assigning(
      '{a: {}, b: {}, c: {}}',
      including({ a: '{site: {}}', b: '{site: {port: 80}}', c: '{site: {port: 81}, a: {}}' }),
    );
    expect(Object.fromEntries(declare(site, 'w1').roles.map(({ id, includedBy }) => [id, includedBy]))).toEqual({
      a: ['c'],
      b: [],
      c: [],
      site: ['a', 'b'],
      'site@c': ['c'],
    });
    expect(declare(site, 'w1').goals.map(({ role }) => role)).toEqual(['site', 'site@c']);
  });

  it('keep their ids when arguments change, and when other roles come', async () => {
    const before = await assigning('{b: {}}', including({ b: '{site: {port: 1}}' }));
    const after = await assigning(
      '{a: {}, b: {}, site: {}}',
      including({ a: '{site: {port: 3}}', b: '{site: {port: 2}}' }),
    );
    expect([argsOn(before)['site@b'], argsOn(after)['site@b']]).toMatchObject([{ port: 1 }, { port: 2 }]);
  });

  it('stay apart from an assignment with other arguments', async () => {
    const site = await assigning('{site: {port: 1}, a: {}}', including({ a: '{site: {}}' }));
    expect(argsOn(site)).toMatchObject({ site: { port: 1 }, 'site@a': { port: 80 } });
  });

  it("see neither their includer's params nor its defaults", async () => {
    const site = assigning('{outer: {}}', {
      'roles/outer/role.yaml': 'params: {p: {default: 1}}\ndefaults: {d: 2}\nroles: {inner: {sum: "{{ p + d }}"}}',
      'roles/inner/role.yaml': 'params: {sum: {const: 3}}\nstate: {account: {a: {uid: "{{ p }}", version: "{{ d }}"}}}',
    });
    expect((await problemsOf(site)).map(({ kind }) => kind)).toEqual(['undefined_variable', 'undefined_variable']);
  });

  it('report a cycle with each of its lines', async () => {
    const [problem, ...others] = await problemsOf(
      assigning('{a: {}}', including({ a: '{b: {}}', b: '{c: {}}', c: '{a: {}}' })),
    );
    expect(problem?.message).toContain('a → b → c → a');
    expect(problem?.sources).toHaveLength(3);
    expect(others).toEqual([]);
  });

  it('nest to any depth', async () => {
    const chain = Object.fromEntries(
      Array.from({ length: 3000 }, (_, n) => [`r${n}`, n < 2999 ? `{r${n + 1}: {}}` : '{}']),
    );
    const site = await load({ ...PROJECT, 'host_vars/w1.yml': 'ordain_roles: {r0: {}}', ...including(chain) });
    expect(declare(site, 'w1').roles).toHaveLength(3000);
  });

  it('are refused when they multiply without bound', async () => {
    const doubling = Array.from({ length: 40 }, (_, n) => [
      `roles/r${n}/role.yaml`,
      `params: {n: {default: 1}}\nroles: ${n < 39 ? `{r${n + 1}/a: {n: "{{ n * 2 }}"}, r${n + 1}/b: {n: "{{ n * 2 + 1 }}"}}` : '{}'}`,
    ]);
    const site = load({ ...PROJECT, 'host_vars/w1.yml': 'ordain_roles: {r0: {}}', ...Object.fromEntries(doubling) });
    expect(await refusals(site)).toEqual([expect.stringContaining('limit of 10,000 instances')]);
  });
});
