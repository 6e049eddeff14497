import { formatAddress } from '../core/state.ts';
import { StageDescription } from './describe.ts';
import { diffsOf } from './diffs.ts';
import type { Host, Intent } from './intent.ts';
import type { Outcome } from './report.ts';
import type { Session } from './shell/session.ts';
import { overtaken, planOf, rereadAfter, Stages } from './stages.ts';
import type { Planned } from './transaction/transaction.ts';

/** Plans a host's first stage, and says what it would do. */
export async function planHost(
  host: Host,
  intent: Intent,
  session?: Session,
): Promise<{ planned: Planned; outcome: Outcome }> {
  const stages = new Stages(host, intent);
  const stage = await stages.next();
  const { aim, verdict } = stage;
  await intent.planned?.(host, stage);
  if (verdict.status === 'planned') intent.vet?.(host, stage);
  const description = new StageDescription(
    host,
    stage,
    host.options.diffs ? await diffsOf(host, stage, session) : new Map(),
  );
  const { steps, warnings } = planOf(stage);
  const { released, undeclared } = aim;
  const reread = description.deferred.length === 0 ? rereadAfter(stage) : [];
  const { reboot, warnings: reminders } = stages.reboots.foresee(planOf(stage));
  const kept = stages.kept(aim);
  const outcome: Outcome = {
    status:
      verdict.status !== 'planned' ? verdict.status : steps.length + released.length > 0 ? 'planned' : 'unchanged',
    problems: verdict.status === 'planned' ? [] : verdict.problems,
    warnings: [...aim.warnings, ...(aim.omitted ?? []), ...warnings, ...reminders],
    ...(reboot && { reboot }),
    steps: [...description.steps.values()],
    deferred: description.deferred,
    forecast: description.forecast,
    notes: [
      ...(reread.length > 0
        ? [
            `The roles read ${reread.slice(0, 3).join(', ')}, which this plan changes. They are rendered again afterwards, and more steps may follow.`,
          ]
        : []),
      ...overtaken(stage).map(
        ([{ goal }, [first]]) =>
          `${formatAddress(goal)} watches ${first}, which must wait for it, so it takes that up afterwards.`,
      ),
      ...(steps.length > 0 && kept.length > aim.kept.length
        ? ['What is kept is looked at again after these steps, and is taken back then if they have freed it.']
        : []),
    ],
    kept,
    released,
    undeclared,
  };
  return { planned: { intent, stages, stage, description }, outcome };
}
