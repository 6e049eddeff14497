import { InputError, type Source } from '../../core/diagnostics.ts';
import { isDict } from '../values.ts';
import type { Vault } from '../vault/index.ts';
import { parseYaml } from '../yaml/index.ts';
import { expandPath, unquote } from './config.ts';
import { Fault, Problems } from './faults.ts';
import type { Definition, Layer } from './graph.ts';
import { decodeEscapes } from './literal.ts';
import { readVarsFile } from './vars-files.ts';

/** Each `-e`: `@file`, YAML or JSON, or `name=value` words. Their text is never quoted, as it often holds a password. */
export function readExtraVars(options: readonly string[], vault: Vault, locateFile: (path: string) => string): Layer {
  const problems = new Problems();
  const definitions = options.flatMap((option, index) => {
    const source: Source = { file: '-e', line: index + 1 };
    const read = (): Layer => {
      if (option.startsWith('@')) return readVarsFile(locateFile(expandPath(option.slice(1))), vault);
      if (/^[./]/.test(option)) throw new Fault('A file of variables is given with "@".', 'Write -e @FILE.');
      if (/^\s*[[{]/.test(option)) return readInline(option, source, vault);
      return splitArguments(option).map((word) => readAssignment(word, source));
    };
    return problems.attempt(read, () => source) ?? [];
  });
  problems.raise();
  return definitions;
}

function readInline(text: string, source: Source, vault: Vault): Layer {
  try {
    const { value } = parseYaml(text, source.file, { dialect: 'ansible', vault });
    if (isDict(value)) return Array.from(value, ([name, item]) => ({ name: String(name), value: item, source }));
  } catch (error) {
    if (error instanceof InputError)
      throw new InputError(error.problems.map((each) => ({ ...each, sources: [source] })));
    throw error;
  }
  throw new Fault('The variables of -e must be a map.', `Write -e '{"name": "value"}'.`);
}

/** As in Ansible, the value is always text. */
function readAssignment(word: string, source: Source): Definition {
  const text = decodeEscapes(word, false);
  const equals = text.search(/(?<=[^\\])=/);
  if (equals < 0) {
    throw new Fault(
      'Expected name=value in -e.',
      `Quote a value that holds spaces twice: -e 'name="a b"'. A file is -e @FILE.`,
    );
  }
  return { name: text.slice(0, equals).trim(), value: unquote(text.slice(equals + 1).trim()), source };
}

/** Splits at spaces that are outside quotes and Jinja's brackets, and keeps the quotes. */
function splitArguments(text: string): string[] {
  const words = [''];
  let quote = '';
  let depth = 0;
  for (const [part] of text.matchAll(/\\["']|\{[{%#]|[}%#]\}|[\s\S]/g)) {
    if (part === '"' || part === "'") quote = quote === '' ? part : quote === part ? '' : quote;
    else if (/^\{./.test(part)) depth++;
    else if (/^.\}/.test(part)) depth = Math.max(depth - 1, 0);
    if ((part === ' ' || part === '\n') && quote === '' && depth === 0) words.push('');
    else words[words.length - 1] += part;
  }
  if (quote !== '' || depth > 0) throw new Fault('A quote or a Jinja bracket in -e is never closed.');
  return words.filter((word) => word.trim() !== '' && word !== '\\');
}
