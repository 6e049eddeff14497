import type { Command } from 'commander';
import { change } from '../change.ts';
import { addExamples } from '../flags.ts';
import { preview } from '../preview.ts';
import { addReportFlags } from '../reporting.ts';
import { addChangeFlags, addRolloutFlags, PREVIEW, PRUNE, type PruneFlags, PURGE, ROLE_FILE } from '../run-flags.ts';
import { addTemporalFlags, type TemporalFlags, temporalOptions } from '../temporal-flags.ts';

interface Flags extends TemporalFlags, PruneFlags {
  readonly plan?: string;
  readonly check?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('apply')
    .description('show the plan, ask, and run it as one transaction on each host')
    .argument(...ROLE_FILE)
    .option(...PRUNE)
    .option(...PURGE)
    .addOption(program.createOption(...PREVIEW).conflicts('plan'))
    .option('--plan <file>', 'run what "plan --out" saved, or refuse if the hosts have changed since')
    .action(run);
  addExamples(
    addTemporalFlags(addReportFlags(addRolloutFlags(addChangeFlags(command)))),
    'apply -i hosts.ini -l web -b',
    'apply motd.yaml --yes',
    'apply --temporal temporal.example.org:7233 --serial 10%',
  );
}

async function run(roleFile: string | undefined, flags: Flags): Promise<void> {
  const { prune, purge, plan } = flags;
  const subject = {
    roleFile,
    withoutRoles: plan !== undefined,
    logsIn: plan === undefined && flags.temporal === undefined,
  };
  if (flags.check) await preview(flags, subject, (project, options) => project.plan({ ...options, prune, purge }));
  else
    await change(flags, subject, (project, options, display) =>
      project.apply({ ...options, prune, purge, plan, temporal: temporalOptions(flags, display) }),
    );
}
