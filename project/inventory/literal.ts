import { Float, integer, isValueList, type Scalar, type Value } from '../values.ts';
import { MAX_DEPTH } from '../yaml/build.ts';
import { pastLimit } from './faults.ts';

const DIGITS = String.raw`\d+(?:_\d+)*`;
const EXPONENT = `[eE][-+]?${DIGITS}`;
const FLOAT = new RegExp(`(?:${DIGITS}\\.(?:${DIGITS})?|\\.${DIGITS})(?:${EXPONENT})?|${DIGITS}${EXPONENT}`, 'y');
const INTEGER = /0[xX](?:_?[\da-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?\d){0,4299}|0(?:_?0)*/y;
const STRING_START = /(?:[rR][bB]?|[bB][rR]?|[uU])?(?:'''|"""|'|")/y;
const WORD = /True|False|None|set\(\)|\.\.\./y;
const WORDS: Readonly<Record<string, Value>> = { True: true, False: false, None: null, 'set()': [], '...': '...' };
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Thrown to leave the parser; made once, because a stack trace for each plain word is slow. */
const NOT_A_LITERAL = new Error('not a literal');

/** An INI value: a Python literal (`5`, `True`, `['a']`) if it is one, and otherwise the text itself. */
export function parseLiteral(text: string): Value {
  if (/^(?:0|[1-9]\d{0,14})$/.test(text)) return Number(text);
  if (!/^[ \t]*(?:[-+.\d'"([{]|[rRbBuU]{1,2}['"]|True|False|None|set\()/.test(text)) return text;
  if (/^(?:\{[{%]|\d+\.\d+\.\d)/.test(text)) return text;
  try {
    return new LiteralParser(text).whole();
  } catch (error) {
    if (error === NOT_A_LITERAL) return text;
    throw error;
  }
}

/** Python's one-letter, hexadecimal and Unicode escapes; with `octal`, those too. */
export function decodeEscapes(text: string, octal: boolean): string {
  const escapes = /\\(?:[\\'"abfnrtv]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|([0-7]{1,3}))/g;
  return text.replace(escapes, (whole, digits?: string) => {
    if (digits !== undefined) return octal ? String.fromCharCode(Number.parseInt(digits, 8)) : whole;
    const letter = whole.charAt(1);
    return whole.length > 2 ? String.fromCodePoint(Number.parseInt(whole.slice(2), 16)) : (ESCAPES[letter] ?? letter);
  });
}

class LiteralParser {
  private position = 0;

  constructor(private readonly text: string) {}

  whole(): Value {
    return this.tuple('', 0);
  }

  /** One value, or several with commas. */
  private tuple(close: string, depth: number): Value {
    if (close !== '' && this.take(close)) return [];
    const first = this.value(depth);
    return this.take(close) ? first : this.rest(first, close, () => this.value(depth));
  }

  private rest<T>(first: T, close: string, item: () => T): T[] {
    const items = [first];
    while (!this.take(close)) {
      if (!this.take(',')) throw NOT_A_LITERAL;
      if (this.take(close)) break;
      items.push(item());
    }
    return items;
  }

  private value(depth: number): Value {
    if (depth > MAX_DEPTH) throw pastLimit('The value is nested deeper than', MAX_DEPTH, 'levels');
    const inner = (): Value => this.value(depth + 1);
    if (this.take('(')) return this.tuple(')', depth + 1);
    if (this.take('[')) return this.take(']') ? [] : this.rest(inner(), ']', inner);
    if (this.take('{')) return this.take('}') ? new Map() : this.braces(inner);
    if (this.take('-')) return this.number(true);
    if (this.take('+')) return this.number(false);
    const word = this.match(WORD);
    return word === undefined ? (this.strings() ?? this.number(false)) : (WORDS[word] ?? null);
  }

  private braces(inner: () => Value): Value {
    const first = inner();
    if (!this.take(':'))
      return [...new Set(this.rest(first, '}', inner).map((item) => (isValueList(item) ? item : keyOf(item))))];
    const pair = (): [Scalar, Value] => {
      const key = keyOf(inner());
      if (!this.take(':')) throw NOT_A_LITERAL;
      return [key, inner()];
    };
    return new Map(this.rest<[Scalar, Value]>([keyOf(first), inner()], '}', pair));
  }

  private number(negative: boolean): Value {
    const float = this.match(FLOAT)?.replaceAll('_', '');
    if (float !== undefined) return new Float(negative ? -Number(float) : Number(float));
    const digits = this.match(INTEGER)?.replaceAll('_', '');
    if (digits === undefined) throw NOT_A_LITERAL;
    return integer(negative ? -BigInt(digits) : BigInt(digits));
  }

  /** Neighbouring strings are joined. */
  private strings(): string | undefined {
    let joined: string | undefined;
    for (let start = this.match(STRING_START); start !== undefined; start = this.match(STRING_START)) {
      const quote = start.replace(/^\w*/, '');
      const from = this.position;
      while (!this.text.startsWith(quote, this.position)) {
        if (this.position >= this.text.length) throw NOT_A_LITERAL;
        this.position += this.text[this.position] === '\\' ? 2 : 1;
      }
      const body = this.text.slice(from, this.position);
      this.position += quote.length;
      const raw = /r/i.test(start);
      // Python refuses an escape that is cut short, as in 'C:\Users'.
      if (
        !raw &&
        /\\(?:x(?![\da-fA-F]{2})|u(?![\da-fA-F]{4})|U(?![\da-fA-F]{8})|N)/.test(body.replaceAll('\\\\', ' '))
      ) {
        throw NOT_A_LITERAL;
      }
      joined = (joined ?? '') + (raw ? body : decodeEscapes(body, true));
    }
    return joined;
  }

  /** Takes a mark; the empty one stands for the end of the text, or a comment. */
  private take(mark: string): boolean {
    const next = this.peek();
    if (mark === '') return next === '' || next === '#';
    if (next === mark) this.position++;
    return next === mark;
  }

  private match(pattern: RegExp): string | undefined {
    this.peek();
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }

  private peek(): string {
    while (this.text[this.position] === ' ' || this.text[this.position] === '\t') this.position++;
    return this.text.charAt(this.position);
  }
}

function keyOf(value: Value): Scalar {
  if (value instanceof Float) return String(value.value);
  if (typeof value === 'object' && value !== null) throw NOT_A_LITERAL;
  return value;
}
