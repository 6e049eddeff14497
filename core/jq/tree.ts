import type { Json } from '../json.ts';

export type Operator = '+' | '-' | '*' | '/' | '%' | '==' | '!=' | '<' | '<=' | '>' | '>=';

/** A jq program with its functions inlined and its variables numbered. */
export type Node =
  | { readonly type: 'identity' }
  | { readonly type: 'literal'; readonly value: Json }
  | { readonly type: 'variable'; readonly slot: number }
  | { readonly type: 'index'; readonly target: Node; readonly key: Node; readonly optional: boolean }
  | { readonly type: 'iterate'; readonly target: Node; readonly optional: boolean }
  | {
      readonly type: 'slice';
      readonly target: Node;
      readonly from: Node;
      readonly to: Node;
      readonly optional: boolean;
    }
  | { readonly type: 'pipe' | 'comma' | 'alternative' | 'and' | 'or'; readonly left: Node; readonly right: Node }
  | { readonly type: 'binary'; readonly operator: Operator; readonly left: Node; readonly right: Node }
  | { readonly type: 'if'; readonly test: Node; readonly yes: Node; readonly no: Node }
  | { readonly type: 'try'; readonly body: Node; readonly handler?: Node }
  | { readonly type: 'bind'; readonly source: Node; readonly slot: number; readonly body: Node }
  | Fold
  | { readonly type: 'array'; readonly body: Node }
  | { readonly type: 'object'; readonly entries: readonly (readonly [key: Node, value: Node])[] }
  | { readonly type: 'first'; readonly body: Node }
  | { readonly type: 'range'; readonly from: Node; readonly to: Node }
  | { readonly type: 'empty' }
  | { readonly type: 'native'; readonly name: string; readonly argument?: Node }
  | Opaque;

/** `reduce`, or with `extract`, `foreach`. */
export interface Fold {
  readonly type: 'fold';
  readonly source: Node;
  readonly slot: number;
  readonly start: Node;
  readonly update: Node;
  readonly extract?: Node;
}

/** Anything that only the full jq can run. Its parts are kept for what they read. */
export interface Opaque {
  readonly type: 'opaque';
  /** They run on its input, and all of their outputs is used. */
  readonly parts: readonly Node[];
  /** They run on values that come from the outputs of `parts`. */
  readonly later: readonly Node[];
}

export interface Program {
  readonly root: Node;
  /** The slots of the variables that the caller gives. */
  readonly variables: ReadonlyMap<string, number>;
}

export const IDENTITY: Node = { type: 'identity' };

export const literal = (value: Json): Node => ({ type: 'literal', value });
export const pipe = (left: Node, right: Node): Node => ({ type: 'pipe', left, right });
export const index = (target: Node, key: Node): Node => ({ type: 'index', target, key, optional: false });
export const opaque = (parts: Node[] = [IDENTITY], later: Node[] = []): Node => ({ type: 'opaque', parts, later });
