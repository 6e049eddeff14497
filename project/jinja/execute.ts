import { entry } from '../../core/collections.ts';
import { fail, TemplateSyntaxError } from './errors.ts';
import { call, evaluate, evaluateArguments, filter } from './evaluate.ts';
import { type Environment, Frame, type Names, type Run, type TemplateText } from './frame.ts';
import { Namespace } from './globals.ts';
import { Loop } from './loop.ts';
import { Macro } from './macro.ts';
import { nested, shown, spend, tolerant } from './meter.ts';
import { Output, printed } from './output.ts';
import { unpack } from './python/collection-methods.ts';
import { define, PyFunction } from './python/functions.ts';
import { described } from './python/print.ts';
import { asText, itemsOf, type Py, PyObject, truthy, Undefined, wrongType } from './python/types.ts';
import type { Body, Statement, StatementOf, Target } from './syntax/ast.ts';
import { changeDialect, type Parsed, parseTemplate } from './syntax/index.ts';
import type { Dialect } from './syntax/lexer.ts';

type Jump = 'break' | 'continue' | undefined;

export function parseAt({ text, origin }: TemplateText, dialect: Dialect, included: boolean): Parsed {
  try {
    return parseTemplate(text, dialect, included);
  } catch (error) {
    if (error instanceof TemplateSyntaxError) error.places = [{ origin, line: error.line }];
    throw error;
  }
}

export function newRun(environment: Environment, dialect: Dialect, outside: Names | undefined): Run {
  return { environment, dialect, outside, exported: new Map(), blocks: new Map() };
}

/** Runs a template, and then each that it extends. */
export function runTemplate(parsed: Parsed, frame: Frame, output: Output): void {
  const { run, origin } = frame;
  for (const [name, node] of parsed.blocks) entry(run.blocks, name, () => []).push({ node, origin });
  if (run.blocks.size > 0) run.exported.set('self', new Blocks(frame));
  for (const node of parsed.body) executeOne(node, frame, output);
  const { parent } = run;
  run.parent = undefined;
  if (parent) runOther(parent, run, output);
}

function runOther(template: TemplateText, run: Run, output: Output): void {
  const parsed = parseAt(template, changeDialect(run.dialect, { literalBackslashes: false }), true);
  nested(() => runTemplate(parsed, new Frame(run, template.origin), output));
}

function execute(body: Body, frame: Frame, output: Output): Jump {
  for (const node of body) {
    const jump = executeOne(node, frame, output);
    if (jump) return jump;
  }
  return undefined;
}

function capture(body: Body, frame: Frame): Py {
  const output = new Output();
  execute(body, frame, output);
  return output.value;
}

function executeOne(node: Statement, frame: Frame, output: Output): Jump {
  try {
    return perform(node, frame, output);
  } catch (error) {
    throw frame.blame(error, node.line);
  }
}

function perform(node: Statement, frame: Frame, output: Output): Jump {
  const { run } = frame;
  // After "extends", what the template itself writes is dropped.
  const silent = run.parent !== undefined && output.isTop;
  switch (node.type) {
    case 'text':
      if (!silent) output.write(node.text);
      break;
    case 'print':
      if (!silent) output.write(evaluate(node.value, frame));
      break;
    case 'do':
      evaluate(node.value, frame);
      break;
    case 'if': {
      const branch = node.branches.find(([test]) => truthy(evaluate(test, frame)));
      return execute(branch?.[1] ?? node.otherwise, frame, output);
    }
    case 'for':
      return runLoop(node, evaluate(node.over, frame), 0, frame, output);
    case 'break':
    case 'continue':
      return node.type;
    case 'set':
      assign(node.target, evaluate(node.value, frame), frame);
      break;
    case 'capture': {
      const value = node.filters.reduce((input, step) => filter(input, step, frame), capture(node.body, frame.inner()));
      if (node.target) assign(node.target, value, frame);
      else output.write(value);
      break;
    }
    case 'with': {
      const inner = frame.inner();
      for (const [target, value] of node.bindings) assign(target, evaluate(value, frame), inner);
      return execute(node.body, inner, output);
    }
    case 'macro':
      frame.locals.set(node.macro.name, new Macro(node.macro, frame, capture));
      break;
    case 'call': {
      const [args, named] = evaluateArguments(node.args, frame);
      const caller = new Macro(node.caller, frame, capture);
      output.write(call(evaluate(node.callee, frame), args, new Map([...named, ['caller', caller]])));
      break;
    }
    case 'block':
      if (!silent) runBlock(node.name, 0, node.scoped ? frame : new Frame(run, frame.origin), output);
      break;
    case 'extends':
      if (run.parent) fail('A template can extend only one other.');
      run.parent = load([evaluate(node.template, frame)], run);
      break;
    case 'include':
      include(node, frame, output);
      break;
    case 'import':
      importNames(node, frame);
      break;
  }
  return undefined;
}

function assign(target: Target, value: Py, frame: Frame): void {
  if (typeof target === 'string') frame.locals.set(target, value);
  else if (Array.isArray(target)) {
    const items = unpack(value, target.length);
    for (const [index, part] of target.entries()) assign(part, items[index] ?? null, frame);
  } else {
    const namespace = frame.get(target.namespace) ?? null;
    if (namespace instanceof Namespace) namespace.values.set(target.attribute, value);
    else wrongType(namespace, 'a namespace() to set an attribute on');
  }
}

function runLoop(node: StatementOf<'for'>, over: Py, depth: number, frame: Frame, output: Output): Jump {
  const turn = (item: Py): Frame => {
    spend();
    const inner = frame.inner();
    assign(node.target, item, inner);
    return inner;
  };
  const recurse = (items: Py): Py => {
    const inner = new Output();
    nested(() => runLoop(node, items, depth + 1, frame, inner));
    return inner.value;
  };
  const { test } = node;
  const accepts = (item: Py): boolean => !test || (tolerant(() => truthy(evaluate(test, turn(item)))) ?? false);
  const loop = new Loop(itemsOf(over), accepts, depth, node.recursive ? recurse : undefined);
  let item = loop.next();
  if (item === undefined) return execute(node.otherwise, frame.inner(), output);
  for (; item !== undefined; item = loop.next()) {
    const inner = turn(item);
    inner.locals.set('loop', loop);
    if (tolerant(() => execute(node.body, inner, output)) === 'break') break;
  }
  return undefined;
}

function runBlock(name: string, level: number, outer: Frame, output: Output): void {
  const block =
    outer.run.blocks.get(name)?.[level] ?? fail(`The block "${shown(name)}" has no parent to call with super().`);
  if (block.node.required && level === 0) fail(`The block "${shown(name)}" is required, and no template fills it.`);
  const frame = outer.inner(block.origin);
  frame.locals.set('super', blockFunction(name, level + 1, outer));
  nested(() => execute(block.node.body, frame, output));
}

function blockFunction(name: string, level: number, frame: Frame): Py {
  const render = define('', () => {
    const output = new Output();
    runBlock(name, level, frame, output);
    return output.value;
  });
  return new PyFunction(name, render);
}

/** `self`, whose attributes render the template's blocks. */
class Blocks extends PyObject {
  readonly typeName = 'template';

  constructor(private readonly frame: Frame) {
    super();
  }

  override attribute(name: string): Py | undefined {
    return this.frame.run.blocks.has(name) ? blockFunction(name, 0, this.frame) : undefined;
  }
}

function find(names: readonly Py[], run: Run): TemplateText | undefined {
  for (const name of names) {
    const template = run.environment.load(asText(name));
    if (template) return template;
  }
  return undefined;
}

function load(names: readonly Py[], run: Run): TemplateText {
  return find(names, run) ?? fail(`There is no template ${names.map(described).join(' or ')}.`);
}

function include(node: StatementOf<'include'>, frame: Frame, output: Output): void {
  const { run } = frame;
  const wanted = evaluate(node.template, frame);
  const template = (node.ignoreMissing ? find : load)(Array.isArray(wanted) ? wanted : [wanted], run);
  if (template) runOther(template, newRun(run.environment, run.dialect, node.withContext ? frame : undefined), output);
}

class Module extends PyObject {
  readonly typeName = 'imported template';

  constructor(
    private readonly exported: ReadonlyMap<string, Py>,
    private readonly body: Py,
  ) {
    super();
  }

  override attribute(name: string): Py | undefined {
    return name.startsWith('_') ? undefined : this.exported.get(name);
  }

  override text(): string {
    return printed(this.body ?? '');
  }
}

function importNames(node: StatementOf<'import'>, frame: Frame): void {
  const template = load([evaluate(node.template, frame)], frame.run);
  const run = newRun(frame.run.environment, frame.run.dialect, node.withContext ? frame : undefined);
  const output = new Output(true);
  runOther(template, run, output);
  if (typeof node.as === 'string') frame.locals.set(node.as, new Module(run.exported, output.value));
  else {
    for (const [local, name] of node.as) {
      const value = run.exported.get(name);
      const message = `The imported template has no "${name}".`;
      frame.locals.set(local, value === undefined ? Undefined.among(message, name, () => run.exported.keys()) : value);
    }
  }
}
