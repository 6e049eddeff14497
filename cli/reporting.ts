import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Reporter } from './report/reporter.ts';
import type { PlanFlags } from './run-flags.ts';

/** For a command whose plans and outcome can be written for review. */
export function addReportFlags(command: Command): Command {
  const report = new Option('--report <file>', 'write a page for review: FILE.html, or FILE.md').argParser(reportFiles);
  const markdown = new Option('--markdown', 'print a comment for a pull request').conflicts('json');
  return command
    .addOption(report.helpGroup('Output:'))
    .addOption(markdown.helpGroup('Output:'))
    .hook('preAction', () => void command.setOptionValue('command', [command.name(), ...command.args].join(' ')));
}

/** The ending also keeps `--report role.yaml` from overwriting a role. */
function reportFiles(file: string, earlier: string[] = []): string[] {
  if (/\.(html?|md)$/i.test(file)) return [...earlier, file];
  throw new InvalidArgumentError('Name a file that ends in .html or .md.');
}

/** Gives `work` a reporter if the flags ask for one, and reports whatever it throws. */
export async function reporting<T>(flags: PlanFlags, work: (reporter?: Reporter) => Promise<T>): Promise<T> {
  if (!flags.report && !flags.markdown) return work();
  const reporter = new (await import('./report/reporter.ts')).Reporter(flags);
  try {
    return await work(reporter);
  } catch (error) {
    reporter.failed(error);
    throw error;
  }
}
