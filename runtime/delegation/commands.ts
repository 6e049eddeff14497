import { groupBy } from '../../core/collections.ts';
import { maskProblem } from '../../core/secrets.ts';
import type { Site } from '../../core/site.ts';
import { type RoleStatus, rolesHeld, type Status } from '../commands/status.ts';
import { Connection } from '../connection.ts';
import { eachHost } from '../each-host.ts';
import { reportOf } from '../fleet.ts';
import { guestOf } from '../ledger/guests.ts';
import type { HostReport, Report, ReportWith, RunOptions } from '../report.ts';
import { failureOn } from './commission.ts';
import type { Onlooker } from './declarant.ts';
import type { Noted } from './note.ts';
import { planDelegations } from './planning.ts';
import type { DelegatingRun, HostRuns } from './runs.ts';

// What the commands that visit hosts one by one go on to do on those hosts' delegates.

/** The plans, with what each host would do on others. */
export async function withDelegatedPlans<Extra>(
  site: Site,
  options: RunOptions,
  report: ReportWith<Extra>,
  onlookers: ReadonlyMap<string, Onlooker>,
): Promise<ReportWith<Extra>> {
  const plans = new Map(Object.entries(report.hosts));
  const commissions = await planDelegations(site, options, plans, onlookers);
  return reportOf(new Map([...plans].map(([name, plan]) => [name, { ...plan, ...commissions.get(name)?.report }])));
}

/** Puts back what was set for hosts that are now settled. */
export async function withPutBack(
  runs: HostRuns,
  report: Report,
  started: ReadonlyMap<string, DelegatingRun>,
): Promise<Report> {
  try {
    const plans = await runs.complete(new Map(Object.entries(report.hosts)));
    const due = [...started].filter(([, run]) => run.pending).map(([name]) => name);
    const results = await eachHost(runs.site, due, runs.options, (name) =>
      (started.get(name) as DelegatingRun).execute(),
    );
    return reportOf(new Map([...plans, ...results]));
  } finally {
    await runs.close();
  }
}

/** Each host's roles, followed by those that its delegates hold for it. */
export async function withDelegatedRoles(
  site: Site,
  options: RunOptions,
  report: ReportWith<Status>,
  notes: ReadonlyMap<string, readonly Noted[]>,
): Promise<ReportWith<Status>> {
  const delegates = [...groupBy([...notes.values()].flat(), ({ delegate }) => delegate).keys()];
  const answers = await eachHost(site, delegates, options, (delegate) =>
    rolesOn(delegate, site, options).catch((error: unknown) => failureOn(delegate, error)),
  );
  const extended = (name: string, own: HostReport & Partial<Status>): HostReport & Partial<Status> => {
    const asked = [...new Set(notes.get(name)?.map(({ delegate }) => delegate))].flatMap((each) => [
      answers.get(each) ?? [],
    ]);
    const roles = asked
      .flatMap((answer) => (Array.isArray(answer) ? answer : []))
      .filter(({ owner }) => guestOf(owner)?.host === name);
    const failures = asked.flatMap((answer) => (Array.isArray(answer) ? [] : answer.problems));
    const drifted = own.status === 'unchanged' && roles.some(({ drift }) => drift.length > 0);
    return {
      ...own,
      ...(drifted && { status: 'planned' }),
      ...(own.roles && { roles: [...own.roles, ...roles] }),
      warnings: [...own.warnings, ...failures.map((problem) => maskProblem(problem, site.secrets))],
    };
  };
  return reportOf(new Map(Object.entries(report.hosts).map(([name, own]) => [name, extended(name, own)])));
}

async function rolesOn(delegate: string, site: Site, options: RunOptions): Promise<RoleStatus[]> {
  const host = await Connection.open(site, site.target(delegate), { ...options, onProgress: undefined }, 'read');
  try {
    return (await rolesHeld(host)).map((role) => ({ ...role, on: delegate }));
  } finally {
    await host.session.close();
  }
}
