import type { Json } from '../json.ts';
import { QueryError, type Read } from '../query.ts';
import type { Fields } from '../state.ts';
import { Meter } from './limits.ts';
import { NATIVES } from './natives.ts';
import { OPERATIONS } from './operators.ts';
import type { Fold, Node, Program } from './tree.ts';
import { indexInto, itemsOf, NeedsFullJq, plain } from './values.ts';

/** What a value may be, as far as can be told without the state. `other` holds nothing that is still unread. */
type Shape =
  | { readonly kind: 'state' | 'other' }
  | { readonly kind: 'system'; readonly system: string }
  | { readonly kind: 'resource'; readonly system: string; readonly key?: string }
  | { readonly kind: 'constant'; readonly value: Json }
  | { readonly kind: 'list'; readonly items: Shapes }
  | { readonly kind: 'entry'; readonly value: Shape };
type Shapes = readonly Shape[];

export interface Footprint {
  readonly reads: readonly Read[];
  /** Every system that it names, even one of which it reads nothing. */
  readonly systems: ReadonlySet<string>;
  /** It may also read any system that the state lists. */
  readonly everything: boolean;
}

const OTHER: Shape = { kind: 'other' };
const MOST_SHAPES = 20_000;

/** Runs the program once on shapes in place of values, and notes each part of the state that is looked at. */
export function footprintOf(program: Program, variables: Fields): Footprint {
  const tracer = new Tracer();
  for (const [name, slot] of program.variables) tracer.slots[slot] = [constant(variables[name] ?? null)];
  tracer.consume(tracer.trace(program.root, [{ kind: 'state' }]));
  return tracer.footprint();
}

const constant = (value: Json): Shape => ({ kind: 'constant', value });
const textOf = (shape: Shape): string | undefined =>
  shape.kind === 'constant' && typeof shape.value === 'string' ? shape.value : undefined;
const idOf = (system: string, key?: string, field?: string): string => JSON.stringify([system, key, field]);

class Tracer {
  readonly slots: Shapes[] = [];
  private readonly reads = new Map<string, Read>();
  private readonly systems = new Set<string>();
  private readonly consumed = new Set<Shape>();
  private readonly meter = new Meter();
  private everything = false;

  footprint(): Footprint {
    const isCovered = ({ system, key, field }: Read): boolean =>
      (field !== undefined && this.reads.has(idOf(system, key))) ||
      (key !== undefined && this.reads.has(idOf(system, undefined, field))) ||
      (key !== undefined && field !== undefined && this.reads.has(idOf(system)));
    const reads = [...this.reads.values()].filter((read) => !isCovered(read));
    return { reads, systems: this.systems, everything: this.everything };
  }

  trace(node: Node, input: Shapes): Shapes {
    const shapes = [...new Set(this.traceNode(node, input))];
    return shapes.length > MOST_SHAPES ? this.consume(shapes) : shapes;
  }

  /** All of each value is used. */
  consume(shapes: Shapes): Shapes {
    for (const shape of shapes) {
      if (this.consumed.has(shape)) continue;
      this.consumed.add(shape);
      if (shape.kind === 'state') this.everything = true;
      else if (shape.kind === 'system') this.read(shape.system);
      else if (shape.kind === 'resource') this.read(shape.system, shape.key);
      else if (shape.kind === 'list') this.consume(shape.items);
      else if (shape.kind === 'entry') this.consume([shape.value]);
    }
    return [OTHER];
  }

  private traceNode(node: Node, input: Shapes): Shapes {
    const of = (part: Node): Shapes => this.trace(part, input);
    switch (node.type) {
      case 'identity':
        return input;
      case 'literal':
        return [constant(node.value)];
      case 'variable':
        return this.slots[node.slot] ?? [OTHER];
      case 'empty':
        return [];
      case 'index':
        return this.pairs(of(node.target), of(node.key), (target, key) => this.index(target, key));
      case 'iterate':
        return of(node.target).flatMap((target) => this.iterate(target));
      case 'slice':
        return this.consume([node.target, node.from, node.to].flatMap(of));
      case 'pipe':
        return this.trace(node.right, of(node.left));
      case 'comma':
      case 'alternative':
        return [node.left, node.right].flatMap(of);
      // Whether a value is true is known once it is reached, so a test consumes nothing.
      case 'and':
      case 'or':
        return [node.left, node.right].map(of).map(() => OTHER);
      case 'if':
        of(node.test);
        return [node.yes, node.no].flatMap(of);
      case 'binary':
        return this.pairs(of(node.left), of(node.right), (left, right) => this.binary(node, left, right));
      case 'try':
        return [...of(node.body), ...(node.handler ? this.trace(node.handler, [OTHER]) : [])];
      case 'bind':
        this.slots[node.slot] = of(node.source);
        return of(node.body);
      case 'fold':
        return this.fold(node, input);
      case 'array':
        return [this.list(of(node.body))];
      case 'object':
        return this.consume(node.entries.flat().flatMap(of));
      case 'first':
        return of(node.body);
      case 'range':
        return this.consume([node.from, node.to].flatMap(of));
      case 'native':
        return this.pairs(input, node.argument ? of(node.argument) : [constant(null)], (target, argument) =>
          this.native(node.name, target, argument),
        );
      case 'opaque':
        return this.consume([...node.parts.flatMap(of), ...node.later.flatMap((part) => this.trace(part, [OTHER]))]);
    }
  }

  private pairs(firsts: Shapes, seconds: Shapes, combine: (first: Shape, second: Shape) => Shapes): Shapes {
    const fewer = firsts.length * seconds.length > MOST_SHAPES ? this.consume(seconds) : seconds;
    return firsts.flatMap((first) => fewer.flatMap((second) => combine(first, second)));
  }

  private read(system: string, key?: string, field?: string): void {
    const read = { system, ...(key === undefined ? {} : { key }), ...(field === undefined ? {} : { field }) };
    this.reads.set(idOf(system, key, field), read);
  }

  private resource(system: string, key?: string): Shape {
    this.read(system, key, 'exists');
    return { kind: 'resource', system, key };
  }

  private index(target: Shape, key: Shape): Shapes {
    this.consume([key]);
    const name = textOf(key);
    // No map has a key that is not text, whatever it holds.
    const isNoName = key.kind === 'constant' && name === undefined;
    if (target.kind === 'system') return isNoName ? [] : [this.resource(target.system, name)];
    if (target.kind === 'state' && name !== undefined) {
      this.systems.add(name);
      return [{ kind: 'system', system: name }];
    }
    if (target.kind === 'resource' && name !== undefined) {
      this.read(target.system, target.key, name);
      return [OTHER];
    }
    if (target.kind === 'entry' && name !== undefined) return [name === 'value' ? target.value : OTHER];
    if (target.kind === 'list' && key.kind === 'constant' && typeof key.value === 'number')
      return [...target.items, OTHER];
    return this.compute(target, key, (container, part) => [plain(indexInto(container, part), this.meter)]);
  }

  private iterate(target: Shape): Shapes {
    if (target.kind === 'system') return [this.resource(target.system)];
    return target.kind === 'list' ? target.items : this.compute(target, constant(null), itemsOf);
  }

  private binary({ operator }: Node & { type: 'binary' }, left: Shape, right: Shape): Shapes {
    const isScalar = (shape: Shape): boolean =>
      shape.kind === 'constant' && (shape.value === null || typeof shape.value !== 'object');
    const asksForExistence = [left, right].some((side) => side.kind === 'resource') && [left, right].some(isScalar);
    if (asksForExistence && (operator === '==' || operator === '!=')) return [OTHER];
    return this.compute(left, right, (first, second) => [OPERATIONS[operator](first, second, this.meter)]);
  }

  private native(name: string, target: Shape, argument: Shape): Shapes {
    if (name === 'type/0' || (name === 'length/0' && target.kind === 'list')) return [OTHER];
    if (target.kind === 'system' && name === 'to_entries/0') {
      return [{ kind: 'list', items: [{ kind: 'entry', value: this.resource(target.system) }] }];
    }
    if (target.kind === 'system' && /^(length|keys|keys_unsorted)\/0$/.test(name)) {
      this.resource(target.system);
      return [OTHER];
    }
    if (name === 'has/1' && (target.kind === 'system' || target.kind === 'resource')) {
      this.index(target, argument);
      return [OTHER];
    }
    return this.compute(target, argument, (input, value) => [NATIVES.get(name)?.(input, value, this.meter) ?? null]);
  }

  /** Constants are worked out, so that `.file["/etc/" + $name]` names one key. */
  private compute(first: Shape, second: Shape, results: (first: Json, second: Json) => readonly Json[]): Shapes {
    if (first.kind !== 'constant' || second.kind !== 'constant') return this.consume([first, second]);
    try {
      return results(first.value, second.value).map(constant);
    } catch (error) {
      if (error instanceof QueryError || error instanceof NeedsFullJq) return [OTHER];
      throw error;
    }
  }

  /** A list holds resources as they are; the state or a whole system has to be read to go into one. */
  private list(items: Shapes): Shape {
    this.consume(items.filter((item) => item.kind === 'state' || item.kind === 'system'));
    return { kind: 'list', items };
  }

  private fold(node: Fold, input: Shapes): Shapes {
    this.slots[node.slot] = this.trace(node.source, input);
    const state = this.consume(this.trace(node.update, this.consume(this.trace(node.start, input))));
    return node.extract ? this.trace(node.extract, state) : state;
  }
}
