import type { Json } from './json.ts';

export type Fields = { readonly [field: string]: Json };

/** One instance of a system. An absent resource has no other field. */
export type Resource = Fields & { readonly exists: boolean };

export const ABSENT: Resource = Object.freeze({ exists: false });

export interface Address {
  readonly system: string;
  readonly key: string;
}

export function formatAddress({ system, key }: Address): string {
  return `${system}:${key}`;
}

export function parseAddress(text: string): Address | undefined {
  const colon = text.indexOf(':');
  return colon > 0 && colon < text.length - 1
    ? { system: text.slice(0, colon), key: text.slice(colon + 1) }
    : undefined;
}

/** Tests `system:key` text against a pattern in which `*` is any text, slashes too, and `?` one character. */
export function addressMatcher(pattern: string): (address: string) => boolean {
  if (!isGlob(pattern)) return (address) => address === pattern;
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, '\\$&');
  const expression = new RegExp(`^${literal.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 's');
  return (address) => expression.test(address);
}

export function isGlob(pattern: string): boolean {
  return /[*?]/.test(pattern);
}

/** State that was looked for and could not be seen. It is never taken as absent. */
export class Unknown {
  constructor(
    /** Why, as a clause: "the observer failed: appctl: not found". */
    readonly reason: string,
    /** `failed` covers a refusal too; `needs` and `platform` name the system's key that is not met. */
    readonly cause: 'failed' | 'needs' | 'platform' | 'snapshot' = 'failed',
  ) {}
}

/** Something to observe: one resource or, without a key, all of a system. */
export interface Need {
  readonly system: string;
  readonly key?: string;
}

/** All that `project/` and `planner/` see of a host. `undefined` means not observed yet. */
export interface View {
  get(system: string, key: string): Resource | Unknown | undefined;
  /** The keys of the resources that exist. */
  keys(system: string): readonly string[] | Unknown | undefined;
}

/** Thrown by code that read past its view. The runtime observes `needs` in one batch, and calls again. */
export class Unobserved extends Error {
  constructor(
    readonly needs: readonly Need[],
    /** Other inventory hosts whose facts are wanted. */
    readonly factsOf: readonly string[] = [],
  ) {
    super('The host has not been observed far enough.');
  }
}

/** Some of one resource's fields, as a precondition, a postcondition or an effect. */
export interface Clause extends Address {
  readonly fields: Fields;
}
