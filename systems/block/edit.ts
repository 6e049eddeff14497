import type { Fields } from '../../core/state.ts';
import type { Line } from '../shared/edits/document.ts';
import { type Editor, likenessOf, type Part } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import { anchoredPlace, outsideBlocks } from '../shared/edits/placement.ts';
import { range, type Spans, spanning } from '../shared/edits/spans.ts';
import { ansiblesMarkers, type Extent, extentOf, markersOf, nameIn, placesOf, UNNAMED } from './markers.ts';

const PADDINGS = ['prepend_newline', 'append_newline'] as const;

function find(lines: readonly Line[], part: Part): ReturnType<Spans['find']> {
  const name = nameIn(part.inputs);
  const named = name === undefined ? undefined : ansiblesMarkers(lines, name);
  const own = extentOf(lines, markersOf(part.inputs)) ?? (named && extentOf(lines, named));
  const extent = own ?? (name === undefined ? undefined : unnamedAlike(lines, likenessOf(part)?.block));
  if (!extent) return { selected: [] };
  return {
    selected: range(extent.first, extent.last),
    fields: { block: textOf(lines, extent), marked: extent === own },
  };
}

/** Ansible's block without a name could be anybody's, so it is taken over only where it has the same text. */
function unnamedAlike(lines: readonly Line[], block: unknown): Extent | undefined {
  const ends = placesOf(lines, UNNAMED.end);
  return placesOf(lines, UNNAMED.begin)
    .map((first) => ({ first, last: ends.find((end) => end > first) ?? -1 }))
    .find((extent) => extent.last >= 0 && textOf(lines, extent) === block);
}

function textOf(lines: readonly Line[], { first, last }: Extent): string {
  return lines
    .slice(first + 1, last)
    .map(({ text }) => `${text}\n`)
    .join('');
}

function rewrite(old: readonly string[], { block, marked }: Fields, { inputs }: Part): string[] {
  const [begin = '', end = ''] = [old[0], old.at(-1)];
  const isKept = old.length > 0 && begin.trimEnd() !== UNNAMED.begin;
  const markers = marked === false ? UNNAMED : isKept ? { begin, end } : markersOf(inputs);
  return [markers.begin, ...textIn(block).split('\n').slice(0, -1), markers.end];
}

export const editor: Editor = spanning({
  find,
  rewrite,

  insert(lines, fields, part) {
    const { before, prepend_newline, append_newline } = part.inputs;
    const place = anchoredPlace(lines, part.inputs) ?? lines.length;
    const at = outsideBlocks(lines, place, before === undefined ? 'after' : 'before');
    const [above, below] = [prepend_newline && at > 0, append_newline].map((padded) => (padded ? [''] : []));
    return { at, texts: [above ?? [], rewrite([], fields, part), below ?? []].flat() };
  },

  containers: (lines, part) =>
    PADDINGS.filter((side) => part.inputs[side]).map((side) => [
      `${side} ${part.key}`,
      find(lines, part).selected.length > 0,
    ]),

  tidy(lines, { key }, made, at) {
    const padding = PADDINGS.flatMap((side, step) => (made.has(`${side} ${key}`) ? [at - 1 + step] : []));
    return lines.filter(({ text }, index) => text !== '' || !padding.includes(index));
  },

  settle: (lines, _, place) => outsideBlocks(lines, place),
});
