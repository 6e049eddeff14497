import type { Fields } from '../../core/state.ts';
import { type Document, type Line, usualEnding } from './document.ts';
import { markOf, memoryIn, putBack } from './memory.ts';
import { compilePattern } from './pattern.ts';
import { type Selector, select } from './selector.ts';

export interface Edit {
  readonly selector: Selector;
  /** Undefined to remove the lines. */
  readonly text: string | undefined;
  readonly inputs: Fields;
}

/** The file after the edits. Undefined is no file: one that was made for its lines goes with the last of them. */
export function applyEdits(document: Document | undefined, edits: readonly Edit[]): Document | undefined {
  const lines = [...(document?.lines ?? [])];
  const ending = usualEnding(lines);
  const added = new Set<Line>();
  const pending = [...edits];
  while (pending.length > 0) {
    // One line may be the anchor of another.
    const ready = pending.findIndex(({ inputs }) => placeFor(lines, inputs, added) !== undefined);
    for (const edit of pending.splice(Math.max(ready, 0), 1)) applyEdit(lines, edit, ending, added);
  }
  const origins = edits.flatMap(({ inputs }) => memoryIn(inputs)?.origin ?? []);
  if (lines.length === 0 && (!document || origins.some(({ missing }) => missing))) return undefined;
  const ended = lines.map((line, index) => {
    if (index < lines.length - 1) return line.ending === '' ? { ...line, ending } : line;
    return origins.some(({ open }) => open === markOf(line.text)) ? { ...line, ending: '' } : line;
  });
  return { byteOrderMark: document?.byteOrderMark ?? '', lines: ended };
}

function applyEdit(lines: Line[], { selector, text, inputs }: Edit, ending: string, added: Set<Line>): void {
  const selected = select(lines, selector);
  const last = selected.at(-1);
  const memory = memoryIn(inputs);
  const restoring = memory !== undefined && text !== undefined && memory.lines.at(-1)?.text === text;
  if (text === undefined || (restoring && !memory.became)) {
    for (const index of selected.reverse()) lines.splice(index, 1);
  }
  if (text === undefined) return;
  if (restoring && (!memory.became || last === undefined)) {
    putBack(lines, memory);
  } else if (last !== undefined) {
    lines[last] = { text, ending: lines[last]?.ending ?? ending };
  } else {
    const line = { text, ending };
    lines.splice(placeFor(lines, inputs, added) ?? lines.length, 0, line);
    added.add(line);
  }
}

/** Before the first match, so that a setting stays ahead of every `Match` block; after the last. */
function placeFor(lines: readonly Line[], { before, after }: Fields, added: ReadonlySet<Line>): number | undefined {
  const fits = (pattern: string) => (line: Line) => compilePattern(pattern).test(line.text);
  if (typeof before === 'string' && before !== 'BOF') {
    const index = lines.findIndex(fits(before));
    return index < 0 ? undefined : index;
  }
  if (before !== 'BOF' && (typeof after !== 'string' || after === 'EOF')) return lines.length;
  const anchor = before === 'BOF' ? -1 : lines.findLastIndex(fits(String(after)));
  if (anchor < 0 && before !== 'BOF') return undefined;
  // Lines for one place keep their order.
  const next = lines.findIndex((line, index) => index > anchor && !added.has(line));
  return next < 0 ? lines.length : next;
}
