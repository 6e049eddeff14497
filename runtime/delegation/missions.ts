import { formatAddress } from '../../core/state.ts';
import { hostReport } from '../describe.ts';
import { HostFailure, problemsOf } from '../failure.ts';
import { HostRun } from '../host-run.ts';
import type { Host, Intent } from '../intent.ts';
import type { DelegatedReport, HostReport, Progress, RunOptions } from '../report.ts';
import { planOf, type Stage } from '../stages.ts';
import { delegatedReport, isSuccess } from './commission.ts';
import { siteFor } from './guest-intents.ts';
import type { HostRuns } from './runs.ts';
import type { Mission } from './ties.ts';
import { refuseIrreversible } from './vetting.ts';

/** Seconds for which another controller's lock on a delegate is waited out: before the host has changed, and after. */
const LOCK_WAIT = { beginning: 60, finishing: 300 };

export interface Orders {
  /** The plan that was shown. Without one, the mission takes something back, and may do whatever that needs. */
  readonly shown?: DelegatedReport;
  /** It only plans, with the delegate's lock. */
  readonly rehearsal?: boolean;
  /** It ends what has been begun, so an interruption does not stop it. */
  readonly finishing?: boolean;
}

/** Runs a mission as a transaction on its delegate. It throws nothing: the report says how it went. */
export function send(runs: HostRuns, mission: Mission, orders: Orders): Promise<HostReport> {
  const { delegate } = mission;
  const site = siteFor(mission.guest, runs.site);
  return runs.borrow(delegate, async (written) => {
    let run: HostRun | undefined;
    try {
      const options = optionsFor(mission, orders, runs.options);
      if (options.signal?.aborted) return hostReport('skipped', site.secrets);
      const vet: Intent['vet'] = (host, stage) => {
        if (mission.kind === 'put_back') refuseToAbandon(host, stage);
        for (const address of writtenBy(stage, host)) written.add(address);
      };
      run = new HostRun(site, site.target(delegate), { ...mission.intent, vet }, options, runs.checkout);
      const plan = await run.prepare();
      if (isSuccess(plan.status) && orders.shown) refuseIrreversible(delegatedReport(mission, plan), orders.shown);
      return run.pending && !orders.rehearsal ? await run.execute() : plan;
    } catch (error) {
      const status = error instanceof HostFailure ? error.status : 'impossible';
      return hostReport(status, site.secrets, { problems: problemsOf(error) });
    } finally {
      await run?.release();
    }
  });
}

function optionsFor({ guest, delegate }: Mission, { finishing }: Orders, options: RunOptions): RunOptions {
  const { onProgress, lockWait } = options;
  const relay = (event: Progress): void => {
    if (event.type === 'trace') onProgress?.(event);
    if (event.type === 'step' || event.type === 'output')
      onProgress?.({
        ...event,
        host: guest.host,
        step: { ...event.step, address: `${event.step.address} on ${delegate}` },
      });
    if (event.type === 'waiting')
      onProgress?.({ ...event, host: guest.host, holder: `${event.holder}, on ${delegate}` });
  };
  return finishing
    ? { ...options, onProgress: relay, signal: undefined, lockWait: Math.max(lockWait ?? 0, LOCK_WAIT.finishing) }
    : { ...options, onProgress: relay, lockWait: lockWait ?? LOCK_WAIT.beginning };
}

function writtenBy(stage: Stage, { state }: Host): string[] {
  const clauses = planOf(stage).steps.flatMap((step) => step.post);
  return clauses.flatMap((clause) => [clause, state.wholeOf(clause) ?? clause]).map(formatAddress);
}

/** A revocation drops the claim on what it cannot take back. Here that would leave it set, with nobody knowing. */
function refuseToAbandon({ ledger }: Host, { aim, goals }: Stage): void {
  const pursued = new Set(goals.map(formatAddress));
  const abandoned = aim.restorations.find(
    ({ address, attempts }) =>
      attempts.length > 0 && !pursued.has(address) && (ledger.entries.get(address)?.claims.length ?? 0) > 0,
  );
  if (!abandoned) return;
  throw new HostFailure('impossible', {
    kind: 'cannot_put_back',
    message: `There is no plan that puts ${abandoned.address} back.`,
    hint: `To see why, run there: ordain revoke --check "${aim.released[0]?.role}".`,
  });
}
