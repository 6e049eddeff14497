import { describe, expect, test } from 'vitest';
import { hasAnsible } from '../support/ansible.ts';
import { scratch } from '../support/cli.ts';
import { CASES, FIXTURES } from './cases.ts';
import { Generator } from './generate.ts';
import { problemOf, Workbench } from './harness.ts';

const bench = (): Workbench => new Workbench(scratch(FIXTURES));

test('the cases give the recorded results', async () => {
  const workbench = bench();
  const results = CASES.map(
    (template) => `${JSON.stringify(template)}\n  ${JSON.stringify(workbench.result(template))}\n`,
  );
  await expect(results.join('').replaceAll(workbench.folder.dir, '.')).toMatchFileSnapshot('fixtures/results.txt');
});

describe.skipIf(!hasAnsible)('Ansible agrees', () => {
  test('on the cases', () => {
    expect(bench().differences(CASES)).toEqual([]);
  });

  test('on generated templates', () => {
    const { ORDAIN_FUZZ_SEED: seed = 1, ORDAIN_FUZZ_ROUNDS: rounds = 700 } = process.env;
    expect(bench().differences(new Generator(Number(seed)).templates(Math.ceil(Number(rounds) / 7)))).toEqual([]);
  });
});

test.each([
  [
    '{% for x in numbers %}{% if x == 1 %}{% continue %}{% elif x > 99 %}{% break %}{% endif %}{{ x }}{% endfor %}',
    '30',
  ],
  ['{% do words.clear() %}{{ words }}', '[]'],
  ["{{ partly | combine({'bad': 2}) | to_json }}", '{"good": 1, "bad": 2, "own": 2}'],
  ["{{ words | union(['kiwi', 'fig']) | join(' ') }}", 'pear Apple fig apple kiwi'],
])('beyond Ansible: %s', (template, expected) => {
  expect(bench().text(template)).toBe(expected);
});

// The expected hashes are those of the C library's crypt(3).
test.each([
  ["'sha256', 'saltsalt', rounds=5000", '$5$saltsalt$0IyaXrmV7.sGNS6tirgqHLqX/G.FBvgkYA.lpPdS5sA'],
  ["'md5', 'saltsalt'", '$1$saltsalt$9xy1btjgzLYfb7hivXtC//'],
  ["'bcrypt', 'abcdefghijklmnopqrstuv', rounds=4", '$2b$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW'],
  [
    "'sha512', 'saltsalt', rounds=1000",
    '$6$rounds=1000$saltsalt$LAV5VE5Y7w1d73x1mFNspYWUpazfmwv2SoepNXNKJ/otop/Zok96Hr8Q13LEv0DRY/x8v0/crpIjl8NJSAqXV/',
  ],
])('password_hash(%s)', (args, expected) => {
  expect(bench().text(`{{ 'secret' | password_hash(${args}) }}`)).toBe(expected);
});

test.each([
  ["'10.1.2.3/255.255.255.0' | ansible.utils.ipaddr('subnet')", '10.1.2.0/24'],
  ["'10.1.2.0/24' | ipaddr('address')", ''],
  ["'10.1.2.0/24' | ipaddr(-2)", '10.1.2.254/24'],
  ["['10.0.0.1', 'name', '8.8.8.8', '::1'] | ipv4('private')", "['10.0.0.1']"],
  ["['2A01:4f8:0:0:1:0:0:0/64', 'name'] | ipwrap", "['[2a01:4f8:0:0:1::]/64', 'name']"],
  ["'10.1.2.0/24' | ipsubnet(26, -1)", '10.1.2.192/26'],
  ["'10.1.2.0/24' | nthhost(5) | ipmath(300)", '10.1.3.49'],
])('%s', (expression, expected) => {
  expect(bench().text(`{{ ${expression} }}`)).toBe(expected);
});

test.each([
  ['a\n{{ name | uper }}', 2, 'There is no filter "uper".', 'Did you mean "upper"?'],
  ['{{ people[0].nmae }}', 1, "The dict has no key 'nmae'.", 'Did you mean "name"?'],
  ['{{ [1,\n  prot] }}', 2, '"prot" is undefined.', 'Did you mean "port"?'],
  ['{{ name + port }}', 1, 'Cannot apply "+" to str and int.', expect.stringContaining('"~"')],
  ['\n{% if enabled %}\n\n', 2, 'This "if" is never closed with "endif".', undefined],
  ['{% for x in words %}\n{% endif %}', 2, '"endif" does not belong here.', expect.stringContaining('"for" of line 1')],
  ['#jinja2: trim_blocks: False\n{{ a b }}', 2, 'Expected the end of the tag, but found "b".', undefined],
  ['{{ play_hosts }}', 1, '"play_hosts" is undefined.', expect.stringContaining('groups')],
  ['{{ nested.items }}|', 1, '"items" is a function, which cannot be printed.', expect.stringContaining("['items']")],
  ["{{ lookup('dig', name) }}", 1, "The lookup 'dig' is not supported.", expect.any(String)],
])('%j is refused with its line', (template, line, message, hint) => {
  const problem = problemOf(() => bench().text(template));
  expect([problem.sources[0]?.line, problem.message, problem.hint]).toEqual([line, message, hint]);
});
