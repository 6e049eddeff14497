import type { Py } from '../python/types.ts';

export interface Arguments {
  readonly positional: readonly Expression[];
  readonly named: readonly (readonly [string, Expression])[];
  /** `*list`. */
  readonly spread?: Expression;
  /** `**mapping`. */
  readonly spreadNamed?: Expression;
}

/** A filter or a test with its arguments. */
export interface Application {
  readonly name: string;
  readonly args: Arguments;
}

export type Arithmetic = '+' | '-' | '*' | '/' | '//' | '%' | '**';
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export type Expression = { readonly line: number } & Readonly<
  | { type: 'constant'; value: Py }
  | { type: 'name'; name: string }
  /** A string with a template in it, as a lookup's term: the one place where Ansible renders such a string. */
  | { type: 'embedded'; text: string }
  | { type: 'list' | 'tuple' | 'concat'; items: readonly Expression[] }
  | { type: 'dict'; entries: readonly (readonly [Expression, Expression])[] }
  | { type: 'attribute'; of: Expression; name: string }
  | { type: 'item'; of: Expression; key: Expression }
  | { type: 'slice'; of: Expression; bounds: readonly (Expression | undefined)[] }
  | { type: 'call'; callee: Expression; args: Arguments }
  | ({ type: 'filter' | 'test'; of: Expression } & Application)
  | { type: 'not' | 'negative' | 'positive'; of: Expression }
  | { type: 'and' | 'or'; left: Expression; right: Expression }
  | { type: 'arithmetic'; operator: Arithmetic; left: Expression; right: Expression }
  | { type: 'compare'; first: Expression; rest: readonly (readonly [Comparison, Expression])[] }
  | { type: 'conditional'; test: Expression; yes: Expression; no?: Expression }
>;

/** What `set`, `for` and `with` assign to: a name, a namespace's attribute, or several to unpack into. */
export type Target = string | { readonly namespace: string; readonly attribute: string } | Target[];

export type Body = readonly Statement[];

export interface MacroDefinition {
  readonly name: string;
  readonly params: readonly { readonly name: string; readonly fallback?: Expression }[];
  readonly body: Body;
  /** The names that the body mentions: it takes `varargs`, `kwargs` and `caller` only if it does. */
  readonly mentions: ReadonlySet<string>;
}

export type Statement = { readonly line: number } & Readonly<
  | { type: 'text'; text: string }
  | { type: 'print'; value: Expression }
  | { type: 'if'; branches: readonly (readonly [Expression, Body])[]; otherwise: Body }
  | {
      type: 'for';
      target: Target;
      over: Expression;
      test?: Expression;
      recursive: boolean;
      body: Body;
      otherwise: Body;
    }
  | { type: 'set'; target: Target; value: Expression }
  | { type: 'capture'; target?: Target; filters: readonly Application[]; body: Body }
  | { type: 'with'; bindings: readonly (readonly [Target, Expression])[]; body: Body }
  | { type: 'macro'; macro: MacroDefinition }
  | { type: 'call'; callee: Expression; args: Arguments; caller: MacroDefinition }
  | { type: 'block'; name: string; scoped: boolean; required: boolean; body: Body }
  | { type: 'extends'; template: Expression }
  | { type: 'include'; template: Expression; ignoreMissing: boolean; withContext: boolean }
  | { type: 'import'; template: Expression; as: string | ReadonlyMap<string, string>; withContext: boolean }
  | { type: 'do'; value: Expression }
  | { type: 'break' | 'continue' }
>;

export type StatementOf<Type extends Statement['type']> = Extract<Statement, { type: Type }>;

export interface Program {
  readonly body: Body;
  readonly blocks: ReadonlyMap<string, StatementOf<'block'>>;
}
