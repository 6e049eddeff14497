import { canonical, type Json } from '../../core/json.ts';
import { HostFailure } from '../failure.ts';
import { outdatedPlan } from '../fingerprint.ts';
import type { DelegatedReport, StepReport } from '../report.ts';

// A delegate is planned again when its turn comes, as siblings change it meanwhile. These say what it may then do.

/** What is set for a while must be undone, and nothing is done for good that was not shown. */
export function refuseIrreversible(plan: DelegatedReport, shown: DelegatedReport): void {
  const lasting = (report: DelegatedReport): string[] =>
    [...report.steps, ...report.deferred].filter(({ irreversible }) => irreversible).map(({ address }) => address);
  const [address] = lasting(plan).filter((each) => plan.kind === 'while_changing' || !lasting(shown).includes(each));
  if (address === undefined) return;
  throw new HostFailure(
    'impossible',
    plan.kind === 'while_changing'
      ? {
          kind: 'cannot_put_back',
          message: `${address} is to hold only while the host changes, and its step cannot be undone.`,
          hint: 'Give it an undo.',
        }
      : {
          kind: 'irreversible_not_shown',
          message: `A step on ${address} turns out to be needed. It cannot be undone, and the plan did not show it.`,
          hint: 'Run the command again, to see it in the plan.',
        },
  );
}

/** A saved plan runs no step on a delegate that it does not list. */
export function refuseUnsaved(plan: DelegatedReport, saved: readonly DelegatedReport[]): void {
  const then = saved.find(({ host, kind }) => host === plan.host && kind === plan.kind);
  if (then?.waits) return;
  const essence = ({ action, address, changes }: StepReport): string =>
    canonical([action, address, changes] as unknown as Json);
  const [steps, released] = [
    new Set(then?.steps.map(essence)),
    new Set(then?.released.map((r) => canonical({ ...r }))),
  ];
  const changed = [
    ...plan.steps.filter((step) => !steps.has(essence(step))).map(({ address }) => address),
    ...plan.released.filter((each) => !released.has(canonical({ ...each }))).map(({ role }) => `The role ${role}`),
  ];
  if (changed.length > 0 || plan.waits) throw outdatedPlan('it was saved', changed);
}
