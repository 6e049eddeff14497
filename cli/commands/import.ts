import type { Command } from 'commander';
import { type Imported, importAnsible } from '../../index.ts';
import { addExamples } from '../flags.ts';
import { FORMAT, printJson, printLines } from '../output.ts';
import { styleFor } from '../render/style.ts';
import { paragraphs, printable } from '../render/text.ts';

interface Flags {
  readonly inventory?: string[];
  readonly out: string;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('import')
    .description('write a project from an Ansible playbook or role')
    .argument('<source>', "a playbook, or a role's folder")
    .option('-i, --inventory <source>', 'the inventory to bring along (repeatable)', (source, all: string[] = []) => [
      ...all,
      source,
    ])
    .requiredOption('--out <folder>', 'where to write the project; nothing is overwritten')
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(command, 'import site.yml -i hosts.ini --out ../infra', 'import roles/nginx --out nginx-project');
}

async function run(source: string, { inventory, out, json }: Flags): Promise<void> {
  const result = await importAnsible({ source, inventory, out });
  if (json) printJson({ format: FORMAT, ...result });
  else printLines(describe(result, out));
}

function describe({ tasks, counts, roles, written, notes }: Imported, out: string): string[] {
  const style = styleFor(process.stdout);
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [style.bold(title), ...lines.map((line) => `  ${printable(line)}`)] : [];
  const listing = (remarksOf: (task: Imported['tasks'][number]) => readonly string[]): string[] =>
    tasks.flatMap((task) => {
      const remarks = remarksOf(task).map((remark) => `  ${remark}`);
      return remarks.length > 0 ? [`${task.file}:${task.line}  ${task.name}`, ...remarks] : [];
    });
  const next = counts.unsettled > 0 ? 'Settle the entries marked UNSETTLED, then run' : 'Next, run';
  return paragraphs([
    section('Notes', [...notes, ...listing((task) => task.notes)]),
    section(
      'Converted, but a host is refused where',
      listing((task) => task.limits),
    ),
    section(
      'Unsettled',
      listing((task) => task.unsettled.flatMap(({ reason, advice }) => [reason, advice])),
    ),
    [
      `Tasks: ${counts.tasks}. Converted: ${counts.converted}. Not needed: ${counts.unneeded}. Unsettled: ${counts.unsettled}.`,
      printable(`Wrote ${written.length} files to ${out}. Roles: ${roles.join(', ') || 'none'}.`),
      `${next} "ordain plan" there.`,
    ],
  ]);
}
