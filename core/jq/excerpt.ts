import { entry, filterEntries } from '../collections.ts';
import type { JsonObject } from '../json.ts';
import type { QueryInput, Read } from '../query.ts';
import { type Fields, type Need, Unobserved } from '../state.ts';
import type { Footprint } from './reads.ts';

/** The part of the state that a query reads, as plain data. All that is unobserved is asked for at once. */
export function excerptOf(state: QueryInput, { reads, systems, everything }: Footprint): JsonObject {
  const listed = everything ? state.systems() : [];
  const excerpt = new Map([...listed, ...systems].map((system) => [system, new Map<string, Fields>()]));
  const needs: Need[] = [];
  // Whole systems come first, so that keys keep the order in which the state lists them.
  const wanted: Read[] = [...listed.map((system) => ({ system })), ...reads];
  for (const read of wanted.sort((a, b) => Number('key' in a) - Number('key' in b))) {
    try {
      copy(
        state,
        read,
        entry(excerpt, read.system, () => new Map()),
      );
    } catch (error) {
      if (!(error instanceof Unobserved)) throw error;
      needs.push(...error.needs);
    }
  }
  if (needs.length > 0) throw new Unobserved(needs);
  return Object.fromEntries([...excerpt].map(([system, resources]) => [system, Object.fromEntries(resources)]));
}

function copy(state: QueryInput, { system, key, field }: Read, into: Map<string, Fields>): void {
  for (const each of key === undefined ? state.keys(system) : [key]) {
    const resource = state.resource(system, each);
    if (!resource) continue;
    const copied = into.get(each) ?? {};
    const isWanted = (name: string): boolean => field === undefined || name === field || Object.hasOwn(copied, name);
    into.set(each, filterEntries(resource, isWanted));
  }
}
