import type { Command } from 'commander';
import { answer } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { whyLines } from '../render/why.ts';
import { addSearchFlags, type PlanFlags, ROLE_FILE, STATE } from '../run-flags.ts';
import { withProject } from '../session.ts';

interface Flags extends PlanFlags {
  readonly goal?: string;
  readonly state?: string;
}

export function register(program: Command): void {
  const command = program
    .command('why')
    .description('say how each goal will be reached, or what is in its way')
    .argument(...ROLE_FILE)
    .option('--goal <address>', 'answer for this resource alone')
    .option(...STATE)
    .action(run);
  addExamples(addSearchFlags(command), 'why -l web1', 'why site.yaml --goal service:nginx');
}

async function run(roleFile: string | undefined, flags: Flags): Promise<void> {
  const { goal, state } = flags;
  const report = await withProject(flags, { roleFile }, (project, options) => project.why({ ...options, goal, state }));
  answer(report, flags, (look) => whyLines(report, look));
}
