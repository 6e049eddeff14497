import { didYouMean } from '../../../core/diagnostics.ts';
import { Float, type Scalar } from '../../values.ts';
import { fail, type Place, TemplateError, unsupported } from '../errors.ts';
import { allowItems, isTainted, spend } from '../meter.ts';
import { codePoints } from './text.ts';

/** A value while a template runs. Its strings are final: nothing evaluates them again. */
export type Py = Scalar | Float | Py[] | PyDict | PyObject | Undefined;
export type PyDict = Map<Scalar, Py>;
export type Named = ReadonlyMap<string, Py>;

export class Tuple extends Array<Py> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  /** The names of its items, where it is a named tuple. */
  fields?: readonly string[];
}

export function tuple(items: Iterable<Py>): Tuple {
  spend(4);
  const result = new Tuple();
  for (const item of items) result.push(item);
  return result;
}

/** Whatever is not plain data. A template reaches only what these methods hand out, never a JavaScript property. */
export abstract class PyObject {
  abstract readonly typeName: string;
  attribute?(name: string): Py | undefined;
  call?(args: readonly Py[], named: Named): Py;
  items?(): Py[];
  /** Python's `str`. */
  text?(): string;
  repr?(): string;
  truthy?(): boolean;
  /** Objects of one type are compared by it. */
  rank?(): Py;
  /** Undefined where the operator does not apply. */
  operate?(operator: string, other: Py, reversed: boolean): Py | undefined;
}

class Omit extends PyObject {
  readonly typeName = 'omit';

  override repr(): string {
    return '<<Omit>>';
  }
}

export const OMIT: PyObject = new Omit();

/** What a missing name or key gives. It passes through attributes and filters, and fails where it is used. */
export class Undefined {
  constructor(
    readonly message: string,
    readonly hint: () => string | undefined = () => undefined,
    readonly places: readonly Place[] = [],
  ) {}

  static among(message: string, name: string, candidates: () => Iterable<Scalar>): Undefined {
    return new Undefined(message, () => (isTainted() ? undefined : didYouMean(name, [...candidates()].map(String))));
  }

  trip(): never {
    throw new UndefinedError(this);
  }
}

export class UndefinedError extends TemplateError {
  constructor(readonly value: Undefined) {
    super(value.message, 'undefined_variable');
    this.places = value.places;
  }
}

/** Ansible turns the use of an undefined value inside a filter or a variable back into that value, for `default`. */
export function orUndefined(compute: () => Py): Py {
  try {
    return compute();
  } catch (error) {
    if (error instanceof UndefinedError) return new Undefined(error.message, error.value.hint, error.places);
    throw error;
  }
}

export function defined(value: Py): Exclude<Py, Undefined> {
  return value instanceof Undefined ? value.trip() : value;
}

export function isMapping(value: Py | undefined): value is PyDict {
  return value instanceof Map;
}

export function typeName(value: Py): string {
  if (value === null) return 'NoneType';
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value !== 'object') return 'int';
  if (value instanceof Float) return 'float';
  if (Array.isArray(value)) return value instanceof Tuple ? 'tuple' : 'list';
  if (isMapping(value)) return 'dict';
  return value instanceof Undefined ? 'undefined' : value.typeName;
}

export function wrongType(value: Py, expected: string): never {
  return fail(`Expected ${expected}, but got ${typeName(defined(value))}.`);
}

export function truthy(value: Py): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (value instanceof Float) return value.value !== 0;
  if (Array.isArray(value)) return value.length > 0;
  if (isMapping(value)) return value.size > 0;
  if (value instanceof Undefined) return value.trip();
  return value.truthy?.() ?? (value.items ? value.items().length > 0 : true);
}

export function isIterable(value: Py): boolean {
  if (value instanceof PyObject) return value.items !== undefined;
  return typeof value === 'string' || Array.isArray(value) || isMapping(value);
}

/** What a loop over the value goes through. A list is given as it is, so copy it before changing it. */
export function itemsOf(value: Py): readonly Py[] {
  if (Array.isArray(value)) return value;
  if (value instanceof PyObject && value.items) return value.items();
  if (isMapping(value)) return [...value.keys()];
  if (typeof value !== 'string') return wrongType(value, 'a list, a mapping or a string');
  allowItems(value.length);
  return [...value];
}

export function lengthOf(value: Py): number {
  if (typeof value === 'string') return codePoints(value).length;
  return isMapping(value) ? value.size : itemsOf(value).length;
}

export function asText(value: Py): string {
  return typeof value === 'string' ? value : wrongType(value, 'a string');
}

export function asInteger(value: Py): number {
  const isInteger = typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint';
  return isInteger ? Number(value) : wrongType(value, 'an integer');
}

export function asMapping(value: Py): PyDict {
  return isMapping(value) ? value : wrongType(value, 'a mapping');
}

export function asKey(value: Py): Scalar {
  if (typeof value !== 'object' || value === null) return value;
  // A key such as 8.1 is held as text, as it is when a YAML file is read.
  if (value instanceof Float) return Number.isSafeInteger(value.value) ? value.value : String(value.value);
  if (value instanceof Tuple) return unsupported("A tuple as a mapping's key");
  return wrongType(value, 'a string or a number as the key');
}

export function dictOf(record: Readonly<Record<string, Py>>): PyDict {
  spend(4);
  return new Map(Object.entries(record));
}
