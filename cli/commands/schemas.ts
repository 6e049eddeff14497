import type { Command } from 'commander';
import { writeSchemas } from '../../index.ts';
import { addExamples } from '../flags.ts';
import { FORMAT, printJson, printLines } from '../output.ts';
import { styleFor } from '../render/style.ts';
import { paragraphs, printable } from '../render/text.ts';

interface Flags {
  readonly check?: boolean;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('schemas')
    .description("refresh the JSON Schemas with which editors complete the project's files")
    .option('--check', 'write nothing, and fail if they are stale')
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(command, 'schemas', 'schemas --check');
}

async function run({ check, json }: Flags): Promise<void> {
  const result = await writeSchemas({ check });
  if (json) return printJson({ format: FORMAT, ...result });
  const files = result.written.map((file) => `${styleFor(process.stdout).green('wrote')} ${printable(file)}`);
  printLines(paragraphs([files.length > 0 ? files : ['The schemas are up to date.'], result.advice]));
}
