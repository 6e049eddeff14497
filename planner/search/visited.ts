import type { Path } from './quest.ts';
import type { Packed, Transition } from './space.ts';

/** The states that a search has seen, numbered from 0, and how it came to each. */
export class Visited {
  readonly depths: number[] = [];
  private readonly parents: number[] = [];
  private readonly steps: (Transition | undefined)[] = [];
  private pool: Uint32Array;
  /** Open addressing; an entry is a state's number plus one. */
  private buckets = new Int32Array(64);

  constructor(private readonly width: number) {
    this.pool = new Uint32Array(width * 16);
  }

  get size(): number {
    return this.parents.length;
  }

  /** The state's number, or -1 if it was seen before. */
  add(state: Packed, parent = -1, step?: Transition): number {
    const bucket = this.bucketOf(state);
    if (this.buckets[bucket] !== 0) return -1;
    const number = this.size;
    if ((number + 1) * this.width > this.pool.length) {
      const pool = new Uint32Array(this.pool.length * 2);
      pool.set(this.pool);
      this.pool = pool;
    }
    this.pool.set(state, number * this.width);
    this.buckets[bucket] = number + 1;
    this.parents.push(parent);
    this.steps.push(step);
    this.depths.push(parent < 0 ? 0 : (this.depths[parent] ?? 0) + 1);
    if (this.size * 2 > this.buckets.length) this.rehash();
    return number;
  }

  state(number: number): Packed {
    return this.pool.subarray(number * this.width, (number + 1) * this.width);
  }

  pathTo(number: number): Path {
    const path: Transition[] = [];
    for (let at = number, step = this.steps[at]; step; at = this.parents[at] ?? 0, step = this.steps[at])
      path.push(step);
    return path.reverse();
  }

  private bucketOf(state: Packed): number {
    const { buckets, pool, width } = this;
    let hash = 0x811c9dc5;
    for (let place = 0; place < width; place++)
      hash = Math.imul(hash ^ (state[place] ?? 0), 0x9e3779b1) ^ (hash >>> 15);
    for (let bucket = (hash ^ (hash >>> 16)) & (buckets.length - 1); ; bucket = (bucket + 1) & (buckets.length - 1)) {
      const start = ((buckets[bucket] ?? 0) - 1) * width;
      if (start < 0) return bucket;
      let place = 0;
      while (place < width && pool[start + place] === state[place]) place++;
      if (place === width) return bucket;
    }
  }

  private rehash(): void {
    this.buckets = new Int32Array(this.buckets.length * 4);
    for (let number = 0; number < this.size; number++) this.buckets[this.bucketOf(this.state(number))] = number + 1;
  }
}
