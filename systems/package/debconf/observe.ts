import type { Observed, ObserveRequest, Observer } from '../../../core/definition.ts';
import { Unknown } from '../../../core/state.ts';
import { sectionsOf } from '../../shared/output.ts';
import type { Section } from '../trials.ts';
import text from './observe.sh';

export const observe: Observer = {
  script: () => text,
  parse: (output, request) => {
    const section = sectionsOf(output);
    return request.keys.map((key) => [key, answerTo(key, request, section)]);
  },
};

function answerTo(question: string, request: ObserveRequest, section: Section): Observed | Unknown {
  const field = (name: string, ...files: string[]): string | undefined =>
    files
      .flatMap((file) => section(`${file} ${question}`))
      .find((line) => line.startsWith(`${name}: `))
      ?.slice(name.length + 2);
  const wanted = request.wanted(question) ?? {};
  const isPassword = field('Type', 'templates') === 'password' || typeof wanted.password === 'string';
  if (isPassword && typeof wanted.value === 'string')
    return new Unknown('it asks for a password: give the answer as `password`, so that it stays secret');
  if (isPassword && section('unreadable').length > 0)
    return new Unknown("debconf's passwords cannot be read, which takes root: run with -b");

  const [stored, preset = ''] = [field('Value', 'config', 'passwords'), field('Default', 'templates')];
  const answer = (stored ?? preset).replaceAll('\\n', '\n');
  const seen = field('Flags', 'config', 'passwords')?.split(', ').includes('seen') ?? false;
  const isInstalled = section('installed').includes(String(request.inputs(question).package));
  // A package clears a password once it has used it. Putting it back would only leave it lying on the disk.
  if (typeof wanted.password === 'string' && answer === '' && isInstalled)
    return { password: wanted.password, seen: true };
  // Resetting a question stores its default. So that is no answer, unless it is the one that is wanted.
  const name = isPassword ? 'password' : 'value';
  const isAnswered = (stored ?? preset) !== preset || (wanted[name] === answer && (seen || wanted.seen === false));
  return isAnswered || seen ? { [name]: isAnswered ? answer : null, seen } : { exists: false };
}
