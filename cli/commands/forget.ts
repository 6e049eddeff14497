import type { Command } from 'commander';
import { change } from '../change.ts';
import { addExamples } from '../flags.ts';
import { addChangeFlags, type ChangeFlags } from '../run-flags.ts';
import { WITHOUT_ROLES } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('forget')
    .description("drop a role's claims, and leave the hosts as they are")
    .argument('<role>', 'a role, or one instance of it, as "status" names it')
    .argument('[address]', 'only its claims on this resource')
    .action((role: string, address: string | undefined, flags: ChangeFlags) =>
      change(flags, WITHOUT_ROLES, (project, options) => project.forget(role, address, options)),
    );
  addExamples(addChangeFlags(command), 'forget shop -l web1', 'forget shop file:/etc/motd');
}
