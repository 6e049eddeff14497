import { type Command, Option } from 'commander';
import { answer, printTroubles } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { GRAPH_FORMATS } from '../render/graph.ts';
import { addSearchFlags, type PlanFlags, PRUNE, ROLE_FILE, STATE } from '../run-flags.ts';
import { withProject } from '../session.ts';

interface Flags extends PlanFlags {
  readonly format: keyof typeof GRAPH_FORMATS;
  readonly prune?: boolean;
  readonly state?: string;
}

export function register(program: Command): void {
  const command = program
    .command('graph')
    .description('write the plan as a Mermaid or DOT graph')
    .argument(...ROLE_FILE)
    .addOption(new Option('--format <name>', 'the language').choices(Object.keys(GRAPH_FORMATS)).default('mermaid'))
    .option(...PRUNE)
    .option(...STATE)
    .action(run);
  addExamples(addSearchFlags(command), 'graph -l web1 > plan.mmd', 'graph --format dot | dot -Tsvg > plan.svg');
}

async function run(roleFile: string | undefined, flags: Flags): Promise<void> {
  const { prune, state } = flags;
  const report = await withProject(flags, { roleFile }, (project, options) =>
    project.plan({ ...options, prune, state }),
  );
  const lines = GRAPH_FORMATS[flags.format](report);
  const withGraph = { ...report, graph: lines.join('\n') };
  answer(withGraph, flags, () => lines);
  printTroubles(report, flags);
}
