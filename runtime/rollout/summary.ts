import type { Intent } from '../intent.ts';
import type { HostReport } from '../report.ts';
import type { HostSummary, Standing } from './model.ts';

// What the scheduler learns of a host from the report of its plan.

/** Whether the host is left drained, which its own state does not show. */
export function isLeftDrained({ warnings, problems }: HostReport): boolean {
  return [...warnings, ...problems].some(({ kind }) => kind === 'not_put_back' || kind === 'still_set');
}

/** The standings of a host that is out of service, whatever its state. If it `returns`, they end as planned. */
export function outOfService(
  standings: HostSummary['standings'],
  because: string,
  returns = false,
): HostSummary['standings'] {
  return standings.map((each) => each && { before: false, during: false, after: returns && each.after, because });
}

/** `standings` go by the host's own steps alone. */
export function summaryOfPlan(
  report: HostReport,
  intent: Intent,
  pending: boolean,
  standings: HostSummary['standings'],
): Omit<HostSummary, 'name' | 'roles'> {
  const { steps, forecast, deferred, delegated = [] } = report;
  const isScripted = intent.script !== undefined;
  const hasSteps = [steps, forecast, deferred, ...delegated.map((each) => each.steps)].some(({ length }) => length > 0);
  const isDrained = delegated.some(({ kind }) => kind === 'while_changing');
  const lapse = isDrained ? 'it is drained' : isScripted && 'a script decides its steps';
  const lapsing = (standing: Standing): Standing =>
    lapse && standing.during ? { ...standing, during: false, because: lapse } : standing;
  const deserted = delegated.flatMap(({ host, kind, when, waits }) =>
    kind === 'lasting' && when === 'before' && waits === undefined ? host : [],
  );
  return {
    work: !pending ? 'none' : isScripted || hasSteps ? 'steps' : 'claims',
    delegates: [...new Set(delegated.map(({ host }) => host))],
    ...(deserted.length > 0 && { deserted }),
    standings: standings.map((each) => each && lapsing(each)),
    irreversible: irreversibleIn(report),
  };
}

function irreversibleIn(report: HostReport): string[] {
  const { forecast, reboot, delegated = [] } = report;
  const lasting = [report, ...delegated.filter(({ kind }) => kind === 'lasting')];
  return [
    ...[...lasting.flatMap((each) => each.steps), ...forecast]
      .filter(({ irreversible }) => irreversible)
      .map(({ action, address }) => `${action} on ${address} cannot be undone.`),
    ...lasting
      .flatMap((each) => each.deferred)
      .filter(({ irreversible, address }) => irreversible && !forecast.some((step) => step.address === address))
      .map(({ address }) => `${address} may take a step that cannot be undone.`),
    ...(reboot === 'possible' ? ['It may be rebooted.'] : []),
  ];
}
