import { Unsafe, type Value } from '../project/values.ts';
import { braced, literalText, loneExpression, quotedIn, slug } from './jinja.ts';
import type { Script } from './model.ts';

const PIECE = /\{\{.*?\}\}|\\.|\$\(|./gs;
const SPECIAL = /^[|&;<>()*?[\]#`{}!]$/;
/** Names that the shell, or the programs that it starts, would take for their own. */
const RESERVED = /^(path|status|argv|.*_proxy)$/;

/**
 * A command line as a script whose values arrive in variables. Without `isShell` it is only words, as for Ansible's
 * `command`. Undefined where Jinja decides the shape of the script itself. `bare` has the expressions outside quotes.
 */
export function scriptOf(line: Value, isShell: boolean): (Script & { readonly bare: readonly string[] }) | undefined {
  const source = line instanceof Unsafe || typeof line === 'string' ? line : literalText(line);
  if (source === undefined) return undefined;
  const isRendered = typeof source === 'string';
  const written = (isRendered ? source : source.text).trim();
  if (isRendered && /\{%|\{#.*#\}|<<-?\s*['"\\].*\{\{/s.test(written)) return undefined;
  const env = new Map<string, Value>();
  const whole = isRendered ? loneExpression(written) : undefined;
  if (whole !== undefined) {
    const name = variableFor(whole, env);
    return { text: isShell ? `eval "$${name}"` : `set -f; printf %s "$${name}" | xargs env`, env, bare: [] };
  }
  const hasDocument = isShell && /<</.test(written);
  const outer: string[] = [];
  const bare: string[] = [];
  let quote = '';
  const text = written.replace(PIECE, (piece: string, offset: number) => {
    const expression = piece.startsWith('{{') && isRendered ? loneExpression(piece) : undefined;
    if (expression !== undefined) {
      const isInDocument = hasDocument && /<<.*\n/.test(written.slice(0, offset));
      const isBare = quote === '' && !isInDocument;
      const quoted = isBare ? quotedIn(expression) : undefined;
      if (quoted !== undefined) return `"\${${variableFor(quoted, env)}}"`;
      if (isBare) bare.push(expression);
      const reference = `\${${variableFor(expression, env)}}`;
      return quote === "'" && !isInDocument ? `'"${reference}"'` : reference;
    }
    if (quote === "'") quote = piece.endsWith("'") ? '' : quote;
    else if (piece === '"' || (piece === "'" && quote === '')) quote = quote === piece ? '' : piece;
    else if (isShell && piece === '$(') {
      outer.push(quote);
      quote = '';
    } else if (isShell && piece === ')' && quote === '') quote = outer.pop() ?? '';
    else if (!isShell) return asWord(piece, quote, written.slice(0, offset));
    return piece;
  });
  // Quotes that are made in any other way would arrive as text.
  if (bare.some((expression) => /\bquote\b/.test(expression))) return undefined;
  return { text, env, bare };
}

/** What the shell would act on, and `command` passes as it is. */
function asWord(piece: string, quote: string, before: string): string {
  if (piece === '$(') return quote ? '\\$(' : '\\$\\(';
  if (quote) return piece === '`' ? '\\`' : piece;
  if (piece === '\n') return ' ';
  const isInVariable = (piece === '{' && before.endsWith('$')) || (piece === '}' && /\$\{\w+$/.test(before));
  return SPECIAL.test(piece) && !isInVariable ? `\\${piece}` : piece;
}

/** The same expression always has the same name, so two scripts can share their variables. */
function variableFor(expression: string, env: Map<string, Value>): string {
  const words = slug(expression, '_');
  const stem = /^[a-z]/.test(words) && !RESERVED.test(words) ? words : `value_${words}`;
  const value = braced(expression);
  let name = stem;
  for (let count = 2; env.has(name) && env.get(name) !== value; count++) name = `${stem}_${count}`;
  env.set(name, value);
  return name;
}

/** Braces that are meant for the shell must not look like a template. */
export function scriptValue(text: string): Value {
  return /\{[{%#]/.test(text) ? new Unsafe(text) : text;
}
