import { readdirSync, readFileSync } from 'node:fs';
import type { Files } from '../support/cli.ts';

const read = (name: string): string => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');

/** The variables and the templates that the cases use. */
export const FIXTURES: Files = Object.fromEntries(
  ['vars.yml', ...readdirSync(new URL('fixtures/templates', import.meta.url)).map((name) => `templates/${name}`)].map(
    (name) => [name, read(name)],
  ),
);

/** One template a line, with ⏎ for its line breaks. */
export const CASES: readonly string[] = read('cases.txt')
  .trimEnd()
  .split('\n')
  .map((line) => line.replaceAll('⏎', '\n'));
