import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { wordsOf } from '../../cli/completion/candidates.ts';
import { programFor } from '../../cli/program.ts';
import { scratch } from '../support/cli.ts';

function withAllBelow(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withAllBelow)];
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}

function examplesOf(command: Command): string[] {
  let text = '';
  const writeOut = (more: string): void => {
    text += more;
  };
  command.configureOutput({ writeOut }).outputHelp();
  return [...(text.split('\nExamples:\n')[1] ?? '').matchAll(/^ {2}(ordain .*)/gm)].map(([, line = '']) => line);
}

const commands = withAllBelow(await programFor('', '0'));

test.each(commands.map((command) => [pathOf(command), examplesOf(command)] as const))(
  '%s --help has examples that parse',
  async (path, examples) => {
    expect(examples.filter((line) => line.startsWith(path))).not.toEqual([]);
    for (const line of examples) {
      const words = wordsOf(line);
      const end = words.findIndex((word) => /^(?:[<>|]|&&|#)/.test(word));
      const program = await programFor('', '0');
      let hasRun = false;
      for (const command of withAllBelow(program)) {
        command.configureOutput({ writeOut: () => {}, writeErr: () => {} });
        command.action(() => {
          hasRun = true;
        });
      }
      const outcome = await program.parseAsync(words.slice(1, end < 0 ? undefined : end), { from: 'user' }).then(
        () => hasRun,
        (error: { exitCode?: number; message: string }) => error.exitCode === 0 || error.message,
      );
      expect([line, outcome]).toEqual([line, true]);
    }
  },
);

test('the help begins with the commands that a newcomer needs', () => {
  const first = /\n\n[^\n]+:\n((?: {2}[a-z].*\n(?: {4}.*\n)*)+)/.exec(scratch().run(['--help']).stdout)?.[1] ?? '';
  expect(first.match(/(?<=^ {2})\w+/gm)).toEqual(['init', 'plan', 'apply', 'why', 'revoke']);
});

test('ordain systems lists internal systems only when asked', () => {
  const folder = scratch();
  expect(folder.run(['systems']).stdout).not.toMatch(/^(uid|gid|apt_trial|user_activity) /m);
  expect(folder.run(['systems', '--all']).stdout).toMatch(/^apt_trial /m);
  expect(folder.run(['systems', 'uid']).stdout).toContain('taken_by');
});
