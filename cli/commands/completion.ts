import { Argument, type Command, Option } from 'commander';
import { type Candidate, candidatesFor, wordsOf } from '../completion/candidates.ts';
import { SCRIPTS, type Shell } from '../completion/scripts.ts';
import { addExamples } from '../flags.ts';
import { print, printLines } from '../output.ts';
import { programFor } from '../program.ts';

export function register(program: Command): void {
  const command = program
    .command('completion')
    .description('print the script with which a shell completes commands, flags, hosts and roles')
    .addArgument(new Argument('<shell>', 'which').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--answer', 'what that script calls').hideHelp())
    .action(run);
  addExamples(
    command,
    'completion bash >> ~/.bashrc',
    'completion zsh >> ~/.zshrc',
    'completion fish > ~/.config/fish/completions/ordain.fish',
  );
}

async function run(shell: Shell, flags: { readonly answer?: boolean }): Promise<void> {
  if (!flags.answer) return print(SCRIPTS[shell]);
  const line = wordsOf(process.env.ORDAIN_LINE ?? '');
  // An assignment or another command, such as sudo, may come first.
  const words = line.slice(
    Math.max(
      0,
      line.findIndex((word) => /(?:^|\/)ordain$/.test(word)),
    ) + 1,
  );
  const current = words.at(-1) ?? '';
  const forms: Record<Shell, (candidate: Candidate) => string> = {
    // bash replaces only what follows the last ":" or "=".
    bash: ({ word }) => word.slice(Math.max(0, current.length - (process.env.ORDAIN_WORD ?? current).length)),
    zsh: ({ word, description }) => [word.replaceAll(':', '\\:'), description].filter(Boolean).join(':'),
    fish: ({ word, description }) => [word, description].filter(Boolean).join('\t'),
  };
  printLines((await candidatesFor(await programFor('', ''), words)).map(forms[shell]));
}
