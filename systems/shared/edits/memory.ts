import { diffArrays } from 'diff';
import { digestOf } from '../../../core/contents.ts';
import { isObject, type Json } from '../../../core/json.ts';
import type { Fields } from '../../../core/state.ts';
import { type Document, indexesOf, type Line, once } from './document.ts';
import { blocksIn } from './placement.ts';

/** The text before any part of it was claimed: missing, with its folder too, or with a last line of this mark and no newline. */
export type Origin = { readonly missing?: true; readonly folder?: true; readonly open?: string };

/** What it takes to give a text back byte for byte, in whatever order its parts are revoked. */
export type Memory = {
  readonly origin: Origin;
  /** Which text, where one whole has several, as a user has keys and a crontab. */
  readonly of?: string;
  /** The part's lines as they were, and where. */
  readonly lines: readonly (Line & { readonly at: number })[];
  /** The fields that they gave it. */
  readonly was?: Fields;
  /** The marks of the first line that was written in their place, and of the last where there were none. */
  readonly became?: string;
  readonly through?: string;
  /** The marks of all lines, as they were before other claims too, and which of those are the part's. */
  readonly layout?: string;
  readonly slots?: readonly number[];
  /** What was made or changed to hold parts, such as a section, and what stood there before. */
  readonly made?: { readonly [container: string]: string | null };
  /** The lines among those that other parts made. One that only this part stands under goes with it. */
  readonly headings?: readonly string[];
  /** For a part that is not whole lines. */
  readonly within?: Json;
};

/** The share of a memory that an editor gives. */
export type Recollection = Omit<Memory, 'origin' | 'of' | 'headings'>;

type Whereabouts = Pick<Memory, 'layout' | 'slots'>;

const LONGEST_LAYOUT = 2000;
const WORD_MARK = 3;

/** A short digest of the first word, which a replacement tends to keep, and one of the whole text. */
export const markOf = once(
  ({ text }: Pick<Line, 'text'>): string =>
    digestOf(/\w+/.exec(text)?.[0] ?? '').slice(0, WORD_MARK) + digestOf(text).slice(0, 7),
);

const EMPTY = markOf({ text: '' });

export function memoryIn(inputs: Fields): Memory | undefined {
  return isObject(inputs.memory) ? (inputs.memory as Memory) : undefined;
}

export function originOf(document: Document | undefined): Origin {
  const last = document?.lines.at(-1);
  return document ? (last?.ending === '' ? { open: markOf(last) } : {}) : { missing: true };
}

export function linesAt(all: readonly Line[], selected: readonly number[]): Memory['lines'] {
  return selected.flatMap((at) => (all[at] ? [{ ...all[at], at }] : []));
}

/** Where the selected lines stand among all that the text has had, for lines that leave their places. */
export function whereabouts(
  all: readonly Line[],
  selected: readonly number[],
  earlier: readonly Memory[],
): Whereabouts {
  if (all.length > LONGEST_LAYOUT) return {};
  const shared = sharedWhereabouts(all, selected, earlier);
  if (shared.layout !== undefined) return shared;
  const mine = new Set(selected);
  const own = all.map((line, index) => ({ mark: markOf(line), isMine: mine.has(index) }));
  // A line that another claim has replaced may be back by then, so the layout has both. An added one may have moved.
  for (const { became, through = became, lines } of earlier) {
    const distance = (index: number): number => Math.abs(index - (lines[0]?.at ?? 0));
    const [index] = indexesOf(own, ({ mark }) => mark === became).sort((a, b) => distance(a) - distance(b));
    const gone = lines.map(markOf).filter((mark) => !own.some((each) => each.isMine && each.mark === mark));
    if (index === undefined) continue;
    const added =
      lines.length > 0 ? [] : own.slice(index, own.findIndex(({ mark }, at) => at >= index && mark === through) + 1);
    own.splice(
      index,
      added.some(({ isMine }) => isMine) ? 0 : added.length,
      ...gone.map((mark) => ({ mark, isMine: false })),
    );
  }
  return { layout: own.map(({ mark }) => mark).join(' '), slots: indexesOf(own, ({ isMine }) => isMine) };
}

/** The same for lines that are replaced in place. They need it only where removed ones may come back around them. */
export function sharedWhereabouts(
  all: readonly Line[],
  selected: readonly number[],
  earlier: readonly Memory[],
): Whereabouts {
  const layouts = new Set(selected.length > 0 ? earlier.flatMap(({ layout }) => layout ?? []) : []);
  for (const layout of [...layouts].sort((a, b) => b.length - a.length)) {
    const slots = slotsIn(layout.split(' '), all.map(markOf), selected);
    if (slots) return { layout, slots };
  }
  return {};
}

/** Undefined unless the layout has all the selected lines. */
function slotsIn(layout: string[], marks: string[], selected: readonly number[]): number[] | undefined {
  const mine = selected.map((index) => marks[index] ?? '');
  const alike = indexesOf(layout, (mark) => mine.includes(mark));
  if (`${alike.map((slot) => layout[slot])}` === `${mine}`) return alike;
  if (!mine.every((mark) => layout.includes(mark))) return undefined;
  const slots = matchesIn(layout, marks);
  const found = selected.flatMap((index) => slots[index] ?? []);
  return found.length === selected.length ? found : undefined;
}

/** What is in a block that the layout lacks is none of the layout's lines, however alike they read. */
function marksBeside(layout: readonly string[], lines: readonly Line[]): string[] {
  const marks = lines.map(markOf);
  for (const [first, last] of blocksIn(lines))
    if (!layout.includes(marks[first] ?? '')) marks.fill('', first, last + 1);
  return marks;
}

/** For each of the marks, its slot in the layout. */
function matchesIn(layout: string[], marks: string[]): (number | undefined)[] {
  const slots: (number | undefined)[] = [];
  let slot = 0;
  for (const { added, removed, count } of diffArrays(layout, marks)) {
    if (!removed) for (let step = 0; step < count; step++) slots.push(added ? undefined : slot + step);
    if (!added) slot += count;
  }
  return slots;
}

/** The place among `lines` that is nearest to `at`, and on the right side of all that has come back meanwhile. */
export function rightfulPlace(lines: readonly Line[], { layout, slots = [] }: Memory, at: number): number {
  const [first] = slots;
  if (layout === undefined || first === undefined) return at;
  const others = layout.split(' ').toSpliced(first, slots.length);
  const matches = matchesIn(others, marksBeside(others, lines));
  const previous = matches.findLastIndex((slot) => slot !== undefined && slot < first);
  const next = matches.findIndex((slot) => slot !== undefined && slot >= first);
  return Math.min(Math.max(at, previous + 1), next < 0 ? lines.length : next);
}

/** `lines` with the remembered ones beside the neighbours that they had. `settle` may move each place further down. */
export function putBack(lines: readonly Line[], memory: Memory, settle = (place: number): number => place): Line[] {
  const places = memory.layout === undefined ? [] : placesOf(lines, memory.layout.split(' '), memory);
  const result = [...lines];
  for (const [index, { text, ending, at }] of memory.lines.entries()) {
    result.splice(settle(places[index] ?? at - index) + index, 0, { text, ending });
  }
  return result;
}

function placesOf(lines: readonly Line[], layout: readonly string[], memory: Memory): number[] {
  const marks = new Set(memory.lines.map(markOf));
  const slots = memory.slots ?? indexesOf(layout, (mark) => marks.has(mark));
  const mine = new Set(slots);
  const others = layout.filter((_, slot) => !mine.has(slot));
  const ends = align(others, marksBeside(others, lines), 0, [(mark) => mark, (mark) => mark.slice(0, WORD_MARK)]);
  return slots.map((slot, index) => ends[slot - index - 1] ?? 0);
}

/** For each old line, how many of the present lines come before whatever followed it. Tries each likeness in turn. */
function align(
  old: readonly string[],
  now: readonly string[],
  offset: number,
  [likeness, ...looser]: readonly ((mark: string) => string)[],
): number[] {
  // An empty line that is new sets off something that is new.
  const room = now.includes(EMPTY) ? now.indexOf(EMPTY) : now.length;
  if (!likeness) return old.map((_, index) => offset + Math.min(index + 1, room));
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
