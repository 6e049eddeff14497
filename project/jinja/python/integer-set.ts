import { spend } from '../meter.ts';

const LINEAR_PROBES = 9;
const REMOVED = -1;

/** CPython's `set`, for integers from 0. The order of its table is the order in which Ansible's set filters list them. */
export class IntegerSet {
  private slots = new Array<number | undefined>(8);
  private filled = 0;
  private readonly members = new Set<number>();

  constructor(items: Iterable<number> = []) {
    for (const item of items) this.add(item);
  }

  get items(): number[] {
    return this.slots.filter((item): item is number => item !== undefined && item !== REMOVED);
  }

  union(other: IntegerSet): IntegerSet {
    return new IntegerSet().merge(this).merge(other);
  }

  intersect(other: IntegerSet): IntegerSet {
    const [larger, smaller] = other.members.size > this.members.size ? [other, this] : [this, other];
    return new IntegerSet(smaller.items.filter((item) => larger.members.has(item)));
  }

  difference(other: IntegerSet): IntegerSet {
    if (this.members.size >> 2 <= other.members.size)
      return new IntegerSet(this.items.filter((item) => !other.members.has(item)));
    const result = new IntegerSet().merge(this);
    for (const item of other.items) result.remove(item);
    return result;
  }

  symmetric_difference(other: IntegerSet): IntegerSet {
    const result = new IntegerSet().merge(other);
    for (const item of this.items) if (!result.remove(item)) result.add(item);
    return result;
  }

  /** The slots that are tried for an item, up to the first that is free or holds it. */
  private probe(item: number): number[] {
    const { length } = this.slots;
    const tried: number[] = [];
    for (let [start, perturb] = [item % length, item]; ; start = (start * 5 + 1 + perturb) % length) {
      spend();
      const last = start + LINEAR_PROBES < length ? start + LINEAR_PROBES : start;
      for (let slot = start; slot <= last; slot++) {
        tried.push(slot);
        if (this.slots[slot] === undefined || this.slots[slot] === item) return tried;
      }
      perturb = Math.floor(perturb / 32);
    }
  }

  private place(item: number): void {
    const tried = this.probe(item);
    const slot = tried.findLast((index) => this.slots[index] === REMOVED) ?? tried.at(-1) ?? 0;
    if (this.slots[slot] === undefined) this.filled++;
    this.slots[slot] = item;
    this.members.add(item);
  }

  private isCrowded(more: number): boolean {
    return (this.filled + more) * 5 >= (this.slots.length - 1) * 3;
  }

  private add(item: number): void {
    if (this.members.has(item)) return;
    this.place(item);
    if (this.isCrowded(0)) this.resize(this.members.size * (this.members.size > 50_000 ? 2 : 4));
  }

  private remove(item: number): boolean {
    if (this.members.has(item)) this.slots[this.probe(item).at(-1) ?? 0] = REMOVED;
    return this.members.delete(item);
  }

  private resize(least: number): void {
    const { items } = this;
    this.slots = new Array(Math.max(8, 2 ** (32 - Math.clz32(least))));
    this.filled = 0;
    for (const item of items) this.place(item);
  }

  private merge(other: IntegerSet): this {
    if (this.isCrowded(other.members.size)) this.resize((this.members.size + other.members.size) * 2);
    const copiesTable = this.filled === 0 && this.slots.length === other.slots.length;
    for (const item of other.items) this.add(item);
    if (copiesTable) this.slots = [...other.slots];
    return this;
  }
}
