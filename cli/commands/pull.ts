import type { Command } from 'commander';
import { type PullReport, pull, type Report } from '../../index.ts';
import { addExamples } from '../flags.ts';
import { interruptible } from '../interrupt.ts';
import { FORMAT, printError, printJson, printLines, setExitStatus } from '../output.ts';
import { Display } from '../progress/display.ts';
import { lookFor } from '../render/look.ts';
import { outcomeLines } from '../render/outcome.ts';
import { planLines } from '../render/plan.ts';
import { problemLines } from '../render/problems.ts';
import { styleFor } from '../render/style.ts';
import { addLockFlag, type ChangeFlags, PREVIEW, wholeNumber } from '../run-flags.ts';

const LONGEST_FETCH_SECONDS = 86_400;

interface Flags extends Pick<ChangeFlags, 'lockWait' | 'json'> {
  readonly check?: boolean;
  readonly keys?: string;
  readonly report?: string;
  readonly metrics?: string;
  readonly timeout?: number;
  readonly maxSize?: number;
}

export function register(program: Command): void {
  const command = program
    .command('pull')
    .description("fetch this host's bundle, verify it, and apply it here without asking")
    .argument('[url|path]', 'a bundle, or a folder of them; by default, what this host was enrolled with')
    .option(...PREVIEW)
    .option('--keys <folder>', "this host's key and trust.json (default: /etc/ordain/pull)")
    .option('--report <file>', 'the JSON report (default: /var/lib/ordain-pull/report.json)')
    .option('--metrics <file>', "the file for Prometheus' textfile collector (default: ordain_pull.prom beside it)")
    .option('--timeout <seconds>', 'how long fetching may take (default: 120)', wholeNumber(1, LONGEST_FETCH_SECONDS))
    .option('--max-size <MiB>', 'refuse a larger bundle (default: 288)', wholeNumber(1))
    .option('--json', 'print the report')
    .action(run);
  addExamples(addLockFlag(command), 'pull https://config.example.org/bundles/', 'pull --check /mnt/usb/web1.bundle');
}

async function run(source: string | undefined, flags: Flags): Promise<void> {
  const { check, keys, report: file, metrics, timeout, maxSize, lockWait } = flags;
  const display = new Display(false, 1);
  let shown: Report | undefined;
  const confirm = async (plans: Report): Promise<boolean> => {
    shown = plans;
    display.pause();
    if (!flags.json) printLines([...planLines(plans, lookFor(process.stdout, {})), '']);
    return true;
  };
  const options = { confirm, source, check, keys, report: file, metrics, timeout, lockWait, diffs: check };
  const report = await interruptible(display, (signal) =>
    pull({ ...options, signal, maxBytes: maxSize && maxSize * 2 ** 20, onProgress: (event) => display.show(event) }),
  );
  display.pause();
  if (flags.json) printJson(report);
  else printLines(linesOf(report, shown));
  const unsaid = report.problems.filter(({ kind }) => !report.run || kind === 'unwritable');
  printLines(
    unsaid.flatMap((problem) => problemLines(problem, styleFor(process.stderr))),
    printError,
  );
  setExitStatus(report.exit);
}

function linesOf({ run, host = '' }: PullReport, shown: Report | undefined): string[] {
  if (!run) return [];
  const report = { format: FORMAT, hosts: { [host]: run } } as const;
  const look = lookFor(process.stdout, {});
  return shown || run.transaction ? outcomeLines(report, shown, look) : planLines(report, look);
}
