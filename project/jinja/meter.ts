import { MASK } from '../../core/secrets.ts';
import { TemplateError } from './errors.ts';
import { type HeapSizes, heapFits, heapSizes } from './heap.ts';

const MEBIBYTE = 2 ** 20;

export const LIMITS = {
  /** Processor time of one render. */
  seconds: 5,
  /** Of password hashes, which do not count towards `seconds`. */
  hashingSeconds: 120,
  /** Of the output, and of any text on the way. */
  characters: 16 * MEBIBYTE,
  /** Of one list, mapping or range. */
  items: 1_000_000,
  /** Of tags and brackets in the text; of macros, includes and variables while rendering; of data. */
  depth: 100,
  /** By which one render may grow the heap. */
  bytes: 512 * MEBIBYTE,
  /** Of an integer: Python refuses to print more. */
  digits: 4300,
} as const;

const WORK_BETWEEN_CHECKS = 50_000;
const SCAN_BYTES_PER_CHARACTER = 128;

/** The time and the chance that a render sees, fixed so that it can be repeated. */
interface Occasion {
  readonly now: number;
  seed(): string;
}

/** What one render has used and seen. Rendering is synchronous, so there is one at a time. */
interface Meter {
  readonly occasion: Occasion;
  draws: number;
  hashingSeconds: number;
  speculating: boolean;
  work: number;
  depth: number;
  secret: boolean;
  /** Taken at the first check, which most renders never reach. */
  start?: { readonly seconds: number; readonly heap: number };
}

function newMeter(occasion: Occasion): Meter {
  return { occasion, draws: 0, hashingSeconds: 0, speculating: false, work: 0, depth: 0, secret: false };
}

let meter = newMeter({ now: 0, seed: () => '' });

/** Runs one render under the limits. */
export function metered<T>(occasion: Occasion, render: () => T): T {
  const outer = meter;
  meter = newMeter(occasion);
  try {
    return render();
  } catch (error) {
    const overflow = error instanceof RangeError && /call stack|Invalid (string|array) length/.test(error.message);
    throw overflow ? limitError('The template builds a value that is too large or too deeply nested.') : error;
  } finally {
    meter = outer;
  }
}

export function limitError(message: string): TemplateError {
  return new TemplateError(message, 'template_limit');
}

export function timeLimitError(what = 'The template'): TemplateError {
  return limitError(`${what} runs past the limit of ${LIMITS.seconds} seconds.`);
}

function allowHeap(fits: (sizes: HeapSizes) => boolean): void {
  if (!heapFits(fits)) throw limitError('The template takes more memory than the limit allows.');
}

function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export function slowByDesign<T>(hash: () => T): T {
  if (meter.hashingSeconds > LIMITS.hashingSeconds) {
    throw limitError(`Hashing passwords runs past the limit of ${LIMITS.hashingSeconds} seconds.`);
  }
  const start = processorSeconds();
  const result = hash();
  meter.hashingSeconds += processorSeconds() - start;
  return result;
}

/** Accounts for work, in units of about one evaluated expression. */
export function spend(work = 1): void {
  meter.work += work;
  if (meter.work < WORK_BETWEEN_CHECKS) return;
  meter.work = 0;
  const seconds = processorSeconds() - meter.hashingSeconds;
  meter.start ??= { seconds, heap: heapSizes().used };
  const { start } = meter;
  if (seconds - start.seconds > LIMITS.seconds) throw timeLimitError();
  allowHeap(({ used, limit }) => used - start.heap <= Math.min(LIMITS.bytes, (limit - start.heap) / 2));
}

/** Call it before going through a text character by character, which V8 does in one step that nothing can stop. */
export function allowScan(text: string): void {
  allowText(text.length);
  if (text.length < WORK_BETWEEN_CHECKS) return;
  allowHeap(({ used, limit }) => text.length * SCAN_BYTES_PER_CHARACTER <= limit - used);
}

/** Call it before making a text of this length. */
export function allowText(length: number): void {
  if (length > LIMITS.characters) {
    throw limitError(`The template makes more text than the limit of ${LIMITS.characters / MEBIBYTE} MiB.`);
  }
  spend(length >> 5);
}

/** Call it before making a list of this length. */
export function allowItems(count: number): void {
  if (count > LIMITS.items) {
    throw limitError(`The template makes a list longer than the limit of ${LIMITS.items.toLocaleString('en')} items.`);
  }
  spend(count);
}

/** Runs `work` one level deeper. */
export function nested<T>(work: () => T): T {
  if (meter.depth >= LIMITS.depth) {
    throw limitError(`Macros, includes, variables or data nest deeper than the limit of ${LIMITS.depth}.`);
  }
  spend();
  meter.depth++;
  try {
    return work();
  } finally {
    meter.depth--;
  }
}

export function currentTime(): number {
  return meter.occasion.now;
}

/** A different seed at each call, and the same series when the render is repeated. */
export function nextSeed(): string {
  return `${meter.draws++}:${meter.occasion.seed()}`;
}

/** The render's result will be thrown away: from here on, a turn of a loop that fails is passed over. */
export function speculate(): void {
  meter.speculating = true;
}

/** One turn of a loop. Undefined if it was passed over. */
export function tolerant<T>(turn: () => T): T | undefined {
  try {
    return turn();
  } catch (error) {
    if (meter.speculating && error instanceof TemplateError && error.kind !== 'template_limit') return undefined;
    throw error;
  }
}

/** From here on, all that this render computes is secret. */
export function taint(): void {
  meter.secret = true;
}

export function isTainted(): boolean {
  return meter.secret;
}

/** Computed text for a message: cut short, and withheld once the render has touched a secret. */
export function shown(text: string): string {
  if (meter.secret) return MASK;
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}
