import type { Editor, Part } from '../shared/edits/editor.ts';
import { flat } from './flat.ts';
import { isStructured } from './normalize.ts';
import { wholeSection } from './section.ts';
import { structured } from './structured.ts';

const editorOf = ({ inputs }: Part): Editor =>
  isStructured(inputs) ? structured : inputs.whole_section ? wholeSection : flat;

export const editor: Editor = {
  read: (lines, part) => editorOf(part).read(lines, part),
  edit: (lines, part, session) => editorOf(part).edit(lines, part, session),
  recall: (lines, part, earlier) => editorOf(part).recall(lines, part, earlier),
};
