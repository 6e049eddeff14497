import { isValueList, Secret, type Value } from '../project/values.ts';
import {
  braced,
  expressionOf,
  isTemplated,
  literalFlag,
  literalText,
  loneExpression,
  operand,
  transformed,
  unbraced,
} from './jinja.ts';
import type { Assignment, Fields, Goal, Guards, Outcome, Result, Test } from './model.ts';
import type { Frame } from './play.ts';
import { FREE_FORM, type Task } from './source/task.ts';

/** Turns one module's arguments into goals. Arguments that it does not read are reported. */
export type Converter = (call: Call) => void;

/** The task cannot be converted at all. */
export class Unconvertible extends Error {
  constructor(
    reason: string,
    readonly advice: string,
  ) {
    super(reason);
  }
}

/** One task while it is converted. An argument is named with its aliases, as in `path|dest`. */
export class Call {
  readonly goals: Goal[] = [];
  readonly assignments: Assignment[] = [];
  /** The conditions under which its variables hold what Ordain cannot follow. */
  readonly limits: { readonly test: string; readonly reason: string }[] = [];
  /** What its `register` gives, if not just whether its goals changed. */
  result: Result | undefined;
  /** The goals whose change is the task's occasion. A converter that can follow that takes them. */
  triggers: readonly Goal[] | undefined;
  readonly position: number;
  private readonly unread: Set<string>;
  private branch: readonly string[] = [];

  constructor(
    readonly task: Task,
    readonly frame: Frame,
    readonly outcome: Outcome,
    public guards: Guards,
  ) {
    this.unread = new Set(task.args.keys());
    this.triggers = frame.triggers;
    this.position = frame.play.nextPosition();
  }

  get(names: string): Value | undefined {
    const values = names.split('|').map((name) => {
      this.unread.delete(name);
      return this.task.args.get(name) ?? undefined;
    });
    return values.find((value) => value !== undefined);
  }

  ignore(names: string): void {
    this.get(names);
  }

  keyword(name: string): Value | undefined {
    return this.task.written.get(name)?.value ?? this.frame.keywords.get(name);
  }

  /** The values that the source gives a variable, or its loop an item. Undefined for anything but a plain name. */
  knownValues(name: string): readonly Value[] | undefined {
    const { loops, locals } = this.guards;
    const list = loops.find(([other]) => other === name)?.[1];
    if (list !== undefined) return isValueList(list) ? list : undefined;
    if (locals.has(name)) return [locals.get(name) ?? null];
    return /^\w+$/.test(name) ? this.frame.play.valuesOf(name) : undefined;
  }

  /** The user whom it becomes, other than root. */
  user(): Value | undefined {
    const user = this.keyword('become_user') ?? this.keyword('sudo_user');
    return user === 'root' || literalFlag(this.keyword('become')) === false ? undefined : user;
  }

  text(names: string): Value | undefined {
    const value = this.get(names);
    return typeof value === 'object' && !(value instanceof Secret) && value !== null && 'text' in value
      ? value
      : (literalText(value) ?? value);
  }

  /** Text, where a variable may well hold a number. */
  printed(names: string): Value | undefined {
    const value = this.text(names);
    return loneExpression(value) === undefined ? value : this.derived(names, (given) => `${given} | string`);
  }

  required(names: string): string {
    const value = this.get(names);
    const text = typeof value === 'string' ? value : literalText(value);
    if (text === undefined)
      throw new Unconvertible(
        `It has no "${names.split('|').find((name) => name !== FREE_FORM)}" that is text.`,
        'Write its goal by hand.',
      );
    return text;
  }

  flag(names: string): Value | undefined {
    const value = this.get(names);
    return isTemplated(value) ? this.derived(names, (given) => `${given} | bool`) : (literalFlag(value) ?? value);
  }

  integer(names: string): Value | undefined {
    const value = this.get(names);
    if (isTemplated(value)) return this.derived(names, (given) => `${given} | int`);
    return /^-?\d+$/.test(literalText(value) ?? '') ? Number(literalText(value)) : value;
  }

  /** A list, which may be written as text with commas. */
  list(names: string): Value | undefined {
    const value = this.get(names);
    if (isValueList(value) && !value.some(isTemplated)) return value;
    if (value === undefined || literalText(value) !== undefined)
      return literalText(value)
        ?.split(/\s*,\s*/)
        .filter(Boolean);
    return this.derived(
      names,
      (given) => `[${given}] | flatten | join(',') | split(',') | map('trim') | select | list`,
    );
  }

  /** A template that changes an argument's value. */
  derived(names: string, change: (given: string) => string): string {
    const expression = this.expression(names);
    const name = `given_${names.split('|')[0]}`;
    const isRepeated =
      change(name).split(name).length > 2 && operand(expression) !== expression && !/\bomit\b/.test(expression);
    if (isRepeated) this.bind(name, braced(expression));
    return braced(transformed(isRepeated ? name : expression, change));
  }

  /** An expression for an argument. One that cannot be spelt so gets a variable of its own. */
  expression(names: string, value = this.get(names) ?? null): string {
    const name = `given_${names.split('|')[0]}`;
    const direct = expressionOf(value);
    if (direct === undefined) this.bind(name, value);
    return direct ?? name;
  }

  /** An operand for an argument, in which the expression `fallback` stands for `omit`. */
  unlessOmitted(names: string, fallback: string, value?: Value): string {
    return operand(this.expression(names, value).replace(/\bomit\b/g, fallback));
  }

  bind(name: string, value: Value): void {
    this.guards = { ...this.guards, locals: new Map(this.guards.locals).set(name, value) };
  }

  /** Converts the case that an argument names. If it is a template, each case is converted under its condition. */
  choose(names: string, fallback: string, cases: Readonly<Record<string, () => void>>): void {
    const value = this.get(names) ?? fallback;
    const options = Object.entries(cases).map(([words, convert]) => ({ words: words.split('|'), convert }));
    if (!isTemplated(value)) {
      const chosen = options.find(({ words }) => words.includes(literalText(value) ?? ''));
      if (!chosen)
        throw new Unconvertible(this.lacking(names, value), 'Write its goal by hand, or a command with a check.');
      chosen.convert();
      return;
    }
    const given = this.unlessOmitted(names, `'${fallback}'`);
    const among = (words: readonly string[]): string => `[${words.map((word) => `'${word}'`).join(', ')}]`;
    for (const { words, convert } of options) {
      this.under(words.length === 1 ? `${given} == '${words[0]}'` : `${given} in ${among(words)}`, convert);
    }
    const all = options.flatMap(({ words }) => words);
    this.limit(`${given} not in ${among(all)}`, `"${names.split('|')[0]}" is none of ${all.join(', ')}`);
  }

  /** The same for a yes or a no. */
  either(names: string, fallback: boolean, yes: () => void, no: () => void): void {
    const value = this.get(names);
    if (!isTemplated(value)) {
      ((literalFlag(value) ?? fallback) ? yes : no)();
      return;
    }
    const given = `${this.unlessOmitted(names, String(fallback))} | bool`;
    this.under(given, yes);
    this.under(`not ${given}`, no);
  }

  /** An argument that Ordain has no word for. It may be left out, be empty, or have one of the `harmless` values. */
  only(names: string, ...harmless: readonly (string | boolean)[]): void {
    const value = this.get(names);
    if (value === undefined || value === '' || (isValueList(value) && value.length === 0)) return;
    if (!isTemplated(value)) {
      if (harmless.some((each) => each === (typeof each === 'boolean' ? literalFlag(value) : literalText(value))))
        return;
      this.unsettled(
        this.lacking(names, value),
        'Its other arguments are converted. Add a goal for this one, or do without.',
      );
      return;
    }
    const spellings = harmless.flatMap((each) =>
      each === true ? ['true', 'yes'] : each === false ? ['false', 'no'] : each,
    );
    const given = this.unlessOmitted(names, "''");
    const allowed = ['', 'none', '[]', ...spellings].map((word) => `'${word}'`).join(', ');
    const name = names.split('|')[0];
    this.limit(
      `${given} | string | lower not in [${allowed}]`,
      `"${name}" is ${harmless.length > 0 ? `not ${harmless[0]}` : 'given'}`,
    );
  }

  reportUnread(): void {
    for (const name of [...this.unread]) this.only(name);
  }

  /** Converts for each element of a list. */
  each(name: string, list: string, convert: (element: string) => void): void {
    const { loops } = this.guards;
    const free = loops.some(([other]) => other === name) ? `each_${name}` : name;
    this.guards = { ...this.guards, loops: [...loops, [free, unbraced(list)]] };
    convert(braced(free));
    this.guards = { ...this.guards, loops };
  }

  under(test: string, convert: () => void): void {
    const { branch } = this;
    this.branch = [...branch, test];
    try {
      convert();
    } catch (error) {
      if (!(error instanceof Unconvertible)) throw error;
      this.unsettled(error.message, error.advice);
    }
    this.branch = branch;
  }

  /** Refuses the hosts on which a test holds, as the task would fail there. */
  refuseWhere(test: string | undefined, key: string, message: string): void {
    const { guards } = this;
    if (test !== undefined) this.guards = { ...guards, when: [...guards.when, { text: test }] };
    this.goal('command', key, { refuse: message });
    this.guards = guards;
  }

  goal(system: string, key: string, fields: Fields, watch: readonly Goal[] = []): void {
    const { frame, outcome, position } = this;
    const isHandler = frame.triggers !== undefined;
    // A restart or a rerun changes no state, so whatever follows one must watch its causes too.
    const watched = [...new Set(watch.flatMap((each) => [each, ...each.watch]))];
    const own = { system, key, fields: { ...fields }, watch: watched, requires: [], isHandler };
    this.goals.push({ ...own, unit: frame.unit, outcome, position, guards: this.currentGuards() });
  }

  aside(system: string, key: string, fields: Fields): void {
    this.goal(system, key, fields);
    this.goals.push(...this.goals.splice(-1).map((goal) => ({ ...goal, isAside: true })));
  }

  /** An expression for what a script that only looks prints on the host. It and its variables are expressions. */
  printedBy(run: string, env: Readonly<Record<string, string>> = {}): string {
    const values = Object.entries(env).map(([name, expression]) => `${name}=${expression}`);
    const script = `dict(run=${run}${values.length > 0 ? `, env=dict(${values.join(', ')})` : ''})`;
    return `query('.output[$key].stdout', key=${script} | to_json)`;
  }

  assign(assignment: Pick<Assignment, 'set' | 'file' | 'defines' | 'reach'>): void {
    this.assignments.push({
      ...assignment,
      unit: this.frame.unit,
      position: this.position,
      guards: this.currentGuards(),
    });
  }

  takeTriggers(): readonly Goal[] | undefined {
    const { triggers } = this;
    this.triggers = undefined;
    return triggers;
  }

  /** Takes out the first condition that `read` understands. */
  takeTest<T>(read: (text: string) => T | undefined): T | undefined {
    for (const test of this.guards.when) {
      const meaning = read(test.text.trim());
      if (meaning === undefined) continue;
      this.guards = { ...this.guards, when: this.guards.when.filter((other) => other !== test) };
      return meaning;
    }
    return undefined;
  }

  /** The goals stay, beside a marker. Within a case that a variable chooses, only hosts in that case are refused. */
  unsettled(reason: string, advice: string): void {
    if (this.branch.length > 0)
      this.limit(undefined, `${reason.replace(/\.$/, '')}, which ${this.branch.join(' and ')} asks for`);
    else this.outcome.unsettled.push({ reason, advice });
  }

  unneeded(): void {
    this.outcome.status = 'unneeded';
    this.takeTriggers();
    this.unread.clear();
  }

  note(text: string): void {
    this.outcome.notes.push(text);
  }

  limit(test: string | undefined, reason: string): void {
    this.limits.push({ test: [...this.branch, ...(test ? [test] : [])].join(' and '), reason });
  }

  private currentGuards(): Guards {
    return {
      ...this.guards,
      when: [...this.guards.when, ...this.branch.map((text): Test => ({ text: unbraced(text) }))],
    };
  }

  /** No value is quoted but a plain word, since it may be a password. */
  private lacking(names: string, value: Value): string {
    const name = names.split('|').find((each) => this.task.args.has(each)) ?? names;
    const word = /^(state|backrefs|force|upgrade)$/.test(name) ? `: ${literalFlag(value) ?? literalText(value)}` : '';
    return `Ordain has nothing for "${name}${word}" of ${this.task.module}.`;
  }
}
