import { TemplateError } from '../project/jinja/errors.ts';
import { allFilters } from '../project/jinja/filters/index.ts';
import { allTests } from '../project/jinja/predicates.ts';
import type { Expression } from '../project/jinja/syntax/ast.ts';
import {
  FILE_DIALECT,
  INLINE_DIALECT,
  isBraced,
  isTemplate,
  parseLoneExpression,
  parseTemplate,
} from '../project/jinja/syntax/index.ts';
import { isLookup } from '../project/scope/lookups.ts';
import { Float, isDict, isValueList, Unsafe, type Value } from '../project/values.ts';

const OPERAND = /^[\w.]+(\[[\w'".]+\][\w.]*)*$/;

/** What some Jinja reads, and what in it Ordain lacks. */
export class Usage {
  readonly names = new Set<string>();
  readonly faults = new Set<string>();
  /** It brings in other templates, so it may read whatever those do. */
  readsTemplates = false;

  addValue(value: Value | undefined): this {
    if (isValueList(value)) for (const item of value) this.addValue(item);
    else if (isDict(value)) for (const item of value.values()) this.addValue(item);
    else if (isTemplated(value)) this.add(() => parseTemplate(value, INLINE_DIALECT).body);
    return this;
  }

  addExpression(value: Value): this {
    return typeof value === 'string' && !isBraced(value)
      ? this.add(() => parseLoneExpression(value))
      : this.addValue(value);
  }

  addFile(text: string): this {
    return this.add(() => parseTemplate(text, FILE_DIALECT).body);
  }

  private add(parse: () => unknown): this {
    try {
      this.visit(parse());
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      this.faults.add(`Jinja that cannot be read (${error.message.replace(/\.$/, '')})`);
    }
    return this;
  }

  private visit(node: unknown): void {
    if (typeof node !== 'object' || node === null) return;
    if ('type' in node && ['include', 'import', 'extends'].includes(String(node.type))) this.readsTemplates = true;
    else if ('type' in node) this.note(node as Expression);
    for (const part of Object.values(node)) this.visit(part);
  }

  private note(node: Expression): void {
    if (node.type === 'name') this.names.add(node.name);
    else if (node.type === 'embedded') this.addValue(node.text);
    else if (node.type === 'filter' || node.type === 'test') {
      const known = node.type === 'filter' ? allFilters() : allTests();
      const isKnown = [node.name, shortName(node.name)].some((name) => Object.hasOwn(known, name));
      if (!isKnown && !RESULT_TESTS.test(node.name)) this.faults.add(`the ${node.type} "${node.name}"`);
    } else if (node.type === 'attribute' || node.type === 'item') {
      const key = node.type === 'attribute' ? node.name : constantOf(node.key);
      const holder = node.of.type === 'name' ? node.of.name : '';
      if (key && holder === 'ansible_facts') this.names.add(`ansible_${key}`);
      const isOfStat = node.of.type === 'attribute' && node.of.name === 'stat';
      if (key && isOfStat && !STAT_KEYS.test(key)) this.faults.add(`"${key}" of stat`);
      if (key && holder === 'vars') this.names.add(key);
    } else if (node.type === 'call' && node.callee.type === 'name' && /^(lookup|query|q)$/.test(node.callee.name)) {
      const [name = '', term] = node.args.positional.map(constantOf);
      if (/^[\w.]+$/.test(name) && !isLookup(name)) this.faults.add(`the lookup "${name}"`);
      if (shortName(name) === 'vars' && term) this.names.add(term);
      if (shortName(name) === 'template') this.readsTemplates = true;
    }
  }
}

const STAT_KEYS = /^(exists|isdir|isreg|islnk|lnk_target|mode|uid|gid|pw_name|gr_name|path)$/;
/** Whatever these are applied to is a task's result, and is reported as that. */
const RESULT_TESTS = /^(changed?|failed|failure|success(ful)?|succeeded|skip(ped)?)$/;

function constantOf(node: Expression): string | undefined {
  return node.type === 'constant' && typeof node.value === 'string' ? node.value : undefined;
}

/** A module's or a plugin's name without `ansible.builtin` and its like. */
export function shortName(name: string): string {
  return name.replace(/^(ansible\.(builtin|legacy|posix)|community\.(general|postgresql))\./, '');
}

export function isTemplated(value: Value | undefined): value is `${string}{${string}` {
  return typeof value === 'string' && isTemplate(value);
}

/** The expression of a string that is one `{{ expression }}`. */
export function loneExpression(value: Value | undefined): string | undefined {
  const inner = typeof value === 'string' ? /^\{\{-?((?:(?!\{\{).)*?)-?\}\}\n?$/s.exec(value)?.[1] : undefined;
  return inner === undefined ? undefined : oneLine(inner);
}

/** A line break within a string of the expression is part of its text. */
export function oneLine(expression: string): string {
  return expression
    .trim()
    .replace(/("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\s*\n\s*/gs, (_, text?: string) => text ?? ' ');
}

/** An expression for a value, where one says just the same. */
export function expressionOf(value: Value): string | undefined {
  if (value === null) return 'none';
  if (value instanceof Float) return String(value.value);
  if (isValueList(value) || isDict(value)) {
    const parts = [...value.entries()].map(([key, item]) => [expressionOf(key), expressionOf(item)]);
    if (parts.flat().includes(undefined)) return undefined;
    return isDict(value)
      ? `{${parts.map((pair) => pair.join(': ')).join(', ')} }`
      : `[${parts.map(([, item]) => item).join(', ')}]`;
  }
  if (typeof value === 'object') return undefined;
  if (typeof value !== 'string') return String(value);
  const lone = loneExpression(value);
  if (lone !== undefined) return lone;
  const pieces = value.split(/(\{\{.*?\}\})/s).filter((piece) => piece !== '');
  const terms = pieces.map((piece) => {
    const inner = /^\{\{[^-].*[^-]\}\}$/s.test(piece) ? loneExpression(piece) : undefined;
    if (inner !== undefined) return operand(inner);
    return /['\\\n]/.test(piece) || isTemplate(piece) ? undefined : `'${piece}'`;
  });
  return terms.includes(undefined) ? undefined : terms.join(' ~ ') || "''";
}

/** The parts of `a and b`, or else the whole test. */
export function conjunctsOf(test: string): string[] {
  let depth = 0;
  const cuts: number[] = [];
  for (const { 0: piece, index } of test.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[()[\]{}]|[\w.]+/g)) {
    if (/^[()[\]{}]$/.test(piece)) depth += '([{'.includes(piece) ? 1 : -1;
    else if (depth === 0 && (piece === 'or' || piece === 'if')) return [test];
    else if (depth === 0 && piece === 'and') cuts.push(index);
  }
  return [-3, ...cuts].map((cut, index) => test.slice(cut + 3, cuts[index]).trim());
}

/** What an expression that ends in `| quote` quotes. */
export function quotedIn(expression: string): string | undefined {
  const inner = /^(.*?)\s*\|\s*(?:ansible\.builtin\.)?quote(?:\(\))?$/.exec(expression)?.[1];
  if (inner === undefined || new Usage().addExpression(expression).faults.size > 0) return undefined;
  return (parseLoneExpression(expression) as Expression).type === 'filter' ? inner : undefined;
}

/** In brackets, unless a filter or an operator can follow it as it is. */
export function operand(expression: string): string {
  return OPERAND.test(expression) || /^'[^']*'$|^\[[^\]]*\]$/.test(expression) ? expression : `(${expression})`;
}

export function braced(expression: string): string {
  return `{{ ${expression} }}`;
}

/** For `when` and `for_each`, of an expression that stood in braces: outside them, a backslash is an escape. */
export function unbraced(expression: string): string {
  return expression.includes('\\') || expression.startsWith('{') ? braced(expression) : expression;
}

/** Applies `change` to what an expression gives, and lets `omit` through. */
export function transformed(expression: string, change: (operand: string) => string): string {
  const optional = /^([\w.]+)\s*\|\s*d(?:efault)?\(omit\)$/.exec(expression)?.[1];
  const changed = change(optional ?? operand(expression));
  if (optional === undefined && !/\bomit\b/.test(expression)) return changed;
  const result = / if /.test(changed) ? `(${changed})` : changed;
  return optional
    ? `${result} if ${optional} is defined else omit`
    : `omit if ${operand(expression)} == omit else ${result}`;
}

/** The text of a scalar that is no template, as Python prints it. */
export function literalText(value: Value | undefined): string | undefined {
  if (value instanceof Unsafe) return value.text;
  if (value instanceof Float) return Number.isInteger(value.value) ? value.value.toFixed(1) : String(value.value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === undefined || typeof value === 'object' || isTemplated(value) ? undefined : String(value);
}

/** Ansible's reading of a yes or a no. */
export function literalFlag(value: Value | undefined): boolean | undefined {
  const text = literalText(value)?.trim() ?? '';
  return /^(y|yes|on|1|true|t)$/i.test(text) ? true : /^(n|no|off|0|false|f)$/i.test(text) ? false : undefined;
}

/** A file's name may come to any that this matches. */
export function patternOf(template: string): RegExp {
  const pieces = template.replace(/\{%.*%\}/s, '{{}}').split(/\{\{.*?\}\}/s);
  return new RegExp(`^${pieces.map((piece) => piece.replace(/[^\w/-]/g, '\\$&')).join('.*')}$`);
}

/** A name for a variable, a role or a goal, made of any text. */
export function slug(text: string, separator = '-'): string {
  const words =
    text
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.slice(0, 8).join(separator).slice(0, 60);
}
