import type { Command } from 'commander';
import { addExamples, addInventoryFlags } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { lookFor } from '../render/look.ts';
import { listingLines, systemLines } from '../render/systems.ts';
import { paragraphs } from '../render/text.ts';
import type { HostFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('systems')
    .description("list the systems, or show one's fields, contracts, queries and platforms")
    .argument('[system]', 'a system, or an implementation of one')
    .option('--all', 'also list those that only serve the contracts of others')
    .option(
      '-v, --verbose',
      "show whole guards, and each implementation's contracts",
      (_: string, level: number = 0) => level + 1,
    )
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(addInventoryFlags(command), 'systems', 'systems service', 'systems file --json');
}

async function run(name: string | undefined, flags: HostFlags & { readonly all?: boolean }): Promise<void> {
  const { systems } = await withProject(flags, WITHOUT_ROLES, (project) => project.systems(name));
  const showsAll = flags.all || flags.json || name !== undefined;
  const catalogue = {
    systems: Object.fromEntries(Object.entries(systems).filter(([, each]) => showsAll || !each.internal)),
  };
  const look = lookFor(process.stdout, flags);
  if (flags.json) printJson(catalogue);
  else if (name === undefined) printLines(listingLines(catalogue, look));
  else
    printLines(paragraphs(Object.entries(catalogue.systems).map(([each, system]) => systemLines(each, system, look))));
}
