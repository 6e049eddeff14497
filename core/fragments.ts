const PREFIX = 4;

/** Finds many texts in one pass. A regular expression would not do: it has a largest size, and its errors quote it. */
export class Fragments<T> {
  private readonly values = new Map<string, T>();
  /** By the hash of their first characters. */
  private readonly lengths = new Map<number, Set<number>>();
  private readonly prefixSizes = new Set<number>();

  get(fragment: string): T | undefined {
    return this.values.get(fragment);
  }

  set(fragment: string, value: T): void {
    const size = Math.min(fragment.length, PREFIX);
    const hash = hashAt(fragment, 0, size);
    this.values.set(fragment, value);
    this.prefixSizes.add(size);
    this.lengths.set(hash, (this.lengths.get(hash) ?? new Set<number>()).add(fragment.length));
  }

  /** Every occurrence, overlapping ones too, in the order of their starts. */
  *in(text: string): Generator<{ start: number; end: number; value: T }> {
    const sizes = [...this.prefixSizes];
    for (let start = 0; start < text.length; start++) {
      for (const size of sizes) {
        const lengths = this.lengths.get(hashAt(text, start, size));
        if (!lengths) continue;
        for (const length of lengths) {
          const end = start + length;
          const value = end <= text.length ? this.values.get(text.slice(start, end)) : undefined;
          if (value !== undefined) yield { start, end, value };
        }
      }
    }
  }
}

function hashAt(text: string, start: number, size: number): number {
  let hash = size;
  for (let index = start; index < start + size; index++) hash = (hash * 131 + text.charCodeAt(index)) & 0x3fffffff;
  return hash;
}
