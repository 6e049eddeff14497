import type { Command } from 'commander';
import { change } from '../change.ts';
import { addExamples } from '../flags.ts';
import { preview } from '../preview.ts';
import { addReportFlags } from '../reporting.ts';
import { addChangeFlags, addRolloutFlags, type ChangeFlags, PREVIEW } from '../run-flags.ts';
import { WITHOUT_ROLES } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('undo')
    .description('reverse a committed transaction, as a new plan')
    .argument('[id]', 'as "history" lists it; by default the latest')
    .option(...PREVIEW)
    .action(async (id: string | undefined, flags: ChangeFlags & { readonly check?: boolean }) => {
      const { check } = flags;
      await (check ? preview : change)(flags, WITHOUT_ROLES, (project, options) =>
        project.undo(id, { ...options, check }),
      );
    });
  addExamples(addReportFlags(addRolloutFlags(addChangeFlags(command))), 'undo -l web1 --check', 'undo 12 -l web1');
}
