import { didYouMean } from '../../core/diagnostics.ts';
import { Float } from '../values.ts';
import { fail } from './errors.ts';
import { applyFilter } from './filters/index.ts';
import type { Frame } from './frame.ts';
import { GLOBALS, NOTHING } from './globals.ts';
import { isTainted, shown, spend } from './meter.ts';
import { applyTest } from './predicates.ts';
import { getAttribute, getItem, getSlice } from './python/access.ts';
import { compare } from './python/compare.ts';
import { methodOf, NO_NAMES } from './python/functions.ts';
import { isNumeric } from './python/numbers.ts';
import { operate } from './python/operators.ts';
import { joinEach, str } from './python/print.ts';
import {
  asKey,
  asMapping,
  asText,
  itemsOf,
  type Named,
  type Py,
  PyObject,
  truthy,
  tuple,
  typeName,
  Undefined,
  wrongType,
} from './python/types.ts';
import type { Application, Arguments, Expression } from './syntax/ast.ts';

export function evaluate(node: Expression, frame: Frame): Py {
  try {
    spend();
    const value = compute(node, frame);
    return value instanceof Undefined ? frame.mark(value, node.line) : value;
  } catch (error) {
    throw frame.blame(error, node.line);
  }
}

function compute(node: Expression, frame: Frame): Py {
  switch (node.type) {
    case 'constant':
      return node.value;
    case 'name':
      return resolve(node.name, frame);
    case 'embedded':
      return frame.run.environment.render({ text: node.text, origin: () => frame.origin(node.line) });
    case 'list':
      return node.items.map((item) => evaluate(item, frame));
    case 'tuple':
      return tuple(node.items.map((item) => evaluate(item, frame)));
    case 'dict':
      return new Map(node.entries.map(([key, value]) => [asKey(evaluate(key, frame)), evaluate(value, frame)]));
    case 'concat':
      return joinEach(node.items, (item) => str(evaluate(item, frame)), '');
    case 'attribute':
      return getAttribute(evaluate(node.of, frame), node.name);
    case 'item':
      return getItem(evaluate(node.of, frame), evaluate(node.key, frame));
    case 'slice':
      return getSlice(
        evaluate(node.of, frame),
        node.bounds.map((bound) => (bound ? evaluate(bound, frame) : null)),
      );
    case 'call':
      return call(evaluate(node.callee, frame), ...evaluateArguments(node.args, frame));
    case 'filter':
      return filter(evaluate(node.of, frame), node, frame);
    case 'test':
      return applyTest(node.name, evaluate(node.of, frame), ...evaluateArguments(node.args, frame));
    case 'not':
      return !truthy(evaluate(node.of, frame));
    case 'negative':
    case 'positive': {
      const value = evaluate(node.of, frame);
      const sign = node.type === 'negative' ? -1 : 1;
      if (value instanceof Float) return new Float(sign * value.value);
      return isNumeric(value) ? operate('*', value, sign) : wrongType(value, 'a number');
    }
    case 'and':
    case 'or': {
      const left = evaluate(node.left, frame);
      return truthy(left) === (node.type === 'or') ? left : evaluate(node.right, frame);
    }
    case 'arithmetic':
      return operate(node.operator, evaluate(node.left, frame), evaluate(node.right, frame));
    case 'compare': {
      let left = evaluate(node.first, frame);
      return node.rest.every(([operator, operand]) => {
        const previous = left;
        left = evaluate(operand, frame);
        return compare(operator, previous, left);
      });
    }
    case 'conditional':
      if (truthy(evaluate(node.test, frame))) return evaluate(node.yes, frame);
      return node.no ? evaluate(node.no, frame) : NOTHING;
  }
}

function resolve(name: string, frame: Frame): Py {
  const value = frame.get(name);
  if (value !== undefined) return value;
  const { globals, variables, explain } = frame.run.environment;
  const global = globals.get(name) ?? methodOf(GLOBALS, name);
  if (global !== undefined) return global;
  const inSecretText = isTainted() && frame.origin(1).text === undefined;
  const message = `"${inSecretText ? shown(name) : name}" is undefined.`;
  if (!frame.run.outside && new Set(variables.keys()).has(name)) {
    return new Undefined(message, () => 'An imported template sees variables only if it is imported "with context".');
  }
  const candidates = (): string[] => [...frame.keys(), ...globals.keys(), ...Object.keys(GLOBALS)];
  return new Undefined(message, () => (inSecretText ? undefined : (explain(name) ?? didYouMean(name, candidates()))));
}

export function filter(value: Py, { name, args }: Application, frame: Frame): Py {
  return applyFilter(name, value, ...evaluateArguments(args, frame));
}

export function call(callee: Py, args: readonly Py[], named: Named): Py {
  if (callee instanceof Undefined) return callee;
  return callee instanceof PyObject && callee.call
    ? callee.call(args, named)
    : fail(`A ${typeName(callee)} cannot be called.`);
}

export function evaluateArguments(args: Arguments, frame: Frame): [readonly Py[], Named] {
  const listed = args.positional.map((arg) => evaluate(arg, frame));
  const positional = args.spread ? [...listed, ...itemsOf(evaluate(args.spread, frame))] : listed;
  if (args.named.length === 0 && !args.spreadNamed) return [positional, NO_NAMES];
  const named = new Map(args.named.map(([name, arg]) => [name, evaluate(arg, frame)]));
  if (args.spreadNamed)
    for (const [key, value] of asMapping(evaluate(args.spreadNamed, frame))) named.set(asText(key), value);
  return [positional, named];
}
