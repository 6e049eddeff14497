import type { Fields } from '../../core/state.ts';
import { indexesOf, type Line, once } from '../shared/edits/document.ts';
import type { Editor, Part } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import { spanning } from '../shared/edits/spans.ts';
import { type Entry, fingerprintOf, formatEntry, parseEntry } from './keys.ts';

/** In place of a fingerprint: the resource is all the keys of the file. */
export const EVERY_KEY = 'all';

const entryAt = once(({ text }: Line) => {
  const entry = parseEntry(text);
  return entry && { ...entry, fingerprint: fingerprintOf(entry.key) };
});

const choiceOf = ({ key }: Part): string => key.slice(key.lastIndexOf(' ') + 1);

/** Their order means nothing to sshd. */
export function listOf(entries: readonly Entry[]): string {
  return [...new Set(entries.map(formatEntry))].sort().join('\n');
}

/** sshd tries every line that has the key, so one with other options must not go unseen. */
function fieldsOf(entries: readonly Entry[]): Fields {
  const all = (field: keyof Entry): string => [...new Set(entries.map((entry) => entry[field]))].join('\n');
  return { key: all('key'), options: all('options'), comment: all('comment') };
}

/** Lines that are wanted stay as and where they are. */
function rewriteAll(old: readonly string[], list: string): (string | null)[] {
  const missing = new Set(list.split('\n'));
  const kept = old.map((text) => {
    const entry = parseEntry(text);
    return entry && missing.delete(formatEntry(entry)) ? text : null;
  });
  return [...kept, ...missing];
}

export const editor: Editor = spanning({
  find(lines, part) {
    const choice = choiceOf(part);
    const isChosen = (line: Line): boolean =>
      choice === EVERY_KEY ? entryAt(line) !== undefined : entryAt(line)?.fingerprint === choice;
    const entries = lines.filter(isChosen).flatMap((line) => entryAt(line) ?? []);
    if (entries.length === 0) return { selected: [] };
    const fields = choice === EVERY_KEY ? { key: listOf(entries) } : fieldsOf(entries);
    return { selected: indexesOf(lines, isChosen), fields };
  },

  rewrite(old, fields, part) {
    if (choiceOf(part) === EVERY_KEY) return rewriteAll(old, textIn(fields.key));
    if (`${part.aim?.options}${part.aim?.comment}`.includes('\n'))
      throw new Error('it stood on several lines that differed, and has changed since');
    const bare = { key: textIn(fields.key), options: '', comment: '' };
    return (old.length > 0 ? old : ['']).map((text) => formatEntry({ ...(parseEntry(text) ?? bare), ...part.aim }));
  },
});
