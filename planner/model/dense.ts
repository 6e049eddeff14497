/** A map for keys that are numbered from 0. Where most keys get a value, it is several times faster than a `Map`. */
export class DenseMap<K extends { readonly id: number }, V> {
  private readonly values: (V | undefined)[];

  /** It grows past `expected` if it has to. */
  constructor(expected: number) {
    this.values = new Array<V | undefined>(expected).fill(undefined);
  }

  get({ id }: K): V | undefined {
    return id < this.values.length ? this.values[id] : undefined;
  }

  set({ id }: K, value: V | undefined): void {
    // A wide gap would turn the array into a hash table.
    while (this.values.length < id) this.values.push(undefined);
    this.values[id] = value;
  }

  delete(key: K): void {
    this.set(key, undefined);
  }
}
