import { InputError } from '../../core/diagnostics.ts';
import type { FleetInvariant } from '../../core/rollout.ts';
import type { Site } from '../../core/site.ts';
import { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import type { Host, Intent } from '../intent.ts';
import { applying } from '../intents/apply.ts';
import { Declarer, factsByLogin } from '../intents/declare.ts';
import type { Interest } from '../observe/state.ts';
import type { HostReport, HostStatus, RunOptions } from '../report.ts';
import { type Stage, Stages } from '../stages.ts';
import { briefOf, invariantsFor } from './brief.ts';
import type { Brief, HostSummary, RolePart, Standing } from './model.ts';
import { partsOf } from './parts.ts';

type Seen = Pick<HostSummary, 'roles' | 'standings'>;

/** Hosts that are read from somewhere else than by logging in. */
export interface Absent {
  readonly declarer: Declarer;
  host(name: string): Promise<Host>;
}

const TROUBLES: Partial<Record<HostStatus, string>> = {
  unreachable: 'cannot be reached',
  locked: 'is locked by another run',
  damaged: 'is damaged',
  skipped: 'was skipped',
};

/** Sums up hosts for the scheduler: those of the run from their plans, and others by looking at them. */
export class Census {
  readonly brief: Brief;
  /** Plan with this one, so that the census sees each plan. */
  readonly intent: Intent;
  private readonly invariants: readonly FleetInvariant[];
  private readonly declarer: Declarer;
  private readonly drained = new Set<string>();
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
      this.seen.set(host.name, { roles: partsOf(host, stage, intent), standings: await this.standingsOf(host, stage) });
    };
    this.intent = { ...intent, planned };
  }

  isCounted(host: string): boolean {
    return this.invariants.some(({ hosts }) => hosts.includes(host));
  }

  /** Whether a report says that the host is left drained, which its own state does not show. */
  noteDrain(name: string, { warnings, problems }: HostReport): boolean {
    const isLeft = [...warnings, ...problems].some(({ kind }) => kind === 'not_put_back' || kind === 'still_set');
    if (isLeft) this.drained.add(name);
    else this.drained.delete(name);
    return isLeft;
  }

  /** Of a host that has been planned with `intent`. It is `pending` if it has something to commit. */
  summaryOf(name: string, report: HostReport, pending: boolean, awaits?: readonly string[]): HostSummary {
    const seen = this.seen.get(name);
    const { status, steps, forecast, deferred, reboot, delegated = [] } = report;
    if (!seen || (status !== 'planned' && status !== 'unchanged')) return this.unfit(name, status, seen);
    const acts = this.intent.script !== undefined || [report, ...delegated].some((each) => each.steps.length > 0);
    const isDrained = delegated.some(({ kind }) => kind === 'while_changing');
    const lapse = isDrained ? 'it is drained' : this.intent.script && 'a script decides its steps';
    const withDelegation = (standing: Standing): Standing => {
      if (this.noteDrain(name, report))
        return { before: false, during: false, after: pending && standing.after, because: 'was left drained' };
      return lapse && standing.during ? { ...standing, during: false, because: lapse } : standing;
    };
    const lasting = [report, ...delegated.filter(({ kind }) => kind === 'lasting')];
    return {
      name,
      work: !pending ? 'none' : acts || steps.length + forecast.length + deferred.length > 0 ? 'steps' : 'claims',
      roles: seen.roles,
      delegates: (this.brief.declares && awaits) || [...new Set(delegated.map(({ host }) => host))],
      standings: seen.standings.map((each) => each && withDelegation(each)),
      irreversible: [
        ...[...lasting.flatMap((each) => each.steps), ...forecast]
          .filter(({ irreversible }) => irreversible)
          .map(({ action, address }) => `${action} on ${address} cannot be undone.`),
        ...lasting
          .flatMap((each) => each.deferred)
          .filter(({ irreversible, address }) => irreversible && !forecast.some((step) => step.address === address))
          .map(({ address }) => `${address} may take a step that cannot be undone.`),
        ...(reboot === 'possible' ? ['It may be rebooted.'] : []),
      ],
    };
  }

  /** An outsider: how it counts, and which of the roles that others require are not in place on it. */
  look(name: string): Promise<HostSummary> {
    const required = new Set(this.brief.requirements.map(({ requires }) => requires));
    const wanted = required.size > 0 ? this.site.fleet.rolesOf(name).filter((role) => required.has(role)) : [];
    return this.reading(name, async (host) => {
      const behind = wanted.length > 0 ? await this.behindOn(host, wanted) : [];
      if (this.isCounted(name)) await this.learnInterests(host);
      const roles = behind.map((role): RolePart => ({ name: role, part: 'applied' }));
      const trouble = `is outside this run, and does not have ${behind.join(' or ')} as declared`;
      return { roles, standings: await this.standingsOf(host), ...(behind.length > 0 && { work: 'unfit', trouble }) };
    });
  }

  /** How a host counts now, by a login of its own. */
  async count(name: string): Promise<HostSummary> {
    if (this.drained.has(name)) return this.unfit(name, 'skipped', undefined, 'was left drained');
    return this.reading(name, async (host) => {
      host.state.takeInterest(this.interests.get(name) ?? []);
      return { roles: [], standings: await this.standingsOf(host) };
    });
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
      if (connection && connection.store.journal !== 'none') return this.unfit(name, 'locked');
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

  /** A resource may be observable only through its goal's inputs. Faulty roles are the business of a run on that host. */
  private async learnInterests(host: Host): Promise<void> {
    try {
      this.noteInterests(host, (await this.declarer.declare(host)).goals);
      host.state.takeInterest(this.interests.get(host.name) ?? []);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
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
