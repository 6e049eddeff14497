import type { Json } from '../../core/json.ts';
import type { HostState } from '../observe/state.ts';
import { type Entry, type Reliance, wantAbsent } from './model.ts';

// What Ordain made stays for as long as something that is claimed relies on it.

/** The entries that are claimed or needed, and all that those rely on; each with one that relies on it, if any. */
export function liveAddresses(
  entries: ReadonlyMap<string, Entry>,
  state: HostState,
  needed: Iterable<string> = [],
): Map<string, string | undefined> {
  const live = new Map<string, string | undefined>([...needed].map((address) => [address, undefined]));
  for (const [address, entry] of entries) if (entry.claims.length > 0) live.set(address, undefined);
  for (const address of live.keys()) {
    const entry = entries.get(address);
    if (entry?.relies)
      for (const [relied] of stillReliedOn(entry, state)) if (!live.has(relied)) live.set(relied, address);
  }
  return live;
}

export function stillReliedOn(entry: Entry, state: HostState): [address: string, how: Reliance][] {
  const relies = Object.entries(entry.relies ?? {});
  if (entry.claims.length === 0) return relies;
  const seen = state.resource(entry);
  const lasts = ([address, how]: [string, Reliance]): boolean =>
    how === 'needed' || claimsName(entry, address) || (how === 'seen' && (!seen || names(seen, address)));
  return wantAbsent(entry.claims) ? [] : relies.filter(lasts);
}

/** How an entry relies on what a step for it has just needed. */
export function relianceOn(address: string, entry: Entry, after: Json): Reliance {
  return claimsName(entry, address) ? 'claimed' : names(after, address) ? 'seen' : 'needed';
}

function claimsName({ claims }: Entry, address: string): boolean {
  return claims.some(({ fields, inputs }) => names([fields, inputs], address));
}

function names(value: Json, address: string): boolean {
  return holds(value, address.slice(address.indexOf(':') + 1));
}

function holds(value: Json, text: string): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some((part) => holds(part, text));
  return String(value) === text;
}
