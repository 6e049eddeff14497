import { TemplateSyntaxError } from '../errors.ts';
import { LIMITS, shown } from '../meter.ts';
import type { Token } from './lexer.ts';

/** A parser's place in the tokens. */
export class Tokens {
  private index = 0;
  private depth = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  get current(): Token {
    return this.peek(0);
  }

  get line(): number {
    return this.current.line;
  }

  peek(ahead: number): Token {
    return this.tokens[this.index + ahead] ?? { type: 'end', text: '', line: this.tokens.at(-1)?.line ?? 1 };
  }

  next(): Token {
    const token = this.current;
    this.index++;
    return token;
  }

  /** Whether this keyword or operator comes next. */
  at(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === text && (token.type === 'name' || token.type === 'operator');
  }

  /** Moves past the keywords or operators if they all come next. */
  skip(...texts: string[]): boolean {
    if (!texts.every((text, ahead) => this.at(text, ahead))) return false;
    this.index += texts.length;
    return true;
  }

  skipOneOf<Text extends string>(texts: readonly Text[]): Text | undefined {
    return texts.find((text) => this.skip(text));
  }

  expect(text: string): void {
    if (!this.skip(text)) this.unexpected(`"${text}"`);
  }

  name(): string {
    return this.current.type === 'name' ? this.next().text : this.unexpected('a name');
  }

  get closing(): boolean {
    return this.current.type === 'close' || this.current.type === 'end';
  }

  close(): void {
    if (this.current.type !== 'close') this.unexpected('the end of the tag');
    this.index++;
  }

  /** The names among the tokens that `parse` takes, beside its result. */
  withNames<T>(parse: () => T): [T, Set<string>] {
    const start = this.index;
    const result = parse();
    const names = this.tokens.slice(start, this.index).filter((token) => token.type === 'name');
    return [result, new Set(names.map((token) => token.text))];
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > LIMITS.depth) this.fail(`The template nests deeper than the limit of ${LIMITS.depth}.`);
    const result = parse();
    this.depth--;
    return result;
  }

  unexpected(expected: string): never {
    const { type, text } = this.current;
    const found = type === 'end' ? 'nothing more' : type === 'string' ? 'a string' : `"${shown(text)}"`;
    const hint = this.at('{') ? 'Inside a tag, write a variable without {{ }}.' : undefined;
    return this.fail(`Expected ${expected}, but found ${found}.`, hint);
  }

  fail(message: string, hint?: string): never {
    throw new TemplateSyntaxError(message, this.line, hint);
  }
}
