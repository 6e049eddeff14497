import { exitCode, type Problem, type Report } from '../index.ts';
import { interruptible } from './interrupt.ts';
import { print, printError, printJson, printLines, setExitStatus } from './output.ts';
import { askYesNo } from './prompt.ts';
import { type Look, lookFor } from './render/look.ts';
import { outcomeLines } from './render/outcome.ts';
import { planLines } from './render/plan.ts';
import { problemLines } from './render/problems.ts';
import { styleFor } from './render/style.ts';
import type { Reporter } from './report/reporter.ts';
import { reporting } from './reporting.ts';
import type { ChangeFlags } from './run-flags.ts';
import { type Subject, type Work, withProject } from './session.ts';

const NEEDS_YES: Problem = {
  kind: 'not_confirmed',
  message: 'There is no terminal to ask on, so nothing was changed.',
  sources: [],
  hint: 'Pass --yes to run the plan.',
};

const DECLINED: Problem = { kind: 'declined', message: 'Nothing was changed.', sources: [] };

/** How a command words what it is about to do, and how that ended. */
interface Wording {
  plan(plans: Report, look: Look): string[];
  outcome(report: Report, shown: Report | undefined, look: Look): string[];
}

const WITHOUT_PLAN = new Set(['unchanged', 'impossible', 'undecided', 'unreachable', 'locked', 'skipped']);

const IN_STEPS: Wording = {
  plan: planLines,
  outcome(report, shown, look) {
    const nothingRan = Object.values(report.hosts).every(({ status }) => WITHOUT_PLAN.has(status));
    return nothingRan && !shown ? planLines(report, look) : outcomeLines(report, shown, look);
  },
};

/** Runs a command that changes hosts: shows the plans, asks, shows progress, and tells how each host ended. */
export function change(flags: ChangeFlags, subject: Subject, work: Work<Report>, wording = IN_STEPS): Promise<void> {
  return reporting(flags, (reporter) => converse(flags, subject, work, wording, reporter));
}

async function converse(
  flags: ChangeFlags,
  subject: Subject,
  work: Work<Report>,
  wording: Wording,
  reporter: Reporter | undefined,
): Promise<void> {
  let shown: Report | undefined;
  let refusal: Problem | undefined;
  const report = await withProject(flags, subject, (project, options, display) =>
    interruptible(
      display,
      (signal) => {
        const confirm = async (plans: Report): Promise<boolean> => {
          display.pause();
          shown = plans;
          reporter?.planned(plans);
          refusal = await obtainConsent((look) => wording.plan(plans, look), flags, signal);
          return refusal === undefined;
        };
        const unattended = flags.yes && flags.json && !reporter;
        return work(project, { ...options, signal, confirm: unattended ? undefined : confirm }, display);
      },
      flags.temporal !== undefined,
    ),
  );
  if (flags.json) printJson(refusal ? { ...report, problems: [refusal] } : report);
  if (refusal) {
    printLines(refusal === DECLINED ? [refusal.message] : problemLines(refusal, styleFor(process.stderr)), printError);
  } else if (!printsDocument(flags)) {
    printLines(wording.outcome(report, shown, lookFor(process.stdout, flags)));
  }
  setExitStatus(refusal ? 1 : exitCode(report));
  reporter?.ended(refusal ? 'plan' : 'outcome', report, refusal && [refusal]);
}

function printsDocument({ json, markdown }: ChangeFlags): boolean {
  return json === true || markdown === true;
}

/** Why the plans may not run, if they may not. */
async function obtainConsent(
  plans: (look: Look) => string[],
  flags: ChangeFlags,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const canAsk = process.stdin.isTTY === true;
  if (!printsDocument(flags)) printLines([...plans(lookFor(process.stdout, flags)), ''], print);
  else if (canAsk && !flags.yes) printLines([...plans(lookFor(process.stderr, flags)), ''], printError);
  if (flags.yes) return undefined;
  if (!canAsk) return NEEDS_YES;
  return (await askYesNo('Go ahead?', signal)) ? undefined : DECLINED;
}
