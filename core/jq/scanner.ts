/** The text is not jq as this parser knows it. The full jq has the last word, and the better message. */
export class NotParsed extends Error {}

const SPACE = /(?:[ \t\r\n]+|#[^\n\r\\]*)*/y;
const TOKEN =
  /[$.@]?[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\?\/\/|\/\/=?|\.\.|[=!<>|+*/%-]=|./suy;
const STRING_TEXT = /(?:[^"\\]|\\[^(])*/suy;

/** Tokens are cut on demand, because a string's interpolations hold whole programs. */
export class Scanner {
  private position = 0;

  constructor(private readonly text: string) {}

  /** The next token, or '' at the end. */
  peek(): string {
    this.position += this.match(SPACE).length;
    return this.match(TOKEN);
  }

  next(): string {
    const token = this.peek();
    this.position += token.length;
    return token;
  }

  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.next();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw new NotParsed();
  }

  /** Inside a string: the text up to the closing quote or the next `\(`, which is consumed too. */
  stringPart(): { text: string; isLast: boolean } {
    const raw = this.match(STRING_TEXT);
    const end = this.position + raw.length;
    const isLast = this.text[end] === '"';
    if (!isLast && !this.text.startsWith('\\(', end)) throw new NotParsed();
    this.position = end + (isLast ? 1 : 2);
    return { text: unescaped(raw), isLast };
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.position;
    return pattern.exec(this.text)?.[0] ?? '';
  }
}

function unescaped(raw: string): string {
  try {
    const text: string = JSON.parse(
      `"${raw.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1))}"`,
    );
    if (!/\p{Surrogate}/u.test(text)) return text;
  } catch {
    // An escape that JSON does not know.
  }
  throw new NotParsed();
}
