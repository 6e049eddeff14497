import { entry } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Delegation } from '../../core/goal.ts';
import type { Site } from '../../core/site.ts';
import type { Connection } from '../connection.ts';
import { Onlooker } from '../delegation/declarant.ts';
import { hostReport } from '../describe.ts';
import { eachHost } from '../each-host.ts';
import { HostFailure } from '../failure.ts';
import { planHost } from '../first-stage.ts';
import { inOrder, reportOf, visit } from '../fleet.ts';
import type { Host, Intent } from '../intent.ts';
import { Declarer, factsByLogin } from '../intents/declare.ts';
import type { Outcome, ReportWith, RunOptions } from '../report.ts';
import { Census } from '../rollout/census.ts';
import type { Stage } from '../stages.ts';
import type { Checkout } from '../stamp.ts';
import { checkoutWarnings } from '../warnings.ts';
import type { Offline } from './snapshot.ts';

/** What a command adds to a host's plan. */
export type Extension<Extra, H = Host> = (
  host: H,
  stage: Stage,
  outcome: Outcome,
) => Promise<Partial<Outcome> & Partial<Extra>> | (Partial<Outcome> & Partial<Extra>);

/** Plans each host, and leaves nothing on it. */
export async function planLive<Extra extends object>(
  site: Site,
  intent: Intent,
  options: RunOptions,
  checkout: Checkout,
  extend: Extension<Extra, Connection>,
): Promise<ReportWith<Extra>> {
  const census = new Census(site, intent, options);
  await intent.survey?.(site, options);
  const onlookers = new Map<string, Onlooker>();
  const declarer = new Declarer(factsByLogin(site));
  const own = await visit<Extra>(site, options, 'read', async (host) => {
    host.emit({ type: 'phase', phase: 'planning' });
    const onlooker = entry(onlookers, host.name, () => new Onlooker(census.intent, declarer));
    const { planned, outcome } = await planHost(host, onlooker.intent, host.session);
    // A host with a transaction to finish has something to do, whatever it looks like now.
    const status = outcome.status === 'unchanged' && host.store.journal === 'interrupted' ? 'planned' : outcome.status;
    const warnings = [...(outcome.warnings ?? []), ...(await checkoutWarnings(host, checkout))];
    return { ...outcome, status, warnings, ...(await extend(host, planned.stage, outcome)) };
  });
  const report = [...onlookers.values()].some(({ declarant }) => declarant)
    ? await (await import('../delegation/commands.ts')).withDelegatedPlans(site, options, own, onlookers)
    : own;
  intent.review?.(new Map(Object.entries(report.hosts)));
  return inOrder(report, census, site, options);
}

function notPlanned({ host, source }: Delegation): Problem {
  return { kind: 'not_planned', message: `The goals on ${host} are not planned from a snapshot.`, sources: [source] };
}

export async function planOffline<Extra extends object>(
  site: Site,
  intent: Intent,
  options: RunOptions,
  offline: Offline,
  extend: Extension<Extra>,
): Promise<ReportWith<Extra>> {
  const census = new Census(site, intent, options, offline);
  const outcomeOf = async (name: string): Promise<Outcome> => {
    try {
      const host = await offline.host(name);
      const { planned, outcome } = await planHost(host, census.intent);
      const { user, stateDir } = offline.saved(name) ?? {};
      const warnings = [...(outcome.warnings ?? []), ...(planned.stage.aim.delegations ?? []).map(notPlanned)];
      return { user, stateDir, ...outcome, warnings, ...(await extend(host, planned.stage, outcome)) };
    } catch (error) {
      if (error instanceof HostFailure) return { status: error.status, problems: error.problems };
      throw error;
    }
  };
  const outcomes = await eachHost(site, site.hosts, options, outcomeOf);
  const report = reportOf(
    new Map([...outcomes].map(([name, outcome]) => [name, hostReport(outcome.status, site.secrets, outcome)])),
  ) as ReportWith<Extra>;
  return inOrder(report, census, site, options);
}
