import { Float } from '../../values.ts';
import { LIMITS } from '../meter.ts';
import { integer } from '../python/numbers.ts';
import type { Application, Arguments, Arithmetic, Comparison, Expression } from './ast.ts';
import type { Tokens } from './tokens.ts';

type Parse = (tokens: Tokens) => Expression;

export const CONSTANTS: ReadonlyMap<string, boolean | null> = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const NO_ARGUMENTS: Arguments = { positional: [], named: [] };

/** One expression, or several with commas between them, which make a tuple. */
export function parseTuple(tokens: Tokens, parseItem: Parse = parseExpression): Expression {
  const { line } = tokens;
  const first = parseItem(tokens);
  if (!tokens.at(',')) return first;
  const items = [first];
  while (tokens.skip(',') && !tokens.closing && !tokens.at(')')) items.push(parseItem(tokens));
  return { type: 'tuple', items, line };
}

export function parseExpression(tokens: Tokens): Expression {
  return tokens.nested(() => {
    let result = parseOr(tokens);
    while (tokens.skip('if')) {
      const test = parseOr(tokens);
      const no = tokens.skip('else') ? parseExpression(tokens) : undefined;
      result = { type: 'conditional', test, yes: result, no, line: result.line };
    }
    return result;
  });
}

/** An expression with no inline `if`. */
export function parseOr(tokens: Tokens): Expression {
  return parseLogic(tokens, 'or', () => parseLogic(tokens, 'and', parseNot));
}

function parseLogic(tokens: Tokens, type: 'and' | 'or', operand: Parse): Expression {
  let left = operand(tokens);
  while (tokens.skip(type)) left = { type, left, right: operand(tokens), line: left.line };
  return left;
}

function parseNot(tokens: Tokens): Expression {
  const { line } = tokens;
  if (tokens.skip('not')) return { type: 'not', of: tokens.nested(() => parseNot(tokens)), line };
  const first = parseSum(tokens);
  const rest: [Comparison, Expression][] = [];
  for (;;) {
    const operator = tokens.skip('not', 'in') ? 'not in' : tokens.skipOneOf(['==', '!=', '<', '<=', '>', '>=', 'in']);
    if (!operator) return rest.length > 0 ? { type: 'compare', first, rest, line } : first;
    rest.push([operator, parseSum(tokens)]);
  }
}

function arithmetic(operators: readonly Arithmetic[], operand: Parse): Parse {
  return (tokens) => {
    let left = operand(tokens);
    for (let operator = tokens.skipOneOf(operators); operator; operator = tokens.skipOneOf(operators)) {
      left = { type: 'arithmetic', operator, left, right: operand(tokens), line: left.line };
    }
    return left;
  };
}

const parseSum = arithmetic(['+', '-'], parseConcat);
const parseProduct = arithmetic(['*', '/', '//', '%'], arithmetic(['**'], parseFiltered));

function parseConcat(tokens: Tokens): Expression {
  const first = parseProduct(tokens);
  const items = [first];
  while (tokens.skip('~')) items.push(parseProduct(tokens));
  return items.length > 1 ? { type: 'concat', items, line: first.line } : first;
}

function parseFiltered(tokens: Tokens): Expression {
  let of = parseSigned(tokens);
  for (;;) {
    const { line } = tokens;
    if (tokens.skip('|')) of = { type: 'filter', of, ...parseFilter(tokens), line };
    else if (tokens.skip('is', 'not')) of = { type: 'not', of: { type: 'test', of, ...parseTest(tokens), line }, line };
    else if (tokens.skip('is')) of = { type: 'test', of, ...parseTest(tokens), line };
    else if (tokens.at('(')) of = { type: 'call', callee: of, args: parseArguments(tokens), line };
    else return of;
  }
}

function parseSigned(tokens: Tokens): Expression {
  const { line } = tokens;
  const sign = tokens.skipOneOf(['-', '+']);
  if (!sign) return parsePostfix(tokens);
  return { type: sign === '-' ? 'negative' : 'positive', of: tokens.nested(() => parseSigned(tokens)), line };
}

function parseDottedName(tokens: Tokens): string {
  let name = tokens.name();
  while (tokens.skip('.')) name += `.${tokens.name()}`;
  return name;
}

export function parseFilter(tokens: Tokens): Application {
  return { name: parseDottedName(tokens), args: tokens.at('(') ? parseArguments(tokens) : NO_ARGUMENTS };
}

/** A test takes one argument without brackets: `x is divisibleby 3`. */
function parseTest(tokens: Tokens): Application {
  const name = parseDottedName(tokens);
  if (tokens.at('(')) return { name, args: parseArguments(tokens) };
  const startsValue =
    ['name', 'string', 'integer', 'float'].includes(tokens.current.type) || tokens.at('[') || tokens.at('{');
  if (!startsValue || ['else', 'or', 'and'].some((word) => tokens.at(word))) return { name, args: NO_ARGUMENTS };
  if (tokens.at('is')) tokens.fail('Tests cannot be chained with "is".');
  return { name, args: { positional: [parsePostfix(tokens)], named: [] } };
}

/** Items up to `closer`, with commas between them and perhaps after the last. */
export function parseItems<T>(tokens: Tokens, closer: string, parseItem: (tokens: Tokens) => T): T[] {
  const items: T[] = [];
  while (!tokens.skip(closer)) {
    items.push(parseItem(tokens));
    if (!tokens.at(closer) && !tokens.skip(',')) tokens.unexpected(`"," or "${closer}"`);
  }
  return items;
}

function parseArguments(tokens: Tokens): Arguments {
  const positional: Expression[] = [];
  const named: [string, Expression][] = [];
  let spread: Expression | undefined;
  let spreadNamed: Expression | undefined;
  tokens.expect('(');
  parseItems(tokens, ')', () => {
    if (spreadNamed) tokens.fail('No argument may follow "**".');
    if (!spread && tokens.skip('*')) spread = parseExpression(tokens);
    else if (tokens.skip('**')) spreadNamed = parseExpression(tokens);
    else if (tokens.current.type === 'name' && tokens.at('=', 1)) {
      const name = tokens.name();
      if (named.some(([other]) => other === name)) tokens.fail('An argument is named twice.');
      tokens.expect('=');
      named.push([name, parseExpression(tokens)]);
    } else if (spread || named.length > 0) tokens.fail('An argument without a name may not follow one with a name.');
    else positional.push(parseExpression(tokens));
  });
  return { positional, named, spread, spreadNamed };
}

function parsePostfix(tokens: Tokens): Expression {
  let of = parsePrimary(tokens);
  for (;;) {
    const { line } = tokens;
    if (tokens.skip('.')) {
      of =
        tokens.current.type === 'integer'
          ? { type: 'item', of, key: parsePrimary(tokens), line }
          : { type: 'attribute', of, name: tokens.name(), line };
    } else if (tokens.skip('[')) of = parseSubscript(tokens, of);
    else if (tokens.at('(')) of = { type: 'call', callee: of, args: markEmbedded(of, parseArguments(tokens)), line };
    else return of;
  }
}

function markEmbedded(callee: Expression, args: Arguments): Arguments {
  if (callee.type !== 'name' || !['lookup', 'query', 'q'].includes(callee.name)) return args;
  const mark = (term: Expression): Expression => {
    if (term.type === 'list') return { ...term, items: term.items.map(mark) };
    const embeds = term.type === 'constant' && typeof term.value === 'string' && /\{[{%]/.test(term.value);
    return embeds ? { type: 'embedded', text: String(term.value), line: term.line } : term;
  };
  return { ...args, positional: args.positional.map((term, index) => (index > 0 ? mark(term) : term)) };
}

function parseSubscript(tokens: Tokens, of: Expression): Expression {
  const { line } = tokens;
  const bounds: (Expression | undefined)[] = [];
  do bounds.push(tokens.at(':') || tokens.at(']') ? undefined : parseTuple(tokens));
  while (bounds.length < 3 && tokens.skip(':'));
  const [key] = bounds;
  if (bounds.length === 1 && !key) tokens.unexpected('an index');
  tokens.expect(']');
  return bounds.length === 1 && key ? { type: 'item', of, key, line } : { type: 'slice', of, bounds, line };
}

function parsePrimary(tokens: Tokens): Expression {
  const { type, text, line } = tokens.current;
  if (type === 'name') {
    const value = CONSTANTS.get(tokens.name());
    return value === undefined ? { type: 'name', name: text, line } : { type: 'constant', value, line };
  }
  if (type === 'string') {
    let value = '';
    while (tokens.current.type === 'string') value += tokens.next().text;
    return { type: 'constant', value, line };
  }
  if (type === 'integer' || type === 'float') {
    if (text.length > LIMITS.digits) tokens.fail(`A number has more digits than the limit of ${LIMITS.digits}.`);
    const digits = tokens.next().text.replaceAll('_', '');
    return { type: 'constant', value: type === 'float' ? new Float(Number(digits)) : integer(BigInt(digits)), line };
  }
  if (tokens.skip('(', ')')) return { type: 'tuple', items: [], line };
  if (tokens.skip('(')) {
    const inner = parseTuple(tokens);
    tokens.expect(')');
    return inner;
  }
  if (tokens.skip('[')) return { type: 'list', items: parseItems(tokens, ']', parseExpression), line };
  if (tokens.skip('{')) return { type: 'dict', entries: parseItems(tokens, '}', parseEntry), line };
  return tokens.unexpected('an expression');
}

function parseEntry(tokens: Tokens): [Expression, Expression] {
  const key = parseExpression(tokens);
  tokens.expect(':');
  return [key, parseExpression(tokens)];
}
