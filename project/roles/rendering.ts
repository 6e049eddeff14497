import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Read } from '../../core/query.ts';
import type { Secrets } from '../../core/secrets.ts';
import { Findings } from '../findings.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { RenderError, type Rendered, type Scope } from '../scope/index.ts';
import { isDict, isValueList, Secret, toJson, Unsafe, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import type { Context } from './model.ts';

/** Whether it is the same on every host, and needs no vault. */
export function isLiteral(value: Value): boolean {
  if (typeof value === 'string') return !isTemplate(value);
  if (isValueList(value)) return value.every(isLiteral);
  if (isDict(value)) return [...value].every(([key, item]) => isLiteral(key) && isLiteral(item));
  return !(value instanceof Secret);
}

/** A rendered value as a variable: its text is not rendered again, and what was secret in it stays so. */
export function sealed(value: Value, secrets: Secrets): Value {
  if (isValueList(value)) return value.map((item) => sealed(item, secrets));
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, sealed(item, secrets)]));
  const final = typeof value === 'string' ? new Unsafe(value) : value;
  return secrets.has(toJson(final)) ? new Secret(() => final) : final;
}

/** Renders the parts of one goal, check or assignment, and notes what they read of the host. */
export class Rendering {
  readonly findings = new Findings();
  readonly reads: Read[] = [];
  /** Failures that came of the host's state, which a step may yet change. */
  readonly doubts: Problem[] = [];
  /** Whether anything that was rendered was secret. */
  secret = false;

  constructor(
    readonly scope: Scope,
    readonly context: Context,
    /** What the variables of the scope itself read: `item` and the params. */
    private readonly inherited: readonly Read[] = [],
  ) {}

  /** Undefined for `omit`. */
  render(written: Written): Written | undefined {
    if (isLiteral(written.value)) return written;
    const { value } = this.note(() => this.scope.render(written.value, (path) => written.below(path).source()));
    return value === undefined ? undefined : written.holding(value);
  }

  /** Text is an expression, unless it has braces of its own. */
  evaluate(written: Written): Written | undefined {
    const { value: text } = written;
    if (typeof text !== 'string' || isBraced(text)) return this.render(written);
    const { value } = this.note(() => this.scope.evaluate(text, written.source()));
    return value === undefined ? undefined : written.holding(value);
  }

  note(render: () => Rendered): Rendered {
    this.addReads(this.inherited);
    try {
      const rendered = render();
      this.addReads(rendered.reads);
      this.secret ||= rendered.secret;
      return rendered;
    } catch (error) {
      if (error instanceof RenderError) this.addReads(error.reads);
      throw error;
    }
  }

  /** Like `Findings.attempt`, but a failure after reading the host's state, counting from `since`, is a doubt. */
  attempt<T>(work: () => T, since = this.reads.length): T | undefined {
    try {
      return work();
    } catch (error) {
      const changeable = ({ system }: Read): boolean => !this.context.systems.get(system)?.definition.facts;
      if (error instanceof InputError && this.reads.slice(since).some(changeable)) this.doubts.push(...error.problems);
      else this.findings.record(error);
      return undefined;
    }
  }

  addReads(reads: readonly Read[]): void {
    for (const read of reads) this.reads.push(read);
  }
}

/** An expression may hold braces in its strings, but does not begin with them. */
export function isBraced(expression: string): boolean {
  return /^\s*\{[{%]/.test(expression);
}
