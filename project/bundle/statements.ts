import { newRun, parseAt } from '../jinja/execute.ts';
import { type Environment, Frame, type Names, type TemplateText } from '../jinja/frame.ts';
import { Loop } from '../jinja/loop.ts';
import { nested } from '../jinja/meter.ts';
import { unpack } from '../jinja/python/collection-methods.ts';
import { mapLazily } from '../jinja/python/lazy.ts';
import { itemsOf, type Py } from '../jinja/python/types.ts';
import type { Body, Expression, MacroDefinition, Statement, StatementOf, Target } from '../jinja/syntax/ast.ts';
import { changeDialect, type Parsed } from '../jinja/syntax/index.ts';
import { decided, type Expressions, type Surveyed, SurveyedMacro } from './expressions.ts';
import { changedNames } from './nodes.ts';
import { attempt, concatenated, fileNamesIn, type Outcome, oneOf, partsOf, readAll } from './outcomes.ts';
import type { Privacy } from './privacy.ts';
import { Undecided } from './undecided.ts';

const CHANGED = new Undecided(['a value that the template changes']);
const GIVEN = new Undecided(['what a macro is given']);

/** A frame whose names may be undecided. Reading such a name throws. */
class OpenFrame extends Frame {
  readonly known = new Map<string, Outcome>();

  static within(outer: Frame): OpenFrame {
    return new OpenFrame(outer.run, outer.origin, outer, new Map());
  }

  override get(name: string): Py | undefined {
    const value = this.known.get(name);
    return value === undefined ? super.get(name) : decided(value);
  }
}

/** Goes through every branch of a template that the host may take. It writes nothing, and gives the text's shape. */
export class Statements {
  private readonly changed = new Set<string>();
  private readonly active = new Set<object>();
  private jump: 'break' | 'continue' | undefined;

  constructor(
    private readonly expressions: Expressions,
    private readonly privacy: Privacy,
    /** Where included templates are looked for. */
    private readonly folders: readonly string[],
  ) {}

  template(template: TemplateText, parsed: Parsed, environment: Environment): Undecided {
    return this.run(parsed, new OpenFrame(newRun(environment, parsed.dialect, environment.variables), template.origin));
  }

  private run(parsed: Parsed, frame: OpenFrame): Undecided {
    if (this.active.has(parsed)) return Undecided.of([]);
    for (const name of changedNames(parsed.body)) this.changed.add(name);
    return this.once(parsed, () => this.body(parsed.body, frame));
  }

  private once(part: object, survey: () => Undecided): Undecided {
    const wasActive = this.active.has(part);
    this.active.add(part);
    try {
      return nested(survey);
    } finally {
      if (!wasActive) this.active.delete(part);
    }
  }

  private body(body: Body, frame: OpenFrame): Undecided {
    const written: Outcome[] = [];
    for (const node of body) {
      try {
        written.push(this.statement(node, frame));
      } catch (error) {
        throw frame.blame(error, node.line);
      }
      if (this.jump) break;
    }
    return concatenated(written);
  }

  /** Gives what it writes. */
  private statement(node: Statement, frame: OpenFrame): Outcome {
    const value = (part: Expression): Outcome => this.expressions.value(part, frame);
    switch (node.type) {
      case 'text':
        return node.text;
      case 'print':
        return oneOf([value(node.value)], []);
      case 'do':
        return Undecided.of([value(node.value)], [[]]);
      case 'if':
        return this.choose(node.branches, node.otherwise, frame);
      case 'for':
        return this.loop(node, frame);
      case 'break':
      case 'continue':
        this.jump = node.type;
        return '';
      case 'set':
        return this.assign(node.target, value(node.value), frame);
      case 'capture': {
        const given = node.filters.flatMap(({ args }) => allOf(this.expressions.arguments(args, frame)));
        const text = Undecided.of([this.body(node.body, OpenFrame.within(frame)), ...given]);
        return node.target ? this.assign(node.target, text, frame) : text;
      }
      case 'with': {
        const inner = OpenFrame.within(frame);
        for (const [target, given] of node.bindings) this.assign(target, value(given), inner);
        return this.body(node.body, inner);
      }
      case 'macro':
        frame.known.set(node.macro.name, new SurveyedMacro((args) => this.macro(node.macro, args, frame)));
        return '';
      case 'call': {
        const [callee, args] = [value(node.callee), this.expressions.arguments(node.args, frame)];
        const caller = this.macro(
          node.caller,
          { positional: node.caller.params.map(() => GIVEN), named: new Map() },
          frame,
        );
        return Undecided.of([caller, ...(callee instanceof SurveyedMacro ? [callee.survey(args)] : allOf(args))]);
      }
      case 'block':
        return Undecided.of([this.body(node.body, OpenFrame.within(frame))]);
      case 'extends':
        return oneOf(this.others(node.template, frame, frame), []);
      case 'include':
        return oneOf(this.others(node.template, frame, node.withContext ? frame : undefined), []);
      case 'import':
        return this.importNames(node, frame);
    }
  }

  private assign(target: Target, value: Outcome, frame: OpenFrame): string {
    if (Array.isArray(target)) {
      const items = attempt(() => [...unpack(decided(value), target.length)]);
      const parts = items instanceof Undecided ? target.map(() => Undecided.of([items, ...readAll(value)])) : items;
      for (const [index, part] of target.entries()) this.assign(part, parts[index] ?? null, frame);
    } else if (typeof target !== 'string') readAll(value);
    else frame.known.set(target, this.changed.has(target) ? Undecided.of([CHANGED, ...readAll(value)]) : value);
    return '';
  }

  private choose([branch, ...rest]: StatementOf<'if'>['branches'], otherwise: Body, frame: OpenFrame): Undecided {
    if (!branch) return this.body(otherwise, frame);
    const test = this.expressions.test(branch[0], frame);
    if (typeof test === 'boolean') return test ? this.body(branch[1], frame) : this.choose(rest, otherwise, frame);
    return this.privacy.under(test, () => {
      const [yes, no] = [OpenFrame.within(frame), OpenFrame.within(frame)];
      const written = [this.body(branch[1], yes)];
      this.jump = undefined;
      written.push(this.choose(rest, otherwise, no));
      this.jump = undefined;
      for (const name of new Set([...yes.known.keys(), ...no.known.keys()])) {
        const options = [yes, no].map((each) => attempt(() => each.get(name) ?? ''));
        frame.known.set(name, either(options, [test]));
      }
      return oneOf(written, [test]);
    });
  }

  private loop(node: StatementOf<'for'>, frame: OpenFrame): Undecided {
    const over = this.expressions.value(node.over, frame);
    const listed = attempt(() =>
      node.recursive ? decided(Undecided.of([GIVEN, ...readAll(over)])) : itemsOf(decided(over)),
    );
    const items = Array.isArray(listed) ? partsOf(listed) : [Undecided.of([listed])];
    const turns = items.flatMap((item) => {
      const inner = OpenFrame.within(frame);
      this.assign(node.target, item, inner);
      const test = node.test ? this.expressions.test(node.test, inner) : true;
      return test === false ? [] : [{ item, inner, doubt: Undecided.of([test, item]), test }];
    });
    const doubt = Undecided.of([listed, ...turns.map((turn) => turn.doubt)]);
    const isCertain = Array.isArray(listed) && doubt.causes.length === 0;
    const loop = isCertain
      ? attempt(
          () =>
            new Loop(
              turns.map(({ item }) => decided(item)),
              () => true,
              0,
              undefined,
            ),
        )
      : doubt;
    const written: Outcome[] = [doubt];
    for (const { inner, test } of turns) {
      if (loop instanceof Loop) loop.next();
      inner.known.set('loop', loop);
      written.push(this.privacy.under(Undecided.of([test]), () => this.body(node.body, inner)));
      const { jump } = this;
      this.jump = undefined;
      if (jump === 'break' && isCertain) break;
    }
    if (!isCertain || turns.length === 0) written.push(this.body(node.otherwise, OpenFrame.within(frame)));
    return Undecided.of(written);
  }

  /** A macro that calls itself is surveyed once more, with arguments that may be anything. */
  private macro(macro: MacroDefinition, args: Surveyed, frame: OpenFrame): Undecided {
    const isInner = this.active.has(macro);
    if (isInner) allOf(args);
    if (isInner && this.active.has(macro.params)) return GIVEN;
    const inner = OpenFrame.within(frame);
    const names = macro.params.map(({ name }) => name);
    const named = new Map([...args.named].filter(([name]) => !names.includes(name)));
    allOf({ positional: args.positional.slice(names.length), named });
    for (const name of ['caller', 'varargs', 'kwargs']) inner.known.set(name, GIVEN);
    for (const [index, { name, fallback }] of macro.params.entries()) {
      const given = index < args.positional.length ? args.positional[index] : args.named.get(name);
      const value = given === undefined && fallback ? this.expressions.value(fallback, inner) : given;
      if (isInner || value !== undefined) this.assign(name, isInner ? GIVEN : (value ?? null), inner);
    }
    return this.once(isInner ? macro.params : macro, () => this.body(macro.body, inner));
  }

  /** Surveys each template that the name may mean. */
  private others(
    name: Expression,
    frame: OpenFrame,
    outside: Names | undefined,
    seen?: (top: OpenFrame) => void,
  ): Outcome[] {
    const { environment, dialect } = frame.run;
    const names = fileNamesIn(this.expressions.value(name, frame));
    const isCertain = names.every((each) => typeof each === 'string');
    let isFound = false;
    return this.privacy.eachFile(names, this.folders, (file) =>
      attempt(() => {
        const template = isFound && isCertain ? undefined : environment.load(file);
        if (!template) return '';
        isFound = true;
        const parsed = parseAt(template, changeDialect(dialect, { literalBackslashes: false }), true);
        const top = new OpenFrame(newRun(environment, dialect, outside), template.origin);
        const written = this.run(parsed, top);
        seen?.(top);
        return written;
      }),
    );
  }

  private importNames(node: StatementOf<'import'>, frame: OpenFrame): string {
    const exported = new Map<string, Outcome>();
    this.others(node.template, frame, node.withContext ? frame : undefined, ({ known }) => {
      for (const [name, value] of known) {
        const earlier = exported.get(name);
        exported.set(name, earlier === undefined ? value : either([earlier, value], []));
      }
    });
    if (typeof node.as === 'string') frame.known.set(node.as, mapLazily(exported, decided));
    else for (const [local, name] of node.as) frame.known.set(local, exported.get(name) ?? null);
    return '';
  }
}

function either(options: readonly Outcome[], deciders: readonly Outcome[]): Outcome {
  const macros = options.filter((option) => option instanceof SurveyedMacro);
  if (macros.length === 0) return oneOf(options, deciders);
  return new SurveyedMacro((args) => Undecided.of([...deciders, ...macros.map((macro) => macro.survey(args))]));
}

function allOf({ positional, named }: Surveyed): Undecided[] {
  return [...positional, ...named.values()].flatMap(readAll);
}
