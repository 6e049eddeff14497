import { exitCode, type Report } from '../index.ts';
import { answer } from './answer.ts';
import { setExitStatus } from './output.ts';
import { planLines } from './render/plan.ts';
import { reporting } from './reporting.ts';
import type { PlanFlags } from './run-flags.ts';
import { type Subject, type Work, withProject } from './session.ts';

/** Prints the plans that `work` makes. With `drift`, a host that has one is a finding. */
export async function preview(flags: PlanFlags, subject: Subject, work: Work<Report>, drift = false): Promise<Report> {
  return reporting(flags, async (reporter) => {
    const report = await withProject(flags, subject, work);
    answer(report, flags, (look) => (flags.markdown ? [] : planLines(report, look, drift ? 'Drift' : 'Plan')));
    setExitStatus(exitCode(report, { drift }));
    reporter?.ended(drift ? 'drift' : 'plan', report);
    return report;
  });
}
