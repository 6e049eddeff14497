import { type Origin, TemplateSyntaxError } from './errors.ts';
import { evaluate } from './evaluate.ts';
import { newRun, parseAt, runTemplate } from './execute.ts';
import { type Environment, Frame, type TemplateText } from './frame.ts';
import { Output } from './output.ts';
import type { Py } from './python/types.ts';
import { FILE_DIALECT, hasTags, parseLoneExpression } from './syntax/index.ts';
import type { Dialect } from './syntax/lexer.ts';

/** The value of a template: None if it writes nothing, one value as it is, or else text. Call it within `metered`. */
export function renderTemplate(template: TemplateText, dialect: Dialect, environment: Environment): Py {
  if (!hasTags(template.text, dialect)) return template.text;
  const parsed = parseAt(template, dialect, false);
  const output = new Output(true);
  runTemplate(parsed, new Frame(newRun(environment, parsed.dialect, environment.variables), template.origin), output);
  const { value } = output;
  if (typeof value !== 'string') return value;
  // Jinja drops a final newline, and Ansible puts back as many as the template ends with.
  return value + dialect.newline_sequence.repeat(Math.max(0, finalNewlines(template.text) - finalNewlines(value)));
}

export function evaluateExpression(text: string, origin: Origin, environment: Environment): Py {
  const frame = new Frame(newRun(environment, FILE_DIALECT, environment.variables), origin);
  try {
    return evaluate(parseLoneExpression(text), frame);
  } catch (error) {
    throw error instanceof TemplateSyntaxError ? frame.blame(error, error.line) : error;
  }
}

function finalNewlines(text: string): number {
  let count = 0;
  while (text[text.length - 1 - count] === '\n') count++;
  return count;
}
