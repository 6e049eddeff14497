import { entry } from '../../../core/collections.ts';
import { didYouMean } from '../../../core/diagnostics.ts';
import { TemplateSyntaxError } from '../errors.ts';
import { shown } from '../meter.ts';
import type { Expression, Program } from './ast.ts';
import { parseTuple } from './expressions.ts';
import { type Dialect, tokenizeExpression, tokenizeTemplate } from './lexer.ts';
import { parseProgram } from './statements.ts';
import { Tokens } from './tokens.ts';

const HEADER = '#jinja2:';

const SETTINGS = {
  block_start_string: '{%',
  block_end_string: '%}',
  variable_start_string: '{{',
  variable_end_string: '}}',
  comment_start_string: '{#',
  comment_end_string: '#}',
  trim_blocks: true,
  lstrip_blocks: false,
  newline_sequence: '\n',
  keep_trailing_newline: false,
};

export const FILE_DIALECT: Dialect = { ...SETTINGS, literalBackslashes: false };
export const INLINE_DIALECT: Dialect = { ...SETTINGS, literalBackslashes: true };

export interface Parsed extends Program {
  readonly text: string;
  /** As its header left it. */
  readonly dialect: Dialect;
}

const templates = new Map<Dialect, Map<string, Parsed>>();
const expressions = new Map<string, Expression>();
const dialects = new Map<string, Dialect>();

/** Whether Ansible would take this string for a template. */
export function isTemplate(text: string): boolean {
  return text.includes('{') ? hasTags(text, FILE_DIALECT) : text.startsWith(HEADER);
}

/** An expression may hold braces in its strings, but does not begin with them. */
export function isBraced(expression: string): boolean {
  return /^\s*\{[{%]/.test(expression);
}

/** Text without any is left exactly as it is, line endings included. */
export function hasTags(text: string, dialect: Dialect): boolean {
  const { variable_start_string: variable, block_start_string: block, comment_start_string: comment } = dialect;
  return text.includes(variable) || text.includes(block) || text.includes(comment) || text.startsWith(HEADER);
}

/** One object for each distinct dialect, since parsed templates are cached by it. */
export function changeDialect(dialect: Dialect, changes: Partial<Dialect>): Dialect {
  const changed = { ...dialect, ...changes };
  return entry(dialects, JSON.stringify(changed), () => changed);
}

/** As in Ansible, only the template that is rendered has a header: in one that it includes, that line is text. */
export function parseTemplate(text: string, given: Dialect, included = false): Parsed {
  const hasHeader = text.startsWith(HEADER);
  const cache = entry(templates, given, () => new Map<string, Parsed>());
  return entry(cache, hasHeader && included ? `\0${text}` : text, () => {
    const headerEnd = hasHeader && !included ? text.indexOf('\n') + 1 : 0;
    if (hasHeader && !included && headerEnd === 0) throw new TemplateSyntaxError('The #jinja2: line has no end.', 1);
    const dialect = headerEnd > 0 ? applyHeader(given, text.slice(HEADER.length, headerEnd)) : given;
    const tokens = tokenizeTemplate(text.slice(headerEnd), dialect, headerEnd > 0 ? 2 : 1);
    return { ...parseProgram(new Tokens(tokens)), text, dialect };
  });
}

export function parseLoneExpression(text: string): Expression {
  return entry(expressions, text, () => {
    const tokens = new Tokens(tokenizeExpression(text, FILE_DIALECT));
    if (tokens.at('{') && tokens.at('{', 1)) tokens.fail('This is an expression already.', 'Write it without {{ }}.');
    const expression = parseTuple(tokens);
    return tokens.closing ? expression : tokens.unexpected('the end of the expression');
  });
}

function applyHeader(dialect: Dialect, header: string): Dialect {
  const refuse = (problem: string, hint?: string): never => {
    throw new TemplateSyntaxError(`In the #jinja2: line, ${problem}.`, 1, hint);
  };
  const defaults = new Map(Object.entries(SETTINGS));
  const changes = header.split(',').map((pair) => {
    const [, key = '', written = ''] = /^\s*(\w+)\s*:(.+)$/s.exec(pair) ?? refuse('each setting must be "name: value"');
    const kind = typeof defaults.get(key);
    if (kind === 'undefined') refuse(`"${shown(key)}" is not a supported setting`, didYouMean(key, defaults.keys()));
    const literal = parseLoneExpression(written);
    const value = literal.type === 'constant' ? literal.value : null;
    const valid = key === 'newline_sequence' ? ['\n', '\r', '\r\n'].includes(String(value)) : value !== '';
    if (typeof value === kind && valid) return [key, value];
    return refuse(`"${key}" must be ${kind === 'boolean' ? 'True or False' : 'a fitting string in quotes'}`);
  });
  const changed = changeDialect(dialect, Object.fromEntries(changes));
  const starts = new Set([changed.block_start_string, changed.variable_start_string, changed.comment_start_string]);
  return starts.size === 3 ? changed : refuse('blocks, variables and comments must start differently');
}

/** Roughly the text that a template writes as it is. */
export function withoutTags(text: string): string {
  return text.replace(/\{[{%#][^}]*/g, '');
}
