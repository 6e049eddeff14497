import type { Command } from 'commander';
import { initProject } from '../../index.ts';
import { addExamples } from '../flags.ts';
import { FORMAT, printJson, printLines } from '../output.ts';
import { styleFor } from '../render/style.ts';
import { paragraphs, printable } from '../render/text.ts';

export function register(program: Command): void {
  const command = program
    .command('init')
    .description('start a project, beside an existing inventory too')
    .argument('[folder]', 'where', '.')
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(command, 'init', 'init infra');
}

async function run(folder: string, flags: { readonly json?: boolean }): Promise<void> {
  const result = await initProject(folder);
  if (flags.json) return printJson({ format: FORMAT, ...result });
  const style = styleFor(process.stdout);
  const files = [
    ...result.written.map((name) => `${style.green('wrote')} ${printable(name)}`),
    ...result.kept.map((name) => `${style.dim('kept ')} ${printable(name)}`),
  ];
  printLines(paragraphs([files, result.advice.map(printable)]));
}
