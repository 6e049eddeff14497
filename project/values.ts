import { isList, isObject, type Json } from '../core/json.ts';

/**
 * Data as Ansible holds it. JSON would lose what templates can tell apart: 1 from 1.0, long integers,
 * keys that are not text, and the order of keys such as "443" and "80". A `number` is always an integer.
 */
export type Value = Scalar | Float | Unsafe | Secret | readonly Value[] | Dict;
export type Scalar = null | boolean | number | bigint | string;
export type Dict = ReadonlyMap<Scalar, Value>;

export class Float {
  constructor(readonly value: number) {}
}

/** Text that is never evaluated as a template: `!unsafe`, and whatever was observed on a host. */
export class Unsafe {
  constructor(readonly text: string) {}
}

/** A YAML date with a time. It acts as the text that Python prints for it; Ansible's JSON has `iso`. */
export class Timestamp extends Unsafe {
  constructor(readonly iso: string) {
    super(iso.replace('T', ' '));
  }
}

/** A value from a vault. It is decrypted when first used, and whatever is derived from it is secret. */
export class Secret {
  constructor(
    readonly reveal: () => Value,
    /** The `$ANSIBLE_VAULT` text of an inline value. */
    readonly ciphertext?: string,
  ) {}
}

/** A `number` where that is exact. */
export function integer(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function isDict(value: unknown): value is Dict {
  return value instanceof Map;
}

export function isValueList(value: unknown): value is readonly Value[] {
  return Array.isArray(value);
}

/** Secrets are revealed, so the caller answers for masking them. */
export function toJson(value: Value): Json {
  if (typeof value === 'bigint') return Number(value);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Float) return value.value;
  if (value instanceof Unsafe) return value.text;
  if (value instanceof Secret) return toJson(value.reveal());
  if (isValueList(value)) return value.map(toJson);
  return Object.fromEntries([...value].map(([key, item]) => [String(key), toJson(item)]));
}

/** For data that no user wrote as a template: its text stays text. */
export function fromJson(json: Json): Value {
  if (typeof json === 'string') return new Unsafe(json);
  if (typeof json === 'number') return Number.isInteger(json) ? json : new Float(json);
  if (isList(json)) return json.map(fromJson);
  if (isObject(json)) return new Map(Object.entries(json).map(([key, item]) => [key, fromJson(item)]));
  return json;
}
