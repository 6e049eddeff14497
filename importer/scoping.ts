import type { Value } from '../project/values.ts';
import { braced, isTemplated, slug, Usage } from './jinja.ts';
import { type Assignment, type Goal, type Test, UNGUARDED, type Unit } from './model.ts';
import { definitionsOf } from './modules/variables.ts';
import type { Play } from './play.ts';
import { SUPPLIED } from './supplied.ts';
import { usageOf } from './usage.ts';

/** The variables of one role of the new project. */
export interface Scoped {
  readonly defaults: ReadonlyMap<string, Value>;
  readonly vars: readonly Assignment[];
  /** Its arguments, where they can be params; else they are among `vars`. */
  readonly params: ReadonlyMap<string, Value>;
}

/** In Ansible a play has one scope, which changes from task to task. Here each role has its own, and goals see its end. */
export class Scoping {
  private readonly reads = new Map<string, Set<string>>();

  constructor(private readonly play: Play) {
    const written = play.assignments.filter(({ position }) => position > 0);
    for (const unit of play.units.filter((each) => each.args.size > 0 && !this.takesParams(each))) {
      play.assignments.push({
        unit,
        position: unit.position,
        guards: UNGUARDED,
        set: unit.args,
        defines: definitionsOf([unit.args]),
        reach: 'descendants',
      });
      this.uphold(unit, written);
    }
    const flags = new Map<Test, Test>();
    for (const placed of [...written, ...play.goals]) {
      const end = 'system' in placed ? Number.POSITIVE_INFINITY : placed.position;
      const when = placed.guards.when.map((test) => {
        const isStale =
          test.at !== undefined && this.changed(new Usage().addExpression(test.text), written, test.at, end).length > 0;
        if (isStale && !flags.has(test)) flags.set(test, this.remember(test, placed));
        return (isStale && flags.get(test)) || test;
      });
      placed.guards = { ...placed.guards, when };
    }
    for (const goal of play.goals) this.freeze(goal, written);
    for (const placed of [...play.assignments, ...play.goals]) this.dropUnusedLocals(placed);
  }

  /** What a role needs: its own variables, and those of the play and of other roles that it reads. */
  of(unit: Unit): Scoped {
    const { play } = this;
    const rank = (each: Assignment): number => each.position + (each.position === 0 && each.unit === unit ? 0.5 : 0);
    const visible = play.assignments
      .filter((each) => each.reach !== 'descendants' || isWithin(unit, each.unit))
      .sort((a, b) => rank(a) - rank(b));
    const vars = new Set(visible.filter((each) => each.unit === unit && each.reach === 'own'));
    const goals = play.goals.filter((goal) => goal.unit === unit);
    const names = new Set([...goals, ...vars].flatMap((placed) => [...usageOf(placed).names]));
    const defaults = new Map(unit.defaults);
    const read = (values: readonly (Value | undefined)[]): void => {
      for (const value of values) for (const name of new Usage().addValue(value).names) names.add(name);
    };
    // An entry that is copied from a private role needs that role's variables.
    const isOpen = (other: Unit): boolean =>
      !other.isPrivate || isWithin(unit, other) || [...vars].some((each) => isWithin(each.unit, other));
    const isHidden = ({ position, unit: other }: Assignment): boolean =>
      other !== unit && position === 0 && (other.folder === unit.folder || !isOpen(other));
    for (let size = -1; size < vars.size; ) {
      size = vars.size;
      for (const name of names) {
        for (const each of visible.filter((other) => (other.defines?.has(name) ?? true) && !isHidden(other))) {
          if (!each.defines && each.set && each.unit !== unit) continue;
          read(each.defines?.get(name) ?? []);
          if (!vars.has(each)) for (const other of usageOf(each).names) names.add(other);
          vars.add(each);
        }
        const lender = defaults.has(name)
          ? undefined
          : play.units.findLast((other) => other.defaults.has(name) && isOpen(other));
        if (lender) defaults.set(name, lender.defaults.get(name) ?? null);
        const supplied = defaults.has(name) ? undefined : SUPPLIED.get(name);
        if (supplied) defaults.set(name, supplied);
        read([defaults.get(name)]);
      }
    }
    if (names.has('ansible_role_name')) defaults.set('ansible_role_name', unit.name);
    if (names.has('ansible_play_name')) defaults.set('ansible_play_name', play.name);
    return {
      defaults,
      vars: visible.filter((each) => vars.has(each)),
      params: this.takesParams(unit) ? unit.args : new Map(),
    };
  }

  /** A role's parameters outrank `set_fact` and `include_vars`, so they are set again after each. */
  private uphold(unit: Unit, written: readonly Assignment[]): void {
    for (const { position, defines } of written.filter((each) => each.position > unit.position)) {
      const set = new Map([...unit.args].filter(([name]) => !unit.yielding.has(name) && defines?.has(name)));
      const again = { unit, position: position + 0.25, guards: UNGUARDED, set, defines: definitionsOf([set]) };
      if (set.size > 0) this.play.assignments.push({ ...again, reach: 'descendants' });
    }
  }

  /** An assignment's arguments see only the inventory and outrank all `vars`, and no other role sees params. */
  private takesParams(unit: Unit): boolean {
    const { args, includes, parent, yielding } = unit;
    const isOutranked = this.play.assignments.some(
      (each) =>
        each.unit === unit &&
        each.reach === 'own' &&
        each.position > 0 &&
        [...yielding].some((name) => overrules(each, name)),
    );
    const reads = [...new Usage().addValue([...args.values()]).names];
    const isOutside = (name: string): boolean => this.play.valuesOf(name).length === 0 && !this.play.results.has(name);
    const isPlainName = (name: string): boolean =>
      /^[a-z_][a-z0-9_]*$/.test(name) && !/^(item|facts|groups|query)$/.test(name);
    const isHidden = this.play.assignments.some(({ defines }) => !defines) && reads.length > 0;
    const isPlainTarget = !parent?.isPlay || /^[\w.-]+$/.test(this.play.hosts);
    return (
      includes.length === 0 &&
      isPlainTarget &&
      !isHidden &&
      !isOutranked &&
      [...args.keys()].every(isPlainName) &&
      reads.every(isOutside)
    );
  }

  /** The names, and all that their values read in turn. */
  private closure(usage: Usage): Set<string> {
    const names = new Set(usage.names);
    for (const name of names) {
      const lazy = (): Value[] => [
        ...this.play.units.map(({ defaults }) => defaults.get(name) ?? null),
        ...this.play.assignments.flatMap(({ file, defines }) => (file && defines?.get(name)) || []),
      ];
      if (!this.reads.has(name)) this.reads.set(name, new Usage().addValue(lazy()).names);
      for (const other of this.reads.get(name) ?? []) names.add(other);
    }
    return names;
  }

  /** What it reads that is assigned between two positions. */
  private changed(usage: Usage, assignments: readonly Assignment[], from: number, to: number): string[] {
    const between = assignments.filter(({ position }) => position > from && position < to);
    return between.length === 0
      ? []
      : [...this.closure(usage)].filter((name) => between.some(({ defines }) => defines?.has(name)));
  }

  /** Keeps the answer that an include's condition had at the include. */
  private remember(test: Test, { unit, guards }: Goal | Assignment): Test {
    const name = this.freeName(`held_${slug(test.text, '_')}`);
    const when = guards.when.slice(0, guards.when.indexOf(test) + 1).map(({ text }) => ({ text }));
    this.insert(unit, (test.at ?? 0) + 0.5, name, true, when);
    return { text: `${name} is defined` };
  }

  /** Lets a goal see the values that its task saw, where a later task changes them. */
  private freeze(goal: Goal, assignments: readonly Assignment[]): void {
    const locals = new Map(goal.guards.locals);
    const names = this.changed(usageOf(goal), assignments, goal.position, Number.POSITIVE_INFINITY);
    for (const name of names.filter(
      (each) => !locals.has(each) && !goal.guards.loops.some(([loop]) => loop === each),
    )) {
      const next =
        assignments.find(({ position, defines }) => position > goal.position && defines?.has(name))?.position ?? 0;
      const value = braced(name);
      const kept = this.play.assignments.find(
        ({ position, set }) => position === next - 0.5 && [...(set?.values() ?? [])].includes(value),
      );
      const [earlier = this.freeName(`earlier_${name}`)] = kept?.set?.keys() ?? [];
      if (!kept) this.insert(goal.unit, next - 0.5, earlier, value, []);
      locals.set(name, braced(earlier));
    }
    goal.guards = { ...goal.guards, locals };
  }

  private insert(unit: Unit, position: number, name: string, value: Value, when: readonly Test[]): void {
    const set = new Map([[name, value]]);
    this.play.assignments.push({
      unit,
      position,
      guards: { ...UNGUARDED, when },
      set,
      defines: definitionsOf([set]),
      reach: 'readers',
    });
  }

  private freeName(stem: string): string {
    let name = stem;
    for (let count = 2; this.play.valuesOf(name).length > 0; count++) name = `${stem}_${count}`;
    return name;
  }

  private dropUnusedLocals(placed: Goal | Assignment): void {
    const { locals } = placed.guards;
    if (locals.size === 0) return;
    const usage = usageOf({ ...placed, guards: { ...placed.guards, locals: new Map() } });
    for (let size = -1; size < usage.names.size; ) {
      size = usage.names.size;
      for (const name of this.closure(usage)) usage.addValue(locals.get(name)).names.add(name);
    }
    // The inventory may name another template, which may read any of them.
    const isOpen = 'system' in placed && isTemplated(placed.fields.template);
    placed.guards = {
      ...placed.guards,
      locals: new Map([...locals].filter(([name]) => isOpen || usage.names.has(name))),
    };
  }
}

/** Whether it sets a variable even where that has a value already. */
export function overrules({ defines, guards }: Assignment, name: string): boolean {
  const tests = [`${name} is not defined`, `${name} is undefined`];
  return defines?.has(name) === true && !guards.when.some(({ text }) => tests.includes(text));
}

function isWithin(unit: Unit | undefined, outer: Unit): boolean {
  return unit !== undefined && (unit === outer || isWithin(unit.parent, outer));
}
