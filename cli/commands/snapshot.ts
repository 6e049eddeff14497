import type { Command } from 'commander';
import { exitCode } from '../../index.ts';
import { printTroubles } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { printJson, setExitStatus } from '../output.ts';
import { addSearchFlags, type PlanFlags, ROLE_FILE } from '../run-flags.ts';
import { withProject } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('snapshot')
    .description('print the hosts\' state as JSON, for "plan --state"')
    .argument(...ROLE_FILE)
    .action(run);
  addExamples(addSearchFlags(command), 'snapshot -l web > web.json', 'plan -l web --state web.json');
}

async function run(roleFile: string | undefined, flags: PlanFlags): Promise<void> {
  const { snapshot, report } = await withProject(flags, { roleFile }, (project, options) => project.snapshot(options));
  printJson(snapshot);
  printTroubles(report, flags);
  setExitStatus(exitCode(report));
}
