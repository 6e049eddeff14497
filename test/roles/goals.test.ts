import { describe, expect, it } from 'vitest';
import { digestOf } from '../../core/contents.ts';
import { Unobserved } from '../../core/state.ts';
import { contentOf, declare, goalsOf, loadRole, outlookOn, refusals } from './support.ts';

describe('goals', () => {
  it('reads shorthands, fields, inputs, lists of goals and operators', async () => {
    const site = await loadRole(`
state:
  account:
    ada: present
    bob: absent
    eve:
      - {uid: {$min: 1000, $not: 1001}, priority: 5}
      - {teams: {$with: [a], $without: [b]}, version: {$in: ["1", null]}}
  job:
    seed: {run: echo hi}`);
    expect(declare(site).goals).toMatchObject([
      { key: 'ada', fields: { exists: true }, inputs: {}, role: 'test', priority: 0, source: { line: 4 } },
      { key: 'bob', fields: { exists: false } },
      {
        key: 'eve',
        fields: { exists: true, uid: { $min: 1000, $not: 1001 } },
        priority: 5,
        fieldSources: { uid: { line: 7 } },
      },
      { key: 'eve', fields: { teams: { $with: ['a'], $without: ['b'] }, version: { $in: ['1', null] } } },
      { key: 'seed', fields: { exists: true }, inputs: { run: 'echo hi' } },
    ]);
  });

  it('renders keys and values, keeps the type of a lone expression, and drops omit', async () => {
    const site = await loadRole(`
defaults:
  people: [{name: ada, uid: 7}, {name: bob}]
  spec: {teams: [x]}
state:
  account:
    "{{ item.name }}": {for_each: people, uid: "{{ item.uid | default(omit) }}"}
    gone: "{{ 'present' if false else 'absent' }}"
    whole: "{{ spec }}"
    skipped: "{{ omit }}"`);
    expect(declare(site).goals.map(({ key, fields }) => [key, fields])).toEqual([
      ['ada', { exists: true, uid: 7 }],
      ['bob', { exists: true }],
      ['gone', { exists: false }],
      ['whole', { exists: true, teams: ['x'] }],
    ]);
  });

  it('tests `when` for each item, and lets it guard for_each', async () => {
    const site = await loadRole(`
state:
  account:
    "n{{ item }}": {for_each: [1, 2, 3], when: [item > 1, "{{ item < 3 }}"]}
    "m{{ item }}": {for_each: missing, when: missing is defined}
    "{{ missing }}": {when: missing is defined}
    debian: {when: "facts.os == 'debian'"}
    alpine: {when: "facts.os == 'alpine'"}`);
    expect(Object.keys(goalsOf(site))).toEqual(['account:n2', 'account:debian']);
  });

  it('refuses text that spells false as a condition', async () => {
    const site = loadRole('\nstate: {account: {a: {when: flag}}}', {}, { extraVars: ['flag=false'] });
    expect(await refusals(site)).toEqual([expect.stringContaining('| bool')]);
  });

  it('never renders an item or an argument twice', async () => {
    const site = await loadRole(`
params: {braces: {default: !unsafe "{{ a }}"}}
state:
  account:
    a: {for_each: [!unsafe "{{ b }}"], version: "{{ item }}{{ braces }}"}`);
    expect(goalsOf(site)['account:a']?.fields.version).toBe('{{ b }}{{ a }}');
  });

  it('gives a goal its canonical form, and keeps the written key', async () => {
    const site = await loadRole('\nstate: {doc: {/srv/: {mode: "750"}}}');
    expect(goalsOf(site)['doc:/srv']).toMatchObject({ label: '/srv/', fields: { mode: '0750' } });
  });
});

describe('an abstract system', () => {
  it("takes its canonical form from the host's implementation", async () => {
    const site = await loadRole('\nstate: {unit: {a: present, b: {requires: ["unit:a.unit"]}}}');
    expect(goalsOf(site)['unit:b.unit']?.requires).toEqual([{ system: 'unit', key: 'a.unit' }]);
    expect(await refusals(loadRole('\nstate: {unit: {b: {requires: ["unit:c"]}}}'))).toHaveLength(1);
  });
});

describe('contents', () => {
  it('holds text and templates in memory, and a source by its path', async () => {
    const binary = Buffer.from([0, 255, 1]);
    const site = await loadRole(
      `
params: {port: {default: 80}}
state:
  doc:
    /a: {content: "on {{ inventory_hostname }}\\0"}
    /b: {template: b.j2}
    /c: {source: c.bin}
    /d: {source: beside.txt}`,
      { 'templates/b.j2': 'port {{ port }}\n', 'files/c.bin': binary, 'beside.txt': '{{ as_is }}' },
    );
    const { 'doc:/a': a, 'doc:/b': b, 'doc:/c': c, 'doc:/d': d } = goalsOf(site);
    expect(contentOf(site, a?.fields.content)).toBe('on localhost\0');
    expect(contentOf(site, b?.fields.content)).toBe('port 80\n');
    expect(b?.inputs).toEqual({});
    expect(c?.fields.content).toBe(digestOf(binary));
    expect(site.contents.get(digestOf(binary))).toEqual({ path: `${site.root}/files/c.bin`, size: 3 });
    expect(d?.fields.content).toBe(digestOf('{{ as_is }}'));
  });

  it('writes a template that is one expression as text', async () => {
    const site = await loadRole('\nstate: {doc: {/a: {template: a.j2}}}', { 'a.j2': '{{ [1, true] }}' });
    expect(contentOf(site, goalsOf(site)['doc:/a']?.fields.content)).toBe('[1, True]');
  });
});

describe('on_revoke', () => {
  it('is kept, or normalised like a goal', async () => {
    const site = await loadRole(`
state:
  doc:
    /a: {on_revoke: keep}
    /b: {on_revoke: absent}
    /c: {content: new, on_revoke: {content: old, mode: "600"}}
    /d: {on_revoke: "{{ 'keep' }}"}
  entry:
    e: {text: a, on_revoke: {note: left}}`);
    expect(declare(site).goals.map(({ onRevoke }) => onRevoke)).toEqual([
      'keep',
      { exists: false },
      { exists: true, content: digestOf('old'), mode: '0600' },
      'keep',
      { exists: true, note: 'left' },
    ]);
    expect(contentOf(site, digestOf('old'))).toBe('old');
  });
});

describe('requires and watch', () => {
  it('resolves written keys and globs, and drops what is switched off', async () => {
    const site = await loadRole(`
state:
  doc: {/etc/a/: present, /etc/b: present, /off/: {when: false}}
  entry: {my entry: {text: a}}
  account: {"u{{ item }}": {for_each: []}}
  job:
    one:
      requires: ["doc:/etc/*", "entry:my entry", "doc:/off", "account:*", "account:u1", "job:*"]
      watch: ["entry:my*", "doc:/etc/a/", "doc:/undeclared/"]
    two: {requires: "doc:/etc/b/"}`);
    const { 'job:one': one, 'job:two': two } = goalsOf(site);
    expect(one?.requires.map(({ key }) => key)).toEqual(['/etc/a', '/etc/b', '61', 'two']);
    expect(one?.fields.watch).toEqual(['entry:my*', 'entry:61', 'doc:/etc/a', 'doc:/undeclared']);
    expect(two?.requires).toEqual([{ system: 'doc', key: '/etc/b' }]);
  });
});

describe('scripts', () => {
  it('passes params under env, renders an argument vector, and leaves foreign braces alone', async () => {
    const site = await loadRole(`
params: {port: {default: 80}, names: {default: [a]}}
state:
  job:
    a: {run: "docker inspect -f '{{.Id}} {{range .Mounts}}{{json .}}{{end}}' \${#port}", env: {port: "81"}}
    b: {run: [serve, "{{ port }}x", "{{ omit }}"]}
checks:
  short: test -n "$port"
  long: {run: [curl, "{{ port }}"], env: {A: "{{ port + 1 }}"}, user: www, cwd: /srv, timeout: 1m, within: 10s}
always:
  stays: .account.a.uid == $port
login: {port: "{{ port }}", user: ops}`);
    const { goals, checks, invariants, login } = declare(site);
    const env = { port: '80', names: '["a"]' };
    expect(goals.map(({ inputs }) => inputs)).toEqual([
      { run: expect.stringContaining('{{range .Mounts}}'), env: { ...env, port: '81' } },
      { run: ['serve', '80x'], env },
    ]);
    expect(checks).toMatchObject([
      { name: 'short', script: { text: 'test -n "$port"', env }, within: 0 },
      { script: { args: ['curl', '80'], env: { ...env, A: '81' }, user: 'www', cwd: '/srv', timeout: 60 }, within: 10 },
    ]);
    expect(invariants).toMatchObject([{ name: 'stays', variables: { port: 80 }, role: 'test' }]);
    expect(login).toEqual({ port: 80, user: 'ops' });
  });
});

describe("the host's state", () => {
  const role = `
state:
  doc:
    /a: {mode: "644", content: "uid {{ query('.account.ada.uid') + 1 }}"}
    /b: {owner: "{{ query('.account.bob.version') }}"}
    /c: {when: "facts.os == 'debian'"}`;

  it('asks for all that is needed at once', async () => {
    const site = await loadRole(role);
    const needs = ['ada', 'bob', 'self'].map((key) => ({ key }));
    expect(() => site.declare('localhost', outlookOn(site))).toThrow(Unobserved);
    expect(() => site.declare('localhost', outlookOn(site))).toThrow(
      expect.objectContaining({ needs: needs.map((need) => expect.objectContaining(need)) }),
    );
  });

  it('notes what a goal read, and renders it afresh each time', async () => {
    const site = await loadRole(role);
    for (const uid of [1, 2]) {
      const goal = goalsOf(site, 'localhost', { 'account:ada': { exists: true, uid } })['doc:/a'];
      expect(goal?.reads).toEqual([{ system: 'account', key: 'ada' }]);
      expect(contentOf(site, goal?.fields.content)).toBe(`uid ${uid + 1}`);
    }
  });

  it('hands on a goal that fails after reading, with what could be rendered', async () => {
    const { 'doc:/a': a, 'doc:/b': b } = goalsOf(await loadRole(role));
    expect(a).toMatchObject({ fields: { exists: true, mode: '0644' }, unrendered: [{ sources: [{ line: 4 }] }] });
    expect(b).toMatchObject({ reads: [{ system: 'account', key: 'bob' }], unrendered: [{ kind: 'invalid_value' }] });
  });

  it('takes a failure after reading only facts for an error', async () => {
    const site = await loadRole('\nstate: {doc: {/a: {owner: "{{ facts.os + 1 }}"}}}');
    expect(await refusals(() => declare(site))).toHaveLength(1);
  });

  it.each([{}, { 'account:ada': { exists: true } }])('refuses a `when` that would flap, on or off', async (world) => {
    const site = await loadRole(`
state:
  account:
    ada: {when: "not query('.account.ada.exists')"}
    bob: {when: "not query('.account.eve.exists')"}`);
    expect(await refusals(() => declare(site, 'localhost', world))).toEqual([
      expect.stringMatching(/^role.yaml:4 .*account:ada.*flap/),
    ]);
  });
});
