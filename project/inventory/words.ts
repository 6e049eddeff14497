import { Fault } from './faults.ts';

/** Splits as Python's `shlex` does. With `comments`, an unquoted `#` ends the text, even inside a word. */
export function splitWords(text: string, comments = false): string[] {
  if (!/["'\\#]/.test(text)) return text.match(/[^ \t\r\n]+/g) ?? [];
  const words: string[] = [];
  let word: string | undefined;
  let quote = '';
  const piece = /[^ \t\r\n"'\\#]+|[\s\S]/y;
  for (let match = piece.exec(text); match; match = piece.exec(text)) {
    let [part] = match;
    if (part === '\\' && quote !== "'") {
      const next = text[piece.lastIndex++];
      if (next === undefined) throw new Fault('The text ends in a backslash.', 'A line cannot be continued.');
      part = quote === '' || next === '"' || next === '\\' ? next : part + next;
    } else if (quote === '' ? part === '"' || part === "'" : part === quote) {
      [quote, part] = [quote === '' ? part : '', ''];
    } else if (quote === '' && comments && part === '#') {
      break;
    } else if (quote === '' && ' \t\r\n'.includes(part)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word = (word ?? '') + part;
  }
  if (quote !== '') throw new Fault(`The quote ${quote} is never closed.`);
  return word === undefined ? words : [...words, word];
}
