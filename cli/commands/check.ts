import type { Command } from 'commander';
import { addExamples } from '../flags.ts';
import { preview } from '../preview.ts';
import { addReportFlags } from '../reporting.ts';
import { addPlanFlags, addRolloutFlags, type PlanFlags, PRUNE, ROLE_FILE } from '../run-flags.ts';

interface Flags extends PlanFlags {
  readonly prune?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('look for drift: like plan, but exit 2 if a host would change')
    .argument(...ROLE_FILE)
    .option(...PRUNE)
    .action(async (roleFile: string | undefined, flags: Flags) => {
      const subject = { roleFile, logsIn: true };
      await preview(flags, subject, (project, options) => project.plan({ ...options, prune: flags.prune }), true);
    });
  addExamples(
    addReportFlags(addRolloutFlags(addPlanFlags(command))),
    'check -i hosts.ini -b',
    'check --json --no-diff > drift.json',
  );
}
