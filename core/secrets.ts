import { entry, mapValues } from './collections.ts';
import type { Lack, Problem, Source } from './diagnostics.ts';
import { Fragments } from './fragments.ts';
import { isList, isObject, type Json } from './json.ts';

export const MASK = '********';

/** Shorter secrets are masked only as whole words: hiding every "1" in the output would spell them out. */
const SHORTEST_FRAGMENT = 4;
const SHORTEST_ORDINARY_FRAGMENT = 8;
/** A word, a path, a port or an address, as settings have them and good passwords do not. */
const ORDINARY = /^(?:[a-z/_.-]{1,24}|\d{1,5}|\d{1,3}(?:\.\d{1,3}){1,3})$/i;
/** What any run's output may hold, whatever the project says. */
const COMMONPLACE =
  /^(?:\d{1,2}|true|false|yes|no|on|off|none|null|present|absent|directory|link|root|localhost|127\.0\.0\.1|local|ssh|sudo)$/i;

interface Fragment {
  readonly wholeWord: boolean;
  /** It is no secret if this text stands in the open. */
  readonly unlessOpen?: string;
}

/** Every secret that a run has met, and all that was derived from one. All output passes through `mask`. */
export class Secrets {
  /** Each whole value, and whether it is secret even if it stands in the open. */
  private readonly values = new Map<string, boolean>();
  private readonly fragments = new Fragments<Fragment>();
  private readonly published = new Set<string>();
  private readonly openness = new Map<string, boolean>();

  /** Marks the strings and numbers in `value`, to any depth. */
  add(value: Json): void {
    for (const text of textsIn(value)) this.addText(text, true);
  }

  /**
   * The same, for what is secret only by where it came from. An ordinary word, or one line of a longer text, is not
   * masked if it also stands in the open: that would garble the output, and the gaps would give it away.
   */
  addIncidental(value: Json): void {
    for (const text of textsIn(value)) this.addText(text, false);
  }

  /** Text that the project holds unencrypted. */
  publish(text: string): void {
    if (this.published.has(text)) return;
    this.published.add(text);
    this.openness.clear();
  }

  get isEmpty(): boolean {
    return this.values.size === 0;
  }

  /** Whether `value` is a secret, or holds one. */
  has(value: Json | undefined): boolean {
    if (this.isEmpty) return false;
    if (isList(value) || isObject(value)) return Object.values(value).some((item) => this.has(item));
    if (typeof value === 'number') return this.isWhole(String(value));
    return typeof value === 'string' && (this.isWhole(value) || !this.placesIn(value).next().done);
  }

  mask(text: string): string {
    if (this.isEmpty) return text;
    if (this.isWhole(text)) return MASK;
    let [masked, done] = ['', 0];
    for (const { start, end } of this.placesIn(text)) {
      if (start >= done) masked += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }

  maskJson(value: Json): Json {
    if (this.isEmpty) return value;
    if (isList(value)) return value.map((item) => this.maskJson(item));
    if (isObject(value)) {
      const masked = Object.entries(mapValues(value, (item) => this.maskJson(item)));
      return Object.fromEntries(masked.map(([key, item]) => [this.mask(key), item]));
    }
    if (typeof value === 'string') return this.mask(value);
    return this.has(value) ? MASK : value;
  }

  /** Output shows a secret line by line, quoted for the shell or escaped as JSON, so those forms count too. */
  private addText(text: string, always: boolean): void {
    const known = this.values.get(text);
    if (known === true || known === always) return;
    this.values.set(text, always);
    const whole = text.trim();
    for (const line of text.split(/\r?\n/).map((part) => part.trim())) {
      if (line === '' || (line.length < SHORTEST_FRAGMENT && line !== whole)) continue;
      const ordinary = !always && ORDINARY.test(line);
      const fragment: Fragment = {
        wholeWord: line.length < (ordinary ? SHORTEST_ORDINARY_FRAGMENT : SHORTEST_FRAGMENT),
        ...((ordinary || (!always && line !== whole)) && { unlessOpen: line }),
      };
      for (const form of [line, line.replaceAll("'", "'\\''"), JSON.stringify(line).slice(1, -1)]) {
        if (fragment.unlessOpen === undefined || !this.fragments.get(form)) this.fragments.set(form, fragment);
      }
    }
  }

  private isWhole(text: string): boolean {
    const always = this.values.get(text);
    return always !== undefined && (always || !ORDINARY.test(text) || !this.isOpen(text));
  }

  private *placesIn(text: string): Generator<{ start: number; end: number }> {
    for (const { start, end, value } of this.fragments.in(text)) {
      if (value.wholeWord && !standsAlone(text, start, end)) continue;
      if (value.unlessOpen === undefined || !this.isOpen(value.unlessOpen)) yield { start, end };
    }
  }

  private isOpen(part: string): boolean {
    const isIn = (text: string): boolean => {
      let start = text.indexOf(part);
      while (start >= 0 && !standsAlone(text, start, start + part.length)) start = text.indexOf(part, start + 1);
      return start >= 0;
    };
    return entry(this.openness, part, () => COMMONPLACE.test(part) || [...this.published].some(isIn));
  }
}

export function maskProblem(problem: Problem, secrets: Secrets): Problem {
  const mask = (text: string): string => secrets.mask(text);
  const { kind, message, sources, details, hint, goals, lacks, unproved } = problem;
  const { key, wanted, ...lack } = lacks ?? {};
  return {
    kind,
    message: mask(message),
    sources: sources.map((source) => maskSource(source, secrets)),
    ...(details?.length && { details: details.map(mask) }),
    ...(hint && { hint: mask(hint) }),
    ...(goals && { goals: goals.map(mask) }),
    ...(lacks && { lacks: secrets.has([key ?? null, wanted ?? null]) ? (lack as Lack) : lacks }),
    ...(unproved && { unproved }),
  };
}

function maskSource({ text, ...place }: Source, secrets: Secrets): Source {
  if (text === undefined) return place;
  const masked = secrets.mask(text);
  const { column = 1, ...line } = place;
  // A mask is not as long as its secret, so a column behind one would point at the wrong text.
  return { ...(masked.startsWith(text.slice(0, column - 1)) ? place : line), text: masked };
}

function standsAlone(text: string, start: number, end: number): boolean {
  return !/\w/.test(text.charAt(start - 1) + text.charAt(end));
}

function textsIn(value: Json): string[] {
  if (isList(value) || isObject(value)) return Object.values(value).flatMap(textsIn);
  return (typeof value === 'string' || typeof value === 'number') && value !== '' ? [String(value)] : [];
}
