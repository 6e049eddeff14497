import { diffArrays } from 'diff';
import { digestOf } from '../../core/contents.ts';
import { isObject } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import type { Document, Line } from './document.ts';
import { type Selector, select } from './selector.ts';

/** What it takes to give a file back byte for byte, in whatever order its lines are revoked. */
export type Memory = {
  /** The file before any line of it was claimed: missing, or with a last line of this mark and no newline. */
  readonly origin: { readonly missing?: true; readonly open?: string };
  /** The selected lines as they were, and where. */
  readonly lines: readonly (Line & { readonly at: number })[];
  /** The mark of what was written in place of the last of them. Without it, they were all removed. */
  readonly became?: string;
  /** The marks of all lines, as they were before other claims too. */
  readonly layout?: string;
};

const LONGEST_LAYOUT = 2000;
const WORD_MARK = 3;

/** A short digest of the first word, which a replacement tends to keep, and one of the whole text. */
export function markOf(text: string): string {
  return digestOf(/\w+/.exec(text)?.[0] ?? '').slice(0, WORD_MARK) + digestOf(text).slice(0, 7);
}

export function memoryIn(inputs: Fields): Memory | undefined {
  return isObject(inputs.memory) ? (inputs.memory as Memory) : undefined;
}

export function memorize(
  document: Document | undefined,
  selector: Selector,
  text: string | undefined,
  siblings: readonly Fields[],
): Memory {
  const all = document?.lines ?? [];
  const earlier = siblings.flatMap((inputs) => memoryIn(inputs) ?? []);
  const last = all.at(-1);
  const own = document ? (last?.ending === '' ? { open: markOf(last.text) } : {}) : { missing: true as const };
  const lines = select(all, selector).flatMap((at) => (all[at] ? [{ ...all[at], at }] : []));
  const memory = { origin: earlier[0]?.origin ?? own, lines };
  if (text !== undefined) return { ...memory, became: markOf(text) };
  if (all.length > LONGEST_LAYOUT) return memory;
  const marks = lines.map(({ text }) => markOf(text));
  const fits = (layout: string): boolean =>
    `${layout.split(' ').filter((mark) => marks.includes(mark))}` === `${marks}`;
  const layouts = earlier.flatMap(({ layout }) => (layout !== undefined && fits(layout) ? layout : []));
  const fullest = layouts.sort((a, b) => b.length - a.length)[0];
  return { ...memory, layout: fullest ?? layoutOf(all, earlier) };
}

function layoutOf(lines: readonly Line[], earlier: readonly Memory[]): string {
  const marks = lines.map(({ text }) => markOf(text));
  for (const { became = '', lines: prior } of earlier) {
    const index = marks.lastIndexOf(became);
    if (index >= 0) marks.splice(index, 1, ...prior.slice(-1).map(({ text }) => markOf(text)));
  }
  return marks.join(' ');
}

/** Puts the remembered lines back among `lines`, beside the neighbours that they had. */
export function putBack(lines: Line[], memory: Memory): void {
  const places = memory.layout === undefined ? [] : placesOf(lines, memory.layout.split(' '), memory);
  for (const [index, { text, ending, at }] of memory.lines.entries()) {
    const place = places[index];
    lines.splice(place === undefined ? at : place + index, 0, { text, ending });
  }
}

function placesOf(lines: readonly Line[], layout: readonly string[], memory: Memory): number[] {
  const mine = new Set(memory.lines.map(({ text }) => markOf(text)));
  const others = layout.filter((mark) => !mine.has(mark));
  const now = lines.map(({ text }) => markOf(text));
  const ends = align(others, now, 0, [(mark) => mark, (mark) => mark.slice(0, WORD_MARK)]);
  const places: number[] = [];
  for (const [index, mark] of layout.entries()) if (mine.has(mark)) places.push(ends[index - places.length - 1] ?? 0);
  return places;
}

/** For each old line, how many of the present lines come before whatever followed it. Tries each likeness in turn. */
function align(
  old: readonly string[],
  now: readonly string[],
  offset: number,
  [likeness, ...looser]: readonly ((mark: string) => string)[],
): number[] {
  if (!likeness) return old.map((_, index) => offset + Math.min(index + 1, now.length));
  const ends: number[] = [];
  let [oldAt, nowAt, nowFrom] = [0, 0, 0];
  const alignGap = (): void => {
    ends.push(...align(old.slice(ends.length, oldAt), now.slice(nowFrom, nowAt), offset + nowFrom, looser));
  };
  for (const { added, removed, count } of diffArrays(old.map(likeness), now.map(likeness))) {
    if (!added && !removed) alignGap();
    if (!added) oldAt += count;
    if (!removed) nowAt += count;
    if (added || removed) continue;
    while (ends.length < oldAt) ends.push(offset + nowAt - (oldAt - ends.length) + 1);
    nowFrom = nowAt;
  }
  alignGap();
  return ends;
}
