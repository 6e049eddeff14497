import { Meter } from '../../core/jq/limits.ts';
import { NATIVES } from '../../core/jq/natives.ts';
import { OPERATIONS } from '../../core/jq/operators.ts';
import { parse } from '../../core/jq/parser.ts';
import { NotParsed } from '../../core/jq/scanner.ts';
import type { Node, Program } from '../../core/jq/tree.ts';
import { indexInto, isTruthy, itemsOf, NeedsFullJq } from '../../core/jq/values.ts';
import { equal, type Json } from '../../core/json.ts';
import { type Query, QueryError } from '../../core/query.ts';
import { Unknown } from '../../core/state.ts';
import type { Probe } from './probe.ts';
import type { Slot, Table, Thing, World } from './world.ts';

/**
 * The slots that can change the query's answer, of those that may change at all. A guard on the services of one
 * user reads every service; running it with the changeable values left unknown shows which of them count.
 */
export function influencesOf(probe: Probe, mayChange: (slot: Slot) => boolean): Slot[] {
  try {
    if (probe.given.length > 0 || probe.wasStopped) throw new Undecidable();
    const slots = new PartialRun(probe.world, mayChange).influences(programOf(probe.query), probe);
    for (const slot of slots) if (!probe.covers(slot)) probe.slots.add(slot);
    return slots;
  } catch (error) {
    if (![Undecidable, NotParsed, NeedsFullJq, QueryError].some((kind) => error instanceof kind)) throw error;
    return probe.footprint().filter(mayChange);
  }
}

class Undecidable extends Error {}

const programs = new WeakMap<Query, Program>();

function programOf(query: Query): Program {
  const program = programs.get(query) ?? parse(query.text);
  programs.set(query, program);
  return program;
}

type Causes = readonly Slot[];

/** A value as far as it is the same in every state. */
type Sketch =
  | { readonly is: 'known'; readonly value: Json }
  | { readonly is: 'vague'; readonly causes: Causes }
  | { readonly is: 'state' }
  | { readonly is: 'table'; readonly table: Table }
  | { readonly is: 'thing'; readonly thing: Thing }
  | { readonly is: 'entry'; readonly thing: Thing }
  | { readonly is: 'list'; readonly items: readonly Output[] };

/** One with `causes` may be missing, or be there several times. */
interface Output {
  readonly sketch: Sketch;
  readonly causes: Causes;
}

const known = (value: Json): Sketch => ({ is: 'known', value });
const vague = (causes: Causes): Sketch => ({ is: 'vague', causes });
const surely = (sketch: Sketch): Output => ({ sketch, causes: [] });

function given(causes: Causes, outputs: Output[]): Output[] {
  return causes.length === 0 ? outputs : outputs.map((each) => ({ ...each, causes: [...causes, ...each.causes] }));
}

class PartialRun {
  private readonly meter = new Meter();
  private readonly variables: Sketch[] = [];
  /** What decides whether some part fails, which makes the whole query false whatever else it finds. */
  private readonly hazards = new Set<Slot>();

  constructor(
    private readonly world: World,
    private readonly mayChange: (slot: Slot) => boolean,
  ) {}

  influences({ root, variables }: Program, probe: Probe): Slot[] {
    for (const [name, slot] of variables) this.variables[slot] = known(probe.variables[name] ?? null);
    const items = this.run(root, { is: 'state' });
    return [...new Set([...this.causesOf({ is: 'list', items }), ...this.hazards])];
  }

  private run(node: Node, input: Sketch): Output[] {
    this.meter.step();
    const each = (source: Node, next: (sketch: Sketch) => Output[]): Output[] =>
      this.run(source, input).flatMap(({ sketch, causes }) => given(causes, next(sketch)));
    switch (node.type) {
      case 'identity':
        return [surely(input)];
      case 'literal':
        return [surely(known(node.value))];
      case 'variable':
        return [surely(this.variables[node.slot] ?? known(null))];
      case 'empty':
        return [];
      case 'pipe':
        return each(node.left, (value) => this.run(node.right, value));
      case 'comma':
        return [...this.run(node.left, input), ...this.run(node.right, input)];
      case 'index':
        return each(node.key, (key) => each(node.target, (target) => [surely(this.index(target, key))]));
      case 'iterate':
        return each(node.target, (target) => this.iterate(target));
      case 'array':
        return [surely({ is: 'list', items: this.run(node.body, input) })];
      case 'first':
        return this.first(this.run(node.body, input));
      case 'try':
        if (node.handler) throw new Undecidable();
        return this.run(node.body, input);
      case 'bind':
        return each(node.source, (value) => {
          this.variables[node.slot] = value;
          return this.run(node.body, input);
        });
      case 'if':
        return each(node.test, (test) => {
          const truth = this.truth(test);
          if (typeof truth === 'boolean') return this.run(truth ? node.yes : node.no, input);
          const [yes, no] = [this.run(node.yes, input), this.run(node.no, input)];
          const isSingle = [yes, no].every((outputs) => outputs.length === 1 && outputs[0]?.causes.length === 0);
          const both = given(truth, [...yes, ...no]);
          return isSingle ? [surely(vague(this.causesOf({ is: 'list', items: both })))] : both;
        });
      case 'and':
      case 'or':
        return each(node.left, (left) => {
          const [first, decisive] = [this.truth(left), node.type === 'or'];
          if (first === decisive) return [surely(known(decisive))];
          const seconds = each(node.right, (right) => {
            const second = this.truth(right);
            const causes = [first, second].flatMap((truth) => (typeof truth === 'boolean' ? [] : truth));
            return [surely(second === decisive || causes.length === 0 ? known(second === true) : vague(causes))];
          });
          if (first !== !decisive && (seconds.length !== 1 || seconds[0]?.causes.length)) throw new Undecidable();
          return seconds;
        });
      case 'alternative': {
        const left = this.run(node.left, input);
        const truths = left.map(({ sketch, causes }) => (causes.length > 0 ? causes : this.truth(sketch)));
        if (truths.every((truth) => truth === false)) return this.run(node.right, input);
        if (truths.every((truth) => typeof truth === 'boolean')) return left.filter((_, place) => truths[place]);
        const causes = this.causesOf({ is: 'list', items: [...left, ...this.run(node.right, input)] });
        return [
          {
            sketch: vague(causes),
            causes: left.length === 1 && node.right.type === 'literal' && !left[0]?.causes.length ? [] : causes,
          },
        ];
      }
      case 'binary':
        return each(node.right, (right) =>
          each(node.left, (left) => {
            const isComparison = !'+-*/%'.includes(node.operator);
            const operate = (a: Json, b: Json): Json => OPERATIONS[node.operator](a, b, this.meter);
            return [surely(this.combine(this.against(left, right), this.against(right, left), operate, isComparison))];
          }),
        );
      case 'native':
        return each(node.argument ?? { type: 'literal', value: null }, (argument) => [
          surely(this.native(node.name, input, argument)),
        ]);
      default:
        throw new Undecidable();
    }
  }

  private index(target: Sketch, key: Sketch): Sketch {
    const name = key.is === 'known' && typeof key.value === 'string' ? key.value : undefined;
    if (name !== undefined) {
      if (target.is === 'state') return { is: 'table', table: this.world.table(name) };
      if (target.is === 'table') return this.resource(target.table.thing(name));
      if (target.is === 'thing') return this.field(target.thing, name);
      if (target.is === 'entry' && name === 'key') return known(target.thing.key);
      if (target.is === 'entry' && name === 'value') return this.resource(target.thing);
    }
    return this.combine(target, key, (container, at) => indexInto(container, at) as Json);
  }

  private resource(thing: Thing): Sketch {
    if (!thing.seen) throw new Undecidable();
    return thing.seen.exists || this.mayChange(thing.exists) ? { is: 'thing', thing } : known(null);
  }

  private field(thing: Thing, field: string): Sketch {
    const causes = [thing.exists, thing.slot(field)].filter(this.mayChange);
    return causes.length > 0 ? vague(causes) : known(thing.seen?.[field] ?? null);
  }

  private members(table: Table, sketchOf: (thing: Thing) => Sketch): Output[] {
    const things = table.system?.enumerable ? table.list() : undefined;
    if (!things || things instanceof Unknown) throw new Undecidable();
    return things
      .filter((thing) => thing.seen?.exists || this.mayChange(thing.exists))
      .map((thing) => ({ sketch: sketchOf(thing), causes: [thing.exists].filter(this.mayChange) }));
  }

  private iterate(target: Sketch): Output[] {
    if (target.is === 'table') return this.members(target.table, (thing) => this.resource(thing));
    if (target.is === 'list') return [...target.items];
    const whole = this.combine(target, known(null), (value) => itemsOf(value));
    if (whole.is === 'known') return itemsOf(whole.value).map((item) => surely(known(item)));
    return [{ sketch: whole, causes: this.causesOf(whole) }];
  }

  private first(outputs: readonly Output[]): Output[] {
    const sure = outputs.findIndex(({ causes }) => causes.length === 0);
    const items = sure < 0 ? outputs : outputs.slice(0, sure + 1);
    const last = outputs[sure];
    const isAlike = ({ sketch }: Output): boolean =>
      sketch.is === 'known' && last?.sketch.is === 'known' && equal(sketch.value, last.sketch.value);
    if (items.length === 0 || (last && (sure === 0 || items.every(isAlike)))) return last ? [last] : [];
    const causes = this.causesOf({ is: 'list', items });
    return [{ sketch: vague(causes), causes: last ? [] : causes }];
  }

  private native(name: string, input: Sketch, argument: Sketch): Sketch {
    if (input.is === 'table') {
      const { table } = input;
      if (name === 'to_entries/0')
        return { is: 'list', items: this.members(table, (thing) => ({ is: 'entry', thing })) };
      const keys: Sketch = { is: 'list', items: this.members(table, (thing) => known(thing.key)) };
      if (name === 'keys/0') return keys;
      if (name === 'length/0') return this.native(name, keys, argument);
    }
    if (input.is === 'list' && name === 'length/0') {
      const causes = input.items.flatMap((item) => item.causes);
      return causes.length > 0 ? vague(causes) : known(input.items.length);
    }
    const native = NATIVES.get(name);
    if (!native) throw new Undecidable();
    return this.combine(input, argument, (value, other) => native(value, other, this.meter), name === 'type/0');
  }

  /** Whether it is neither null nor false, or what that depends on. */
  private truth(sketch: Sketch): boolean | Causes {
    if (sketch.is === 'known') return isTruthy(sketch.value);
    if (sketch.is === 'vague') return sketch.causes;
    return sketch.is === 'thing' && this.mayChange(sketch.thing.exists) ? [sketch.thing.exists] : true;
  }

  /** Against null, all that counts of a resource is whether it exists. */
  private against(sketch: Sketch, other: Sketch): Sketch {
    if (sketch.is !== 'thing' || other.is !== 'known' || other.value !== null) return sketch;
    const truth = this.truth(sketch);
    return typeof truth === 'boolean' ? known(sketch.thing.seen ?? null) : vague(truth);
  }

  private combine(a: Sketch, b: Sketch, operate: (a: Json, b: Json) => Json, cannotFail = false): Sketch {
    const causes = [...this.causesOf(a), ...this.causesOf(b)];
    if (causes.length === 0) return known(operate(plainOf(a), plainOf(b)));
    if (!cannotFail) for (const slot of causes) this.hazards.add(slot);
    return vague(causes);
  }

  private causesOf(sketch: Sketch): Causes {
    switch (sketch.is) {
      case 'known':
        return [];
      case 'vague':
        return sketch.causes;
      case 'list':
        return [...new Set(sketch.items.flatMap((item) => [...item.causes, ...this.causesOf(item.sketch)]))];
      case 'thing': {
        const { thing } = sketch;
        return [thing.exists, ...thing.table.fields.map((field) => thing.slot(field))].filter(this.mayChange);
      }
      default:
        throw new Undecidable();
    }
  }
}

/** For a sketch that depends on nothing. */
function plainOf(sketch: Sketch): Json {
  if (sketch.is === 'list') return sketch.items.map((item) => plainOf(item.sketch));
  return sketch.is === 'known' ? sketch.value : sketch.is === 'thing' ? (sketch.thing.seen ?? null) : null;
}
