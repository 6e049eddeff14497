import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { wordsOf } from '../../cli/completion/candidates.ts';
import { programFor } from '../../cli/program.ts';
import { blockWith, PAGES, type Page, placeOf, readPage } from './manual.ts';

const program = await programFor('', '0');
const PLACEHOLDER = /^(?:[A-Z_]+|\.\.\.|…)$/;

/** Each `ordain ...` in a page's shell blocks and inline code, up to where the shell would end it. */
function linesOf({ path, prose, blocks }: Page): { place: string; words: string[] }[] {
  const inline = [...prose.matchAll(/`([^`]*)`/g)].map(({ 1: text = '', index }) => ({
    place: placeOf(path, prose, index),
    text,
  }));
  const fenced = blocks
    .filter(({ language, isFragment }) => !isFragment && ['sh', 'console', ''].includes(language))
    .flatMap(({ place, language, text }) =>
      text
        .split('\n')
        .filter((line) => language === 'sh' || line.startsWith('$ '))
        .map((line) => ({ place, text: line })),
    );
  return [...inline, ...fenced].flatMap(({ place, text }) => {
    const [, rest] = /(?:^|\s)ordain\s(.*)/s.exec(text.replace(/(?:^|\s)#.*/, '')) ?? [];
    if (rest === undefined) return [];
    const words = wordsOf(rest.trim());
    const end = words.findIndex((word) => /^(?:[<>|;]|&|--$)/.test(word));
    return [{ place, words: end < 0 ? words : words.slice(0, end) }];
  });
}

function takes(command: Command, flag: string): boolean {
  const options = command.createHelp().visibleOptions(command);
  return options.some(({ long, short }) => flag === long || flag === short);
}

function faultOf(words: readonly string[]): string | undefined {
  let command = program;
  for (const word of words) {
    if (/^-./.test(word)) {
      const flag = word.startsWith('--') ? word.replace(/=.*/s, '') : word.slice(0, 2);
      if (!takes(command, flag)) return `"${command.name()}" has no flag ${flag}`;
    } else if (command.commands.length > 0 && word !== 'help' && !PLACEHOLDER.test(word)) {
      const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (!inner) return `"${command.name()}" has no command "${word}"`;
      command = inner;
    }
  }
  return undefined;
}

test('a command or a flag that does not exist is found', () => {
  const lines = ['plan -l web -vv', 'plna', 'plan --chekc', 'vault veiw'];
  expect(lines.map((line) => faultOf(line.split(' ')))).toEqual([
    undefined,
    '"ordain" has no command "plna"',
    '"plan" has no flag --chekc',
    '"vault" has no command "veiw"',
  ]);
  expect(linesOf(readPage('README.md'))).toContainEqual({
    place: blockWith('README.md', '$ ordain plan').place,
    words: ['revoke', 'shop', '--yes'],
  });
});

test('every command line of the manual uses commands and flags that exist', () => {
  const faults = PAGES.flatMap(linesOf).flatMap(({ place, words }) => {
    const fault = faultOf(words);
    return fault ? `${place}: ordain ${words.join(' ')}: ${fault}` : [];
  });
  expect(faults).toEqual([]);
});

test('docs/commands.md names every command', () => {
  const { prose } = readPage('docs/commands.md');
  const names = program.commands.map((command) => command.name());
  expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(prose))).toEqual([]);
});
