import { InputError } from '../../core/diagnostics.ts';
import type { Delegation } from '../../core/goal.ts';
import type { FleetInvariant } from '../../core/rollout.ts';
import type { Site } from '../../core/site.ts';
import { Connection } from '../connection.ts';
import type { Drains } from '../delegation/drains.ts';
import { type Noted, readNote } from '../delegation/note.ts';
import { HostFailure } from '../failure.ts';
import type { Host, Intent } from '../intent.ts';
import { applying } from '../intents/apply.ts';
import { Declarer, factsByLogin } from '../intents/declare.ts';
import type { Interest } from '../observe/state.ts';
import type { HostReport, HostStatus, RunOptions } from '../report.ts';
import { type Stage, Stages } from '../stages.ts';
import { briefOf, invariantsFor } from './brief.ts';
import { isLockedElsewhere } from './locks.ts';
import type { Brief, HostSummary, RolePart, Standing } from './model.ts';
import { partsOf } from './parts.ts';
import { isLeftDrained, outOfService, summaryOfPlan } from './summary.ts';

type Seen = Pick<HostSummary, 'roles' | 'standings' | 'image'>;

/** Hosts that are read from somewhere else than by logging in. */
interface Absent {
  readonly declarer: Declarer;
  host(name: string): Promise<Host>;
}

const TROUBLES: Partial<Record<HostStatus, string>> = {
  unreachable: 'cannot be reached',
  locked: 'is locked by another run',
  damaged: 'is damaged',
  skipped: 'was skipped',
};

const UNSETTLED = { busy: TROUBLES.locked, interrupted: 'has an interrupted transaction to recover' };

/** Sums up hosts for the scheduler: those of the run from their plans, and others by looking at them. */
export class Census {
  readonly brief: Brief;
  /** Plan with this one, so that the census sees each plan. */
  readonly intent: Intent;
  private readonly invariants: readonly FleetInvariant[];
  private readonly declarer: Declarer;
  /** The hosts that their latest reports leave drained. This run may return them. */
  private readonly left = new Set<string>();
  /** Those that are drained for roles that this run does not plan, each with a clause that says so. */
  private readonly drained = new Map<string, string>();
  private drains: Drains | undefined;
  private readonly seen = new Map<string, Seen>();
  /** What the observers of the invariants' resources were told of each host's goals. */
  private readonly interests = new Map<string, readonly Interest[]>();

  constructor(
    private readonly site: Site,
    intent: Intent,
    private readonly options: RunOptions,
    private readonly absent?: Absent,
  ) {
    this.brief = briefOf(site, intent, options);
    this.invariants = invariantsFor(site, options);
    this.declarer = absent?.declarer ?? new Declarer(factsByLogin(site));
    const planned = async (host: Host, stage: Stage): Promise<void> => {
      this.noteInterests(host, stage.goals);
      const { delegation } = intent;
      await this.askDelegates(
        host,
        [],
        ({ owner }) => !delegation || (delegation.does === 'declare' && owner !== site.owner),
      );
      const standings = await this.standingsOf(host, stage);
      this.seen.set(host.name, {
        roles: partsOf(host, stage, intent),
        standings,
        image: stage.aim.omitted !== undefined,
      });
    };
    this.intent = { ...intent, planned };
  }

  isCounted(host: string): boolean {
    return this.invariants.some(({ hosts }) => hosts.includes(host));
  }

  /** Remembers whether the host's latest report leaves it drained. */
  noteDrain(name: string, report: HostReport): void {
    if (isLeftDrained(report)) this.left.add(name);
    else this.left.delete(name);
  }

  /** Of a host that has been planned with `intent`. It is `pending` if it has something to commit. */
  summaryOf(name: string, report: HostReport, pending: boolean, awaits?: readonly string[]): HostSummary {
    const seen = this.seen.get(name);
    this.noteDrain(name, report);
    if (!seen || (report.status !== 'planned' && report.status !== 'unchanged'))
      return this.unlessDrained(this.unfit(name, report.status, seen));
    const planned = summaryOfPlan(report, this.intent, pending, seen.standings);
    const delegates = (this.brief.declares && awaits) || planned.delegates;
    return this.unlessDrained({ name, roles: seen.roles, image: seen.image, ...planned, delegates }, pending);
  }

  /** An outsider: how it counts, and which of the roles that others require are not in place on it. */
  async look(name: string): Promise<HostSummary> {
    const required = new Set(this.brief.requirements.map(({ requires }) => requires));
    const wanted = required.size > 0 ? this.site.fleet.rolesOf(name).filter((role) => required.has(role)) : [];
    const summary = await this.reading(name, async (host) => {
      // Asked first: a run that has let go by now has left the host as it is then observed.
      const isTaken = this.isCounted(name) && host instanceof Connection && (await isLockedElsewhere(host));
      const behind = wanted.length > 0 ? await this.behindOn(host, wanted) : [];
      if (this.isCounted(name)) await this.askDelegates(host, await this.learnRoles(host), () => true);
      const roles = behind.map((role): RolePart => ({ name: role, part: 'applied' }));
      const trouble = `is outside this run, and does not have ${behind.join(' or ')} as declared`;
      const seen = await this.standingsOf(host);
      const standings = isTaken ? outOfService(seen, `is locked by another run: ${host.store.holder}`) : seen;
      return { roles, standings, ...(behind.length > 0 && { work: 'unfit', trouble }) };
    });
    return this.unlessDrained(summary);
  }

  /** How a host counts now, by a login of its own. */
  async count(name: string): Promise<HostSummary> {
    const drain = this.drainOf(name);
    if (drain) return this.unfit(name, 'skipped', undefined, drain);
    return this.reading(name, async (host) => {
      host.state.takeInterest(this.interests.get(name) ?? []);
      return { roles: [], standings: await this.standingsOf(host) };
    });
  }

  private drainOf(name: string): string | undefined {
    return this.drained.get(name) ?? (this.left.has(name) ? 'was left drained' : undefined);
  }

  private unlessDrained(summary: HostSummary, pending = false): HostSummary {
    const because = this.drainOf(summary.name);
    const returns = pending && !this.drained.has(summary.name);
    return because ? { ...summary, standings: outOfService(summary.standings, because, returns) } : summary;
  }

  private async askDelegates(
    host: Host,
    declared: readonly Delegation[],
    isUnplanned: (noted: Noted) => boolean,
  ): Promise<void> {
    const noted = this.isCounted(host.name) && host instanceof Connection ? readNote(host).filter(isUnplanned) : [];
    if (noted.length === 0) return;
    const { Drains } = await import('../delegation/drains.ts');
    this.drains ??= new Drains(this.site, this.options);
    const trouble = await this.drains.troubleOf(host.name, noted, declared);
    if (trouble) this.drained.set(host.name, trouble);
  }

  private async reading(
    name: string,
    work: (host: Host) => Promise<Seen & Partial<HostSummary>>,
  ): Promise<HostSummary> {
    const { site, options, absent } = this;
    let connection: Connection | undefined;
    try {
      if (!absent) connection = await Connection.open(site, site.target(name), { budget: options.budget }, 'read');
      const host = connection ?? (await (absent as Absent).host(name));
      // Its state is that of the middle of a transaction, and says nothing of what it will be.
      const journal = connection?.store.journal ?? 'none';
      if (journal !== 'none') return this.unfit(name, 'locked', undefined, UNSETTLED[journal]);
      return { name, work: 'none', delegates: [], irreversible: [], ...(await work(host)) };
    } catch (error) {
      if (!(error instanceof HostFailure)) throw error;
      return this.unfit(name, error.status, undefined, absent && 'is not in the snapshot');
    } finally {
      await connection?.session.close();
    }
  }

  private unfit(
    name: string,
    status: HostStatus,
    seen?: Seen,
    trouble = TROUBLES[status] ?? 'has no plan',
  ): HostSummary {
    const part = this.intent.declares ? 'applied' : 'held';
    const { fleet } = this.site;
    const assigned = (): RolePart[] =>
      fleet.rolesOf(name).map((role) => ({ name: role, part, rollout: fleet.rolloutOf(role) }));
    const down = { before: false, during: false, after: false, because: trouble };
    return {
      name,
      work: 'unfit',
      trouble,
      roles: seen?.roles ?? assigned(),
      delegates: [],
      standings: seen?.standings ?? this.invariants.map(({ hosts }) => (hosts.includes(name) ? down : null)),
      irreversible: [],
    };
  }

  private async standingsOf(host: Host, stage?: Stage): Promise<(Standing | null)[]> {
    if (!this.isCounted(host.name)) return this.invariants.map(() => null);
    const { standingOf } = await import('./standing.ts');
    const masked = ({ because, ...standing }: Standing): Standing =>
      because === undefined ? standing : { ...standing, because: this.site.secrets.mask(because) };
    return this.declarer.observing(host.state, () =>
      this.invariants.map((each) => (each.hosts.includes(host.name) ? masked(standingOf(each, host, stage)) : null)),
    );
  }

  /** With a role file there is nothing to plan the host's own roles from, so its ledger has to do. */
  private async behindOn(host: Host, roles: readonly string[]): Promise<string[]> {
    const missing = roles.filter((role) => !host.ledger.roles.some(({ name }) => name === role));
    if (missing.length > 0 || this.site.owner.startsWith('file:')) return missing;
    const intent = applying(this.declarer.declare, {});
    const stage = await new Stages(host, intent).next();
    if (stage.verdict.status !== 'planned') return [...roles];
    return partsOf(host, stage, intent).flatMap(({ name, changes }) => (changes && roles.includes(name) ? name : []));
  }

  /**
   * Gives what its roles delegate, and notes their goals: a resource may be observable only through its goal's inputs.
   * Faulty roles are the business of a run on that host.
   */
  private async learnRoles(host: Host): Promise<readonly Delegation[]> {
    try {
      const { goals, delegations = [] } = await this.declarer.declare(host);
      this.noteInterests(host, goals);
      host.state.takeInterest(this.interests.get(host.name) ?? []);
      return delegations;
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  }

  private noteInterests({ name }: Host, goals: readonly Interest[]): void {
    const reads = this.invariants.flatMap(({ hosts, where }) => (hosts.includes(name) ? [where.reads()] : []));
    if (reads.length === 0) return;
    const isRead = ({ system, key }: Interest): boolean =>
      reads.some(
        (each) => each === 'everything' || each.some((read) => read.system === system && (read.key ?? key) === key),
      );
    this.interests.set(
      name,
      goals.filter(isRead).map(({ system, key, fields, inputs }) => ({ system, key, fields, inputs })),
    );
  }
}
