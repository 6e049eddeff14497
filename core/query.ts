import type { Json } from './json.ts';
import type { Fields } from './state.ts';

/** A part of the state: a system, one of its keys, one of that key's fields. What is left out means all. */
export interface Read {
  readonly system: string;
  readonly key?: string;
  readonly field?: string;
}

/** The state as jq sees it: `system → key → field`, with absent resources left out. */
export interface QueryInput {
  systems(): readonly string[];
  /** The keys of the resources that exist. */
  keys(system: string): readonly string[];
  /** Undefined if it is absent. */
  resource(system: string, key: string): Fields | undefined;
}

/** A compiled jq program. Errors in running it are thrown as `QueryError`; those of the input pass through. */
export interface Query {
  readonly text: string;
  /** The variables that it uses and does not bind, without their `$`. One that is not given is null. */
  readonly variables: readonly string[];
  /** All that it may read of the state, given its variables; `everything` where its paths do not tell. */
  reads(variables?: Fields): readonly Read[] | 'everything';
  /** Its outputs on a host's state. */
  onState(state: QueryInput, variables?: Fields): Json[];
  /** Its outputs on a plain value. */
  onValue(value: Json, variables?: Fields): Json[];
}

/** A jq program does not compile, fails, or runs past its limit. */
export class QueryError extends Error {}

/** A test holds when it gives at least one output, and none is false or null. */
export function isTrue(outputs: readonly Json[]): boolean {
  return outputs.length > 0 && outputs.every((output) => output !== false && output !== null);
}
