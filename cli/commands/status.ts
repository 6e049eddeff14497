import type { Command } from 'commander';
import { answer } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { ledgerLines } from '../render/ledger.ts';
import { addHostFlags, type HostFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('status')
    .description("list each host's roles, who applied them, and what has drifted")
    .option('--owner <address>', 'say which roles claim this resource, and what it was before')
    .action(async (flags: HostFlags & { readonly owner?: string }) => {
      const { owner } = flags;
      const report = await withProject(flags, WITHOUT_ROLES, (project, options) =>
        project.status({ ...options, owner }),
      );
      answer(report, flags, (look) => ledgerLines(report, look));
    });
  addExamples(addHostFlags(command), 'status -l web -b', 'status --owner file:/etc/motd');
}
