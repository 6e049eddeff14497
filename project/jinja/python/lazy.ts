import type { Scalar } from '../../values.ts';
import type { Py } from './types.ts';

interface LazySource {
  keys(): Iterable<Scalar>;
  /** Undefined if there is no such key. */
  get(key: Scalar): Py | undefined;
  has(key: Scalar): boolean;
}

/** A mapping that computes a value when it is first read, and lists its keys only if they are asked for. */
export class LazyDict extends Map<Scalar, Py> {
  private listed: Set<Scalar> | undefined;
  private removed: Set<Scalar> | undefined;

  constructor(private readonly source: LazySource) {
    super();
  }

  private get order(): Set<Scalar> {
    this.listed ??= new Set(this.source.keys());
    return this.listed;
  }

  override get size(): number {
    return this.order.size;
  }

  override has(key: Scalar): boolean {
    return this.listed?.has(key) || this.stillHas(key);
  }

  override get(key: Scalar): Py | undefined {
    if (super.has(key)) return super.get(key);
    const value = this.removed?.has(key) ? undefined : this.source.get(key);
    if (value !== undefined) super.set(key, value);
    return value;
  }

  override set(key: Scalar, value: Py): this {
    this.order.add(key);
    return super.set(key, value);
  }

  override delete(key: Scalar): boolean {
    this.removed ??= new Set();
    this.removed.add(key);
    super.delete(key);
    return this.order.delete(key);
  }

  override clear(): void {
    for (const key of this.order) this.delete(key);
  }

  override keys(): MapIterator<Scalar> {
    return this.order.values();
  }

  override values(): MapIterator<Py> {
    return [...this.order].map((key) => this.get(key) ?? null).values();
  }

  override entries(): MapIterator<[Scalar, Py]> {
    return [...this.order].map((key): [Scalar, Py] => [key, this.get(key) ?? null]).values();
  }

  override [Symbol.iterator](): MapIterator<[Scalar, Py]> {
    return this.entries();
  }

  private stillHas(key: Scalar): boolean {
    return !this.removed?.has(key) && this.source.has(key);
  }
}

/** A lazy mapping with the keys of `map`. */
export function mapLazily<K extends Scalar, V>(map: ReadonlyMap<K, V>, compute: (value: V, key: K) => Py): LazyDict {
  const byAnyKey: ReadonlyMap<Scalar, V> = map;
  const isKey = (key: Scalar): key is K => byAnyKey.has(key);
  return new LazyDict({
    keys: () => map.keys(),
    has: isKey,
    get: (key) => {
      const value = byAnyKey.get(key);
      return value !== undefined && isKey(key) ? compute(value, key) : undefined;
    },
  });
}

/** Has an item of the list computed when it is first read. */
export function deferItem(list: Py[], index: number, compute: () => Py): void {
  const settle = (value: Py): Py => {
    Object.defineProperty(list, index, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  Object.defineProperty(list, index, {
    get: () => settle(compute()),
    set: settle,
    enumerable: true,
    configurable: true,
  });
}
