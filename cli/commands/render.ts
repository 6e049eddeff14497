import type { Command } from 'commander';
import { answer, printTroubles } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { goalLines } from '../render/goals.ts';
import { hostSections } from '../render/hosts.ts';
import { addHostFlags, type HostFlags, ROLE_FILE } from '../run-flags.ts';
import { withProject } from '../session.ts';

export function register(program: Command): void {
  const command = program
    .command('render')
    .description("print each host's goals, with roles and templates expanded")
    .argument(...ROLE_FILE)
    .action(run);
  addExamples(addHostFlags(command), 'render -l web1', 'render motd.yaml -e greeting=Hello --json');
}

async function run(roleFile: string | undefined, flags: HostFlags): Promise<void> {
  const report = await withProject(flags, { roleFile }, (project, options) => project.render(options));
  answer(report, flags, (look) =>
    hostSections(
      report.hosts,
      ({ goals }) => goals && { caption: '', literal: true, blocks: [goalLines(goals, look)] },
      look,
    ),
  );
  printTroubles(report, flags);
}
