import type { Command } from 'commander';
import { answer } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { setExitStatus } from '../output.ts';
import { historyLines } from '../render/history.ts';
import { addHostFlags, type HostFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('history')
    .description("list each host's transactions, newest first")
    .argument('[id]', 'show this one with its steps and diffs; -v shows all so')
    .action(run);
  addExamples(addHostFlags(command), 'history -l web1 -b', 'history 12 -l web1 -b');
}

async function run(id: string | undefined, flags: HostFlags): Promise<void> {
  const report = await withProject(flags, WITHOUT_ROLES, (project, options) => project.history({ ...options, id }));
  answer(report, flags, (look) => historyLines(report, look, id !== undefined || look.verbose));
  if (id !== undefined && !Object.values(report.hosts).some((host) => host.transactions?.length)) setExitStatus(1);
}
