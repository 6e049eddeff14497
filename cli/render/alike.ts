import { group as groupBy } from 'd3-array';
import type { Look } from './look.ts';
import { count, printable } from './text.ts';

const NAMES = 6;

/** What some hosts have in common. */
export interface Like<T> {
  readonly names: readonly string[];
  readonly value: T;
}

/** Takes out of a value what is particular to a host. There is no `name` where several hosts have that very value. */
type Generalise<T> = (value: T, name: string | undefined) => T;

/** Groups hosts by a JSON value. It is generalised only where that makes values equal that were not. */
export function alike<T>(
  values: readonly (readonly [name: string, value: T])[],
  generalise: Generalise<T> = withoutName,
): Like<T>[] {
  const equal = groups(
    values.map(([name, value], place) => ({ name, value, place })),
    ({ value }) => JSON.stringify(value),
  );
  const candidates = equal.map((members) => {
    const [{ name, value }] = members;
    return { members, general: equal.length > 1 ? generalise(value, members.length > 1 ? undefined : name) : value };
  });
  return groups(candidates, ({ general }) => JSON.stringify(general)).map((group) => ({
    names: group
      .flatMap(({ members }) => members)
      .sort((a, b) => a.place - b.place)
      .map(({ name }) => name),
    value: group.length > 1 ? group[0].general : group[0].members[0].value,
  }));
}

export function withoutName<T>(value: T, name: string | undefined): T {
  if (name === undefined) return value;
  // A colour's escape sequence ends in a letter, and is no part of the word after it.
  const ownName = new RegExp(`(?:(?<!\\w)|(?<=\\x1b\\[\\d+m))${name.replace(/[^\w]/g, '\\$&')}(?!\\w)`, 'g');
  return withTexts(value, (text) => text.replace(ownName, '‹host›'));
}

/** A copy of a JSON value, with each string in it changed. */
export function withTexts<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? change(part) : part)));
}

export function groups<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  return [...groupBy(items, keyOf).values()] as [T, ...T[]][];
}

/** "web1, web2", or "148 hosts: web1, web2, web3, …". */
export function hostNames(names: readonly string[], { verbose }: Pick<Look, 'verbose'>): string {
  if (names.length <= NAMES) return printable(names.join(', '));
  return `${count(names.length, 'host')}: ${someNames(names, verbose)}`;
}

export function someNames(names: readonly string[], all = false): string {
  return printable((all || names.length <= NAMES ? names : [...names.slice(0, 3), '…']).join(', '));
}
