import type { Command } from 'commander';
import type { Json, ReportWith } from '../../index.ts';
import { answer, printTroubles } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { jsonText } from '../output.ts';
import { hostSections } from '../render/hosts.ts';
import type { Look } from '../render/look.ts';
import { printable } from '../render/text.ts';
import { addHostFlags, type HostFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

interface Flags extends HostFlags {
  readonly rawOutput?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('query')
    .description("run a jq program on each host's state")
    .argument('<jq>', 'a program on system → key → field')
    .option('-r, --raw-output', 'print strings without quotes')
    .action(run);
  addExamples(addHostFlags(command), "query '.user.root.shell' -r", "query '.service.nginx.running' -l web");
}

async function run(jq: string, flags: Flags): Promise<void> {
  const report = await withProject(flags, WITHOUT_ROLES, (project, options) => project.query(jq, options));
  answer(report, flags, (look) => queryLines(report, flags.rawOutput ?? false, look));
  printTroubles(report, flags);
}

/** One host's outputs are printed as jq prints them; several hosts' go under their names. */
function queryLines({ hosts }: ReportWith<{ outputs: readonly Json[] }>, raw: boolean, look: Look): string[] {
  const linesOf = (outputs: readonly Json[] = []): string[] =>
    outputs.flatMap((output) => (raw && typeof output === 'string' ? output : jsonText(output, 2)).split('\n'));
  const [only, ...others] = Object.values(hosts);
  if (others.length === 0) return process.stdout.isTTY ? linesOf(only?.outputs).map(printable) : linesOf(only?.outputs);
  return hostSections(
    hosts,
    ({ outputs }) => outputs && { caption: '', literal: true, blocks: [linesOf(outputs).map(printable)] },
    look,
  );
}
