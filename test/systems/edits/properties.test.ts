import fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { expect, test } from 'vitest';
import type { Json } from '../../../core/json.ts';
import type { Fields } from '../../../core/state.ts';
import { Claims, type Wish } from './claims.ts';
import { authorizedKey, block, cron, line, mount, publicKey, setting, sysctl } from './wishes.ts';

const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 400) };
const NAMES = ['a', 'b', 'c', 'd'];
const ABSENT = { exists: false };
const path = '/f';

const names = fc.constantFrom(...NAMES);
const among = (...choices: Fields[]): fc.Arbitrary<Fields> => fc.constantFrom(...choices);
const anchors = among({}, { before: 'BOF' }, { before: '^# note' }, { after: '^b' });

/** With either line ending, and with or without the last. */
function saved(lines: fc.Arbitrary<string[]>): fc.Arbitrary<string | undefined> {
  const file = fc.tuple(lines, fc.constantFrom('\n', '\r\n'), fc.boolean()).map(([texts, ending, isEnded]) => {
    const text = texts.join('\n') + (isEnded ? '\n' : '');
    return text.replaceAll('\n', ending);
  });
  return fc.option(file, { nil: undefined, freq: 8 });
}

const repeating = (...texts: string[]): fc.Arbitrary<string[]> => fc.array(fc.constantFrom(...texts), { maxLength: 9 });
const distinct = (...texts: string[]): fc.Arbitrary<string[]> => fc.shuffledSubarray(texts);

function wishes(make: (name: string, fields: Fields) => Wish, ...parts: fc.Arbitrary<Fields>[]): fc.Arbitrary<Wish> {
  return fc.tuple(names, ...parts).map(([name, ...fields]) => make(name, Object.assign({}, ...fields)));
}

const lineWishes = wishes(
  (name, fields) => line(name, { path, match: `^${name}=`, line: `${name}=new`, ...fields }),
  among({}, ABSENT),
  anchors,
);
const blockWishes = wishes(
  (name, fields) => block(name, { path, ...fields }),
  among({ block: 'one' }, { block: '{\n\n}\n' }, { block: '' }, ABSENT),
  anchors,
);
const flatWishes = (given: Fields, section: string): fc.Arbitrary<Wish> =>
  wishes(
    (name, fields) => setting(name, { path, ...given, ...fields }),
    among({ value: 'new' }, { value: ['x', 'y'] }, { value: '' }, ABSENT),
    among({}, { section: `${section}s` }, { section: `${section}t` }),
  );

const leaves = fc.constantFrom<Json>(1, 'text', 'no', 'a: b # c', 'two\nlines\n', null, [], {}, [1, { a: 2 }], {
  e: 1,
});
const mappings = fc.record({ a: leaves, b: leaves }, { requiredKeys: [] });
const trees = fc.record(
  { a: leaves, s: mappings, b: leaves, t: fc.record({ u: mappings }), c: leaves },
  { requiredKeys: [] },
);
const treeWishes = (format: string): fc.Arbitrary<Wish> =>
  fc
    .tuple(
      fc.constantFrom('', 's.', 't.u.'),
      names,
      fc.option(
        leaves.map((value) => ({ value })),
        { nil: ABSENT, freq: 3 },
      ),
    )
    .map(([parent, name, fields]) => setting(parent + name, { path, format, ...fields }));
const yamls = fc
  .tuple(trees, fc.constantFrom(2, 4), fc.constantFrom(-1, 1, 2), fc.boolean())
  .map(([tree, indent, flowLevel, isCommented]) => {
    const text = dump(tree, { indent, flowLevel, noRefs: true });
    return isCommented
      ? `# top\n---\n${text.replace(/^( *)b:/gm, '$1# about b\n$&').replace(/: 1$/gm, ': 1  # one')}`
      : text;
  });

const CASES: [string, fc.Arbitrary<string | undefined>, fc.Arbitrary<Wish>][] = [
  [
    'line',
    saved(repeating('', '# note', 'caf\xe9', ...NAMES.flatMap((name) => [`${name}=0`, `${name}=1`]))),
    lineWishes,
  ],
  [
    'block',
    saved(
      distinct(
        '',
        '# note',
        'b',
        '}',
        '# BEGIN ORDAIN a\n{\n\n}\n# END ORDAIN a',
        '# BEGIN ANSIBLE MANAGED BLOCK b\nold\n# END ANSIBLE MANAGED BLOCK b',
      ),
    ),
    blockWishes,
  ],
  [
    'INI',
    saved(
      distinct(
        '',
        '; note',
        ';a = default',
        '[s]',
        '[t] ; t',
        'a=0',
        'a = 1',
        'b =\n  more\n  lines',
        'c',
        'caf\xe9=1',
      ),
    ),
    flatWishes({ format: 'ini' }, ''),
  ],
  [
    'key value',
    saved(distinct('', '# note', '#a default', 'Match s', 'a 0', 'A\t1', '  b=2', 'c')),
    flatWishes({ path: '/sshd_config' }, 'Match '),
  ],
  [
    'JSON',
    saved(
      fc.tuple(trees, fc.constantFrom('', '  ', '\t')).map(([tree, indent]) => [JSON.stringify(tree, null, indent)]),
    ),
    treeWishes('json'),
  ],
  ['YAML', fc.option(yamls, { nil: undefined, freq: 8 }), treeWishes('yaml')],
  [
    'authorized_key',
    saved(
      distinct(
        '',
        '# note',
        `${publicKey('a')} ada`,
        `from="a,b c" ${publicKey('a')}`,
        `  no-pty  ${publicKey('b')}  two words`,
        'junk',
      ),
    ),
    wishes(
      (name, fields) => authorizedKey(name, { user: 'ada', key: publicKey(name), ...fields }),
      among({}, { options: 'restrict' }, { comment: 'new' }, ABSENT),
    ),
  ],
  [
    'cron',
    saved(
      distinct(
        '',
        '# note',
        'X=0',
        '#Ansible: a\n@daily old',
        '#Ordain: b\n#1 2 * * * old',
        '0  3 * * *\trun c',
        '@reboot other',
      ),
    ),
    fc.oneof(
      wishes(
        (name, fields) => cron(name, { job: `run ${name}`, schedule: '0 3 * * *', ...fields }),
        among({}, { disabled: true }, ABSENT),
      ),
      fc
        .tuple(fc.constantFrom('X', 'Y'), among({ value: 'a b' }, { ...ABSENT, variable: true }))
        .map(([name, fields]) => cron(name, fields)),
    ),
  ],
  [
    'mount',
    saved(
      distinct(
        '',
        '# note',
        'UUID=1\t/a/\text4\tnoatime\t0 2 # why',
        '/dev/b /b xfs',
        'x /c/inner nfs ro',
        '/swap none swap sw',
      ),
    ),
    wishes(
      (name, fields) => mount(`/${name}`, { source: 'new one', type: 'ext4', ...fields }),
      among({}, { options: 'ro', pass: 1 }, ABSENT),
    ),
  ],
  [
    'sysctl',
    saved(repeating('', '; note', 'net.a = 0', 'net/a=1', '-net.b=1\t2', 'net.c=3')),
    wishes((name, fields) => sysctl(`net.${name}`, { live: false, ...fields }), among({ value: '1 2' }, ABSENT)),
  ],
  [
    'line, block and setting together',
    saved(distinct('', '# note', '[s]', 'a = 0', 'b=1')),
    fc.oneof(
      wishes((name, fields) => line(name, { path, line: `own_${name}=1`, ...fields })),
      wishes((name, fields) => block(name, { path, block: `inner_${name}=1`, ...fields })),
      flatWishes({ format: 'ini' }, ''),
    ),
  ],
];

test.each(CASES)(
  '%s: claims that come and go in any order leave each other whole, and the file as it was',
  (_, files, wish) => {
    const property = fc.property(files, fc.array(wish, { maxLength: 10 }), (original, turns) => {
      const claims = new Claims(original);
      for (const turn of turns) claims.toggle(turn);
      claims.releaseAll();
      expect(claims.bytes).toBe(original);
    });
    fc.assert(property, {
      ...RUNS,
      reporter: ({ counterexample, errorInstance }) => {
        if (!counterexample) return;
        const [original, turns] = counterexample;
        const told = [original, ...turns.map(({ goal }) => goal)].map((each) => JSON.stringify(each)).join('\n');
        throw new Error(`${told}\n${errorInstance}`, { cause: errorInstance });
      },
    });
  },
);

test.each([
  ['json', JSON.parse, '{\n  "a": 1\n}\n'],
  ['yaml', load, 'a: 1\n'],
  ['yaml', load, '{a: 1}\n'],
])("any value is written as the %s format's own parser reads it", (format, parse, original) => {
  const texts = fc.string({
    unit: fc.oneof(fc.constantFrom(...' :#-"\'\\\n,[{&*!|>%~.0xeny'), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  const values = fc.oneof(
    texts,
    fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value))),
  );
  const property = fc.property(texts, values, (name, value) => {
    const claims = new Claims(original);
    claims.claim(setting('x', { path, format, key: ['b', name], value }));
    expect(parse(Buffer.from(claims.bytes ?? '', 'latin1').toString())).toEqual({ a: 1, b: { [name]: value } });
  });
  fc.assert(property, RUNS);
});
