import { TemplateSyntaxError } from '../errors.ts';
import { shown, spend } from '../meter.ts';
import { CONTROLS, escapeRegExp, SPACE, stripEnd, stripStart } from '../python/text.ts';

/** How a template is written. The keys with underscores are those of the `#jinja2:` header. */
export interface Dialect {
  readonly block_start_string: string;
  readonly block_end_string: string;
  readonly variable_start_string: string;
  readonly variable_end_string: string;
  readonly comment_start_string: string;
  readonly comment_end_string: string;
  readonly trim_blocks: boolean;
  readonly lstrip_blocks: boolean;
  readonly newline_sequence: string;
  readonly keep_trailing_newline: boolean;
  /** In a string of a YAML file, backslashes between `{{ }}` are left alone: YAML has been over them already. */
  readonly literalBackslashes: boolean;
}

export interface Token {
  readonly type: 'text' | 'print' | 'tag' | 'close' | 'name' | 'string' | 'integer' | 'float' | 'operator' | 'end';
  readonly text: string;
  readonly line: number;
}

const WORDS: readonly (readonly [Token['type'], RegExp])[] = [
  ['name', /[\p{XID_Start}_]\p{XID_Continue}*/uy],
  ['float', /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy],
  ['integer', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
  ['string', /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  ['operator', /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y],
];
const SPACES = new RegExp(`[${SPACE}]*`, 'y');
const CLOSERS: ReadonlyMap<string, string> = new Map(
  ['()', '[]', '{}'].map((pair) => [pair.charAt(0), pair.charAt(1)]),
);
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/gs;
const ESCAPED: ReadonlyMap<string, string> = new Map([...CONTROLS, ['\n', ''], ["'", "'"], ['"', '"']]);

export function tokenizeTemplate(text: string, dialect: Dialect, firstLine: number): Token[] {
  const unified = text.replace(/\r\n?/g, '\n');
  const kept = unified.endsWith('\n') && !dialect.keep_trailing_newline ? unified.slice(0, -1) : unified;
  return new Lexer(kept, dialect, firstLine).template();
}

export function tokenizeExpression(text: string, dialect: Dialect): Token[] {
  return new Lexer(text, dialect, 1).expression();
}

class Lexer {
  private readonly tokens: Token[] = [];
  private position = 0;

  constructor(
    private readonly source: string,
    private readonly dialect: Dialect,
    private line: number,
  ) {}

  template(): Token[] {
    const { block_start_string: block, variable_start_string: variable, comment_start_string: comment } = this.dialect;
    const starts = [block, variable, comment].sort((a, b) => b.length - a.length).map(escapeRegExp);
    const opening = new RegExp(`(${starts.join('|')})([-+]?)`, 'g');
    for (let found = this.find(opening); found; found = this.find(opening)) {
      this.textBefore(found, found[2], found[1] !== variable);
      if (found[1] === variable) this.tag('print', this.dialect.variable_end_string);
      else if (found[1] === comment) this.comment();
      else if (!this.raw()) this.tag('tag', this.dialect.block_end_string);
    }
    this.pushText(this.source.slice(this.position));
    this.advanceTo(this.source.length);
    this.push('end', '');
    return this.tokens;
  }

  expression(): Token[] {
    while (this.skipSpaces() < this.source.length) this.word(false);
    this.push('end', '');
    return this.tokens;
  }

  private find(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.source);
  }

  private advanceTo(position: number): void {
    for (; this.position < position; this.position++) if (this.source.charCodeAt(this.position) === 10) this.line++;
  }

  private skipSpaces(): number {
    this.advanceTo(this.position + (this.find(SPACES)?.[0].length ?? 0));
    return this.position;
  }

  private push(type: Token['type'], text: string): void {
    spend(4);
    this.tokens.push({ type, text, line: this.line });
  }

  private pushText(text: string): void {
    if (text !== '') this.push('text', text.replaceAll('\n', this.dialect.newline_sequence));
  }

  /** Takes the text up to a delimiter, less the white space that the delimiter removes, and moves past it. */
  private textBefore(delimiter: RegExpExecArray, sign: string | undefined, isBlock: boolean): void {
    let text = this.source.slice(this.position, delimiter.index);
    if (sign === '-') text = stripEnd(text);
    else if (sign !== '+' && isBlock && this.dialect.lstrip_blocks) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const startsLine = lineStart > 0 || this.position === 0 || this.source[this.position - 1] === '\n';
      if (startsLine && stripStart(text.slice(lineStart)) === '') text = text.slice(0, lineStart);
    }
    this.pushText(text);
    this.advanceTo(delimiter.index + delimiter[0].length);
  }

  private trimAfter(sign: string | undefined, isBlock: boolean): void {
    if (sign === '-') this.skipSpaces();
    else if (!sign && isBlock && this.dialect.trim_blocks && this.source[this.position] === '\n') {
      this.advanceTo(this.position + 1);
    }
  }

  private comment(): void {
    const closer = this.dialect.comment_end_string;
    const end = this.source.indexOf(closer, this.position);
    if (end < 0) {
      const hint = `If it is not meant as a comment, as in the shell's \${#name}, put it between {% raw %} and {% endraw %}.`;
      throw new TemplateSyntaxError(`This comment is never closed with "${closer}".`, this.line, hint);
    }
    const sign = /[-+]$/.exec(this.source.slice(Math.max(this.position, end - 1), end))?.[0];
    this.advanceTo(end + closer.length);
    this.trimAfter(sign, true);
  }

  private raw(): boolean {
    if (!this.find(/\s*raw/y)) return false;
    const [start, end] = [this.dialect.block_start_string, this.dialect.block_end_string].map(escapeRegExp);
    const opened = this.find(new RegExp(`\\s*raw\\s*(-?)${end}`, 'y'));
    if (!opened) return false;
    this.advanceTo(this.position + opened[0].length);
    this.trimAfter(opened[1], false);
    const closed = this.find(new RegExp(`${start}([-+]?)\\s*endraw\\s*([-+]?)${end}`, 'g'));
    if (!closed) throw new TemplateSyntaxError('This "raw" is never closed with "endraw".', this.line);
    this.textBefore(closed, closed[1], true);
    this.trimAfter(closed[2], true);
    return true;
  }

  private tag(type: 'print' | 'tag', closer: string): void {
    const openedAt = this.line;
    const signs = type === 'tag' ? ['+', '-', ''] : ['-', ''];
    const brackets: string[] = [];
    this.push(type, '');
    while (this.skipSpaces() < this.source.length) {
      const sign =
        brackets.length > 0 ? undefined : signs.find((s) => this.source.startsWith(s + closer, this.position));
      if (sign !== undefined) {
        this.push('close', closer);
        this.advanceTo(this.position + sign.length + closer.length);
        this.trimAfter(sign, type === 'tag');
        return;
      }
      const word = this.word(type === 'print' && this.dialect.literalBackslashes);
      const expected = CLOSERS.get(word);
      if (expected) brackets.push(expected);
      else if (word === ')' || word === ']' || word === '}') {
        const due = brackets.pop() ?? closer;
        if (due !== word) throw new TemplateSyntaxError(`Expected "${due}", but found "${word}".`, this.line);
      }
    }
    throw new TemplateSyntaxError(`This tag is never closed with "${closer}".`, openedAt);
  }

  private word(literalBackslashes: boolean): string {
    for (const [type, pattern] of WORDS) {
      const text = this.find(pattern)?.[0];
      if (text === undefined) continue;
      this.push(type, type === 'string' ? this.unquote(text, literalBackslashes) : text);
      this.advanceTo(this.position + text.length);
      return text;
    }
    const character = this.source.charAt(this.position);
    const problem = `'"`.includes(character) ? 'This string is never closed.' : `Unexpected "${shown(character)}".`;
    throw new TemplateSyntaxError(problem, this.line);
  }

  private unquote(quoted: string, literalBackslashes: boolean): string {
    const text = quoted.slice(1, -1).replaceAll('\n', this.dialect.newline_sequence);
    if (literalBackslashes) return text;
    return text.replace(ESCAPE, (whole, octal?: string, x?: string, u?: string, wide?: string, other?: string) => {
      const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(x ?? u ?? wide ?? '', 16);
      if (code <= 0x10ffff) return String.fromCodePoint(code);
      if (other !== undefined && !'xuUN'.includes(other)) return ESCAPED.get(other) ?? whole;
      throw new TemplateSyntaxError(`The escape "${shown(whole)}" is not valid.`, this.line, 'Double the backslash.');
    });
  }
}
