import { entry } from '../collections.ts';
import type { Json } from '../json.ts';
import { type Query, QueryError, type QueryInput, type Read } from '../query.ts';
import type { Fields } from '../state.ts';
import { collect, type Filter, Run, toFilter } from './closures.ts';
import { excerptOf } from './excerpt.ts';
import { checkWithFullJq, runFullJq } from './full.ts';
import { LONGEST_QUERY, tooLarge } from './limits.ts';
import { parse } from './parser.ts';
import { type Footprint, footprintOf } from './reads.ts';
import { NotParsed } from './scanner.ts';
import { opaque, type Program } from './tree.ts';
import { Lazy, NeedsFullJq, own, type Value, weigh } from './values.ts';

export { viewInput } from './view.ts';

const compiled = new Map<string, Query>();

/** Throws `QueryError` if it does not compile. The full jq is loaded only for a query that needs it. */
export function compileQuery(text: string): Query {
  return entry(compiled, text, () => withinStack(() => new CompiledQuery(text)));
}

/** For text that is known to compile. A run uses few of its systems' queries, so each waits for its first use. */
export function deferQuery(text: string): Query {
  return {
    text,
    get variables() {
      return compileQuery(text).variables;
    },
    reads: (variables) => compileQuery(text).reads(variables),
    onState: (state, variables) => compileQuery(text).onState(state, variables),
    onValue: (value, variables) => compileQuery(text).onValue(value, variables),
  };
}

class CompiledQuery implements Query {
  readonly variables: readonly string[];
  private readonly program: Program;
  private readonly filter: Filter | undefined;
  private fixedFootprint: Footprint | undefined;

  constructor(readonly text: string) {
    if (text.length > LONGEST_QUERY) throw new QueryError(`it is longer than ${LONGEST_QUERY} characters`);
    if (text.includes('\0')) throw new QueryError('it holds a NUL character');
    const parsed = unless(NotParsed, () => parse(text));
    this.program = parsed ?? unparsed(text);
    this.variables = parsed ? [...parsed.variables.keys()] : [];
    this.filter = unless(NeedsFullJq, () => toFilter(this.program.root));
    if (!this.filter) checkWithFullJq(text, [...this.program.variables.keys()]);
  }

  reads(variables: Fields = {}): readonly Read[] | 'everything' {
    const { reads, everything } = this.footprint(variables);
    return everything ? 'everything' : reads;
  }

  onState(state: QueryInput, variables: Fields = {}): Json[] {
    return (
      this.runClosures(new Lazy(state), variables) ??
      this.runFull(excerptOf(state, this.footprint(variables)), variables)
    );
  }

  onValue(value: Json, variables: Fields = {}): Json[] {
    return this.runClosures(value, variables) ?? this.runFull(value, variables);
  }

  private footprint(variables: Fields): Footprint {
    if (this.program.variables.size > 0) return withinStack(() => footprintOf(this.program, variables));
    this.fixedFootprint ??= withinStack(() => footprintOf(this.program, {}));
    return this.fixedFootprint;
  }

  private runClosures(input: Value, variables: Fields): Json[] | undefined {
    const { filter } = this;
    if (!filter) return undefined;
    const run = new Run();
    for (const [name, slot] of this.program.variables) run.slots[slot] = own(variables, name);
    return unless(NeedsFullJq, () =>
      withinStack(() => {
        const outputs = collect(filter, input, run);
        weigh(outputs, run);
        return outputs;
      }),
    );
  }

  private runFull(input: Json, variables: Fields): Json[] {
    const used = [...this.program.variables.keys()].map((name) => [name, own(variables, name)]);
    return runFullJq(this.text, input, Object.fromEntries(used));
  }
}

/** Of a program that only the full jq can parse, any word after a `$` may be a variable. */
function unparsed(text: string): Program {
  const names = new Set(text.match(/(?<=\$)(?!ENV\b|__loc__\b)[A-Za-z_]\w*/g));
  return { root: opaque(), variables: new Map([...names].map((name, slot) => [name, slot])) };
}

function unless<T>(expected: new () => Error, compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof expected) return undefined;
    throw error;
  }
}

/** Nesting deeper than the stack is one more way of growing without bound. */
function withinStack<T>(compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : error;
  }
}
