import { elementsOf } from '../../core/conditions.ts';
import { messageOf } from '../../core/diagnostics.ts';
import { equal, isList, isObject, type Json } from '../../core/json.ts';
import { ended, type Line, once } from '../shared/edits/document.ts';
import { type Editor, isMet, type Part, type Session } from '../shared/edits/editor.ts';
import { bracketed } from './bracketed.ts';
import { indented } from './indented.ts';
import { follow, type Path, textOf, treeOf } from './tree.ts';

const pathOf = ({ inputs }: Part): Path => elementsOf(inputs.key).map(String);

/** YAML's parser takes more than JSON's does. That one's message may quote the file, so only the place is passed on. */
const checkJson = once((lines: readonly Line[]): void => {
  const text = textOf(lines);
  try {
    if (text.trim() !== '') JSON.parse(text);
  } catch (error) {
    const offset = /at position (\d+)/.exec(messageOf(error))?.[1];
    const where = offset === undefined ? '' : ` at line ${text.slice(0, Number(offset)).split('\n').length}`;
    throw new Error(`the file is not JSON${where}; comments and trailing commas are not either`);
  }
});

function editorFor(lines: readonly Line[], part: Part): Editor {
  const [path, isJson] = [pathOf(part), part.inputs.format === 'json'];
  if (isJson) checkJson(lines);
  const { holder, found } = follow(treeOf(lines), path);
  const container = found?.parent ?? holder;
  const isInline =
    container && (container.kind === 'sequence' || (container.isFlow && container.end > container.start));
  return isJson || isInline ? bracketed(lines, path, isJson) : indented(lines, path);
}

function mindThePath(lines: readonly Line[], part: Part): void {
  const path = pathOf(part);
  const { members, holder, found } = follow(treeOf(lines), path);
  const name = (depth: number): string => (depth === 0 ? 'the document' : path.slice(0, depth).join('.'));
  if (found?.parent.kind === 'sequence' && part.aim === null) {
    throw new Error(`the next item would take its place; declare the whole list ${name(path.length - 1)}`);
  }
  if (found || !holder || holder.value === null || holder.kind === 'mapping') return;
  const what =
    holder.kind === 'sequence' ? `a list without the item ${path[members.length]}` : 'a plain value or an alias';
  throw new Error(`${name(members.length)} is ${what}; declare its whole value`);
}

/** All but what is at the path, and the mappings that hold nothing else. */
function allBut(value: Json | undefined, [step, ...deeper]: Path): Json | undefined {
  if (step === undefined) return undefined;
  if (isList(value)) return value.map((item, index) => (`${index}` === step ? (allBut(item, deeper) ?? null) : item));
  if (!isObject(value)) return value ?? undefined;
  const entries = Object.entries(value).flatMap(([key, each]) => {
    const kept = key === step ? allBut(each, deeper) : each;
    return kept === undefined ? [] : [[key, kept]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Undefined unless the result parses, has the key as wanted, and means the same in all else. */
function provenEdit(lines: readonly Line[], part: Part, session: Session): readonly Line[] | undefined {
  try {
    const edited = ended(editorFor(lines, part).edit(lines, part, session), session.ending);
    const [before, after] = [lines, edited].map((each) => allBut(treeOf(each).root?.value, pathOf(part)));
    return isMet(structured.read(edited, part), part.aim) && equal(before, after) ? edited : undefined;
  } catch {
    return undefined;
  }
}

/** One key of a JSON or YAML file. Only the text of that key changes. */
export const structured: Editor = {
  read: (lines, part) => editorFor(lines, part).read(lines, part),
  recall: (lines, part, earlier) => editorFor(lines, part).recall(lines, part, earlier),

  edit(lines, part, session) {
    mindThePath(lines, part);
    // The old text may not fit any more, as in a file that has been indented anew.
    const { memory: _, ...inputs } = part.inputs;
    const edited = provenEdit(lines, part, session) ?? provenEdit(lines, { ...part, inputs }, session);
    if (edited) return edited;
    throw new Error(
      'it cannot be edited without changing something else in the file, as when it has an anchor or starts an item of a list; declare the value that holds it',
    );
  },
};
