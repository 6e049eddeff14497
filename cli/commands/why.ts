import { type Command, Option } from 'commander';
import { answer } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { supportLines } from '../render/support.ts';
import { whyLines } from '../render/why.ts';
import { addRolloutFlags, addSearchFlags, type PlanFlags, ROLE_FILE, STATE } from '../run-flags.ts';
import { withProject } from '../session.ts';

interface Flags extends PlanFlags {
  readonly goal?: string;
  readonly state?: string;
  readonly platform?: string;
}

export function register(program: Command): void {
  const command = program
    .command('why')
    .description('say how each goal will be reached, or what is in its way')
    .argument(...ROLE_FILE)
    .option('--goal <address>', 'answer for this resource alone')
    .option(...STATE)
    .addOption(
      new Option('--platform <name>', 'say whether the roles are supported there, and contact no host').conflicts(
        'state',
      ),
    )
    .action(run);
  addExamples(
    addRolloutFlags(addSearchFlags(command)),
    'why -l web1',
    'why site.yaml --goal service:nginx',
    'why site.yaml --platform alpine',
  );
}

async function run(roleFile: string | undefined, flags: Flags): Promise<void> {
  const { goal, state, platform } = flags;
  if (platform !== undefined) {
    const support = await withProject(flags, { roleFile }, (project) => project.support(platform, { goal }));
    return answer(support, flags, (look) => supportLines(support, look));
  }
  const report = await withProject(flags, { roleFile }, (project, options) => project.why({ ...options, goal, state }));
  answer(report, flags, (look) => whyLines(report, look));
}
