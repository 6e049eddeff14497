import { expect, test } from 'vitest';
import { heapFits, heapSizes } from '../../project/jinja/heap.ts';
import { scratch } from '../support/cli.ts';
import { CASES, FIXTURES } from './cases.ts';
import { Generator } from './generate.ts';
import { problemOf, SOURCE, Workbench } from './harness.ts';

const bench = (): Workbench => new Workbench(scratch({ ...FIXTURES, 'templates/self.j2': "{% include 'self.j2' %}" }));
const doubling = (start: string, step: string): string =>
  `{% set n = namespace(v=${start}) %}{% for _ in range(99) %}{% set n.v = ${step} %}{% endfor %}{{ n.v }}|`;

test.each([
  ["{{ 'a' * 10 ** 10 }}", /16 MiB/],
  ["{% for i in range(100000) %}{{ 'a' * 1000 }}{% endfor %}", /16 MiB/],
  [doubling("'a'", 'n.v ~ n.v'), /16 MiB/],
  [doubling("'aa'", "n.v | replace('a', n.v)"), /16 MiB|items/],
  [doubling("'a'", "n.v | regex_replace('(.+)', '\\\\1\\\\1')"), /16 MiB/],
  ["{{ '%999999999s' % 1 }}", /16 MiB/],
  ["{{ '{:999999999}'.format(1) }}", /16 MiB/],
  ["{{ ('a\\n' * 1000) | indent(10 ** 6) }}", /16 MiB/],
  ["{{ (['a' * 10 ** 6] * 10 ** 5) | join }}", /16 MiB/],
  ["{{ (['a' * 10 ** 6] * 10 ** 5) | to_json }}", /16 MiB/],
  ['{{ range(10 ** 12) | list }}', /items/],
  ['{{ [1] * 10 ** 9 }}', /items/],
  [doubling('[1]', 'n.v + n.v'), /items/],
  ['{{ range(20) | permutations }}', /items|memory/],
  ['{{ 9 ** (9 ** 9) }}', /digits/],
  [doubling('3', 'n.v * n.v'), /digits/],
  ["{{ '%.999999999f' % 1 }}", /digits/],
  ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', /deeper/],
  ["{% include 'self.j2' %}", /deeper/],
  ["{{ lookup('template', 'case-0.j2') }}", /deeper/],
  ["{% extends 'case-0.j2' %}", /deeper/],
  ['{% set l = [] %}{{ l.append(l) }}{{ l }}|', /deeper/],
  ["{{ ('[' * 100000) | from_json }}", /deeper/],
  [`{{ ${'('.repeat(100_000)}1${')'.repeat(100_000)} }}`, /deeper/],
  ['{% if 1 %}'.repeat(10_000), /deeper/],
  [`{{ 1${' + 1'.repeat(100_000)} }}`, /deeply/],
  ["{{ 'a' | password_hash(rounds=999999999) }}", /rounds/],
  ['{% set r = range(10 ** 6) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}', /5 seconds/],
  ["{{ ('a' * 50 ~ '!') is match('(a+)+$') }}", /regular expression runs past the limit of 5 seconds/],
])('refused at a limit: %#', (template, message) => {
  expect(problemOf(() => bench().text(template)).message).toMatch(message);
});

test.each([
  "{{ ('a' * 16000000) | regex_findall('a') }}",
  "{{ ('\\x00' * 16000000) | to_json }}",
  "{{ ['\\x00' * 16000000] }}|",
  "{{ ('😀' * 8000000)[1] }}",
  "{{ '%s' * 8000000 % () }}",
  '{{ range(999999) | zip(range(999999)) }}',
  "{% set l = [] %}{% for i in range(10 ** 4) %}{{ l.append(('a' * 10 ** 5 ~ i) | upper) }}{% endfor %}",
])('with little memory, %s is refused before it runs out', (template) => {
  const role = { name: 'big', state: { file: { '/tmp/big': { template: 'big.j2' } } } };
  const folder = scratch({ 'role.yaml': role, 'templates/big.j2': template });
  const run = folder.run(['render', 'role.yaml'], { env: { NODE_OPTIONS: '--max-old-space-size=128' } });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/more memory[\s\S]*big\.j2:1/) });
});

test('what is held counts as memory, and garbage does not', () => {
  const held = [new Array(2 ** 24).fill(0)];
  heapFits(() => false);
  const room = heapSizes().used - 2 ** 25;
  expect(heapFits(({ used }) => used < room)).toBe(false);
  held.pop();
  expect(heapFits(({ used }) => used < room)).toBe(true);
});

test('a result is held to the limits as a whole', () => {
  const { message } = problemOf(() => bench().scope().evaluate("[['a' * 10 ** 6] * 1000] * 1000", SOURCE));
  expect(message).toMatch(/16 MiB/);
});

test('a template cannot reach JavaScript', () => {
  const names = ['constructor', '__proto__', 'prototype', 'toString', 'call', 'valueOf', 'hasOwnProperty'];
  const values = [
    'name',
    'words',
    'nested',
    'port',
    'range',
    'range(1)',
    'namespace()',
    'name.upper',
    'now()',
    'omit',
    'hostvars.web1',
  ];
  const probes = names.flatMap((name) => values.flatMap((value) => [`${value}.${name}`, `${value}['${name}']`]));
  const workbench = bench();
  expect(workbench.text(`{{ [${probes.join(', ')}] | select('defined') | list }}`)).toBe('[]');
  for (const name of names) expect(problemOf(() => workbench.text(`{{ 1 | ${name} }}`)).kind).toBe('unknown_filter');
});

test('damaged templates render or are refused, and never crash', () => {
  const random = new Generator(7);
  const seeds = [...CASES.filter((text) => !/pipe|lines'/.test(text)), ...random.templates(20)];
  const pieces = (text: string): string[] => text.match(/\{[{%#]|[}%#]\}|\w+|./gs) ?? [];
  const scope = bench().scope();
  for (let round = 0; round < Number(process.env.ORDAIN_FUZZ_ROUNDS ?? 5000); round++) {
    const parts = pieces(random.pick(seeds));
    const donor = pieces(random.pick(seeds));
    for (let edits = random.below(3); edits >= 0; edits--) {
      parts.splice(random.below(parts.length), random.below(2), ...(random.below(3) ? [random.pick(donor) ?? ''] : []));
    }
    const template = parts.join('');
    try {
      scope.render(template, () => SOURCE);
    } catch (error) {
      expect(error, template).toMatchObject({
        name: 'InputError',
        problems: [{ sources: expect.arrayContaining([SOURCE]) }],
      });
    }
  }
});
