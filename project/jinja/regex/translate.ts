import { fail, unsupported } from '../errors.ts';
import { shown } from '../meter.ts';
import { CONTROLS, SPACE } from '../python/text.ts';

export interface Translation {
  /** For the `u` flag. */
  readonly source: string;
  readonly ignoreCase: boolean;
  /** JavaScript's number for each of Python's groups, from 0: atomic groups take up numbers of their own. */
  readonly groups: readonly number[];
  readonly names: ReadonlyMap<string, number>;
  /** Matching takes up to the text's length to this power in steps; Infinity where it may be exponential. */
  readonly degree: number;
}

/** Each `|` or repeat may double the steps, however short the text. */
const MOST_HARMLESS_CHOICES = 16;
const WORD = { unicode: '\\p{L}\\p{N}_', ascii: '\\w' };
const CLASSES: Readonly<Record<string, typeof WORD>> = {
  d: { unicode: '\\p{Nd}', ascii: '\\d' },
  s: { unicode: SPACE, ascii: '\\t-\\r ' },
  w: WORD,
};

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** A Python regular expression as JavaScript's. `flags` holds Python's letters. */
export function translate(pattern: string, flags: string): Translation {
  const reader = new Reader(pattern, flags);
  const marked = reader.whole();
  // Groups are written with placeholders, because an atomic group may open before groups that were read already.
  const numbers = new Map([...marked.matchAll(/\(\0(\w+);/g)].map(([, id], index) => [id, index + 1]));
  const source = marked.replace(/(\(|\\)\0(\w+);/g, (_, kind, id) => (kind === '(' ? '(' : `(?:\\${numbers.get(id)})`));
  const groups = Array.from({ length: reader.groupCount + 1 }, (_, index) => numbers.get(String(index)) ?? 0);
  const degree = reader.choices > MOST_HARMLESS_CHOICES ? Number.POSITIVE_INFINITY : reader.degree;
  return { source, ignoreCase: reader.flags.includes('i'), groups, names: reader.names, degree };
}

class Reader {
  readonly names = new Map<string, number>();
  groupCount = 0;
  degree = 1;
  choices = 0;
  private position = 0;
  private atomics = 0;
  private readonly closed = new Set<number>();

  constructor(
    private readonly pattern: string,
    public flags: string,
  ) {}

  whole(): string {
    for (let found = this.take(/\(\?([aimsux]+)\)/y); found; found = this.take(/\(\?([aimsux]+)\)/y))
      this.flags += found[1];
    const source = this.alternatives();
    return this.position < this.pattern.length ? this.refuse('a ")" has no "("') : source;
  }

  private refuse(problem: string): never {
    return fail(`The regular expression "${shown(this.pattern)}" is not valid: ${problem}.`);
  }

  private take(expression: RegExp): RegExpExecArray | null {
    expression.lastIndex = this.position;
    const found = expression.exec(this.pattern);
    if (found) this.position = expression.lastIndex;
    return found;
  }

  private alternatives(): string {
    let source = '';
    for (;;) {
      this.skipIgnored();
      if (this.position >= this.pattern.length || this.pattern[this.position] === ')') return source;
      if (this.take(/\|/y)) {
        this.choices++;
        this.degree += 0.2;
        source += '|';
      } else source += this.repeated();
    }
  }

  private skipIgnored(): void {
    while (this.take(/\(\?#[^)]*\)/y) || (this.flags.includes('x') && this.take(/[\t-\r ]+|#.*/y)));
  }

  private repeated(): string {
    const choicesBefore = this.choices;
    const isAnchor = /^(?:[$^]|\\[AbBZz])/.test(this.pattern.slice(this.position, this.position + 2));
    const atom = this.atom();
    this.skipIgnored();
    const found = this.take(/(?:([*+?])|\{(?!\})(\d*)(,\d*)?\})([?+]?)/y);
    if (!found) return atom;
    if (isAnchor) this.refuse('there is nothing to repeat');
    const [, sign, least, most = '', mode] = found;
    this.degree += sign === '?' ? 0.2 : this.choices > choicesBefore ? Number.POSITIVE_INFINITY : 1;
    this.choices++;
    const source = `(?:${atom})${sign ?? `{${least || 0}${most}}`}`;
    return mode === '+' ? this.atomic(source) : source + mode;
  }

  private atomic(source: string): string {
    const id = `a${this.atomics++}`;
    return `(?=(\0${id};${source}))\\\0${id};`;
  }

  private atom(): string {
    if (this.take(/[*+?]|\{(?!\})\d*(,\d*)?\}/y)) this.refuse('there is nothing to repeat');
    const character = this.take(/./suy)?.[0] ?? '';
    const multiline = this.flags.includes('m');
    if (character === '(') return this.group();
    if (character === '[') return this.set();
    if (character === '\\') return this.escape();
    if (character === '.') return this.flags.includes('s') ? '[\\s\\S]' : '[^\\n]';
    if (character === '^') return multiline ? '(?<=^|\\n)' : '^';
    if (character === '$') return multiline ? '(?=\\n|$)' : '(?=\\n?$)';
    return literal(character);
  }

  private rest(): string {
    const source = this.alternatives();
    return this.take(/\)/y) ? source : this.refuse('a "(" is never closed');
  }

  private group(): string {
    const plain = this.take(/\?(?::|<?[=!])/y);
    if (plain) return `(${plain[0]}${this.rest()})`;
    if (this.take(/\?>/y)) return this.atomic(this.rest());
    const reference = this.take(/\?P=(\w+)\)/y);
    if (reference) return this.reference(this.names.get(reference[1] ?? '') ?? 0);
    const scoped = this.take(/\?([aimsux]*)(?:-([imsx]+))?:/y);
    if (scoped) return this.withFlags(scoped[1] ?? '', scoped[2] ?? '');
    if (this.take(/\?\(/y)) unsupported('A conditional group in a regular expression');
    const name = this.take(/\?P<([\p{L}_][\p{L}\p{N}_]*)>/uy)?.[1];
    if (!name && this.take(/\?/y)) this.refuse('"(?" starts no known kind of group, and flags must come first');
    const number = ++this.groupCount;
    if (name && this.names.has(name)) this.refuse('two groups have one name');
    if (name) this.names.set(name, number);
    const source = `(\0${number};${this.rest()})`;
    this.closed.add(number);
    return source;
  }

  private withFlags(on: string, off: string): string {
    const outer = this.flags;
    this.flags = [...outer, ...on].filter((flag) => !off.includes(flag)).join('');
    if (this.flags.includes('i') !== outer.includes('i'))
      unsupported('Ignoring case in only a part of a regular expression');
    const source = `(?:${this.rest()})`;
    this.flags = outer;
    return source;
  }

  private reference(number: number): string {
    this.degree++;
    return this.closed.has(number) ? `\\\0${number};` : this.refuse('it refers to a group that it does not have');
  }

  private escape(): string {
    const anchor = this.take(/[AZzbB]/y)?.[0];
    if (anchor === 'b' || anchor === 'B') {
      const word = `[${this.flags.includes('a') ? WORD.ascii : WORD.unicode}]`;
      const [ahead, notAhead] = anchor === 'b' ? ['!', '='] : ['=', '!'];
      return `(?:(?<=${word})(?${ahead}${word})|(?<!${word})(?${notAhead}${word}))`;
    }
    if (anchor) return anchor === 'A' ? '^' : '$';
    const number = this.take(/(?![0-7]{3})[1-9]\d?/y);
    return number ? this.reference(Number(number[0])) : (this.category() ?? literal(this.escapedCharacter()));
  }

  private category(): string | undefined {
    const letter = this.take(/[dsw]/iy)?.[0];
    const members = letter && CLASSES[letter.toLowerCase()]?.[this.flags.includes('a') ? 'ascii' : 'unicode'];
    return letter && `[${letter === letter.toLowerCase() ? '' : '^'}${members}]`;
  }

  private escapedCharacter(): string {
    const code = this.take(/x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-7]{1,3})/y);
    if (code) return String.fromCodePoint(Number.parseInt(code[1] ?? code[2] ?? code[3] ?? code[0], code[4] ? 8 : 16));
    const character = this.take(/./suy)?.[0] ?? this.refuse('it ends in a backslash');
    return (
      CONTROLS.get(character) ?? (/[a-z\d]/i.test(character) ? this.refuse('it has an unknown escape') : character)
    );
  }

  /** A class cannot hold another, so a set with `\S` or `\W` in it becomes alternatives. */
  private set(): string {
    const negated = this.take(/\^/y);
    const categories: string[] = [];
    let members = '';
    const member = (): string => {
      const character = this.take(/./suy)?.[0] ?? this.refuse('a "[" is never closed');
      return character === '\\' ? (this.category() ?? literal(this.escapedCharacter())) : literal(character);
    };
    do {
      const [low, high] = [member(), this.take(/-(?!\])/y) ? member() : undefined];
      if (high && (low + high).includes('[')) this.refuse('a range has a class as one end');
      if (low.startsWith('[^')) categories.push(low);
      else members += high ? `${low}-${high}` : low.replace(/^\[|\]$/g, '');
    } while (!this.take(/\]/y));
    if (categories.length === 0) return `[${negated ? '^' : ''}${members}]`;
    return `(?:(?${negated ? '!' : '='}${[`[${members}]`, ...categories].join('|')})[^])`;
  }
}
