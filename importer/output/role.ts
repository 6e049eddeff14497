import { relative, resolve } from 'node:path';
import { entry } from '../../core/collections.ts';
import type { Dict, Value } from '../../project/values.ts';
import { isTemplated, slug } from '../jinja.ts';
import type { Assignment, Fields, Goal, Guards, Unit } from '../model.ts';
import type { Play } from '../play.ts';
import type { Scoped } from '../scoping.ts';
import { comments, yamlText } from './yaml.ts';

/** How the goals of a play name each other in `watch` and `requires`. */
export class Addresses {
  private readonly aliases = new Map<Goal, string>();

  constructor(goals: readonly Goal[]) {
    const named = new Set(goals.flatMap(({ watch, requires }) => [...watch, ...requires]));
    const owners = new Map<string, Goal['outcome'][]>();
    for (const goal of goals.filter((each) => named.has(each))) {
      const { key, guards, unit, outcome, system } = goal;
      const isShared = goals.some(
        (other) =>
          other.outcome !== outcome &&
          other.system === system &&
          other.key === key &&
          /^(line|block|setting)$/.test(system),
      );
      if (!isShared && !isTemplated(key) && !/[*?]/.test(key) && guards.when.length + guards.loops.length === 0)
        continue;
      const stem = `${unit.prefix}/${slug(outcome.name)}`;
      const same = entry(owners, stem, () => []);
      if (!same.includes(outcome)) same.push(outcome);
      this.aliases.set(goal, same[0] === outcome ? stem : `${stem}-${same.indexOf(outcome) + 1}`);
    }
  }

  aliasOf(goal: Goal): string | undefined {
    return this.aliases.get(goal);
  }

  of(goals: readonly Goal[]): string[] | undefined {
    const addresses = new Set(goals.map((goal) => `${goal.system}:${this.aliasOf(goal) ?? goal.key}`));
    return addresses.size > 0 ? [...addresses] : undefined;
  }
}

interface RoleParts {
  readonly play: Play;
  readonly scoped: Scoped;
  readonly addresses: Addresses;
  /** The roles that it includes, with their arguments. */
  readonly roles: Dict;
}

/** The text of `role.yaml`; empty for a role that declares nothing. */
export function roleText(unit: Unit, { play, scoped, addresses, roles }: RoleParts): string {
  const state = new Map<string, Map<string, Dict[]>>();
  for (const goal of play.goals.filter((each) => each.unit === unit)) {
    const byKey = entry(state, goal.system, () => new Map<string, Dict[]>());
    entry(byKey, goal.key, () => []).push(goalValue(goal, addresses));
  }
  const sections = {
    params: new Map([...scoped.params.keys()].sort().map((name) => [name, new Map()])),
    defaults: new Map([...scoped.defaults].filter(([name]) => !scoped.params.has(name))),
    vars: scoped.vars.map((each) => entryValue(each, unit)),
    roles,
    state: new Map(
      Array.from(state, ([system, byKey]) => [
        system,
        new Map(Array.from(byKey, ([key, goals]) => [key, shortest(goals)])),
      ]),
    ),
  };
  const given = Object.entries(sections).filter(([, value]) => ('size' in value ? value.size : value.length) > 0);
  return given.map((section) => yamlText(new Map<string, Value>([section]))).join('\n');
}

function mapOf(fields: Fields): Map<string, Value> {
  return new Map(
    Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const])),
  );
}

function guardFields({ when, loops, locals }: Guards): Fields {
  const tests = [...new Set(when.map(({ text }) => text))];
  const [only] = loops;
  return {
    for_each: loops.length === 1 && only?.[0] === 'item' ? only[1] : only && new Map(loops),
    let: locals.size > 0 ? locals : undefined,
    when: tests.length > 1 ? tests : tests[0],
  };
}

function goalValue(goal: Goal, addresses: Addresses): Dict {
  const { outcome, original, unit } = goal;
  const { exists, ...fields } = goal.fields;
  const links = {
    watch: addresses.of(goal.watch),
    requires: addresses.of(goal.requires),
    known_as: addresses.aliasOf(goal),
  };
  const isImplied = exists === true && mapOf(fields).size > 0;
  const value = mapOf({ ...guardFields(goal.guards), exists: isImplied ? undefined : exists, ...fields, ...links });
  const place = `${relative(unit.folder, resolve(outcome.source.file))}:${outcome.source.line}`;
  if (original !== undefined) comments.set(value, [`From ${place}:`, ...yamlText([original]).trimEnd().split('\n')]);
  else if (outcome.name !== outcome.module && !goal.key.includes(outcome.name.replace(/\.$/, '')))
    comments.set(value, [outcome.name]);
  return value;
}

function shortest(goals: readonly Dict[]): Value {
  const [only] = goals;
  if (!only || goals.length > 1) return goals;
  return only.size === 1 && only.has('exists') ? (only.get('exists') ? 'present' : 'absent') : only;
}

function entryValue({ guards, set, file, unit: owner }: Assignment, unit: Unit): Dict {
  // The project's files are named from its top, so that a role's own of the same name cannot hide them.
  const place = (name: string): string => {
    if (name.startsWith('vars/')) return `../../../${name}`;
    return owner.folder === unit.folder || owner.isPlay ? name : `../../${owner.name}/vars/${name}`;
  };
  const names = file?.names.map(place) ?? [];
  return mapOf({
    ...guardFields(guards),
    set,
    file: names.length > 1 ? names : names[0],
    into: file?.into,
    optional: file?.optional || undefined,
  });
}
