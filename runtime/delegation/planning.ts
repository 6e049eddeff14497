import { groupBy } from '../../core/collections.ts';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Site } from '../../core/site.ts';
import { formatAddress } from '../../core/state.ts';
import { Connection } from '../connection.ts';
import { hostReport } from '../describe.ts';
import { eachHost } from '../each-host.ts';
import { HostFailure, problemsOf } from '../failure.ts';
import { planHost } from '../first-stage.ts';
import { guestOwner } from '../ledger/guests.ts';
import type { Ledger, RoleRecord } from '../ledger/model.ts';
import type { DelegatedReport, HostReport, RunOptions } from '../report.ts';
import { LedgerChange } from '../transaction/commit.ts';
import { Commission, delegatedReport, isSuccess, onDelegate } from './commission.ts';
import type { Declarant, Onlooker } from './declarant.ts';
import { siteFor } from './guest-intents.ts';
import { Siblings } from './siblings.ts';
import type { Mission, Tie } from './ties.ts';
import { refuseIrreversible, refuseUnsaved } from './vetting.ts';

interface Client {
  readonly commission: Commission;
  readonly tie: Tie;
}

/** Plans what all hosts have to do on their delegates, with one login to each delegate and without its lock. */
export async function planDelegations(
  site: Site,
  options: RunOptions,
  plans: ReadonlyMap<string, HostReport>,
  onlookers: ReadonlyMap<string, Onlooker>,
): Promise<Map<string, Commission>> {
  const commissions = new Map<string, Commission>();
  for (const [name, plan] of plans) {
    const onlooker = onlookers.get(name);
    if (onlooker?.declarant) commissions.set(name, new Commission(site, () => onlooker.declarant as Declarant, plan));
  }
  const clients = [...commissions.values()].flatMap((commission) =>
    commission.ties.map((tie) => ({ commission, tie })),
  );
  for (const { tie } of clients) tie.holds = tie.isNoted;
  const byDelegate = groupBy(clients.filter(needsDelegate), ({ tie }) => tie.delegate);
  for (const [delegate, own] of byDelegate) {
    const plan = plans.get(delegate);
    if (plan?.status !== 'planned' || plan.steps.length + plan.deferred.length === 0) continue;
    for (const { commission, tie } of own)
      if (!leadsTo(delegate, tie.host, commissions) && isFirst(commission)) commission.awaits.push(delegate);
  }
  await eachHost(site, [...byDelegate.keys()], options, async (delegate) => {
    const own = plans.get(delegate);
    const goals = own && isSuccess(own.status) ? (onlookers.get(delegate)?.goals ?? []) : [];
    await new Consultation(site, options, delegate, byDelegate.get(delegate) ?? []).hold(goals);
  });
  return commissions;
}

function needsDelegate({ commission, tie }: Client): boolean {
  if (tie.isNoted) return true;
  return commission.isViable && Boolean(tie.lastingMission() || (commission.hasSteps && tie.duringMission()));
}

/** What builds a delegate comes before its guests; what takes it apart does not. */
function isFirst(commission: Commission): boolean {
  return commission.declarant().policy.does === 'declare';
}

function leadsTo(from: string, to: string, commissions: ReadonlyMap<string, Commission>): boolean {
  const reached = new Set([from]);
  for (const host of reached) for (const next of commissions.get(host)?.awaits ?? []) reached.add(next);
  return reached.has(to);
}

/** One look at one delegate, for all the hosts that have to do with it. */
class Consultation {
  constructor(
    private readonly site: Site,
    private readonly options: RunOptions,
    private readonly delegate: string,
    private readonly clients: readonly Client[],
  ) {}

  async hold(own: Onlooker['goals']): Promise<void> {
    let host: Connection | undefined;
    try {
      host = await this.open();
      if (!host) return;
      const declaring = this.clients.filter(({ commission }) => commission.isViable && isFirst(commission));
      const siblings = new Siblings(
        declaring.map(({ tie }) => tie),
        own,
        host.state.systems,
      );
      const { state } = host;
      state.takeInterest(siblings.goals);
      await state.observe([...siblings.goals, ...siblings.goals.flatMap((goal) => state.wholeOf(goal) ?? [])]);
      for (const client of this.clients)
        await this.planFor(client, host, siblings).catch((error: unknown) => this.refuse(client, error));
    } catch (error) {
      for (const client of this.clients) this.refuse(client, error, true);
    } finally {
      await host?.session.close();
    }
  }

  private async open(): Promise<Connection | undefined> {
    const { site, options, delegate } = this;
    const unseen = this.clients.find(({ tie }) => tie.delegation?.unseen)?.tie.delegation?.unseen;
    if (unseen) throw new HostFailure('unreachable', { kind: 'unreachable', message: `${unseen}.` });
    try {
      const quiet = { ...options, onProgress: options.trace ? options.onProgress : undefined };
      return await Connection.open(site, site.target(delegate), quiet, 'read');
    } catch (error) {
      if (!(error instanceof InputError) || error.problems[0]?.kind !== 'unknown_host') throw error;
      for (const { commission, tie } of this.clients) {
        commission.warnings.push(notInInventory(tie));
        tie.holds &&= !tie.releases;
      }
      return undefined;
    }
  }

  /** A delegate that the run has no business with, as it is no longer declared, need not answer. */
  private refuse({ commission, tie }: Client, error: unknown, unanswered = false): void {
    if (!(error instanceof HostFailure || error instanceof InputError)) throw error;
    const matters = tie.delegation || tie.releases || commission.declarant().policy.does === 'recover';
    if (commission.isViable && (matters || !unanswered)) commission.refuse(this.delegate, error);
    else commission.warnings.push(...onDelegate(this.delegate, problemsOf(error)));
  }

  private async planFor(client: Client, host: Connection, siblings: Siblings): Promise<void> {
    const { commission, tie } = client;
    const { busy, policy } = commission.declarant();
    const held = rolesOf(tie, host.ledger);
    const passing = guestOwner(tie.guest('while_changing'));
    // A controller that died in the delegate's own transaction has left that to be settled.
    const unsettled = policy.does === 'recover' && host.store.journal === 'interrupted';
    tie.leftover = !busy && (unsettled || host.ledger.roles.some(({ owner }) => owner === passing));
    tie.holds = held.length > 0;
    tie.found = held;
    tie.isOutdated = siblings.isOutdated;
    if (!commission.isViable) return;
    const conflicts = siblings.conflictsOf(tie);
    if (conflicts.length > 0) throw new HostFailure('impossible', conflicts);
    const lasting = tie.lastingMission(commission.hasSteps);
    const during = commission.hasSteps ? tie.duringMission() : undefined;
    if (lasting) tie.lasting = await this.plan(client, lasting, host);
    if (during) tie.during = await this.plan(client, during, host);
    for (const plan of [tie.lasting, tie.during].filter((each) => each !== undefined)) {
      refuseIrreversible(plan, plan);
      if (policy.saved) refuseUnsaved(plan, policy.saved[tie.host]?.delegated ?? []);
    }
  }

  /** Undefined for lasting goals that leave nothing to commit. */
  private async plan(client: Client, mission: Mission, host: Connection): Promise<DelegatedReport | undefined> {
    const { commission, tie } = client;
    const { name, state, ledger, options, session } = host;
    const view = { name, state, ledger, options, session, site: siteFor(mission.guest, this.site) };
    const { planned, outcome } = await planHost(view, mission.intent, session);
    const { aim } = planned.stage;
    const report = delegatedReport(mission, hostReport(outcome.status, this.site.secrets, outcome));
    if (mission.kind === 'lasting') tie.holds = rolesOf(tie, aim.ledger).length > 0;
    if (!isSuccess(outcome.status)) {
      if (!commission.awaits.includes(name)) throw new HostFailure(outcome.status, outcome.problems ?? []);
      return { ...report, status: 'planned', waits: this.site.secrets.mask(outcome.problems?.[0]?.message ?? '') };
    }
    commission.warnings.push(...onDelegate(name, outcome.warnings ?? []));
    if (mission.kind !== 'lasting') return report;
    const deferred = [...report.deferred, ...this.undecided(client)];
    if (deferred.length > 0) return { ...report, status: 'planned', deferred };
    if (report.status !== 'unchanged' || !new LedgerChange(view, aim, [], planned.stages.records).isEmpty)
      return report;
    // The host's steps may yet change what its goals come to.
    if (commission.hasSteps && tie.delegation?.lasting.goals.some((goal) => goal.reads)) return report;
    commission.remarks.push(report);
    return undefined;
  }

  private undecided({ commission, tie }: Client): DelegatedReport['deferred'] {
    const goals = isFirst(commission) ? (tie.delegation?.lasting.goals ?? []) : [];
    return goals
      .filter((goal) => goal.unrendered)
      .map((goal) => ({
        address: this.site.secrets.mask(formatAddress({ system: goal.system, key: goal.label ?? goal.key })),
        after: 0,
        reason: `it reads what the steps on ${tie.host} change`,
        irreversible: false,
        holds: false,
      }));
  }
}

function rolesOf(tie: Tie, { roles }: Ledger): RoleRecord[] {
  return roles.filter(({ owner }) => owner === guestOwner(tie.guest('lasting')));
}

function notInInventory({ host, delegate }: Tie): Problem {
  return {
    kind: 'unknown_delegate',
    message: `${delegate} may hold goals for ${host}, and is not in the inventory. They are left there.`,
    hint: `With an inventory that has it, "ordain status -l ${delegate}" names the roles to revoke there.`,
    sources: [],
  };
}
