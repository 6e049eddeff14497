import { describe, expect, test } from 'vitest';
import { compileSystems } from '../../core/compile/index.ts';
import type { Outlook } from '../../core/site.ts';
import { ABSENT, type Resource, Unknown, Unobserved } from '../../core/state.ts';
import { SteadyFacts } from '../../project/scope/facts.ts';
import { RenderError } from '../../project/scope/index.ts';
import { toJson, Unsafe, type Value } from '../../project/values.ts';
import { host } from '../../systems/host/index.ts';
import { type Files, scratch } from '../support/cli.ts';
import { problemOf, SOURCE, thrownBy, Workbench } from './harness.ts';

const HOSTS = `
web:
  hosts:
    web1: {port: 80}
    web2: {port: 81}
    web3: {port: 82}
  vars:
    url: 'http://{{ inventory_hostname }}:{{ port }}'
    address: '{{ ansible_default_ipv4.address }}'
    layered: inventory
    a: '{{ b.c }}'
    b: {c: '{{ a }}'}
    typo: '{{ prot }}'
`;

const app = {
  system: 'app',
  state: { properties: { port: { type: 'integer' }, note: { type: 'string' } } },
  observe: 'true',
  queries: { count: '[.app[]] | length' },
};
// Templates read only the facts; the actions that change them need other systems.
const systems = await compileSystems([{ definition: { ...host, actions: {} } }, { definition: app }]);

type Seen = Record<string, Resource | Unknown | undefined>;

const factsAt = (address: string): Resource => ({ exists: true, hostname: '{{ 6 * 7 }}', default_ipv4: { address } });

function outlook({ own, others = {}, apps }: { own?: Resource; others?: Seen; apps?: Seen }): Outlook {
  return {
    systems,
    view: {
      get: (system, key) => (system === 'host' ? own : apps && (apps[key] ?? ABSENT)),
      keys: () => apps && Object.keys(apps),
    },
    factsOf: (name) => others[name],
  };
}

function bench(files: Files = {}, extraVars: string[] = []): Workbench {
  return new Workbench(scratch({ 'hosts.yml': HOSTS, ...files }), { sources: ['hosts.yml'], extraVars });
}

const json = ({ value }: { value: Value | undefined }): unknown => (value === undefined ? value : toJson(value));

describe('variables', () => {
  test('the first of item, params, -e, the inventory and the defaults wins', () => {
    const defaults = new Map(['layered', 'spare'].map((name) => [name, { value: 'default', source: SOURCE }]));
    const role = { params: new Map<string, Value>(), defaults, directory: '.' };
    expect(json(bench().scope().withRole(role).evaluate('[layered, spare]', SOURCE))).toEqual(['inventory', 'default']);
    const scope = bench({}, ['layered=extra', 'item=extra']).scope();
    expect(json(scope.withRole(role).evaluate('layered', SOURCE))).toBe('extra');
    const withParam = scope.withRole({ ...role, params: new Map([['layered', 'param']]) });
    expect(json(withParam.withItem(1).evaluate('[layered, item]', SOURCE))).toEqual(['param', 1]);
    expect(json(withParam.evaluate('hostvars.web1.spare is defined', SOURCE))).toBe(false);
  });

  test('a lone expression keeps its type, and omit drops its key', () => {
    const value = new Map<string, Value>([
      ['port', '{{ port }}'],
      ['text', '{{ port }} '],
      ['gone', '{{ nope | default(omit) }}'],
      ['list', ['{{ omit }}', '{{ groups.web[1:] }}']],
    ]);
    expect(
      json(
        bench()
          .scope()
          .render(value, () => SOURCE),
      ),
    ).toEqual({ port: 80, text: '80 ', list: [['web2', 'web3']] });
  });

  test("another host's variables are rendered as that host's", () => {
    expect(bench().text("{{ groups.web | map('extract', hostvars, 'url') | join(' ') }}")).toBe(
      'http://web1:80 http://web2:81 http://web3:82',
    );
  });

  test('a change that one render makes to a variable is not seen by the next', () => {
    const workbench = bench();
    expect(workbench.text('{{ groups.web.pop() }}{{ groups.web | length }}')).toBe('web32');
    expect(workbench.text('{{ groups.web | length }}')).toBe('3');
  });

  test('a cycle is named, and default does not hide it', () => {
    expect(problemOf(() => bench().text('{{ a | default(1) }}'))).toMatchObject({
      kind: 'variable_cycle',
      message: 'A variable is defined by itself: a → b.c → a.',
    });
  });

  test('an undefined name is traced from where it is written to where it is used', () => {
    const { message, hint, sources } = problemOf(() => bench().text('one\n{{ typo }}'));
    expect([message, hint]).toEqual(['"prot" is undefined.', 'Did you mean "port"?']);
    expect(sources.map(({ file, line }) => `${file.split('/').at(-1)}:${line}`)).toEqual([
      'hosts.yml:13',
      'case-0.j2:2',
      'role.yaml:7',
    ]);
  });

  test('every string of a value reports its problem at once', () => {
    const error = thrownBy(() =>
      bench()
        .scope()
        .render(['{{ x }}', '{{ 1 + }}'], () => SOURCE),
    );
    expect(error).toMatchObject({ problems: [{ kind: 'undefined_variable' }, { kind: 'template_syntax' }] });
  });
});

describe('facts', () => {
  test.each([
    'ansible_hostname | default(1)',
    'facts.hostname is defined',
    "'hostname' in ansible_facts",
    'address | d(1)',
  ])('%s waits for them', (expression) => {
    const error = thrownBy(() => bench().scope(outlook({})).evaluate(expression, SOURCE));
    expect(error).toMatchObject({ needs: [{ system: 'host', key: 'self' }] });
  });

  test('none are gathered for a template that reads none', () => {
    const scope = bench().scope(outlook({}));
    expect(scope.evaluate("[ansible_port | d(22), hostvars.web2.port, 'url' in hostvars.web3]", SOURCE).reads).toEqual(
      [],
    );
  });

  test('each interface is a fact, but an unset setting gathers none', () => {
    const own = { exists: true, by_interface: { br_lan: { mtu: 1500 } } };
    const expression =
      '[ansible_br_lan.mtu, ansible_facts | list, ansible_eth9 is defined, hostvars.web2.ansible_port | d(22)]';
    expect(json(bench().scope(outlook({ own })).evaluate(expression, SOURCE))).toEqual([1500, ['br_lan'], false, 22]);
  });

  test('the volatile ones stay as they were first seen', () => {
    const steady = new SteadyFacts();
    const seen = (n: number): unknown => {
      const own = { exists: true, memfree_mb: n, memtotal_mb: n };
      return json(
        bench()
          .scope(steady.outlook(outlook({ own })))
          .evaluate('[facts.memfree_mb, facts.memtotal_mb]', SOURCE),
      );
    };
    expect([seen(1), seen(2)]).toEqual([
      [1, 1],
      [1, 2],
    ]);
  });

  test('what a host reports is never evaluated', () => {
    const scope = bench().scope(outlook({ own: factsAt('10.0.0.1') }));
    const { value, reads } = scope.evaluate("lookup('vars', 'ansible_hostname')", SOURCE);
    expect(value).toEqual(new Unsafe('{{ 6 * 7 }}'));
    expect(reads).toEqual([{ system: 'host', key: 'self', field: 'hostname' }]);
    expect(json(scope.withItem(value ?? null).render('{{ item }}!', () => SOURCE))).toBe('{{ 6 * 7 }}!');
  });

  test.each([
    '{% for h in groups.web %}{{ hostvars[h].address }} {% endfor %}',
    "{% for h in groups.web if hostvars[h].ansible_default_ipv4.address != '' %}{{ hostvars[h].address }} {% endfor %}",
    "{{ groups.web | map('extract', hostvars, ['ansible_facts', 'default_ipv4', 'address']) | join(' ') }} ",
    "{% for h in groups.web %}{{ hostvars[h].address | default('none') }} {% endfor %}",
    "{{ hostvars.values() | selectattr('ansible_hostname') | map(attribute='address') | join(' ') }} ",
  ])('all the other hosts are asked for at once: %s', (template) => {
    const workbench = bench();
    const own = factsAt('1');
    const error = thrownBy(() => workbench.text(template, workbench.scope(outlook({ own }))));
    expect(error).toBeInstanceOf(Unobserved);
    expect(error).toMatchObject({ factsOf: ['web2', 'web3'] });
    const others = { web2: factsAt('2'), web3: factsAt('3') };
    expect(workbench.text(template, workbench.scope(outlook({ own, others })))).toBe('1 2 3 ');
  });

  test('a host that cannot be reached is an error, even with a default', () => {
    const scope = bench().scope(outlook({ others: { web2: new Unknown('it is unreachable') } }));
    const { message } = problemOf(() => scope.evaluate('hostvars.web2.address | default(1)', SOURCE));
    expect(message).toBe('The facts of web2 are unknown: it is unreachable.');
  });
});

describe('queries', () => {
  const apps = { a: { exists: true, port: 80, note: '{{ port }}' }, b: { exists: true, port: 81 } };

  test.each([
    ["query('.app.a.note')", '{{ port }}'],
    ["query('.app[].port')", [80, 81]],
    ["query('.app.c.port')", null],
    ["query('app.count') + queries.app.count", 4],
    ["query('.app[$name].port == $port', name='a')", true],
    ["query('[$groups.web[] as $h | $hostvars[$h].port]')", [80, 81, 82]],
    ["query('$inventory.hosts.web2.url')", 'http://web2:81'],
    ["query('vars', 'port')", [80]],
  ])('%s', (expression, expected) => {
    expect(json(bench().scope(outlook({ apps })).evaluate(expression, SOURCE))).toEqual(expected);
  });

  test('unobserved state is asked for, whatever the default', () => {
    const error = thrownBy(() => bench().scope(outlook({})).evaluate("query('.app.a.port') | default(1)", SOURCE));
    expect(error).toMatchObject({ needs: [{ system: 'app', key: 'a' }] });
  });

  test('a failure tells what it had read', () => {
    const error = thrownBy(() => bench().scope(outlook({ apps })).evaluate("query('.app.c.port') + 1", SOURCE));
    expect(error).toBeInstanceOf(RenderError);
    expect(error).toMatchObject({ reads: expect.arrayContaining([{ system: 'app', key: 'c', field: 'port' }]) });
  });
});

describe('within one run', () => {
  test('a command runs once, and chance and time stand still', () => {
    const workbench = bench();
    const expression =
      "[lookup('pipe', 'echo >> calls; wc -l < calls') | int, 10000000000 | random, 10000000000 | random, now().isoformat()]";
    const render = (name: string): unknown => json(workbench.scope(undefined, name).evaluate(expression, SOURCE));
    const first = render('web1');
    expect(render('web1')).toEqual(first);
    expect(new Set(first as unknown[]).size).toBe(4);
    expect(render('web2')).not.toEqual(first);
    expect(workbench.folder.read('calls')).toBe('\n');
  });

  test('no command runs on a guess at facts that are not gathered yet', () => {
    const workbench = bench({ calls: '' });
    const expression = "lookup('pipe', 'echo ' ~ hostvars.web2.address | default('guess') ~ ' >> calls')";
    expect(thrownBy(() => workbench.scope(outlook({})).evaluate(expression, SOURCE))).toBeInstanceOf(Unobserved);
    expect(workbench.folder.read('calls')).toBe('');
  });
});

describe('files', () => {
  test.each([
    ['a BOM', Buffer.from('\ufeff{{ port }}\nb\n')],
    ['CRLF', Buffer.from('{{ port }}\r\nb\r\n')],
    ['UTF-16', Buffer.from('\ufeff{{ port }}\nb\n', 'utf16le')],
  ])('a template with %s', (_, bytes) => {
    expect(json(bench({ 'templates/t.j2': bytes }).scope().renderFile('t.j2', SOURCE))).toBe('80\nb\n');
  });

  test('a misspelt name, and an include that leaves the folders', () => {
    const workbench = bench({ 'templates/site.conf.j2': '' });
    expect(problemOf(() => workbench.scope().renderFile('site.cnof.j2', SOURCE))).toMatchObject({
      hint: 'Did you mean "site.conf.j2"?',
      sources: [SOURCE],
    });
    expect(problemOf(() => workbench.text("{% include '../hosts.yml' %}")).message).toContain('".."');
  });

  test('a syntax error in an included template names that one first', () => {
    const { sources } = problemOf(() => bench({ 'templates/bad.j2': '\n\n{% if %}' }).text("{% include 'bad.j2' %}"));
    expect(sources[0]).toMatchObject({ file: expect.stringMatching(/bad\.j2$/), line: 3, text: '{% if %}' });
  });
});
