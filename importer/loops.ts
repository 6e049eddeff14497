import { isDict, isValueList, type Value } from '../project/values.ts';
import type { Written } from '../project/written.ts';
import {
  braced,
  expressionOf,
  isTemplated,
  literalFlag,
  literalText,
  loneExpression,
  operand,
  shortName,
  unbraced,
} from './jinja.ts';
import type { Guards } from './model.ts';
import { mapIn } from './source/files.ts';

const AS_LOOKUP = [
  'fileglob',
  'file',
  'lines',
  'pipe',
  'env',
  'inventory_hostnames',
  'first_found',
  'template',
  'vars',
];

/** `guards` with a task's loop inside theirs; undefined for a loop that Ordain lacks. */
export function withLoop(guards: Guards, task: Written): Guards | undefined {
  const [keyword, written] = task.entries('A task').find(([key]) => key === 'loop' || key.startsWith('with_')) ?? [];
  if (!keyword || !written) return guards;
  const control = mapIn(task.get('loop_control')?.value);
  const name = literalText(control.get('loop_var')) ?? 'item';
  const locals = new Map(guards.locals);
  const expression = (value: Value): string => {
    const direct = expressionOf(value);
    if (direct === undefined) locals.set(`${name}_terms`, value);
    return operand(direct ?? `${name}_terms`);
  };
  const list = listOf(shortName(keyword.replace(/^with_/, '')), written.value, expression);
  if (list === undefined || control.has('break_when') || guards.loops.some(([other]) => other === name))
    return undefined;
  const index = literalText(control.get('index_var'));
  if (index === undefined) {
    return { ...guards, locals, loops: [...guards.loops, [name, typeof list === 'string' ? unbraced(list) : list]] };
  }
  const all = typeof list === 'string' ? operand(list) : expression(list);
  locals.set(name, braced(`${all}[${index}]`));
  return { ...guards, locals, loops: [...guards.loops, [index, unbraced(`range(${all} | length)`)]] };
}

/** A list, or an expression for one. */
function listOf(
  kind: string,
  terms: Value,
  expression: (value: Value) => string,
): readonly Value[] | string | undefined {
  const lone = loneExpression(terms);
  const lists = (): string => `(${expression(terms)} | first)`;
  const joined = (filter: string): string => {
    const parts = isValueList(terms) ? terms.map(expressionOf) : [undefined];
    if (parts.includes(undefined)) return `${lists()} | ${filter}(*${expression(terms)}[1:]) | map('list')`;
    return `${operand(parts[0] ?? '[]')} | ${filter}(${parts.slice(1).join(', ')}) | map('list')`;
  };
  switch (kind) {
    case 'loop':
    case 'list':
      return isValueList(terms) ? terms : (lone ?? expression(terms));
    case 'items':
      if (isValueList(terms) && !terms.some((term) => loneExpression(term) !== undefined)) return terms.flat();
      if (isValueList(terms)) return `${expression(terms)} | flatten(1)`;
      return isTemplated(terms) ? `[${lone ?? expression(terms)}] | flatten(2)` : [terms];
    case 'flattened':
      return `[${expression(terms)}] | flatten`;
    case 'dict':
      return isValueList(terms) ? `query('dict', *${expression(terms)})` : `${expression(terms)} | dict2items`;
    case 'indexed_items':
      return `range(${expression(terms)} | length) | zip(${expression(terms)}) | map('list')`;
    case 'nested':
    case 'cartesian':
      return joined('product');
    case 'together':
      return joined('zip_longest');
    case 'subelements':
      return isValueList(terms) ? subelements(terms, expression) : undefined;
    case 'sequence':
      return typeof terms === 'string' ? sequence(terms) : undefined;
    default:
      return AS_LOOKUP.includes(kind) ? `query('${kind}', *([${expression(terms)}] | flatten(1)))` : undefined;
  }
}

function subelements([list = null, key = null, flags]: readonly Value[], expression: (value: Value) => string): string {
  const mayLack = isDict(flags) && literalFlag(flags.get('skip_missing'));
  return `${expression(list)} | subelements(${expression(key)}${mayLack ? ', skip_missing=true' : ''})`;
}

function sequence(text: string): string | undefined {
  const short = /^(?:(\d+)-)?(\d+)(?:\/(\d+))?$/.exec(text.trim());
  const pairs = Array.from(text.matchAll(/(\w+)=((?:\{\{.*?\}\}|\S)+)/g), ([, key, value]) => [key, value]);
  const given: Record<string, string | undefined> = short
    ? { start: short[1], end: short[2], stride: short[3] }
    : Object.fromEntries(pairs);
  const number = (key: string): string => {
    const value = given[key] ?? '1';
    return isTemplated(value) ? `${operand(expressionOf(value) ?? '')} | int` : value;
  };
  if ((given.end ?? given.count) === undefined || given.stride?.startsWith('-')) return undefined;
  const [start, stride] = [number('start'), number('stride')];
  const stop = given.end === undefined ? `${start} + ${number('count')} * ${stride}` : `${number('end')} + 1`;
  const range = `range(${start}, ${stop}${stride === '1' ? '' : `, ${stride}`})`;
  if (given.format === undefined) return `${range} | map('string')`;
  const [, before, after] = /^([\w./-]*)%[ds]([\w./-]*)$/.exec(given.format) ?? [];
  const padded = /^([\w./-]*)%0(\d)d([\w./-]*)$/.exec(given.format);
  if (padded) {
    const width = Number(padded[2]);
    const zeros = `map('regex_replace', '^', '${'0'.repeat(width)}') | map('regex_replace', '^0*(?=[0-9]{${width}})', '${padded[1]}')`;
    return `${range} | map('string') | ${zeros} | map('regex_replace', '$', '${padded[3]}')`;
  }
  if (before === undefined) return undefined;
  return `${range} | map('string') | map('regex_replace', '^', '${before}') | map('regex_replace', '$', '${after}')`;
}
