import { describe, expect, test } from 'vitest';
import { InputError } from '../../core/diagnostics.ts';
import { graphLines, listJson } from '../../project/inventory/listing.ts';
import { hasAnsible } from '../support/ansible.ts';
import { scratch } from '../support/cli.ts';
import { Dice, generateCase, PYTHON_PIECES, YAML_PIECES } from './generate.ts';
import { askAnsible, loadFrom, parseExact } from './support.ts';

/** `ORDAIN_CASES=500 ORDAIN_SEED=7` makes a longer run. */
const CASES = Number(process.env.ORDAIN_CASES ?? 12);
const SEED = Number(process.env.ORDAIN_SEED ?? 1);

function expectSameListing(name: string, text: string): void {
  const { dir } = scratch({ [name]: text });
  const [answer] = askAnsible([{ cwd: dir, args: ['-i', name, '--list'] }]);
  expect(answer?.ok, answer?.stderr).toBe(true);
  expect(parseExact([...listJson(loadFrom(dir, { sources: [name] }))].join(''))).toEqual(
    parseExact(answer?.stdout ?? ''),
  );
}

describe.skipIf(!hasAnsible)('against ansible-inventory', { timeout: 120_000 + CASES * 3000 }, () => {
  test('generated inventories give the same --list, --graph and -l', () => {
    const cases = Array.from({ length: CASES }, (_, index) => {
      const generated = generateCase(new Dice(SEED * 100_000 + index));
      return { ...generated, cwd: scratch(generated.files).dir };
    });
    const answers = askAnsible(
      cases.flatMap(({ cwd, sources, extraVars, pattern }) => {
        const common = [
          ...sources.flatMap((source) => ['-i', source]),
          ...extraVars.flatMap((each) => ['-e', each]),
          '--playbook-dir',
          '.',
        ];
        return [['--list'], ['--graph'], ['--list', '-l', pattern]].map((args) => ({
          cwd,
          args: [...common, ...args],
        }));
      }),
    );
    for (const [index, { cwd, pattern, ...options }] of cases.entries()) {
      const [list, graph, limited] = answers.slice(index * 3);
      const inventory = loadFrom(cwd, options);
      expect(list?.ok, list?.stderr).toBe(true);
      expect(parseExact([...listJson(inventory)].join('')), `case ${index}`).toEqual(parseExact(list?.stdout ?? ''));
      expect(`${graphLines(inventory, 'all').join('\n')}\n`).toBe(graph?.stdout);
      const ours = (): unknown => parseExact([...listJson(inventory, pattern)].join(''));
      // Among grandchildren, Ansible's order of hosts varies from run to run, so positions are not compared.
      if (!limited?.ok || limited.stderr.includes('Could not match')) expect(ours, pattern).toThrow(InputError);
      else if (!/all\[/.test(pattern)) expect(ours(), pattern).toEqual(parseExact(limited.stdout));
    }
  });

  test('INI values have the same types', () => {
    const dice = new Dice(SEED);
    // Python fails outright on a set that holds a list or a map, and orders other sets by hash.
    const values = Array.from({ length: CASES * 100 }, () => dice.soup(PYTHON_PIECES, 5)).filter(
      (text) => !/\{(?!\{ x|'k': 1)(?<!\{\{)/.test(text),
    );
    expectSameListing(
      'hosts',
      `h\n[all:vars]\n${[...new Set(values)]
        .map((text, index) => `${Buffer.from(text).toString('hex')}_${index} = ${text}`)
        .join('\n')
        .replace(/^/gm, 'v')}`,
    );
  });

  test('host lines split into the same words', () => {
    const dice = new Dice(SEED);
    const pieces = [
      'a',
      '1',
      '"b c"',
      "'d \"e'",
      '\\ x',
      '\\"',
      '"\\""',
      '"\\n"',
      "'\\'",
      '""',
      '=',
      '#',
      '"#"',
      ';',
      ' k=',
      '\tj=',
    ];
    expectSameListing(
      'hosts.ini',
      Array.from({ length: CASES * 20 }, (_, index) => `h${index} v=${dice.soup(pieces, 6)}\n`).join(''),
    );
  });

  test('YAML scalars have the same types', () => {
    const dice = new Dice(SEED);
    const values = Array.from({ length: CASES * 100 }, () => dice.soup(YAML_PIECES, 5)).filter(
      (text) => !/^-$|:$|^[-+]?0[bx]_+$/.test(text),
    );
    const dates = [
      '2024-01-15',
      '2024-1-5',
      '2024-1-5 1:02:03',
      '2024-01-15t10:20:30.5 -5',
      '2024-01-15 10:20:30.000+01:30',
    ];
    const tagged = [
      '!unsafe 1',
      '!unsafe "1"',
      '!unsafe [a, {b: c}]',
      '!!float 1',
      '!!int "7"',
      '!!str yes',
      '!!bool "Yes"',
    ];
    const lines = [...values, ...dates, ...tagged].map((text) => `      ${JSON.stringify(`v ${text}`)}: ${text}\n`);
    expectSameListing('hosts.yml', `all:\n  hosts:\n    h:\n${[...new Set(lines)].join('')}`);
  });
});
