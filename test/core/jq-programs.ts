import fc from 'fast-check';
import type { Json } from '../../core/json.ts';
import type { QueryInput } from '../../core/query.ts';
import type { Fields } from '../../core/state.ts';

export type State = Record<string, Record<string, Fields>>;

const pick = fc.constantFrom;

const scalar = pick<Json>(
  null,
  true,
  false,
  0,
  1,
  2,
  -3,
  2.5,
  80,
  '',
  'a',
  'b',
  'ab',
  'a,b',
  '12',
  'é',
  '😀',
  '\uffff',
  'A\n',
  '\x7f',
);

export const value: fc.Arbitrary<Json> = fc.letrec<{ value: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: 'medium' },
    scalar,
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(pick('a', 'b', 'key', 'value', 'port', '__proto__'), tie('value'), { maxKeys: 3 }),
  ),
})).value;

const resource = fc.record(
  { exists: pick(true), port: pick(1, 2, 80), running: fc.boolean(), a: value },
  { requiredKeys: ['exists'] },
);
const resources = fc.dictionary(pick('a', 'b', 'ab'), resource as fc.Arbitrary<Fields>);
export const state: fc.Arbitrary<State> = fc.record({ app: resources, db: resources });

export function inputOf(known: State): QueryInput {
  const entries = (system: string): Map<string, Fields> => new Map(Object.entries(known[system] ?? {}));
  return {
    systems: () => Object.keys(known),
    keys: (system) => [...entries(system).keys()],
    resource: (system, key) => entries(system).get(key),
  };
}

const LEAVES =
  `. . . .a .b .a? .[] .[] .[]? .[0] .[-1] .[1:] .[:-1] ."a" .["b"] .port .running .key .value .a.b? .a[]? .[][]?
  null true false 0 1 2 -1 2.5 "a" "b" "ab" "," "" [] {} [1,2,2] ["b","a"] {a:1,b:[2]} $x $y {$x} {a,b} empty
  length keys keys_unsorted type not add any all values nulls arrays objects strings numbers booleans first last
  sort unique min max reverse flatten floor ceil abs tostring tojson tonumber to_entries from_entries error
  ascii_downcase ascii_upcase test("^a") test("a|b$") test("[a-c]+") test("\\\\d{2}") test("^(a)?.b*") range(3)`.split(
    /\s+/,
  );

/** `_` is a program in parentheses, and `~` one without, which puts the precedence of operators to the test. */
const FORMS = [
  ...[
    '|',
    '|',
    '|',
    '|',
    '|',
    ',',
    '//',
    'and',
    'or',
    '+',
    '-',
    '*',
    '/',
    '%',
    '==',
    '!=',
    '<',
    '<=',
    '>',
    '>=',
  ].flatMap((operator) => [`_ ${operator} _`, `~ ${operator} ~`]),
  ...`select map map any all first isempty IN has in contains inside index join split startswith endswith ltrimstr rtrimstr
    sort_by group_by unique_by min_by max_by with_entries getpath test error`
    .split(/\s+/)
    .map((name) => `${name}(~)`),
  ...[
    'any(~; ~)',
    'all(~; ~)',
    'IN(~; ~)',
    '[~]',
    '[~]',
    '_?',
    '~?',
    'try ~',
    '- ~',
    '_[~]',
    '_[~]?',
    '_[~:~]',
    '_[]',
    '_[]?',
  ],
  ...[
    '{a: _, b: _}',
    '{(~): _}',
    '{"k\\(~)": _}',
    '"<\\(~)|\\(~)>"',
    'if ~ then ~ else ~ end',
    'if ~ then ~ elif ~ then ~ end',
  ],
  ...['_ as $x | ~', '_ as [$x, $y] | ~', '_ as {a: $x, $y} | ~', 'reduce _ as $x (~; ~)', 'foreach _ as $y (~; ~; ~)'],
  ...['def f(g): (~) | g; f(~)', 'def f($x; $y): [$x, y, _]; f(~; ~)', 'range(_ | length; 3)'],
];

/** Only the full jq runs these. They test that it is given all that it reads. */
const FULL_FORMS = [
  'limit(2; ~)',
  'last(~)',
  'try _ catch "x"',
  '_ | map_values(~)',
  '_ | (.a = _)',
  '_ | (.a |= _)',
  '_ | [..]',
];

const STATE_PATHS =
  `.app .app[] .app[] .db[] .app.a .app.b .db.ab .app[$x] .app[$y]? .app["a"+"b"] .app[].port .app.a.running
  .app[.db|keys[]] [.app[]] (.app|to_entries[]) (.app|keys) (.app|length) (.db|has("a")) (.app.a|has("port"))`.split(
    /\s+/,
  );

function programs(leaf: fc.Arbitrary<string>, forms: readonly string[], depth: number): fc.Arbitrary<string> {
  if (depth === 0) return leaf;
  const inner = programs(leaf, forms, depth - 1);
  const filled = fc
    .tuple(pick(...forms), inner, inner, inner, inner)
    .map(([form, ...parts]) =>
      form.replace(/~|(?<![a-z])_/g, (hole) => (hole === '~' ? `${parts.shift()}` : `(${parts.shift()})`)),
    );
  return fc.oneof({ arbitrary: leaf, weight: 1 }, { arbitrary: filled, weight: 2 });
}

export const programOnValue = programs(pick(...LEAVES), FORMS, 3);

const stateLeaf = fc
  .tuple(pick(...STATE_PATHS), programs(pick(...LEAVES), FORMS, 1))
  .map((sides) => `(${sides.join(' | ')})`);
const fromState = FORMS.filter((form) => !/^\w+\(~\)$|^[~_] \| |reduce|foreach|def|any|all/.test(form));
export const programOnState = fc.oneof(
  programs(stateLeaf, [...fromState, ...FULL_FORMS, '_ as $s | (~ | [., ($s | .port?)])'], 2),
  fc
    .tuple(pick(...STATE_PATHS), programs(pick(...LEAVES), [...FORMS, ...FULL_FORMS], 2))
    .map((sides) => sides.join(' | ')),
);
