import type { Command } from 'commander';
import { change } from '../change.ts';
import { addExamples } from '../flags.ts';
import { preview } from '../preview.ts';
import { addReportFlags } from '../reporting.ts';
import { addChangeFlags, addRolloutFlags, type ChangeFlags, PREVIEW, PURGE } from '../run-flags.ts';
import { WITHOUT_ROLES } from '../session.ts';

interface Flags extends ChangeFlags {
  readonly check?: boolean;
  readonly purge?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('revoke')
    .description('take a role off the hosts, back to what was there before')
    .argument('<role>', 'a role, or one instance of it, as "status" names it')
    .option(...PREVIEW)
    .option(...PURGE)
    .action(async (role: string, flags: Flags) => {
      const { check, purge } = flags;
      await (check ? preview : change)(flags, WITHOUT_ROLES, (project, options) =>
        project.revoke(role, { ...options, check, purge }),
      );
    });
  addExamples(
    addReportFlags(addRolloutFlags(addChangeFlags(command))),
    'revoke shop -l web1 --check',
    'revoke shop -l web1 -b',
  );
}
