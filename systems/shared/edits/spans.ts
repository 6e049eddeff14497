import type { Fields } from '../../../core/state.ts';
import type { Line } from './document.ts';
import { type Editor, memoryToRestore, type Part } from './editor.ts';
import { linesAt, type Memory, markOf, putBack, rightfulPlace, sharedWhereabouts, whereabouts } from './memory.ts';

/** New lines, and the index of the line that they go before. */
export interface Insertion {
  readonly at: number;
  readonly texts: readonly (string | null)[];
}

/** A kind of part that is whole lines of a text. */
export interface Spans {
  /** The indexes of the part's lines, and the fields that they give it. */
  find(
    lines: readonly Line[],
    part: Part,
  ): { readonly selected: readonly number[]; readonly fields?: Fields | undefined };
  /** What takes the place of each old line, where null is nothing. Further texts follow the last. */
  rewrite(old: readonly string[], fields: Fields, part: Part): readonly (string | null)[];
  /** Where a new part goes, with whatever must be made to hold it. Without this, at the end. */
  insert?(lines: readonly Line[], fields: Fields, part: Part): Insertion;
  /** What holds the part, such as its section, and whether that is there. */
  containers?(lines: readonly Line[], part: Part): readonly (readonly [name: string, present: boolean])[];
  /** Takes away those of the containers in `made` that are empty, now that the part has gone from the line `at`. */
  tidy?(lines: readonly Line[], part: Part, made: ReadonlySet<string>, at: number): readonly Line[];
  /** The first place from `place` on where the part may stand, if there is any. */
  readonly settle?: ((lines: readonly Line[], part: Part, place: number) => number | undefined) | undefined;
  objection?: Editor['objection'];
}

/** The editor for such parts. It leaves every other line as it is, and restores a part from its very lines. */
export function spanning(given: Spans | ((part: Part) => Spans)): Editor {
  const spansOf = typeof given === 'function' ? given : (): Spans => given;
  return {
    read: (lines, part) => spansOf(part).find(lines, part).fields,
    objection: (lines, part) => spansOf(part).objection?.(lines, part),

    edit(lines, part, { ending }) {
      const spans = spansOf(part);
      const { selected, fields: found } = spans.find(lines, part);
      const memory = memoryToRestore(part, found);
      const restored = memory && restore(spans, lines, selected, part, memory);
      if (restored) return restored;
      if (!part.aim) return without(lines, selected);
      const { at, texts } = writing(spans, lines, selected, { ...found, ...part.aim }, part);
      if (selected.length > 0) return replaced(lines, selected, texts, ending);
      return lines.toSpliced(at, 0, ...texts.flatMap((text) => (text === null ? [] : [{ text, ending }])));
    },

    recall(lines, part, earlier) {
      const spans = spansOf(part);
      const { selected, fields } = spans.find(lines, part);
      const made = (spans.containers?.(lines, part) ?? [])
        .filter(([name, present]) => !present || earlier.some((memory) => memory.made?.[name] === null))
        .map(([name]) => [name, null]);
      const staysInPlace = part.aim && isRun(selected);
      const written = staysInPlace ? writing(spans, lines, selected, { ...fields, ...part.aim }, part).texts : [];
      const [became, ...further] = written.flatMap((text) => (text ? markOf({ text }) : []));
      const through = selected.length === 0 ? further.at(-1) : undefined;
      return {
        lines: linesAt(lines, selected),
        ...(fields && { was: fields }),
        ...(made.length > 0 && { made: Object.fromEntries(made) }),
        ...(became && { became }),
        ...(through && { through }),
        ...(selected.length > 0 && (staysInPlace ? sharedWhereabouts : whereabouts)(lines, selected, earlier)),
      };
    },
  };
}

function writing(
  spans: Spans,
  lines: readonly Line[],
  selected: readonly number[],
  fields: Fields,
  part: Part,
): Insertion {
  const old = selected.map((index) => lines[index]?.text ?? '');
  const insertion = old.length === 0 ? spans.insert?.(lines, fields, part) : undefined;
  return insertion ?? { at: selected[0] ?? lines.length, texts: spans.rewrite(old, fields, part) };
}

/** Undefined where the lines have no place any more. */
function restore(
  spans: Spans,
  lines: readonly Line[],
  selected: readonly number[],
  part: Part,
  memory: Memory,
): readonly Line[] | undefined {
  const [rest, [first]] = [without(lines, selected), selected];
  const old = memory.lines.map(({ text, ending }) => ({ text, ending }));
  if (old.length === 0) return spans.tidy?.(rest, part, new Set(Object.keys(memory.made ?? {})), first ?? 0) ?? rest;
  const settle = (place: number): number | undefined => (spans.settle ? spans.settle(rest, part, place) : place);
  if (first !== undefined && isRun(memory.slots ?? memory.lines.map(({ at }) => at))) {
    const place = rightfulPlace(rest, memory, first);
    return rest.toSpliced(place === first ? first : (settle(place) ?? first), 0, ...old);
  }
  return settle(0) === undefined ? undefined : putBack(rest, memory, (place) => settle(place) ?? place);
}

/** From `first` to `last`, both included. */
export function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, step) => first + step);
}

function isRun(indexes: readonly number[]): boolean {
  return indexes.every((index, step) => index === (indexes[0] ?? 0) + step);
}

function without(lines: readonly Line[], selected: readonly number[]): Line[] {
  const going = new Set(selected);
  return lines.filter((_, index) => !going.has(index));
}

function replaced(
  lines: readonly Line[],
  selected: readonly number[],
  texts: readonly (string | null)[],
  ending: string,
): Line[] {
  const steps = new Map(selected.map((index, step) => [index, step]));
  return lines.flatMap((line, index) => {
    const step = steps.get(index);
    if (step === undefined) return [line];
    const own = texts.slice(step, step === selected.length - 1 ? undefined : step + 1).filter((text) => text !== null);
    return own.map((text, extra) => ({ text, ending: extra === 0 && own.length === 1 ? line.ending : ending }));
  });
}
