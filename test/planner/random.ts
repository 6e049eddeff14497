// Seeded random systems, and an exhaustive search that knows them only as plain functions.
import type { ActionDefinition, SystemDefinition } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';

export type Values = Readonly<Record<string, number>>;
export type Random = (below: number) => number;

export const KEYS = ['a', 'b', 'c'];
export const FIELDS = ['x', 'y'];
const LEVELS = [0, 1, 2];

export function seeded(seed: number): Random {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
  };
}

function pick<T>(random: Random, options: readonly T[]): T {
  return options[random(options.length)] as T;
}

interface Args {
  readonly name: string;
  readonly level: number;
}

/** The same test in jq and as a function. */
export interface Twin {
  readonly text: string;
  holds(state: Values, args: Args): boolean;
}

export function randomQuery(random: Random, hasArgs: boolean): Twin {
  const [field, other, key, level] = [pick(random, FIELDS), pick(random, FIELDS), pick(random, KEYS), random(3)];
  const least = 1 + random(2);

  const closed: Twin[] = [
    { text: `.node.${key}.${field} != ${level}`, holds: (s) => s[key + field] !== level },
    {
      text: `[.node[] | select(.${field} != ${level})] | length >= ${least}`,
      holds: (s) => KEYS.filter((k) => s[k + field] !== level).length >= least,
    },
    {
      text: `any(.node[]; .${field} == ${level} or .${other} == 0)`,
      holds: (s) => KEYS.some((k) => s[k + field] === level || s[k + other] === 0),
    },
    {
      text: `reduce .node[] as $n (0; . + $n.${field}) <= ${2 + least}`,
      holds: (s) => KEYS.reduce((sum, k) => sum + (s[k + field] ?? 0), 0) <= 2 + least,
    },
    {
      text: `.node[["a", "b", "c"][.node.${key}.${field}]].${other} != ${level}`,
      holds: (s) => s[`${KEYS[s[key + field] ?? 0]}${other}`] !== level,
    },
  ];
  const open: Twin[] = [
    { text: `all(.node[]; .${field} != $level)`, holds: (s, a) => KEYS.every((k) => s[k + field] !== a.level) },
    { text: `.node[$name].${field} <= $level`, holds: (s, a) => (s[a.name + field] ?? 0) <= a.level },
    {
      text: `.node | to_entries | all(.key == $name or .value.${field} != ${level})`,
      holds: (s, a) => KEYS.every((k) => k === a.name || s[k + field] !== level),
    },
  ];
  return pick(random, hasArgs ? [...closed, ...open, ...open] : closed);
}

export interface Twinned {
  readonly definition: ActionDefinition;
  /** The state after it, or undefined where it does not apply. */
  apply(state: Values, args: Args): Values | undefined;
}

export function randomAction(random: Random): Twinned {
  type Term = readonly [term: Json, test: (value: number, args: Args) => boolean];
  const place = (key = pick(random, ['$name', '$name', ...KEYS])): [string, string] => [key, pick(random, FIELDS)];
  const condition = (level = random(3)): Term =>
    pick<Term>(random, [
      [level, (value) => value === level],
      [{ $not: level }, (value) => value !== level],
      [{ $min: level }, (value) => value >= level],
      [{ $in: [level, 0] }, (value) => value === level || value === 0],
    ]);
  const pre = new Map(Array.from({ length: random(3) }, () => [place().join(), condition()]));
  const [, field] = place();
  const source = pick(random, KEYS) + pick(random, FIELDS);
  const kind = pick(random, ['$level', '$level', '$next', random(3)]);
  const side =
    random(3) === 0 ? ([pick(random, ['$name', ...KEYS]), field === 'x' ? 'y' : 'x', random(3)] as const) : undefined;
  const guard = random(2) === 0 ? randomQuery(random, true) : undefined;
  const contract = (entries: readonly (readonly [string, string, Json])[]): ActionDefinition['pre'] => {
    const node: Record<string, Record<string, Json>> = {};
    for (const [key, name, term] of entries) node[key] = { ...node[key], [name]: term };
    return { node };
  };
  const at = (key: string, args: Args): string => (key === '$name' ? args.name : key);
  const split = (text: string): [string, string] => [text.slice(0, -2), text.slice(-1)];
  return {
    definition: {
      params: { name: { type: 'string' }, level: { enum: LEVELS } },
      ...(kind === '$next' && { let: { next: `(.node.${source[0]}.${source[1]} + 1) % 3` } }),
      ...(guard && { guard: guard.text }),
      pre: contract([['$name', 'exists', true], ...[...pre].map(([text, [term]]) => [...split(text), term] as const)]),
      post: contract([['$name', field, kind], ...(side ? [side] : [])]),
    },
    apply(state, args) {
      const isMet = [...pre].every(([text, [, test]]) =>
        test(state[at(split(text)[0], args) + split(text)[1]] ?? 0, args),
      );
      if (!isMet || (guard && !guard.holds(state, args))) return undefined;
      const value = kind === '$level' ? args.level : kind === '$next' ? ((state[source] ?? 0) + 1) % 3 : Number(kind);
      return { ...state, [args.name + field]: value, ...(side && { [at(side[0], args) + side[1]]: side[2] }) };
    },
  };
}

export function systemOf(actions: readonly Twinned[]): SystemDefinition {
  return {
    system: 'node',
    state: { properties: { x: { type: 'integer' }, y: { type: 'integer' } } },
    actions: Object.fromEntries(actions.map(({ definition }, place) => [`act${place}`, definition])),
  };
}

const NO_ARGS: Args = { name: '', level: 0 };

/** Which invariants bind after moving to `next`; undefined if one that bound is false there. */
export function bindingAfter(rules: readonly Twin[], binding: readonly boolean[], next: Values): boolean[] | undefined {
  const holding = rules.map((rule) => rule.holds(next, NO_ARGS));
  return binding.some((binds, place) => binds && !holding[place]) ? undefined : holding;
}

/** The length of a shortest plan, or undefined if there is none. */
export function exhaust(
  actions: readonly Twinned[],
  start: Values,
  wanted: Values,
  rules: readonly Twin[],
): number | undefined {
  const found = new Map([[JSON.stringify(start), { state: start, depth: 0 }]]);
  for (const { state, depth } of found.values()) {
    if (Object.entries(wanted).every(([slot, value]) => state[slot] === value)) return depth;
    const binding = bindingAfter(rules, [], state) ?? [];
    for (const action of actions) {
      for (const args of KEYS.flatMap((name) => LEVELS.map((level) => ({ name, level })))) {
        const next = action.apply(state, args);
        const key = JSON.stringify(next);
        if (next && !found.has(key) && bindingAfter(rules, binding, next))
          found.set(key, { state: next, depth: depth + 1 });
      }
    }
  }
  return undefined;
}
