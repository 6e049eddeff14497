import { resolveAnsible } from '../../yaml/scalars.ts';
import { allowText, LIMITS, spend } from '../meter.ts';
import { hex } from '../python/print.ts';

/** Where a scalar stands, which limits how it may be written. */
export interface Position {
  readonly inFlow: boolean;
  readonly isKey: boolean;
}

export const BREAK = /[\n\r\x85\u2028\u2029]/;
const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NEVER_PLAIN = /^(?:$|---|\.\.\.|[#,[\]{}&*!|>'"%@` ]|[-?](?: |$))|:(?: |$)| #| $|[\n\u2028\u2029]/;
/** Text that another YAML reader takes for something else, although ours leaves it text. */
const RESERVED = /^(?:<<|=|\d{4}-\d\d-\d\d)$/;
const ESCAPES: ReadonlyMap<string, string> = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((character, index) => [
    character,
    '0abtnvfre"\\NLP'.charAt(index),
  ]),
);

/** Lays out YAML's tokens as libyaml does, which is what Ansible writes with. */
export class YamlWriter {
  text = '';
  column = 0;
  indent = -1;
  private afterSpace = true;
  private inMargin = true;

  constructor(readonly width: number) {}

  private put(text: string): void {
    this.text += text;
    this.column += text.length;
    spend();
    if (this.text.length > LIMITS.characters) allowText(this.text.length);
  }

  private lineBreak(character = '\n'): void {
    this.put(character);
    this.column = 0;
  }

  /** Moves to the current indentation, on a new line unless this one holds only margin. */
  newLine(): void {
    const indent = Math.max(0, this.indent);
    if (!this.inMargin || this.column > indent || (this.column === indent && !this.afterSpace)) this.lineBreak();
    this.put(' '.repeat(indent - this.column));
    [this.afterSpace, this.inMargin] = [true, true];
  }

  indicator(text: string, { spaced = false, opens = false, margin = false } = {}): void {
    this.put(spaced && !this.afterSpace ? ` ${text}` : text);
    [this.afterSpace, this.inMargin] = [opens, this.inMargin && margin];
  }

  string(text: string, { inFlow, isKey }: Position): void {
    const width = isKey ? Number.POSITIVE_INFINITY : this.width;
    if (UNPRINTABLE.test(text) || / [\n\u2028\u2029]|[\n\u2028\u2029] /.test(text)) this.doubleQuoted(text, width);
    else if (
      NEVER_PLAIN.test(text) ||
      (inFlow && /[,?[\]{}:]/.test(text)) ||
      RESERVED.test(text) ||
      resolveAnsible(text) !== text
    ) {
      this.folded(text, "'", width);
    } else this.folded(text, '', width);
  }

  private folded(text: string, quote: string, width: number): void {
    this.indicator(quote, { spaced: true });
    let afterBreak = false;
    for (const { 0: piece, index } of text.matchAll(/ +|[\n\u2028\u2029]|[^ \n\u2028\u2029]+/g)) {
      const isBreak = BREAK.test(piece);
      if (isBreak) {
        if (!afterBreak && piece === '\n') this.lineBreak();
        this.lineBreak(piece);
        this.inMargin = true;
      } else if (piece === ' ' && this.column > width && index > 0 && index < text.length - 1) this.newLine();
      else {
        if (afterBreak) this.newLine();
        this.put(quote ? piece.replaceAll("'", "''") : piece);
        this.inMargin = false;
      }
      afterBreak = isBreak;
    }
    if (afterBreak) this.newLine();
    this.indicator(quote);
  }

  private doubleQuoted(text: string, width: number): void {
    this.indicator('"', { spaced: true });
    let index = 0;
    for (const character of text) {
      const folds =
        character === ' ' && text[index - 1] !== ' ' && this.column > width && index > 0 && index < text.length - 1;
      if (folds) {
        this.newLine();
        if (text[index + 1] === ' ') this.put('\\');
      } else this.put(escaped(character));
      this.inMargin = false;
      index += character.length;
    }
    this.indicator('"');
  }
}

function escaped(character: string): string {
  if (ESCAPES.has(character)) return `\\${ESCAPES.get(character)}`;
  if (!UNPRINTABLE.test(character)) return character;
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${hex(code, width).toUpperCase()}`;
}
