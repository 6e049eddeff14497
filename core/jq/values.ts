import { compareText } from '../collections.ts';
import { isList, isObject, type Json, type JsonObject } from '../json.ts';
import { QueryError, type QueryInput } from '../query.ts';
import { LONGEST_OUTPUT, type Meter, tooLarge } from './limits.ts';

/** An error of the program, which `?` catches. It never hides unknown state or a limit. */
export class JqError extends QueryError {}

/** Thrown where JavaScript would not give jq's answer. The full jq then runs the query from the start. */
export class NeedsFullJq extends Error {}

/** The state or one system in it: a map whose entries are looked up only when they are read. */
export class Lazy {
  constructor(
    private readonly state: QueryInput,
    private readonly system?: string,
  ) {}

  keys(): readonly string[] {
    return this.system === undefined ? this.state.systems() : this.state.keys(this.system);
  }

  get(key: string): Value {
    return this.system === undefined ? new Lazy(this.state, key) : (this.state.resource(this.system, key) ?? null);
  }

  has(key: string): boolean {
    return this.system === undefined ? this.keys().includes(key) : this.get(key) !== null;
  }
}

/** A `Lazy` is never inside a list or a map. */
export type Value = Json | Lazy;

export function plain(value: Value, meter: Meter): Json {
  if (!(value instanceof Lazy)) return value;
  const keys = value.keys();
  meter.step(keys.length);
  return Object.fromEntries(keys.map((key) => [key, plain(value.get(key), meter)]));
}

export function isTruthy(value: Value): boolean {
  return value !== null && value !== false;
}

export function typeOf(value: Value): string {
  return value === null ? 'null' : isList(value) ? 'array' : typeof value;
}

/** Only the type: a piece of the value might be a piece of a secret. */
export function cannot(what: string, ...values: Value[]): JqError {
  return new JqError(`cannot ${what} ${values.map(typeOf).join(' and ')}`);
}

export function own(object: JsonObject, key: string): Json {
  return Object.hasOwn(object, key) ? (object[key] ?? null) : null;
}

export function indexInto(target: Value, key: Value): Value {
  if (typeof key === 'string') {
    if (target instanceof Lazy) return target.get(key);
    if (isObject(target)) return own(target, key);
    if (target === null) return null;
  } else if (typeof key === 'number') {
    if (isList(target)) return target.at(wholeNumber(key)) ?? null;
    if (target === null) return null;
  } else if (key !== null && typeof key === 'object' && !isObject(target)) {
    throw new NeedsFullJq();
  }
  throw new JqError(`cannot index ${typeOf(target)} with ${typeOf(key)}`);
}

export function slice(target: Json, from: Json, to: Json, meter: Meter): Json {
  if (target === null) return null;
  if (typeof target !== 'string' && !isList(target)) throw cannot('slice', target);
  const [start, end] = [from, to].map((bound) => {
    if (bound !== null && typeof bound !== 'number') throw cannot('slice with', bound);
    return bound === null ? undefined : wholeNumber(bound);
  });
  meter.copy(target.length);
  return isList(target) ? target.slice(start, end) : [...target].slice(start, end).join('');
}

export function wholeNumber(value: number): number {
  if (!Number.isInteger(value) || Math.abs(value) >= 2 ** 31) throw new NeedsFullJq();
  return value;
}

export function itemsOf(value: Json): readonly Json[] {
  if (isList(value)) return value;
  if (isObject(value)) return Object.values(value);
  throw cannot('iterate over', value);
}

/** JavaScript moves keys that are whole numbers to the front of a map; jq keeps the order of making. */
export function objectOf(entries: readonly (readonly [string, Json])[]): JsonObject {
  if (entries.length > 1 && entries.some(([key]) => /^\d+$/.test(key))) throw new NeedsFullJq();
  return Object.fromEntries(entries);
}

const TYPE_ORDER = ['null', 'boolean', 'number', 'string', 'array', 'object'];

/** jq's total order. */
export function compare(a: Json, b: Json, meter: Meter): number {
  meter.step();
  if (a === b) return 0;
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (typeOf(a) !== typeOf(b)) return TYPE_ORDER.indexOf(typeOf(a)) - TYPE_ORDER.indexOf(typeOf(b));
  if (isList(a) && isList(b)) {
    for (let place = 0; place < a.length && place < b.length; place++) {
      const order = compare(a[place] ?? null, b[place] ?? null, meter);
      if (order !== 0) return order;
    }
    return a.length - b.length;
  }
  if (!isObject(a) || !isObject(b)) return Number(a) - Number(b);
  const keys = sortedKeys(a);
  const valuesOf = (object: JsonObject): Json[] => keys.map((key) => own(object, key));
  meter.step(keys.length);
  return compare(keys, sortedKeys(b), meter) || compare(valuesOf(a), valuesOf(b), meter);
}

function sortedKeys(object: JsonObject): string[] {
  return Object.keys(object).sort(compareText);
}

/** Values share their parts, so a small one in memory can be vast as text. This walks it as text would. */
export function weigh(value: Json, meter: Meter): void {
  let size = 0;
  const walk = (part: Json): void => {
    meter.step();
    size += typeof part === 'string' ? part.length : 2;
    if (size > LONGEST_OUTPUT) throw tooLarge();
    if (typeof part !== 'object' || part === null) return;
    if (!isList(part)) for (const key of Object.keys(part)) size += key.length;
    for (const item of itemsOf(part)) walk(item);
  };
  walk(value);
  meter.copy(size);
}

export function toJson(value: Json, meter: Meter): string {
  weigh(value, meter);
  const text = JSON.stringify(value, (_key, part: Json) => {
    const isSpeltAlike =
      typeof part !== 'number' || Object.is(part, 0) || (Math.abs(part) >= 1e-4 && Math.abs(part) < 1e15);
    if (!isSpeltAlike) throw new NeedsFullJq();
    return part;
  });
  return text.replaceAll('\x7f', '\\u007f');
}
