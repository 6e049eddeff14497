import type { Editor } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import { range, spanning } from '../shared/edits/spans.ts';
import { dialectOf, sectionsIn } from './pairs.ts';

/** A section from its heading to its last key, for removing it. Its value is that text, for bringing it back. */
export const wholeSection: Editor = spanning({
  find(lines, { inputs }) {
    const dialect = dialectOf(inputs);
    const selected = sectionsIn(lines, dialect)
      .filter(({ name }) => name === dialect.fold(textIn(inputs.section)))
      .flatMap(({ heading, pairs }) => range(heading, pairs.at(-1)?.last ?? heading));
    const value = selected.map((index) => lines[index]?.text).join('\n');
    return { selected, fields: selected.length > 0 ? { value } : undefined };
  },

  rewrite: (_, { value }) => textIn(value).split('\n'),

  // Never above a key of another section, which it would take over.
  settle(lines, { inputs }, place) {
    const around = sectionsIn(lines, dialectOf(inputs)).findLast(({ heading }) => heading < place);
    return Math.max(place, (around?.pairs.at(-1)?.last ?? -1) + 1);
  },
});
