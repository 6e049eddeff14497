import { mapValues } from './collections.ts';
import { isList, isObject, type Json } from './json.ts';

export const MASK = '********';

/** Shorter secrets are masked only as whole words: hiding every "1" in the output would spell them out. */
const SHORTEST_FRAGMENT = 4;

/** Every secret that a run has met, and all that was derived from one. All output passes through `mask`. */
export class Secrets {
  private readonly values = new Set<string>();
  private readonly fragments = new Set<string>();
  private pattern: RegExp | undefined;

  /** Marks the strings and numbers in `value`, to any depth. */
  add(value: Json): void {
    if (isList(value) || isObject(value)) {
      for (const item of Object.values(value)) this.add(item);
    } else if ((typeof value === 'string' || typeof value === 'number') && value !== '') {
      this.addText(String(value));
    }
  }

  /** Whether `value` is a secret, or holds one. */
  has(value: Json | undefined): boolean {
    if (this.values.size === 0) return false;
    if (isList(value) || isObject(value)) return Object.values(value).some((item) => this.has(item));
    if (typeof value === 'number') return this.values.has(String(value));
    return typeof value === 'string' && this.mask(value) !== value;
  }

  mask(text: string): string {
    if (this.values.size === 0) return text;
    if (this.values.has(text)) return MASK;
    this.pattern ??= patternFor(this.fragments);
    return text.replace(this.pattern, MASK);
  }

  maskJson(value: Json): Json {
    if (this.values.size === 0) return value;
    if (isList(value)) return value.map((item) => this.maskJson(item));
    if (isObject(value)) {
      const masked = Object.entries(mapValues(value, (item) => this.maskJson(item)));
      return Object.fromEntries(masked.map(([key, item]) => [this.mask(key), item]));
    }
    if (typeof value === 'string') return this.mask(value);
    return this.has(value) ? MASK : value;
  }

  /** Output shows a secret line by line, quoted for the shell or escaped as JSON, so those forms count too. */
  private addText(text: string): void {
    if (this.values.has(text)) return;
    this.values.add(text);
    this.pattern = undefined;
    for (const line of text.split(/\r?\n/).map((part) => part.trim())) {
      if (line === '' || (line.length < SHORTEST_FRAGMENT && line !== text.trim())) continue;
      this.fragments.add(line).add(line.replaceAll("'", "'\\''")).add(JSON.stringify(line).slice(1, -1));
    }
  }
}

function patternFor(fragments: Iterable<string>): RegExp {
  const options = [...fragments]
    .sort((a, b) => b.length - a.length)
    .map((fragment) => {
      const literal = fragment.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
      return fragment.length < SHORTEST_FRAGMENT ? `(?<!\\w)${literal}(?!\\w)` : literal;
    });
  return new RegExp(options.join('|') || '(?!)', 'g');
}
