import { indexesOf, type Line, once } from '../shared/edits/document.ts';
import type { Editor } from '../shared/edits/editor.ts';
import { spanning } from '../shared/edits/spans.ts';
import { canonicalName, canonicalValue, nameIn } from './names.ts';

const ASSIGNMENT = /^(\s*-?([^\s#;=][^\s=]*)\s*=\s*)(.*)$/s;

const assignmentAt = once(({ text }: Line) => {
  const [, , name, value = ''] = ASSIGNMENT.exec(text) ?? [];
  return name === undefined ? undefined : { name: canonicalName(name), value: canonicalValue(value) };
});

/** Of several lines for one name the last counts, so that is the one to change. */
export const editor: Editor = spanning({
  find(lines, { key }) {
    const name = nameIn(key);
    const selected = indexesOf(lines, (line) => assignmentAt(line)?.name === name);
    const last = lines[selected.at(-1) ?? -1];
    return { selected, fields: last && { value: assignmentAt(last)?.value ?? '' } };
  },

  rewrite: (old, { value }, { key }) => [
    ...old.slice(0, -1),
    `${ASSIGNMENT.exec(old.at(-1) ?? '')?.[1] ?? `${nameIn(key)}=`}${value}`,
  ],
});
