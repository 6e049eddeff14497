import fc from 'fast-check';

/** Random choices that a seed fixes. */
export class Dice {
  private readonly rolls: number[];
  private next = 0;

  constructor(seed: number) {
    this.rolls = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed, numRuns: 20_011 });
  }

  below(limit: number): number {
    return (this.rolls[this.next++ % this.rolls.length] ?? 0) % limit;
  }

  chance(oneIn: number): boolean {
    return this.below(oneIn) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  some<T>(most: number, make: () => T): T[] {
    return Array.from({ length: this.below(most + 1) }, make);
  }

  /** Up to `most` pieces, joined. */
  soup(pieces: readonly string[], most: number): string {
    return this.pick(pieces) + this.some(most - 1, () => this.pick(pieces)).join('');
  }
}

export const PYTHON_PIECES = [
  ...String.raw`0 1 7 9 00 12 . . - + _ e E x 0x 0o 0b f ' ' " " , , : [ ] ( ) { } # a r u \n \\ \' \x41 \101 \u00e9 é`.split(
    ' ',
  ),
  ...["'a'", '"b c"', 'True', 'False', 'None', 'true', '[1, 2]', "{'k': 1}", '{{ x }}', ' ', ' ', '1.5', '=', ';'],
];
export const YAML_PIECES = '0 0 1 5 7 8 9 12 59 60 . . - + _ : e E e+ x 0x 0b 0o F yes No ON null ~ .inf .NaN y'.split(
  ' ',
);

const GROUPS = ['web', 'db', 'Prod', 'east-1', 'a.b', 'z9', 'cache', 'm_1'];
const HOSTS = [
  'h1',
  'h2',
  'h3.example.com',
  'h[1:4]',
  'n[08:11:2].x',
  'r[a:c][0:1]',
  'h2:2222',
  '192.0.2.[1:3]',
  '2001:db8::1',
  '[2001:db8::2]:22',
  'h[3:5]:23',
  'localhost',
  'odd_:22',
];
const NAMES = ['a', 'b', 'c', 'd', 'ansible_port', 'groups'];
const YAML_VALUES = [
  '1',
  'yes',
  '0644',
  '1.10',
  "'{{ a }}'",
  '[x, 2]',
  '{k: 1, 80: [n]}',
  '~',
  '!unsafe "{{ b }}"',
  '12345678901234567890',
  '[\n1,\n"p\nq"\n]',
];
const INI_VALUES = [
  '1',
  'yes',
  'True',
  '0644',
  '1.10',
  '"x y"',
  `"'1'"`,
  '"[1, 2]"',
  '"{{ a }}"',
  '',
  'a#b',
  `'{"k": None}'`,
];
const TERMS = [
  ...GROUPS,
  'all',
  'ungrouped',
  'h1',
  'h*',
  '*.x',
  'r?0',
  '~h[12]',
  '~(web|db)',
  'all[0]',
  'all[-1]',
  'all[1:3]',
  'all[2:]',
  'r[ab]*',
  'localhost',
  '192.0.2.*',
];

export interface Case {
  readonly files: Record<string, string>;
  readonly sources: string[];
  readonly extraVars: string[];
  readonly pattern: string;
}

/** Several sources in INI and YAML that define the same few variables at every level of precedence. */
export function generateCase(dice: Dice): Case {
  const files: Record<string, string> = {};
  const paths = ['inv/10-first', 'inv/20.yml', 'other/hosts.ini', 'top.yaml'].filter(
    (_, index) => index === 0 || dice.chance(2),
  );
  for (const path of paths)
    files[path] = /ml$/.test(path) || (path.endsWith('first') && dice.chance(3)) ? yamlSource(dice) : iniSource(dice);
  const sources = dice.chance(2) ? paths : ['inv', ...paths.filter((path) => !path.startsWith('inv/'))];
  for (const folder of ['inv/', 'other/', '']) {
    const owners = [
      ...['all', 'ungrouped', ...GROUPS].map((name) => `group_vars/${name}`),
      'host_vars/h1',
      'host_vars/h2',
    ];
    for (const owner of owners.filter(() => dice.chance(3))) {
      for (const ending of dice.pick([
        ['.yml'],
        [''],
        ['.yaml', '.json'],
        ['/b.yml', '/a', '/c.txt', '/d/e.yml', '.yml'],
      ])) {
        const path = folder + owner + ending;
        files[path] = dice
          .some(3, () => `${dice.pick(NAMES)}: ${dice.chance(3) ? dice.pick(YAML_VALUES) : path}\n`)
          .join('');
      }
    }
  }
  const extraVars = dice.some(1, () =>
    dice.pick(['a=1 b="x y"', '{"c": [1, 2.0]}', '{d: yes}', "b={{ x | f('a b') }} c=\\n"]),
  );
  const pattern = [dice.pick(TERMS), ...dice.some(2, () => dice.pick(['', '&', '!']) + dice.pick(TERMS))].join(
    dice.pick([',', ':']),
  );
  return { files, sources: dice.chance(4) ? sources.toReversed() : sources, extraVars, pattern };
}

/** Children come later in `GROUPS` than their parents, so there is no loop. */
function childrenOf(dice: Dice, group: string): string[] {
  return GROUPS.slice(GROUPS.indexOf(group) + 1).filter(() => dice.chance(4));
}

function iniSource(dice: Dice): string {
  const assignment = (): string =>
    `${dice.pick(NAMES)}=${dice.chance(2) ? dice.pick(INI_VALUES) : `v${dice.below(999)}`}`;
  const hosts = (): string[] =>
    dice.some(2, () => [dice.pick(HOSTS), ...dice.some(2, assignment)].join(dice.pick([' ', '\t'])));
  const sections = ['all', 'ungrouped', ...GROUPS].flatMap((group) => [
    [`[${group}]${dice.pick(['', ' # note'])}`, ...hosts()],
    [`[${group}:children]`, ...(group === 'ungrouped' ? [] : childrenOf(dice, group))],
    [
      `[${group}:vars]`,
      '; note',
      ...dice.some(2, assignment),
      ...(dice.chance(4) ? [`ansible_group_priority = ${dice.below(4)}`] : []),
    ],
  ]);
  const shuffled = sections.map((lines) => ({ lines, rank: dice.below(999) })).sort((a, b) => a.rank - b.rank);
  return [...hosts(), ...shuffled.flatMap(({ lines }) => lines), ''].join(dice.pick(['\n', '\r\n']));
}

function yamlSource(dice: Dice): string {
  const variables = (margin: string): string[] =>
    dice.some(
      2,
      () => `${margin}${dice.pick(NAMES)}: ${dice.chance(2) ? dice.pick(YAML_VALUES) : `y${dice.below(999)}`}`,
    );
  const group = (name: string, margin: string): string[] => [
    `${margin}${name}:`,
    `${margin}  hosts:`,
    ...dice.some(2, () => [`${margin}    "${dice.pick(HOSTS)}":`, ...variables(`${margin}      `)]).flat(),
    `${margin}  vars:`,
    ...variables(`${margin}    `),
    `${margin}  children:`,
    ...childrenOf(dice, name).flatMap((child) => group(child, `${margin}    `)),
  ];
  return `${['all', ...GROUPS.filter(() => dice.chance(3))].flatMap((name) => group(name, '')).join('\n')}\n`;
}
