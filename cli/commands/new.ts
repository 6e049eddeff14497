import { Argument, type Command } from 'commander';
import { type Scaffold, scaffold } from '../../index.ts';
import { addExamples } from '../flags.ts';
import { FORMAT, printJson, printLines } from '../output.ts';
import { styleFor } from '../render/style.ts';
import { paragraphs, printable } from '../render/text.ts';

interface Flags {
  readonly ts?: boolean;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('new')
    .description('write a small system or role that works, to start from')
    .addArgument(new Argument('<kind>', 'what to write').choices(['system', 'role']))
    .argument('<name>', 'its name')
    .option('--ts', 'in TypeScript, not YAML')
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(command, 'new system app', 'new system app --ts', 'new role shop');
}

async function run(kind: Scaffold['kind'], name: string, flags: Flags): Promise<void> {
  const result = await scaffold({ kind, name, typescript: flags.ts });
  if (flags.json) return printJson({ format: FORMAT, ...result });
  const files = result.written.map((file) => `${styleFor(process.stdout).green('wrote')} ${printable(file)}`);
  printLines(paragraphs([files, result.advice.map(printable)]));
}
