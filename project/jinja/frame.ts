import { type Origin, passingThrough, TemplateError } from './errors.ts';
import { type Py, Undefined } from './python/types.ts';
import type { StatementOf } from './syntax/ast.ts';
import type { Dialect } from './syntax/lexer.ts';

/** Names and their values. */
export interface Names {
  get(name: string): Py | undefined;
  /** For "did you mean". */
  keys(): Iterable<string>;
}

export interface TemplateText {
  readonly text: string;
  readonly origin: Origin;
}

/** All that a template can reach outside itself. */
export interface Environment {
  readonly variables: Names;
  /** Functions such as `lookup`, which an imported template sees although it sees no variables. */
  readonly globals: Names;
  /** A template to include, import or extend; undefined if there is none of that name. */
  load(name: string): TemplateText | undefined;
  /** Why a name that Ansible would know is undefined here. */
  explain(name: string): string | undefined;
  /** Renders a string as a variable's value would be. */
  render(template: TemplateText): Py;
}

export interface Block {
  readonly node: StatementOf<'block'>;
  readonly origin: Origin;
}

/** One run of a template, shared with those that it extends. */
export interface Run {
  readonly environment: Environment;
  readonly dialect: Dialect;
  /** What it sees beyond the names that it sets. */
  readonly outside: Names | undefined;
  /** What it sets at its top level. */
  readonly exported: Map<string, Py>;
  /** Each block's definitions, the most derived first. */
  readonly blocks: Map<string, Block[]>;
  /** The template that it extends, once that tag has run. */
  parent?: TemplateText;
}

/** The names that are set in one body: a loop's turn, a macro's call, or the top level. */
export class Frame implements Names {
  constructor(
    readonly run: Run,
    readonly origin: Origin,
    private readonly outer: Names | undefined = run.outside,
    readonly locals: Map<string, Py> = run.exported,
  ) {}

  inner(origin = this.origin): Frame {
    return new Frame(this.run, origin, this, new Map());
  }

  get(name: string): Py | undefined {
    const value = this.locals.get(name);
    return value === undefined ? this.outer?.get(name) : value;
  }

  keys(): string[] {
    return [...this.locals.keys(), ...(this.outer?.keys() ?? [])];
  }

  /** Notes this line on an error that passes through it. */
  blame(error: unknown, line: number): unknown {
    if (error instanceof TemplateError) error.places = passingThrough(error.places, this.origin, line);
    return error;
  }

  mark(value: Undefined, line: number): Undefined {
    const places = passingThrough(value.places, this.origin, line);
    return places === value.places ? value : new Undefined(value.message, value.hint, places);
  }
}
