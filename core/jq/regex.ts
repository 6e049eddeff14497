import type { Meter } from './limits.ts';
import { NeedsFullJq } from './values.ts';

const ATOM = String.raw`[^\\()[\]{}|*+?^$]|\\[dwsDWS.\\/()[\]{}|*+?^$-]|\[\^?(?:\w-\w|[\w .,:/@+*=]|\\[dws.\\/-])+-?\]`;
const REPEAT = String.raw`[*+]|\{\d{1,3}(?:,\d{0,3})?\}`;

/** What means the same to Oniguruma and to JavaScript. No group repeats, so matching takes polynomial time. */
const PORTABLE = new RegExp(String.raw`^(?:(?:${ATOM})(?:${REPEAT}|\?)?|[(|^$]|\)\??|\\b)*$`);
const PRINTABLE = /^[ -~]*$/;
const MOST_BACKTRACKING = 1e7;
const MOST_CACHED = 1000;

interface Matcher {
  readonly expression: RegExp;
  /** Its repeats, and the search for a start unless it is anchored. */
  readonly loops: number;
  readonly choices: number;
}

const matchers = new Map<string, Matcher | undefined>();

/** jq's `test`. A JavaScript match cannot be interrupted, so one that might run long goes to the full jq. */
export function matches(text: string, pattern: string, meter: Meter): boolean {
  if (matchers.size > MOST_CACHED) matchers.clear();
  if (!matchers.has(pattern)) matchers.set(pattern, matcherFor(pattern));
  const matcher = matchers.get(pattern);
  if (!matcher || !PRINTABLE.test(text)) throw new NeedsFullJq();
  const worstCase = (text.length + 1) ** matcher.loops * 2 ** matcher.choices;
  if (worstCase > MOST_BACKTRACKING) throw new NeedsFullJq();
  meter.copy(text.length + Math.sqrt(worstCase));
  return matcher.expression.test(text);
}

function matcherFor(pattern: string): Matcher | undefined {
  if (pattern.length > 200 || !PRINTABLE.test(pattern) || !PORTABLE.test(pattern)) return undefined;
  const count = (signs: RegExp): number => pattern.match(signs)?.length ?? 0;
  const search = pattern.startsWith('^') && !pattern.includes('|') ? 0 : 1;
  try {
    return { expression: new RegExp(pattern), loops: count(/[*+{]/g) + search, choices: count(/[?|]/g) };
  } catch {
    return undefined;
  }
}
