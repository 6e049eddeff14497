import { equal } from '../../../core/json.ts';
import type { Fields } from '../../../core/state.ts';
import { type Document, ended, type Line, usualEnding } from './document.ts';
import { type Memory, markOf, memoryIn, originOf, type Recollection } from './memory.ts';

/** One resource that is a part of a text. */
export interface Part {
  readonly key: string;
  readonly inputs: Fields;
  /** The fields that the text is to give it; null if it is to go; undefined if nothing is asked of the text. */
  readonly aim: Fields | null | undefined;
}

/** What the edits of one write share. */
export interface Session {
  readonly ending: string;
  readonly added: Set<Line>;
}

/** How one kind of part is found in a text and changed there. It is pure, and throws to refuse a part. */
export interface Editor {
  read(lines: readonly Line[], part: Part): Fields | undefined;
  edit(lines: readonly Line[], part: Part, session: Session): readonly Line[];
  recall(lines: readonly Line[], part: Part, earlier: readonly Memory[]): Recollection;
  /** False while the place for it is missing, which another edit may bring. */
  isReady?(lines: readonly Line[], part: Part): boolean;
  /** Why its aim must not be pursued. */
  objection?(lines: readonly Line[], part: Part): string | undefined;
}

export function isMet(found: Fields | undefined, aim: Part['aim']): boolean {
  if (aim === undefined) return true;
  if (aim === null || found === undefined) return aim === null && found === undefined;
  return Object.entries(aim).every(([name, value]) => equal(found[name] ?? null, value));
}

/** The memory of the part, if its aim is to be as it then was. */
export function memoryToRestore({ inputs, aim }: Part, found: Fields | undefined): Memory | undefined {
  const memory = memoryIn(inputs);
  return memory && isMet(memory.was, aim && { ...found, ...aim }) ? memory : undefined;
}

/** The text after the edits. Undefined is no file: one that was made for its parts goes with the last of them. */
export function applyEdits(
  editor: Editor,
  document: Document | undefined,
  parts: readonly Part[],
): Document | undefined {
  let lines = document?.lines ?? [];
  const session = { ending: usualEnding(lines), added: new Set<Line>() };
  const pending = [...parts];
  while (pending.length > 0) {
    const ready = pending.findIndex((part) => editor.isReady?.(lines, part) ?? true);
    for (const part of pending.splice(Math.max(ready, 0), 1)) {
      if (!isMet(editor.read(lines, part), part.aim)) lines = ended(editor.edit(lines, part, session), session.ending);
    }
  }
  const memories = parts.flatMap(({ inputs }) => memoryIn(inputs) ?? []);
  const origins = memories.map(({ origin }) => origin);
  lines = withoutHeadings(lines, new Set(memories.flatMap(({ headings = [] }) => headings)));
  const last = lines.at(-1);
  if (!last && (!document || origins.some(({ missing }) => missing))) return undefined;
  if (last && origins.some(({ open }) => open === markOf(last))) lines = lines.with(-1, { ...last, ending: '' });
  return { byteOrderMark: document?.byteOrderMark ?? '', lines };
}

/** Drops those that the text ends with, each with the empty line above it. */
function withoutHeadings(lines: readonly Line[], headings: ReadonlySet<string | undefined>): readonly Line[] {
  if (!headings.has(lines.at(-1)?.text)) return lines;
  return withoutHeadings(lines.slice(0, lines.at(-2)?.text === '' ? -2 : -1), headings);
}

/** `earlier` are the memories of the text's other parts, of whatever system. */
export function memorize(
  editor: Editor,
  document: Document | undefined,
  part: Part,
  earlier: readonly Memory[],
): Memory {
  const lines = document?.lines ?? [];
  const made = new Set(earlier.flatMap(({ made = {}, headings = [] }) => [...Object.keys(made), ...headings]));
  const headings = made.size > 0 ? lines.map(({ text }) => text).filter((text) => made.has(text)) : [];
  return {
    origin: earlier[0]?.origin ?? originOf(document),
    ...editor.recall(lines, part, earlier),
    ...(headings.length > 0 && { headings }),
  };
}

/** The fields by which to know the part where it has no marker: those that it is to have, or had when it was adopted. */
export function likenessOf({ inputs, aim }: Part): Fields | undefined {
  const memory = memoryIn(inputs);
  if (memory) return memory.was?.marked === false ? memory.was : undefined;
  return aim ?? undefined;
}
