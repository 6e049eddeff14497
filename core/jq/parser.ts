import { NotParsed, Scanner } from './scanner.ts';
import { type Builder, type FunctionSyntax, Scope } from './scope.ts';
import { IDENTITY, index, literal, type Node, type Operator, opaque, type Program, pipe } from './tree.ts';

/** Binds the names of a pattern to parts of the value in `slot`, around `body`. */
type Pattern = (slot: number, body: Builder) => Builder;

/** Operators from the loosest to the tightest, and the side to which each row leans. */
const ROWS: readonly (readonly [operators: string, leaning: 'left' | 'right' | 'none'])[] = [
  ['|', 'right'],
  [',', 'left'],
  ['//', 'right'],
  ['= |= += -= *= /= %= //=', 'none'],
  ['or', 'left'],
  ['and', 'left'],
  ['== != < <= > >=', 'none'],
  ['+ -', 'left'],
  ['* / %', 'left'],
];
const INFIX = new Map(
  ROWS.flatMap(([operators, leaning], level) =>
    operators.split(' ').map((text) => [text, { level, leaning }] as const),
  ),
);
const ASSIGNMENT_LEVEL = 3;
const PRODUCT_LEVEL = ROWS.length - 1;
const JOINS = { '|': 'pipe', ',': 'comma', '//': 'alternative', and: 'and', or: 'or' } as const;
const KEYWORDS = /^(as|def|if|then|elif|else|end|and|or|reduce|foreach|try|catch|label|import|include|module|__loc__)$/;
const NAME = /^[A-Za-z_]\w*$/;
const VARIABLE = /^\$[A-Za-z_]\w*$/;

const fixed =
  (node: Node): Builder =>
  () =>
    node;
const identity = fixed(IDENTITY);

/** Parses jq 1.7, but for modules and `?//`. Throws `NotParsed`. */
export function parse(text: string): Program {
  const scope = Scope.root((source) => new Parser(source).definition());
  return { root: new Parser(text).program()(scope), variables: scope.freeVariables };
}

class Parser extends Scanner {
  program(): Builder {
    return this.peek() === '' ? identity : this.until('');
  }

  /** What follows `def`. */
  definition(): FunctionSyntax {
    const name = this.word(NAME);
    const params = this.accept('(') ? this.list(';', ')', () => this.word(/^\$?[A-Za-z_]\w*$/)) : [];
    this.expect(':');
    return { name, params, body: this.until(';') };
  }

  private until(closer: string): Builder {
    const body = this.expression();
    this.expect(closer);
    return body;
  }

  private word(form: RegExp): string {
    const token = this.next();
    if (!form.test(token) || KEYWORDS.test(token)) throw new NotParsed();
    return token;
  }

  private list<T>(separator: string, closer: string, item: () => T): T[] {
    const items = [item()];
    while (this.accept(separator)) items.push(item());
    this.expect(closer);
    return items;
  }

  private expression(loosest = 0): Builder {
    let left = this.operand();
    for (let infix = INFIX.get(this.peek()); infix && infix.level >= loosest; infix = INFIX.get(this.peek())) {
      const operator = this.next();
      left = combine(operator, left, this.expression(infix.level + (infix.leaning === 'right' ? 0 : 1)));
      if (infix.leaning === 'none' && INFIX.get(this.peek())?.level === infix.level) throw new NotParsed();
    }
    return left;
  }

  private operand(): Builder {
    let operand = this.construct() ?? this.termOrBinding();
    while (this.accept('?')) operand = attempt(operand);
    return operand;
  }

  private construct(): Builder | undefined {
    if (this.accept('-')) return negated(this.expression(PRODUCT_LEVEL));
    if (this.accept('if')) return this.conditional();
    if (this.accept('try')) return attempt(this.operand(), this.accept('catch') ? this.operand() : undefined);
    if (this.peek() === 'reduce' || this.peek() === 'foreach') return this.fold(this.next() === 'foreach');
    if (this.accept('def')) {
      const [syntax, rest] = [this.definition(), this.expression()];
      return (scope) => rest(scope.withFunction(syntax));
    }
    if (!this.accept('label')) return undefined;
    this.word(VARIABLE);
    this.expect('|');
    const body = this.expression();
    return (scope) => opaque([body(scope)]);
  }

  private conditional(): Builder {
    const [test, yes] = [this.until('then'), this.expression()];
    let no = identity;
    if (this.accept('elif')) no = this.conditional();
    else if (this.accept('else')) no = this.until('end');
    else this.expect('end');
    return (scope) => ({ type: 'if', test: test(scope), yes: yes(scope), no: no(scope) });
  }

  private fold(emitsEach: boolean): Builder {
    const source = this.term();
    this.expect('as');
    const pattern = this.pattern();
    this.expect('(');
    const [start, update] = [this.until(';'), this.expression()];
    const extract = emitsEach && (this.accept(';') ? this.expression() : identity);
    this.expect(')');
    return (scope) => {
      const slot = scope.newSlot();
      const inside = (body: Builder): Node => pattern(slot, body)(scope);
      const each = extract ? { extract: inside(extract) } : {};
      return { type: 'fold', source: source(scope), slot, start: start(scope), update: inside(update), ...each };
    };
  }

  private termOrBinding(): Builder {
    const source = this.term();
    if (!this.accept('as')) return source;
    const pattern = this.pattern();
    this.expect('|');
    return bind(source, pattern, this.expression());
  }

  private pattern(): Pattern {
    if (this.accept('[')) {
      const items = this.list(',', ']', () => this.pattern());
      return destructure(items.map((item, place) => [place, item]));
    }
    if (!this.accept('{')) return named(this.word(VARIABLE));
    const field = (): [string, Pattern] => {
      const token = this.next();
      if (VARIABLE.test(token)) return [token.slice(1), named(token)];
      if (!NAME.test(token)) throw new NotParsed();
      this.expect(':');
      return [token, this.pattern()];
    };
    return destructure(this.list(',', '}', field));
  }

  private term(): Builder {
    let term = this.primary();
    for (let next = this.suffix(term); next; next = this.suffix(term)) term = next;
    return term;
  }

  private suffix(target: Builder): Builder | undefined {
    if (/^\.[A-Za-z_]\w*$/.test(this.peek())) return this.indexed(target, fixed(literal(this.next().slice(1))));
    const afterDot = this.accept('.');
    if (afterDot && this.accept('"')) return this.indexed(target, this.string());
    if (this.accept('[')) return this.brackets(target, afterDot);
    if (afterDot) throw new NotParsed();
    return undefined;
  }

  private brackets(target: Builder, afterDot: boolean): Builder {
    if (this.accept(']')) {
      const optional = this.accept('?');
      return (scope) => ({ type: 'iterate', target: target(scope), optional });
    }
    const key = this.peek() === ':' ? undefined : this.expression();
    if (key && this.accept(']')) return this.indexed(target, key);
    if (afterDot) throw new NotParsed();
    this.expect(':');
    const open = fixed(literal(null));
    const [from, to, optional] = [key ?? open, key && this.accept(']') ? open : this.until(']'), this.accept('?')];
    return (scope) => ({ type: 'slice', target: target(scope), from: from(scope), to: to(scope), optional });
  }

  private indexed(target: Builder, key: Builder): Builder {
    const optional = this.accept('?');
    return (scope) => ({ type: 'index', target: target(scope), key: key(scope), optional });
  }

  private primary(): Builder {
    if (/^\.[A-Za-z_]\w*$/.test(this.peek())) return identity;
    if (this.accept('.')) return this.accept('"') ? this.indexed(identity, this.string()) : identity;
    if (this.accept('..')) return fixed(opaque());
    if (this.accept('(')) return this.until(')');
    if (this.accept('"')) return this.string();
    if (this.accept('{')) return this.object();
    if (this.accept('[')) {
      const body = this.accept(']') ? fixed({ type: 'empty' }) : this.until(']');
      return (scope) => ({ type: 'array', body: body(scope) });
    }
    const token = this.word(/^[$@]?\w|^\.\d/);
    if (/^\.?\d/.test(token)) return fixed(number(token));
    if (VARIABLE.test(token)) return (scope) => scope.variable(token);
    if (token.startsWith('@')) return this.accept('"') ? this.string(opaque()) : fixed(opaque());
    if (token === 'break' && this.word(VARIABLE)) return fixed(opaque([]));
    const args = this.accept('(') ? this.list(';', ')', () => this.expression()) : [];
    if (args.length === 0 && /^(true|false|null)$/.test(token)) return fixed(literal(JSON.parse(token)));
    return (scope) => scope.call(token, args);
  }

  /** What follows the opening quote. */
  private string(format: Node = { type: 'native', name: 'tostring/0' }): Builder {
    let part = this.stringPart();
    let joined = fixed(literal(part.text));
    while (!part.isLast) {
      const inner = this.until(')');
      part = this.stringPart();
      joined = combine('+', joined, (scope) => pipe(inner(scope), format));
      if (part.text) joined = combine('+', joined, fixed(literal(part.text)));
    }
    if (format.type !== 'opaque') return joined;
    // Without an interpolation the format is never applied, and yet it must exist.
    return (scope) => pipe(joined(scope), opaque());
  }

  private object(): Builder {
    const entries: [Builder, Builder][] = [];
    while (!this.accept('}')) {
      entries.push(this.objectEntry());
      if (this.peek() !== '}') this.expect(',');
    }
    return (scope) => ({ type: 'object', entries: entries.map(([key, value]) => [key(scope), value(scope)]) });
  }

  private objectEntry(): [Builder, Builder] {
    const token = this.next();
    if (VARIABLE.test(token)) {
      const variable: Builder = (scope) => scope.variable(token);
      return this.accept(':') ? [variable, this.objectValue()] : [fixed(literal(token.slice(1))), variable];
    }
    if (token !== '(' && token !== '"' && !NAME.test(token)) throw new NotParsed();
    const key = token === '(' ? this.until(')') : token === '"' ? this.string() : fixed(literal(token));
    if (this.accept(':')) return [key, this.objectValue()];
    if (token === '(') throw new NotParsed();
    return [key, (scope) => shorthand(key(scope))];
  }

  private objectValue(): Builder {
    const signed = (): Builder => (this.accept('-') ? negated(signed()) : this.term());
    const left = signed();
    return this.accept('|') ? combine('|', left, this.objectValue()) : left;
  }
}

function combine(operator: string, left: Builder, right: Builder): Builder {
  return (scope) => {
    const sides = { left: left(scope), right: right(scope) };
    if (operator === '|=') return opaque([IDENTITY, sides.left], [sides.right]);
    if (INFIX.get(operator)?.level === ASSIGNMENT_LEVEL) return opaque([IDENTITY, sides.left, sides.right]);
    if (operator in JOINS) return { type: JOINS[operator as keyof typeof JOINS], ...sides };
    return { type: 'binary', operator: operator as Operator, ...sides };
  };
}

function negated(operand: Builder): Builder {
  return (scope) => pipe(operand(scope), { type: 'native', name: '_negate/0' });
}

function attempt(body: Builder, handler?: Builder): Builder {
  return (scope) => ({ type: 'try', body: body(scope), handler: handler?.(scope) });
}

/** jq remembers how a number was spelt (`1.10`, `1e3`), and prints it so. */
function number(token: string): Node {
  const value = Number(token);
  return String(value) === token && !token.includes('e') ? literal(value) : opaque([]);
}

function shorthand(key: Node): Node {
  return key.type === 'literal' ? index(IDENTITY, key) : opaque([index(IDENTITY, key)]);
}

function bind(source: Builder, pattern: Pattern, body: Builder): Builder {
  return (scope) => {
    const slot = scope.newSlot();
    return { type: 'bind', source: source(scope), slot, body: pattern(slot, body)(scope) };
  };
}

function named(variable: string): Pattern {
  return (slot, body) => (scope) => body(scope.withVariable(variable, slot));
}

function destructure(parts: readonly (readonly [string | number, Pattern])[]): Pattern {
  return (slot, body) =>
    parts.reduceRight(
      (inner, [key, part]) => bind(fixed(index({ type: 'variable', slot }, literal(key))), part, inner),
      body,
    );
}
