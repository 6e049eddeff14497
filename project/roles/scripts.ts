import { mapValues } from '../../core/collections.ts';
import { InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { isValueList } from '../values.ts';
import type { Written } from '../written.ts';
import type { Rendering } from './rendering.ts';

/** The first name in Jinja's braces. Go's templates, as in `{{json .State}}`, follow theirs with an operand. */
const BRACED_NAME = /\{\{[-+]?[\s(]*([A-Za-z_]\w*)(?!\w|\s+[.$"])/g;

/** A script as it was written, or an argument vector with its items rendered. */
export function scriptOf(written: Written, rendering: Rendering): Written {
  const { value } = written;
  if (isValueList(value)) return argumentsOf(written, rendering);
  if (typeof value !== 'string') return written;
  const problems = value.split('\n').flatMap((line, index) => {
    const names = new Set(Array.from(line.matchAll(BRACED_NAME), ([, name = '']) => name));
    return [...names]
      .filter((name) => rendering.scope.knows(name))
      .map((name) => unrendered(name, written.sourceOfLine(index + 1)));
  });
  if (problems.length > 0) throw new InputError(problems);
  return written;
}

function unrendered(name: string, source: Source): Problem {
  return {
    kind: 'template_in_script',
    message: `Scripts are never rendered, so "{{ ${name} }}" would reach the shell as it is.`,
    sources: [source],
    hint:
      `Write "$${name}" for a param. Pass any other value through env, as in env: {${name}: "{{ ${name} }}"}. ` +
      'If the braces are meant for the script, tag it !unsafe.',
  };
}

function argumentsOf(written: Written, rendering: Rendering): Written {
  const words = written.items().flatMap((item) => {
    const before = rendering.secretCount;
    const word = rendering.render(item);
    if (rendering.secretCount === before) return word ? [word.value] : [];
    throw item.error(
      'secret_argument',
      'This argument holds a secret, which every user of the host could read in the list of processes.',
      'Pass it through env, and write the command as a script.',
    );
  });
  return written.holding(words);
}

/** Text as it is, and other values as JSON. */
export function environmentOf(values: Fields): Record<string, string> {
  return mapValues(values, textOf);
}

export function textOf(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
