import type { Command } from 'commander';
import { exitCode } from '../../index.ts';
import { addExamples } from '../flags.ts';
import { printError } from '../output.ts';
import { preview } from '../preview.ts';
import { printable } from '../render/text.ts';
import { addReportFlags } from '../reporting.ts';
import {
  addPlanFlags,
  addRolloutFlags,
  type PlanFlags,
  PRUNE,
  type PruneFlags,
  PURGE,
  ROLE_FILE,
  STATE,
} from '../run-flags.ts';

interface Flags extends PlanFlags, PruneFlags {
  readonly state?: string;
  readonly out?: string;
}

export function register(program: Command): void {
  const command = program
    .command('plan')
    .description('show the steps that would make the hosts match, and change nothing')
    .argument(...ROLE_FILE)
    .option(...PRUNE)
    .option(...PURGE)
    .option(...STATE)
    .option('--out <file>', 'save the plan, for "apply --plan"')
    .action(run);
  addExamples(
    addReportFlags(addRolloutFlags(addPlanFlags(command))),
    'plan -i hosts.ini -l web -b',
    'plan motd.yaml --out motd.plan',
    'plan -i hosts.ini --report plan.html',
  );
}

async function run(roleFile: string | undefined, flags: Flags): Promise<void> {
  const { prune, purge, state, out } = flags;
  const report = await preview(flags, { roleFile, logsIn: state === undefined }, (project, options) =>
    project.plan({ ...options, prune, purge, state, out }),
  );
  if (out === undefined) return;
  const saved = exitCode(report) === 0;
  printError(
    saved
      ? `Saved. To run it: ordain apply --plan ${printable(out)}\n`
      : 'Nothing was saved, as some host has no plan.\n',
  );
}
