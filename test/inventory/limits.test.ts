import { truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../core/diagnostics.ts';
import { graphLines, listJson } from '../../project/inventory/listing.ts';
import { parseEnvelope } from '../../project/vault/envelope.ts';
import { scratch } from '../support/cli.ts';
import { Dice, generateCase, PYTHON_PIECES, YAML_PIECES } from './generate.ts';
import { loadFrom, sealed } from './support.ts';

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');
const yamlVars = (text: string): Record<string, string> => ({ hosts: 'h', 'group_vars/all.yml': text });

describe('input past a limit is refused within 256 MB', () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=256' };

  test.each([
    ['nested YAML', yamlVars(`a: ${'['.repeat(100_000)}`), '100 levels'],
    ['a nested INI value', { hosts: `h a=${'['.repeat(100_000)}` }, '100 levels'],
    [
      'nesting through aliases',
      yamlVars(`a0: &a0 1\n${lines(200, (i) => `a${i + 1}: &a${i + 1} [*a${i}]`)}`),
      '100 levels',
    ],
    [
      'an alias bomb',
      yamlVars(`a0: &a0 x\n${lines(30, (i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`)}`),
      '2,000,000 values',
    ],
    [
      'a long text, often aliased',
      yamlVars(`a: &a ${'x'.repeat(1e6)}\nb: [${'*a,'.repeat(1000)}]`),
      '2,000,000 values',
    ],
    [
      'a bomb of merge keys',
      yamlVars(`a: &a\n${lines(5000, (i) => `  k${i}: 1`)}\nb: [${'{<<: *a},'.repeat(5000)}]`),
      '2,000,000 values',
    ],
    ['too many items', yamlVars(`a: [${'1,'.repeat(5e6)}]`), '3,000,000 items'],
    ['a huge range', { hosts: 'h[0:99999999999999999999]' }, '100,000 hosts'],
    ['a product of ranges', { hosts: 'h[0:999][0:999][a:z]' }, '100,000 hosts'],
    ['many ranges', { hosts: lines(1000, (i) => `h${i}-[1:90000]`) }, '200,000 hosts'],
    ['one range, again and again', { hosts: lines(1000, (i) => `[g${i}]\nh[1:10000]`) }, '2,000,000 times'],
    ['nested groups', { hosts: `${lines(5000, (i) => `[g${i}:children]\ng${i + 1}`)}\n[g5000]` }, '100 levels'],
  ])('%s', (_, files, limit) => {
    const run = scratch(files).run(['inventory', '-i', 'hosts', '--list'], { env });
    expect(run).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(`limit of ${limit}`) });
  });

  test('a huge file, and one without end', () => {
    const folder = scratch({ hosts: '' });
    truncateSync(folder.path('hosts'), 2 ** 33);
    for (const source of ['hosts', '/dev/zero']) {
      expect(folder.run(['inventory', '-i', source, '--list'], { env }).stderr).toContain('limit of 32 MiB');
    }
  });

  test('a tree that doubles at each level', () => {
    const hosts = `${lines(60, (i) => ['a', 'b'].map((name) => `[${name}${i}:children]\na${i + 1}\nb${i + 1}`).join('\n'))}\n[a60]\n[b60]`;
    expect(scratch({ hosts }).run(['inventory', '-i', 'hosts', '--graph'], { env }).stderr).toContain(
      'limit of 1,000,000 lines',
    );
  });
});

describe('fuzzing gives a result or an InputError', () => {
  const ROUNDS = Number(process.env.ORDAIN_CASES ?? 12) * 40;
  const NOISE = [
    ...PYTHON_PIECES,
    ...YAML_PIECES,
    ...'\n|\n  |\r|\t|\0|\uFEFF|\u2028|&a |*a|<<: |!vault |!unsafe |!!set |? |- |---|~|@|!|&|__proto__|ordain_tags|ordain_merge|ordain_network'.split(
      '|',
    ),
  ];
  const dice = new Dice(Number(process.env.ORDAIN_SEED ?? 1));
  const mutate = (text: string): string =>
    dice
      .some(3, () => dice.below(text.length + 1))
      .reduce((so, at) => so.slice(0, at) + dice.soup(NOISE, 2) + so.slice(at + dice.below(3)), text);
  const survive = (input: unknown, work: () => unknown): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof InputError)) throw new Error(`A crash on ${JSON.stringify(input)}`, { cause: error });
    }
  };

  test('inventories, vars files, ansible.cfg, -e and patterns', { timeout: 120_000 + ROUNDS * 50 }, () => {
    const folder = scratch();
    for (let round = 0; round < ROUNDS; round++) {
      const { files, extraVars, pattern } = generateCase(dice);
      const clean = {
        hosts: files['inv/10-first'] ?? '',
        'group_vars/all.yml':
          'ordain_merge: {l: union}\nl: &l [1, {a: "b"}]\nordain_network: {cidr: "::/0", dns: ["::1"]}\nm: {<<: {k: *l}}\n',
        'ansible.cfg': '[defaults]\nremote_user: a ; b\ninventory_ignore_patterns = a,\n b\n',
      };
      const [name, text] = dice.pick(Object.entries(clean));
      const input = { ...clean, [name]: mutate(text), extraVars: extraVars.map(mutate), pattern: mutate(pattern) };
      folder.write({ ...clean, [name]: input[name as 'hosts'] });
      survive(input, () => loadFrom(folder.dir, { sources: ['h,'], extraVars: input.extraVars }));
      survive(input, () => {
        const inventory = loadFrom(folder.dir);
        survive(input, () => graphLines(inventory, 'all', input.pattern));
        return [...listJson(inventory)];
      });
    }
  });

  test('vault envelopes', () => {
    const vault = sealed('text');
    for (let round = 0; round < ROUNDS; round++) expect(() => parseEnvelope(mutate(vault))).not.toThrow();
  });
});
