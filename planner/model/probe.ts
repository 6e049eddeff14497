import { didYouMean } from '../../core/diagnostics.ts';
import { canonical, type Json } from '../../core/json.ts';
import { isTrue, type Query, QueryError, type QueryInput, type Read } from '../../core/query.ts';
import { type Fields, formatAddress, parseAddress, Unknown } from '../../core/state.ts';
import { type Effect, resourceIn, withEffects } from './state.ts';
import { Open } from './values.ts';
import type { Column, Reader, Reading, Slot, Table, Thing, World } from './world.ts';

/** Why a query gave no answer. */
export type Silence =
  | { readonly cause: 'unobserved' }
  | { readonly cause: 'open'; readonly slot: Slot }
  | { readonly cause: 'unknown'; readonly system: string; readonly key?: string; readonly unknown: Unknown }
  | { readonly cause: 'error'; readonly message: string };

type Answer = readonly Json[] | Silence;

export function isSilence(answer: Answer): answer is Silence {
  return 'cause' in answer;
}

class Interruption {
  constructor(readonly silence: Silence) {}
}

/** A query with its variables, which remembers all that it has read of any state. */
export class Probe {
  /** Of the resources that it named. */
  readonly slots = new Set<Slot>();
  /** Of the systems that it listed. */
  readonly columns = new Set<Column>();
  private readings: Map<Table, Reading> | undefined;
  private stopped: Silence | undefined;
  private hasRun = false;

  constructor(
    readonly world: World,
    readonly query: Query,
    readonly variables: Fields,
    /** What the action says that it reads. */
    private readonly declared?: readonly string[],
    /** What the earlier parts of a composite action have done by the time it is asked. */
    readonly given: readonly Effect[] = [],
  ) {}

  get readsState(): boolean {
    return this.slots.size > 0 || this.columns.size > 0;
  }

  get wasStopped(): boolean {
    return this.stopped !== undefined;
  }

  covers(slot: Slot): boolean {
    return this.slots.has(slot) || this.columns.has(slot.column);
  }

  /** Every slot that it has read, those of listed systems included. */
  footprint(): Slot[] {
    const listed = [...this.columns].flatMap(({ system, field }) =>
      [...this.world.table(system).things.values()].map((thing) => thing.slot(field)),
    );
    return [...new Set([...this.slots, ...listed])];
  }

  /** Whether it is true. What is unobserved counts as true, so that the rest of the batch is found. */
  holds(state: Reader): boolean {
    const answer = this.ask(state);
    return isSilence(answer) ? answer.cause === 'unobserved' : isTrue(answer);
  }

  ask(state: Reader): Answer {
    if (!this.hasRun) this.stopped = this.world.stopped.get(this.query);
    this.hasRun = true;
    if (this.stopped) return this.stopped;
    this.world.pulse();
    try {
      return this.query.onState(this.input(withEffects(state, this.given)), this.variables);
    } catch (error) {
      if (error instanceof Interruption) return error.silence;

      if (!(error instanceof QueryError)) throw error;
      const silence = { cause: 'error', message: error.message } as const;
      // A query that had to be stopped is not run again on every state of a search, nor for every further step.
      if (error.message.endsWith('was stopped')) {
        this.stopped = silence;
        this.world.stopped.set(this.query, silence);
      }
      return silence;
    }
  }

  private input(state: Reader): QueryInput {
    const listed = new Set<Table>();
    return {
      systems: () => this.listable(),
      keys: (system) => {
        const table = this.table(system);
        listed.add(table);
        return this.list(table)
          .filter((thing) => state.get(thing.exists) === true)
          .map((thing) => thing.key);
      },
      resource: (system, key) => {
        const table = this.table(system);
        return this.read(state, table.thing(key), !listed.has(table));
      },
    };
  }

  private listable(): string[] {
    const named = this.declared?.map((read) => parseAddress(read)?.system ?? read);
    const systems = [...this.world.systems.values()];
    return systems.filter(({ name, enumerable }) => enumerable && (named?.includes(name) ?? true)).map((s) => s.name);
  }

  private table(system: string): Table {
    const table = this.world.table(system);
    if (table.system) return table;
    const hint = didYouMean(system, this.world.systems.keys());
    throw new QueryError(`there is no system "${system}"${hint ? `. ${hint}` : ''}`);
  }

  private list(table: Table): readonly Thing[] {
    const { name } = table;
    if (!table.system?.enumerable) {
      throw new QueryError(`"${name}" cannot list its resources; name one, as in .${name}["KEY"]`);
    }
    for (const field of ['exists', ...this.fieldsOf(table)]) this.columns.add(table.column(field));
    const things = table.list();
    if (!things) throw this.unobserved();
    if (things instanceof Unknown) throw new Interruption({ cause: 'unknown', system: name, unknown: things });
    return things;
  }

  private read(state: Reader, thing: Thing, byName: boolean): Fields | undefined {
    const slots = this.fieldsOf(thing.table).map((field) => thing.slot(field));
    if (byName) for (const slot of [thing.exists, ...slots]) this.slots.add(slot);
    const { system, key, observed } = thing;
    if (!observed) throw this.unobserved();
    if (observed instanceof Unknown) throw new Interruption({ cause: 'unknown', system, key, unknown: observed });
    const resource = resourceIn(state, thing, slots);
    if (!resource.exists) return undefined;
    if (!byName || resource === observed) return resource;
    for (const slot of slots) {
      if (state.get(slot) instanceof Open && this.names(slot)) Object.defineProperty(resource, slot.field, trap(slot));
    }
    return resource;
  }

  /** Whether its paths name the field, as against reading the whole resource. */
  names({ thing, field }: Slot): boolean {
    return this.reading(thing.table).named.includes(field);
  }

  private fieldsOf(table: Table): readonly string[] {
    return this.reading(table).fields;
  }

  /** The same for all the probes of a query, unless a variable says which system or field to read. */
  private reading(table: Table): Reading {
    const known = this.readings?.get(table) ?? table.readings.get(this.query);
    if (known) return known;
    const paths = this.query.reads(this.variables);
    const reads = paths === 'everything' ? [] : paths.filter((read) => read.system === table.name);
    const named = table.fields.filter((field) => reads.some((read) => read.field === field));
    const isWhole = reads.length === 0 || reads.some((read) => read.field === undefined);
    const reading = { named, fields: isWhole ? table.fields : named };
    const text = canonical(this.query.variables.map((name) => this.variables[name] ?? null));
    const isShared =
      !text.includes('null') && ![table.name, ...named].some((name) => text.includes(JSON.stringify(name)));
    if (isShared) table.readings.set(this.query, reading);
    else this.readings = (this.readings ?? new Map<Table, Reading>()).set(table, reading);
    return reading;
  }

  /** Asks for all that its paths name, so that it is observed in one batch. */
  private unobserved(): Interruption {
    const paths = this.query.reads(this.variables);
    const declared = (this.declared ?? []).map((text): Read => parseAddress(text) ?? { system: text });
    for (const { system, key } of [...(paths === 'everything' ? [] : paths), ...declared]) {
      const table = this.world.table(system);
      if (table.system && key !== undefined && !key.startsWith('$')) table.thing(key);
      else if (table.system?.enumerable && key === undefined) table.list();
    }
    return new Interruption({ cause: 'unobserved' });
  }
}

/** A field that a step leaves open must not be read as null. */
function trap(slot: Slot): PropertyDescriptor {
  const get = (): never => {
    throw new Interruption({ cause: 'open', slot });
  };
  return { enumerable: true, get };
}

export function describeSilence(silence: Silence): string {
  switch (silence.cause) {
    case 'unobserved':
      return 'it reads what has not been observed';
    case 'open':
      return `the ${silence.slot.field} of ${formatAddress(silence.slot.thing)} is not known yet`;
    case 'error':
      return silence.message;
    case 'unknown': {
      const { system, key, unknown } = silence;
      return `the state of ${key === undefined ? system : formatAddress({ system, key })} is unknown: ${unknown.reason}`;
    }
  }
}
