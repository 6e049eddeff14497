import { type Condition, elementsOf, operatorsOf } from '../../core/conditions.ts';
import { equal } from '../../core/json.ts';
import type { Query } from '../../core/query.ts';
import {
  type Address,
  type Fields,
  type Need,
  type Resource,
  Unknown,
  Unobserved,
  type View,
} from '../../core/state.ts';
import type { Field, System, Systems } from '../../core/system.ts';
import { asSet, compareText, difference, meets, OPEN, Open, type Value } from './values.ts';

/** One field of every resource of a system: what a query reads when it lists the system. */
export interface Column {
  readonly system: string;
  readonly field: string;
  readonly traits: Field | undefined;
}

/** One field of one resource. Those of an absent resource are open. */
export interface Slot {
  readonly id: number;
  readonly thing: Thing;
  readonly field: string;
  readonly column: Column;
  readonly isSet: boolean;
  readonly initial: Value;
  /** Every condition on it that anything has asked for. */
  facts: Fact[];
}

/** A condition on a slot. Equal facts are the same object. */
export interface Fact {
  readonly id: number;
  readonly slot: Slot;
  readonly condition: Condition;
}

/** A state of the host. */
export interface Reader {
  get(slot: Slot): Value;
}

export const OBSERVED: Reader = { get: (slot) => slot.initial };

export function holds(fact: Fact, state: Reader): boolean {
  return meets(state.get(fact.slot), fact.condition, fact.slot.isSet);
}

export function factOf(slot: Slot, condition: Condition): Fact {
  for (const known of slot.facts) if (equal(known.condition, condition)) return known;
  const fact = { id: slot.thing.table.world.numbered.facts++, slot, condition };
  // Most slots have one fact, and a first `push` would reserve room for many.
  if (slot.facts.length === 0) slot.facts = [fact];
  else slot.facts.push(fact);
  return fact;
}

/** A resource, as the planner holds it. Equal addresses are the same object. */
export class Thing implements Address {
  readonly system: string;
  readonly slots: Slot[] = [];
  readonly exists: Slot;

  constructor(
    readonly table: Table,
    readonly key: string,
    readonly observed: Resource | Unknown | undefined,
  ) {
    this.system = table.name;
    this.exists = this.slot('exists');
  }

  /** Its fields as observed, if they could be. */
  get seen(): Resource | undefined {
    return this.observed instanceof Unknown ? undefined : this.observed;
  }

  slot(field: string): Slot {
    for (const known of this.slots) if (known.field === field) return known;
    const column = this.table.column(field);
    const isSet = column.traits?.set ?? false;
    const seen = this.seen;
    const value = seen && (seen.exists || field === 'exists') ? (seen[field] ?? null) : OPEN;
    const initial = isSet && !(value instanceof Open) ? asSet(value) : value;
    const slot = { id: this.table.world.numbered.slots++, thing: this, field, column, isSet, initial, facts: [] };
    this.slots.push(slot);
    return slot;
  }

  /** What the conditions come to, with `exists` first and a set's elements each on their own. */
  facts(fields: Fields): Fact[] {
    const facts = [factOf(this.exists, fields.exists ?? true)];
    for (const field in fields) {
      if (field === 'exists') continue;
      const slot = this.slot(field);
      const condition = fields[field] ?? null;
      if (!slot.isSet) facts.push(factOf(slot, condition));
      else for (const part of setConditions(slot, condition)) facts.push(factOf(slot, part));
    }
    return facts;
  }
}

function setConditions(slot: Slot, condition: Condition): Condition[] {
  const { $with, $without, $exact, ...others } = operatorsOf(condition, true) ?? { $exact: condition };
  const surplus =
    $exact === undefined || slot.initial instanceof Open
      ? []
      : difference(elementsOf(slot.initial), elementsOf($exact));
  return [
    ...asSet([...elementsOf($with), ...elementsOf($exact)]).map((element) => ({ $with: [element] })),
    ...asSet([...elementsOf($without), ...surplus]).map((element) => ({ $without: [element] })),
    ...($exact === undefined ? [] : [{ $exact: asSet($exact) }]),
    ...(Object.keys(others).length > 0 ? [others] : []),
  ];
}

/** The fields of a system that a query may read, and those of them that it names. */
export interface Reading {
  readonly fields: readonly string[];
  readonly named: readonly string[];
}

/** The resources of one system. */
export class Table {
  readonly readings = new Map<Query, Reading>();
  readonly things = new Map<string, Thing>();
  /** The fields that are state, beside `exists`. */
  readonly fields: readonly string[];
  private readonly columns = new Map<string, Column>();
  private sorted: Thing[] | undefined;

  constructor(
    readonly world: World,
    readonly name: string,
    readonly system: System | undefined,
  ) {
    const fields = [...(system?.fields.values() ?? [])];
    this.fields = fields.filter((field) => !field.input && field.name !== 'exists').map((field) => field.name);
  }

  column(field: string): Column {
    let column = this.columns.get(field);
    if (!column) {
      column = { system: this.name, field, traits: this.system?.fields.get(field) };
      this.columns.set(field, column);
    }
    return column;
  }

  thing(key: string): Thing {
    let thing = this.things.get(key);
    if (!thing) {
      thing = new Thing(this, key, this.world.view.get(this.name, key));
      this.things.set(key, thing);
      if (!thing.observed) this.world.missing.push({ system: this.name, key });
    }
    return thing;
  }

  /** All that exist and all that have been mentioned, by key. Undefined until the system has been listed. */
  list(): readonly Thing[] | Unknown | undefined {
    if (!this.sorted) {
      const keys = this.world.view.keys(this.name);
      if (!keys) this.world.missList(this.name);
      if (!keys || keys instanceof Unknown) return keys;
      for (const key of keys) this.thing(key);
    }
    if (this.sorted?.length !== this.things.size) {
      this.sorted = [...this.things.values()].sort((a, b) => compareText(a.key, b.key));
    }
    return this.sorted;
  }
}

const BEATS_PER_PULSE = 128;

/** The host as one planning sees it. It notes all that was asked for and has not been observed. */
export class World {
  readonly missing: Need[] = [];
  /** How many ids have been given out. */
  readonly numbered = { slots: 0, facts: 0 };
  /** The queries that did not end. */
  readonly stopped = new Map<Query, { readonly cause: 'error'; readonly message: string }>();
  private beats = 0;
  private readonly unlisted = new Set<string>();
  private readonly tables = new Map<string, Table>();

  constructor(
    readonly systems: Systems,
    readonly view: View,
    private readonly onPulse?: () => void,
  ) {}

  /** To be called in every loop that can run for long: now and then it tells the caller that work goes on. */
  pulse(): void {
    if (++this.beats % BEATS_PER_PULSE === 0) this.onPulse?.();
  }

  table(system: string): Table {
    let table = this.tables.get(system);
    if (!table) {
      table = new Table(this, system, this.systems.get(system));
      this.tables.set(system, table);
    }
    return table;
  }

  thing({ system, key }: Address): Thing {
    return this.table(system).thing(key);
  }

  missList(system: string): void {
    if (!this.unlisted.has(system)) this.missing.push({ system });
    this.unlisted.add(system);
  }

  /** Work goes on past what is unobserved, to collect a whole batch. No conclusion is drawn without this call. */
  requireObserved(): void {
    if (this.missing.length > 0) throw new Unobserved(this.missing);
  }
}
