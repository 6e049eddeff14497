import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Read } from '../../core/query.ts';
import { isFixedFact } from '../../core/system.ts';
import { NOT_BUNDLED } from '../controller.ts';
import { Findings } from '../findings.ts';
import { isBraced, isTemplate } from '../jinja/syntax/index.ts';
import { RenderError, type Rendered, type Scope } from '../scope/index.ts';
import { isDict, isValueList, type Scalar, Secret, Unsafe, type Value } from '../values.ts';
import { Written } from '../written.ts';
import type { Context } from './model.ts';

export const LONE_VARIABLE = /^\{\{\s*(\w+)\s*\}\}$/;

/** Whether it is the same on every host, and needs no vault. */
export function isLiteral(value: Value): boolean {
  if (typeof value === 'string') return !isTemplate(value);
  if (isValueList(value)) return value.every(isLiteral);
  if (isDict(value)) return [...value.values()].every(isLiteral);
  return !(value instanceof Secret);
}

/** A final value as a variable: its text is not rendered again, and whatever a secret one gives is secret too. */
export function sealed(value: Value, secret: boolean): Value {
  if (isValueList(value)) return value.map((item) => sealed(item, secret));
  if (isDict(value)) return new Map([...value].map(([key, item]) => [key, sealed(item, secret)]));
  const final = typeof value === 'string' ? new Unsafe(value) : value;
  return secret && typeof final !== 'boolean' && !(final instanceof Secret) ? new Secret(() => final) : final;
}

/** Renders the parts of one goal, check or assignment, and notes what they read of the host. */
export class Rendering {
  readonly findings = new Findings();
  readonly reads: Read[] = [];
  /** Failures that came of the host's state, which a step may yet change. */
  readonly doubts: Problem[] = [];
  /** How many of the values that were rendered were secret. */
  secretCount = 0;

  constructor(
    readonly scope: Scope,
    readonly context: Context,
    /** What the variables of the scope itself read: `item` and the params. */
    private readonly inherited: readonly Read[] = [],
  ) {}

  /** Undefined for `omit`. */
  render(written: Written): Written | undefined {
    if (isLiteral(written.value)) return written;
    const { value } = this.note(() =>
      this.scope.render(written.value, (path, line) => written.below(path).sourceOfLine(line)),
    );
    return value === undefined ? undefined : written.holding(value);
  }

  /** Text is an expression, unless it has braces of its own. */
  evaluate(written: Written): Written | undefined {
    const { value: text } = written;
    if (typeof text !== 'string' || isBraced(text)) return this.render(written);
    const { value } = this.note(() => this.scope.evaluate(text, written.source()));
    return value === undefined ? undefined : written.holding(value);
  }

  /**
   * Renders a value to be a variable. It goes part by part, through the variables that it only names,
   * so that one password in a list of users does not make their names secret.
   */
  capture(written: Written, following: readonly string[] = []): Value | undefined {
    const { value } = written;
    if (isValueList(value)) {
      return written
        .items()
        .map((item) => this.capturePart(item, following))
        .filter((item) => item !== undefined);
    }
    if (isDict(value)) {
      const entries = [...value.keys()].map((key) => [key, this.capturePart(written.below([key]), following)] as const);
      return new Map(entries.filter((pair): pair is [Scalar, Value] => pair[1] !== undefined));
    }
    const [, name] = (typeof value === 'string' && LONE_VARIABLE.exec(value)) || [];
    const variable = name === undefined || following.includes(name) ? undefined : this.scope.definition(name);
    const inner = variable?.merging ? undefined : variable?.value;
    if (name !== undefined && (isValueList(inner) || isDict(inner))) {
      this.addReads(this.inherited);
      return this.capture(
        Written.of({
          value: inner,
          source: variable?.source ?? written.source(),
          sourceOf: variable?.sourceOf?.bind(variable),
        }),
        [...following, name],
      );
    }
    return this.sealing(() => this.render(written));
  }

  /** A bundle leaves out the secrets of a list that no goal uses. That is a fault only where one is read. */
  protected capturePart(written: Written, following: readonly string[]): Value | undefined {
    try {
      return this.capture(written, following);
    } catch (error) {
      if (!(error instanceof InputError) || error.problems[0]?.kind !== NOT_BUNDLED) throw error;
      return new Secret(() => {
        throw error;
      });
    }
  }

  /** What `render` gives, as a variable's value. */
  sealing(render: () => Written | undefined): Value | undefined {
    const before = this.secretCount;
    const final = render();
    return final && sealed(final.value, this.secretCount > before);
  }

  note(render: () => Rendered): Rendered {
    this.addReads(this.inherited);
    try {
      const rendered = render();
      this.addReads(rendered.reads);
      if (rendered.secret) this.secretCount++;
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
      const changeable = ({ system, field }: Read): boolean => {
        const read = this.context.systems.get(system);
        return !read?.definition.facts || (field !== undefined && !isFixedFact(read, field));
      };
      if (error instanceof InputError && this.reads.slice(since).some(changeable)) this.doubts.push(...error.problems);
      else this.findings.record(error);
      return undefined;
    }
  }

  /** What the templates themselves have read, counting from `since`. */
  ownReads(since: number): Read[] {
    return this.reads.slice(since).filter((read) => !this.inherited.includes(read));
  }

  addReads(reads: readonly Read[]): void {
    for (const read of reads) this.reads.push(read);
  }
}
