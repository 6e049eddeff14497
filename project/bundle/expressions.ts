import { evaluate } from '../jinja/evaluate.ts';
import type { Frame } from '../jinja/frame.ts';
import { getAttribute, getItem } from '../jinja/python/access.ts';
import { deferItem, mapLazily } from '../jinja/python/lazy.ts';
import { asKey, isMapping, type Py, PyObject, truthy } from '../jinja/python/types.ts';
import type { Arguments, Expression } from '../jinja/syntax/ast.ts';
import type { Resolver } from '../scope/resolver.ts';
import { surveyLookup } from './lookups.ts';
import { childrenOf, hasChance, isChance } from './nodes.ts';
import { attempt, concatenated, FAILED, type Outcome, oneOf, partsOf, readAll } from './outcomes.ts';
import type { Privacy } from './privacy.ts';
import { patternOf, refuse, Undecided } from './undecided.ts';

const CHANCE = new Undecided(['time or chance']);
const LOOKUP = /^(?:lookup|query|q)$/;
/** Filters and methods that pick a part of what they are given. */
const PICKING = /(?:^|\.)(?:(?:select|reject)(?:attr)?|extract|get|ternary)$/;

export interface Surveyed {
  readonly positional: readonly Outcome[];
  readonly named: ReadonlyMap<string, Outcome>;
}

/** A macro, whose body is surveyed at each call. */
export class SurveyedMacro extends PyObject {
  readonly typeName = 'macro';

  constructor(readonly survey: (args: Surveyed) => Undecided) {
    super();
  }

  override call(positional: readonly Py[], named: ReadonlyMap<string, Py>): Py {
    throw this.survey({ positional, named });
  }
}

/** Evaluates as much of an expression as does not hang on the host, and reads all that the rest may read. */
export class Expressions {
  constructor(
    private readonly privacy: Privacy,
    private readonly resolver: Resolver,
  ) {}

  value(node: Expression, frame: Frame): Outcome {
    try {
      const whole = hasChance(node) ? CHANCE : attempt(() => evaluate(node, frame));
      return whole instanceof Undecided && whole !== FAILED ? this.inParts(node, frame, whole) : whole;
    } catch (error) {
      throw frame.blame(error, node.line);
    }
  }

  test(node: Expression, frame: Frame): boolean | Undecided {
    const value = this.value(node, frame);
    return value instanceof Undecided ? value : attempt(() => truthy(value));
  }

  arguments({ positional, named, spread, spreadNamed }: Arguments, frame: Frame): Surveyed {
    const spreads = [spread, spreadNamed].flatMap((node) => (node ? [oneOf([this.value(node, frame)], [])] : []));
    return {
      positional: [...positional.map((node) => this.value(node, frame)), ...spreads],
      named: new Map(named.map(([name, node]) => [name, this.value(node, frame)])),
    };
  }

  private inParts(node: Expression, frame: Frame, whole: Undecided): Outcome {
    const value = (part: Expression): Outcome => this.value(part, frame);
    switch (node.type) {
      case 'name':
      case 'embedded':
        return whole;
      case 'list':
      case 'tuple':
        return listOf(node.items.map(value));
      case 'dict':
        return dictOf(node.entries.map(([key, item]) => [value(key), value(item)]));
      case 'concat':
        return concatenated(node.items.map(value));
      case 'attribute': {
        const of = value(node.of);
        return of instanceof Undecided ? Undecided.of([of]) : attempt(() => getAttribute(of, node.name));
      }
      case 'item':
        return this.item(value(node.of), value(node.key));
      case 'conditional': {
        const test = this.test(node.test, frame);
        const [yes, no] = [() => value(node.yes), () => (node.no ? value(node.no) : '')];
        if (typeof test === 'boolean') return test ? yes() : no();
        return this.privacy.under(test, () => oneOf([yes(), no()], [test]));
      }
      case 'and':
      case 'or': {
        const [left, test] = [value(node.left), this.test(node.left, frame)];
        if (typeof test === 'boolean') return test === (node.type === 'or') ? left : value(node.right);
        return this.privacy.under(test, () => oneOf([left, value(node.right)], []));
      }
      case 'arithmetic':
        return node.operator === '+' ? concatenated([value(node.left), value(node.right)]) : this.operands(node, frame);
      case 'compare': {
        const [operator, container] = (node.rest.length === 1 && node.rest[0]) || [];
        const map = operator?.endsWith('in') && container ? value(container) : null;
        if (map instanceof Undecided || !isMapping(map)) return this.operands(node, frame);
        return Undecided.of([attempt(() => [...map.keys()]), ...readAll(value(node.first))]);
      }
      case 'call':
        return this.call(node, frame, whole);
      case 'filter':
      case 'test': {
        const { positional, named } = this.arguments(node.args, frame);
        const operands = [value(node.of), ...positional, ...named.values()];
        const result = this.applied(node.name, isChance(node) ? [...operands, CHANCE] : operands);
        return node.name === 'default' || node.name === 'd' ? oneOf(operands.slice(0, 2), [result]) : result;
      }
      default:
        return this.operands(node, frame);
    }
  }

  private operands(node: Expression, frame: Frame): Undecided {
    const operands = childrenOf(node).map((child) => this.value(child as Expression, frame));
    return Undecided.of(operands.flatMap(readAll));
  }

  private applied(name: string, operands: readonly Outcome[]): Undecided {
    const read = (): Undecided => Undecided.of(operands.flatMap(readAll));
    const picker = Undecided.of(operands);
    return PICKING.test(name) && picker.causes.length > 0 ? this.privacy.picking(picker, read) : read();
  }

  private item(of: Outcome, key: Outcome): Outcome {
    if (of instanceof Undecided) return Undecided.of([of, key]);
    if (!(key instanceof Undecided)) return attempt(() => getItem(of, key));
    if (!isMapping(of)) return this.privacy.picking(key, () => oneOf(partsOf(of), [key]));
    const keys = attempt(() => [...of.keys()]);
    if (keys instanceof Undecided) return Undecided.of([keys, key]);
    const patterns = key.shapes.map(patternOf);
    const isOpen = key.shapes.some((shape) => shape.every((piece) => piece === null));
    if (isOpen && keys.includes('inventory_hostname'))
      refuse(`This may read any variable: its name hangs on ${key.reason}.`, 'Begin the name with fixed text.');
    const possible = keys.filter((each) => isOpen || patterns.some((pattern) => pattern.test(String(each))));
    const other = possible.find((each) => this.privacy.isOtherHost(String(each)));
    if (other !== undefined && !key.byPlatform)
      refuse(`This may read what belongs to ${other}: the key hangs on ${key.reason}.`, 'Use inventory_hostname.');
    const own = possible.filter((each) => !this.privacy.isOtherHost(String(each)));
    const read = (): Outcome[] => own.map((each) => attempt(() => of.get(each) ?? null));
    return this.privacy.picking(key, () => oneOf(read(), [key]));
  }

  private call(node: Extract<Expression, { type: 'call' }>, frame: Frame, whole: Undecided): Undecided {
    const { callee } = node;
    const args = this.arguments(node.args, frame);
    const called = this.value(callee, frame);
    if (called instanceof SurveyedMacro) return called.survey(args);
    if (callee.type === 'name' && LOOKUP.test(callee.name))
      return surveyLookup(args, whole, this.resolver, this.privacy);
    const operands = [called, ...args.positional, ...args.named.values()];
    if (callee.type !== 'attribute') return this.applied('', operands);
    return this.applied(callee.name, [this.value(callee.of, frame), ...operands]);
  }
}

export function decided(outcome: Outcome): Py {
  if (outcome instanceof Undecided) throw outcome;
  return outcome;
}

/** Only those of its items are undecided that are. */
function listOf(items: readonly Outcome[]): Py {
  const list = new Array<Py>(items.length).fill(null);
  for (const [index, item] of items.entries()) deferItem(list, index, () => decided(item));
  return list;
}

function dictOf(entries: readonly (readonly [Outcome, Outcome])[]): Outcome {
  const map = attempt(() => new Map(entries.map(([key, item]) => [asKey(decided(key)), item])));
  return map instanceof Undecided ? Undecided.of(entries.flat().flatMap(readAll)) : mapLazily(map, decided);
}
