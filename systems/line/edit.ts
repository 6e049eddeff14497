import type { Line } from '../shared/edits/document.ts';
import type { Editor, Part } from '../shared/edits/editor.ts';
import {
  linesAt,
  markOf,
  memoryIn,
  putBack,
  rightfulPlace,
  sharedWhereabouts,
  whereabouts,
} from '../shared/edits/memory.ts';
import { anchoredPlace } from '../shared/edits/placement.ts';
import { select, selectorOf } from './selector.ts';

const selectedBy = (lines: readonly Line[], { key, inputs }: Part): number[] => select(lines, selectorOf(key, inputs));
const textOf = ({ aim }: Part): string | undefined => (aim ? String(aim.line) : undefined);

export const editor: Editor = {
  read(lines, part) {
    const last = lines[selectedBy(lines, part).at(-1) ?? -1];
    return last && { line: last.text };
  },

  // One line may be the anchor of another.
  isReady: (lines, { inputs }) => anchoredPlace(lines, inputs) !== undefined,

  objection: (lines, part) =>
    part.aim === null && memoryIn(part.inputs) && selectedBy(lines, part).length > 1
      ? 'other such lines were added, and not by Ordain'
      : undefined,

  edit(lines, part, { ending, added }) {
    const [selected, text, memory] = [selectedBy(lines, part), textOf(part), memoryIn(part.inputs)];
    const [last, going] = [selected.at(-1), new Set(selected)];
    const rest = lines.filter((_, index) => !going.has(index));
    if (text === undefined) return rest;
    const isRestoring = memory?.lines.at(-1)?.text === text;
    if (isRestoring && (!memory.became || last === undefined)) return putBack(rest, memory);
    if (last !== undefined) {
      const others = lines.toSpliced(last, 1);
      const place = isRestoring ? rightfulPlace(others, memory, last) : last;
      return others.toSpliced(place, 0, { text, ending: lines[last]?.ending ?? ending });
    }
    const line = { text, ending };
    let at = anchoredPlace(lines, part.inputs) ?? lines.length;
    // Lines for one place keep their order.
    const { before = 'BOF' } = part.inputs;
    while (before === 'BOF' && added.has(lines[at] ?? line)) at++;
    added.add(line);
    return lines.toSpliced(at, 0, line);
  },

  recall(lines, part, earlier) {
    const [selected, text] = [selectedBy(lines, part), textOf(part)];
    if (text === undefined) return { lines: linesAt(lines, selected), ...whereabouts(lines, selected, earlier) };
    const last = selected.slice(-1);
    return { lines: linesAt(lines, last), became: markOf({ text }), ...sharedWhereabouts(lines, last, earlier) };
  },
};
