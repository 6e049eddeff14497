import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import { Lines } from '../text.ts';
import { MAX_DEPTH } from './build.ts';
import { respace } from './respace.ts';

/** The parser holds an object for every value, so their number is bounded before it starts. */
const MAX_ITEMS = 3_000_000;

interface Scan {
  /** What the events' offsets point into. */
  readonly text: string;
  readonly events: readonly Event[];
  at(offset: number): Source;
}

export function scan(written: string, file: string, secret: boolean): Scan {
  const lines = new Lines(written, file, secret);
  refuseTooMany(written, lines);
  const attempt = (text: string, at: Scan['at']): Scan => {
    try {
      return { text, events: parseEvents(text, { maxDepth: MAX_DEPTH + 1 }), at };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const respaced = text === written && respace(text);
      if (respaced && respaced.text !== text) {
        return attempt(respaced.text, (offset) => at(respaced.originalOffset(offset)));
      }
      const offset = Math.min(error.mark?.position ?? 0, text.trimEnd().length);
      // A line whose colon is followed by a false space reads as a word, and the parser trips only on a later one.
      const earlier = text.slice(0, offset).search(/^ *(?:- )?[\w.-]+:[\u00A0\u2000-\u200B\u202F\u3000]/m);
      throw new InputError(explain(error.reason, at(earlier < 0 ? offset : earlier), secret));
    }
  };
  return attempt(written, (offset) => lines.at(Math.max(offset, 0)));
}

function refuseTooMany(text: string, lines: Lines): void {
  if (text.length < MAX_ITEMS) return;
  const separator = /[,[{]|[-:?]\s/g;
  for (let count = 0; separator.test(text); count++) {
    if (count < MAX_ITEMS) continue;
    const message = `The file has more than the limit of ${MAX_ITEMS.toLocaleString('en')} items.`;
    throw new InputError({ kind: 'limit', message, sources: [lines.line(1)], hint: 'Split it into several files.' });
  }
}

function explain(reason: string, source: Source, secret: boolean): Problem {
  const sources = [source];
  if (reason.includes('maxDepth')) {
    return { kind: 'limit', message: `The data is nested deeper than the limit of ${MAX_DEPTH} levels.`, sources };
  }
  if (secret) return { kind: 'syntax', message: 'The decrypted text is not valid YAML.', sources };
  const hint = hintFor(reason, source.text ?? '');
  return { kind: 'syntax', message: `This is not valid YAML: ${reason}.`, sources, ...(hint && { hint }) };
}

function hintFor(reason: string, line: string): string | undefined {
  if (/^ *\t/.test(line)) return 'The line is indented with a tab. YAML needs spaces.';
  if (/[\u00A0\u2000-\u200B\u202F\u3000]/.test(line)) return 'The line has a no-break or other special space.';
  if (/[-:]\s+\{[{%]/.test(line)) return 'A value that begins with "{" needs quotes: "{{ name }}".';
  if (/unexpected end of the stream/.test(reason)) return 'A quote or a bracket above is never closed.';
  if (reason.includes('escape')) return "Inside double quotes a backslash begins an escape. Use 'single quotes'.";
  if (/: [^'"]*:(?: |$)/.test(line)) return 'A value that holds ": " needs quotes.';
  return undefined;
}
