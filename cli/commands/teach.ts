import { type Command, Option } from 'commander';
import { exitCode } from '../../index.ts';
import { addExamples, repeatable } from '../flags.ts';
import { printJson, printLines, setExitStatus } from '../output.ts';
import { lookFor } from '../render/look.ts';
import { planLines } from '../render/plan.ts';
import { addSearchFlags, ROLE_FILE } from '../run-flags.ts';
import { withProject } from '../session.ts';
import { Course, type TeachFlags } from '../teach/course.ts';

export function register(program: Command): void {
  const answers = [
    new Option('--run <script>', "the action's body"),
    repeatable('--step <action>', 'or else an existing action, as "ACTION [PARAM=VALUE ...]"; repeat it').conflicts(
      'run',
    ),
    new Option('--undo <script>', 'its undo; without it, existing actions are used').conflicts('step'),
    new Option('--observe <script>', 'the observer of a new implementation'),
    new Option('--name <name>', "its name; the host's OS family by default"),
    new Option('--platform <jq>', "where it is used; on the host's OS family by default"),
  ];
  const command = program
    .command('teach')
    .description('add the action or the implementation that a goal lacks, verify it, and plan again')
    .argument(...ROLE_FILE)
    .option('--goal <address>', 'teach only what this resource lacks')
    .option('-y, --yes', 'do not ask before trying it on the host; needed without a terminal')
    .option('--no-verify', 'write it without trying it')
    .action(run);
  for (const option of answers) command.addOption(option.helpGroup('Answers, in place of the dialogue:'));
  addExamples(
    addSearchFlags(command),
    'teach -l web1',
    `teach role.yaml --run 'appctl move "$name" "$port"' --yes`,
    'teach role.yaml --step stop --step move --step start --yes',
  );
}

async function run(roleFile: string | undefined, flags: TeachFlags): Promise<void> {
  const { report, taught, refused } = await withProject(flags, { roleFile }, (project, options, display) =>
    new Course(flags, options, display).follow(project),
  );
  if (flags.json) printJson({ ...report, taught });
  else if (!refused) printLines(planLines(report, lookFor(process.stdout, flags)));
  setExitStatus(exitCode(report));
}
