/** Seeded generators of templates. Each aims at one part of the language, so that most of what it makes is valid. */
export class Generator {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  several(most: number, make: () => string, separator = ''): string {
    return Array.from({ length: this.below(most + 1) }, make).join(separator);
  }

  /** One of the forms, with `#n`, `#s` and the like filled in. Deep down only the first `simple` forms are taken. */
  private expand(kind: string, depth: number): string {
    const { forms, simple } = GRAMMAR[kind] ?? { forms: [], simple: 0 };
    const form = this.pick(depth > 0 ? forms : forms.slice(0, simple));
    return form.replace(/#([a-z])/g, (_, inner: string) => `(${this.expand(inner, depth - 1)})`);
  }

  expression(): string {
    return `{{ ${this.expand(this.pick([...'ifsslbd']), 3)} }}|`;
  }

  whitespace(): string {
    const sign = (): string => this.pick(['', '', '-', '+']);
    const gap = (): string => this.several(3, () => this.pick([' ', '\n', '\t', 'a', '\r\n', '  ']));
    const tag = (text: string): string => `{%${sign()} ${text} ${sign()}%}`;
    const piece = (): string =>
      gap() +
      this.pick([
        `${tag('if enabled')}${gap()}${tag('endif')}`,
        `${tag('for i in [1, 2]')}${gap()}${tag('endfor')}`,
        `{#${sign()} c ${sign()}#}`,
        `{{${sign()} name ${this.pick(['', '-'])}}}`,
        `{%${sign()} raw ${this.pick(['', '-'])}%}${gap()}${tag('endraw')}`,
        tag('include "part.j2"'),
      ]);
    const header = this.pick([
      '',
      '',
      '#jinja2: lstrip_blocks: True\n',
      '#jinja2: trim_blocks: False, lstrip_blocks: True\n',
    ]);
    return header + this.several(4, piece) + gap();
  }

  private text(pieces: readonly string[], most: number): string {
    return JSON.stringify(this.several(most, () => this.pick(pieces)));
  }

  private data(depth: number): string {
    const text = (): string => this.text(YAML_PIECES, this.pick([1, 2, 4, 30]));
    const kind = this.below(depth > 0 ? 6 : 3);
    if (kind < 2) return text();
    if (kind === 2) return this.pick(['1', '-2.5', 'true', 'none', '1e22', '[]', '{}']);
    if (kind === 3) return `[${this.several(5, () => this.data(depth - 1), ', ')}]`;
    return `{${this.several(4, () => `${text()}: ${this.data(depth - 1)}`, ', ')} }`;
  }

  serialization(): string {
    const filters = [
      'to_yaml',
      'to_nice_yaml',
      'to_nice_yaml(2)',
      'to_yaml(width=20, indent=3)',
      'to_yaml(default_flow_style=true)',
      'to_json',
      'to_nice_json',
      'string',
      'to_json | from_json | string',
    ];
    return `{{ ${this.data(3)} | ${this.pick(filters)} }}`;
  }

  formatting(): string {
    const some = (...options: string[]): string => this.pick(['', ...options]);
    const value = this.pick([
      '0',
      '-7',
      '255',
      'big',
      '0.5',
      '2.5',
      '-0.125',
      '1234567.891',
      '1e-7',
      '1e21',
      '100.0',
      '9.9996',
      "'ab'",
      'true',
    ]);
    const size = some('1', '8', '12') + some('', '.0', '.2', '.10');
    if (this.below(2))
      return `{{ '%${some('-', '+', '0', ' ', '#', '+0')}${size}${this.pick([...'dsrfeEgGxXo'])}' % ${value} }}`;
    const layout = some('', '<', '*^', '0=', '>') + some('', '+', ' ') + some('', '', '#') + some('', '0');
    return `{{ '{:${layout}${size.replace(/^\d*/, (width) => width + some('', ',', '_'))}${some(...'dfegxb%s')}}'.format(${value}) }}`;
  }

  regex(): string {
    const atoms = [
      'a',
      'b',
      '.',
      '\\d',
      '\\w',
      '\\s',
      '\\W',
      '[ab]',
      '[^a\\s]',
      '[\\d-]',
      '(a)',
      '(b|1)',
      '(?:ab)',
      '-',
      '\\.',
      'é',
    ];
    const piece = (): string =>
      this.below(5) === 0
        ? this.pick(['^', '$', '\\b', '|', '(?=a)', '(?<!b)', '\\Z'])
        : this.pick(atoms) + this.pick(['', '', '*', '+', '?', '*?', '{1,2}']);
    const pattern = JSON.stringify(this.pick(['', '', '(?i)', '(?m)', '(?s)']) + this.several(4, piece));
    const use = this.pick([
      `regex_replace(${pattern}, '<\\\\g<0>>')`,
      `regex_findall(${pattern})`,
      `regex_search(${pattern})`,
    ]);
    return `{{ ${this.text([...'aab1 \n-.éA'], 8)} | ${use} }}|`;
  }

  integerSets(): string {
    const list = (): string =>
      `[${this.several(this.pick([4, 25]), () => String(this.below(this.pick([20, 9000]))), ', ')}]`;
    return `{{ ${list()} | ${this.pick(['union', 'intersect', 'difference', 'symmetric_difference'])}(${list()}) }}|`;
  }

  wrapping(): string {
    const text = this.text(
      ['a', 'word', ' ', ' ', '  ', '-', '--', 'well-known', '\n', 'x1', '.', 'extraordinarily'],
      14,
    );
    return `{{ ${text} | wordwrap(${this.below(14) + 1}, ${this.pick(['true', 'false'])}, break_on_hyphens=${this.pick(['true', 'false'])}) }}|`;
  }

  /** `count` of each kind. */
  templates(count: number): string[] {
    const kinds = [
      'expression',
      'whitespace',
      'serialization',
      'formatting',
      'regex',
      'integerSets',
      'wrapping',
    ] as const;
    return kinds.flatMap((kind) => Array.from({ length: count }, () => this[kind]()));
  }
}

const YAML_PIECES = [
  ...' \n:#-,\'"\\\t[é😀?*',
  ' ',
  ' ',
  'word',
  'another',
  'lengthy-word',
  'no',
  '12',
  '1.5',
  '---',
  '0x1',
  '1:30',
];

function forms(simple: string, others: string): { forms: string[]; simple: number } {
  const split = (text: string): string[] => text.trim().split(/\s*;\s+/);
  return { forms: [...split(simple), ...split(others)], simple: split(simple).length };
}

/** By type: integer, float, string, list, boolean, dict; `k` is a small integer and `a` is anything. */
const GRAMMAR: Readonly<Record<string, ReturnType<typeof forms>>> = {
  k: forms('0; 1; 2; 3; -1; -2; 7', '5'),
  a: forms('nothing; 1; name', '#i; #f; #s; #l; #b; #d; (#s, #i); nope | default(#a)'),
  i: forms(
    '0; 3; -7; port; big; lazy_port',
    `#i + #i; #i - #i; #i * #i; #i // #i; #i % #i; #k ** 3; -#i; #a | int; #s | length; #l | length; #s.find(#s); #s.rfind(#s, #k);
    #s.count(#s); #i | abs; #i | round(#k); #s | wordcount; #i if #a else #i; numbers | sum; 1000 | random(seed=#s)`,
  ),
  f: forms(
    'ratio; whole; -2.5; 1e-5; 1234.5678',
    `#f + #i; #f * #f; #k / #k; #f // #f; #f % #f; #f | round(#k); #f | round(#k, 'floor'); #a | float; #f | abs; #f - #f`,
  ),
  s: forms(
    `name; empty; lines; accents; ' a b '; 'a,b'; 'A'; '12'; '1.5'; "it's"; home`,
    `#s ~ #a; #s + #s; #s * #k; #a | string; #a | upper; #s | title; #s | capitalize; #a | trim; #s | replace(#s, #s); #s[#k:]; #s[#k:#k];
    #s[::#k]; #l | join(#s); #s | indent(#k, #b); #s | center(9); #s.strip(#s); #s.title(); #s.zfill(6); #s.ljust(#k); #a | to_json; #a | quote;
    #s | b64encode; #s | urlencode; #s | basename; #s | dirname; #s | comment; #s | truncate(5, #b, leeway=0); #s | regex_escape; #s | reverse;
    '%s-%r' % (#a, #a); '{}:{!r}'.format(#a, #a); #s.replace(#s, #s, #k); #s.swapcase(); #a | type_debug; #a | hash; #i | human_readable; #a | default(#s, true)`,
  ),
  l: forms(
    `words; numbers; []; [1, 'a', none]; lazy_list; [[2, 1], [1]]`,
    `[#a, #a]; #l + #l; #l * #k; #l[#k:#k]; #l[#k::#k]; #l | sort; #l | sort(true, #b); #l | unique; #l | reverse; #l | flatten; #l | select;
    #l | reject('string'); #l | select('eq', #a); #l | map('string'); #l | batch(2); #l | slice(2); #l | zip(#l); #s.split(); #s.split(#s, #k);
    #s.rsplit(none, #k); #s | list; #d | list; #d.values(); #d.items(); #d | dict2items; #s.splitlines(#b); range(#k, #k) | list; #l | product(#l); [#l | max]; [#l | first]`,
  ),
  b: forms(
    'true; false; enabled',
    `#a == #a; #i < #f; #s <= #s; #l < #l; #a in #l; #s in #s; #s in #d; not #a; #a | bool; #a is string; #a is number; #a is sequence; #a is mapping;
    #i is odd; #s.isdigit(); #s.islower(); #s.istitle(); #s.startswith(#s, #k); #s.endswith(#s); #s is version(#s, '<'); #l is any; #l | map('string') is subset(words); (#a and #a or #a) is truthy`,
  ),
  d: forms(
    'nested.b; {}; people[0]',
    `{#s: #a, #s: #a}; #d | combine(#d); #d | combine(#d, recursive=true, list_merge='prepend'); dict(#d, x=#a); #d | dict2items | items2dict; dict(#d | dictsort)`,
  ),
};
