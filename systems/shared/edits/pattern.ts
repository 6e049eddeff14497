import { type Context, createContext, Script } from 'node:vm';
import { entry } from '../../../core/collections.ts';

const SECONDS_TO_MATCH = 10;
const ESCAPES: Readonly<Record<string, string>> = { '\\A': '^', '\\Z': '$', '\\z': '$', '\\a': '\\x07' };
const TOKEN = /\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{,\d*\}|#[^\n]*|\s/gs;
const PLAIN_TOKEN = new RegExp(TOKEN.source.replace('|#[^\\n]*|\\s', ''), TOKEN.flags);

const compiled = new Map<string, RegExp>();
let timed: { script: Script; context: Context } | undefined;

/** A regular expression in Python's syntax, for one line. Throws where it cannot mean the same here. */
export function compilePattern(pattern: string): RegExp {
  return entry(compiled, pattern, () => {
    const [prefix = '', flags = ''] = /^\(\?([aimsux]+)\)/.exec(pattern) ?? [];
    const source = pattern.slice(prefix.length).replace(flags.includes('x') ? TOKEN : PLAIN_TOKEN, translate);
    return new RegExp(source, flags.includes('i') ? 'is' : 's');
  });
}

function translate(token: string): string {
  if (token.startsWith('\\')) return translateEscape(token);
  if (token.startsWith('[')) {
    if (/\[:\w+:\]/.test(token)) throw new Error('POSIX classes are not supported: write \\s, \\d, \\w or a range');
    return token.replace(/\\./gs, translateEscape).replace(/^(\[\^?)\]/, '$1\\]');
  }
  if (token === '(?P<') return '(?<';
  if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
  return token.startsWith('{') ? `{0${token.slice(1)}` : '';
}

function translateEscape(token: string): string {
  const known = ESCAPES[token] ?? (/\\[^A-Za-z]|\\[bBdDsSwWfnrtvxu]/.test(token) ? token : undefined);
  if (known === undefined) throw new Error(`${token} is not a supported escape`);
  return known;
}

/** Some patterns take years on some lines. */
export function withTimeLimit<T>(work: () => T): T {
  timed ??= { script: new Script('work()'), context: createContext() };
  timed.context.work = work;
  try {
    return timed.script.runInContext(timed.context, { timeout: SECONDS_TO_MATCH * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`matching took over ${SECONDS_TO_MATCH} s; look for nested repetition, such as (a+)+`);
  }
}
