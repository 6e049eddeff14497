import { elementsOf } from '../../core/conditions.ts';
import { canonical, equal, type Json } from '../../core/json.ts';
import { ABSENT, type Address, formatAddress, type Resource, Unknown } from '../../core/state.ts';
import type { Field, System, Systems } from '../../core/system.ts';
import type { HostState } from '../observe/state.ts';

/** One field that two looks at a host disagree on. */
export interface Difference extends Address {
  readonly field: Field;
  readonly from: Json;
  readonly to: Json;
}

/** What had been seen of a host at one moment. */
export class Picture {
  private readonly seen = new Map<string, Address & { readonly resource: Resource | Unknown | undefined }>();
  private readonly listed: ReadonlySet<string>;

  constructor(
    private readonly state: HostState,
    addresses: Iterable<Address>,
    listed: readonly string[] = [],
  ) {
    for (const { system, key } of addresses)
      this.seen.set(formatAddress({ system, key }), { system, key, resource: state.get(system, key) });
    this.listed = new Set(listed.filter((system) => Array.isArray(state.keys(system))));
  }

  get addresses(): Address[] {
    return [...this.seen.values()].map(({ system, key }) => ({ system, key }));
  }

  /** Undefined where it is unknown, too. */
  resource(address: Address): Resource | undefined {
    const resource = this.seen.get(formatAddress(address))?.resource;
    if (resource instanceof Unknown) return undefined;
    return resource ?? (this.listed.has(address.system) ? ABSENT : undefined);
  }

  /** In the resources that both know. */
  differencesTo(later: Picture): Difference[] {
    return [...new Map([...this.seen, ...later.seen]).values()].flatMap((address) =>
      differences(address, this.resource(address), later.resource(address), this.state.systems),
    );
  }
}

export function differences(
  { system, key }: Address,
  then: Resource | undefined,
  now: Resource | undefined,
  systems: Systems,
): Difference[] {
  if (!then || !now) return [];
  return [...(systems.get(system)?.fields.values() ?? [])]
    .filter(({ name, volatile }) => !volatile && (name === 'exists' || then.exists === now.exists))
    .map((field) => ({ system, key, field, from: then[field.name] ?? null, to: now[field.name] ?? null }))
    .filter(({ field, from, to }) => !(field.set ? sameSet(from, to) : equal(from, to)));
}

export function sameSet(a: Json, b: Json): boolean {
  const members = (value: Json): string[] => [...new Set(elementsOf(value).map(canonical))].sort();
  return equal(members(a), members(b));
}

/** All of it follows from other systems' state, as the facts do. */
export function isDerived({ fields, actions, definition }: System): boolean {
  const own = [...fields.values()].filter(({ name }) => name !== 'exists');
  return definition.facts === true || (actions.size === 0 && own.every(({ readOnly, input }) => readOnly || input));
}

const LONGEST_VALUE = 80;

export function valueText(value: Json, { content, secret }: Field): string {
  if (secret) return '(secret)';
  if (content && value !== null) return '(other bytes)';
  return JSON.stringify(value);
}

/** As a clause: "running is true, and was false". */
export function differenceText({ field, from, to }: Difference): string {
  if (field.name === 'exists') return to ? 'it exists, and did not before' : 'it is gone';
  const [now, then] = [valueText(to, field), valueText(from, field)];
  const isTelling = !field.content && !field.secret && Math.max(now.length, then.length) <= LONGEST_VALUE;
  return isTelling ? `${field.name} is ${now}, and was ${then}` : `${field.name} differs`;
}
