import type { Delegation } from '../../core/goal.ts';
import type { Site } from '../../core/site.ts';
import type { Intent } from '../intent.ts';
import type { IsOutdated } from '../intents/apply.ts';
import { type Guest, guestRole, type Term } from '../ledger/guests.ts';
import type { RoleRecord } from '../ledger/model.ts';
import type { DelegatedReport } from '../report.ts';
import type { Declarant } from './declarant.ts';
import { claiming, dropping, NOTHING } from './guest-intents.ts';
import { isSame, type Noted } from './note.ts';
import { reverting } from './reverting.ts';

/** One transaction on a delegate. */
export interface Mission {
  readonly delegate: string;
  readonly guest: Guest;
  readonly kind: DelegatedReport['kind'];
  readonly when: DelegatedReport['when'];
  readonly intent: Intent;
}

/** All that one declaring host has to do with one delegate. Planning fills it in. */
export class Tie implements Noted {
  /** The plans as they are shown. There is none where there is nothing to commit. */
  lasting: DelegatedReport | undefined;
  during: DelegatedReport | undefined;
  /** An earlier run has not put back what it set. */
  leftover = false;
  /** Whether the delegate has lasting claims for the host once the run is done. */
  holds = true;
  /** The host's roles as the delegate was found to have them. */
  found: readonly RoleRecord[] = [];
  isOutdated: IsOutdated | undefined;

  constructor(
    private readonly site: Site,
    /** As it is now: a later stage may render the goals again. */
    private readonly declarant: () => Declarant,
    readonly owner: string,
    readonly delegate: string,
  ) {}

  get host(): string {
    return this.declarant().name;
  }

  get isNoted(): boolean {
    return this.declarant().noted.some((noted) => isSame(noted, this));
  }

  get delegation(): Delegation | undefined {
    return this.owner === this.site.owner
      ? this.declarant().delegations.find(({ host }) => host === this.delegate)
      : undefined;
  }

  /** Whether the command is to release what is no longer declared there. */
  get releases(): boolean {
    const { policy } = this.declarant();
    return policy.does === 'declare' ? Boolean(policy.prune || this.site.prune) : this.changedEditions().size > 0;
  }

  guest(term: Term): Guest {
    return { owner: this.owner, host: this.host, term };
  }

  /** With `tentative`, less the goals that can be rendered only after the host's own steps. */
  lastingMission(tentative = false): Mission | undefined {
    const { policy, after } = this.declarant();
    const guest = this.guest('lasting');
    // What only leaves goes first, so that nothing is sent to a service that is about to stop.
    const mission = (intent: Intent, stays: boolean): Mission =>
      this.mission('lasting', stays ? 'after' : 'before', intent);
    if (policy.does === 'declare') {
      const all = this.delegation?.lasting ?? NOTHING;
      if (all.goals.length === 0 && !this.isNoted) return undefined;
      const goals = all.goals.filter((goal) => !(tentative && goal.unrendered));
      const options = { prune: this.releases && goals.length === all.goals.length, purge: policy.purge };
      return mission(claiming(guest, { ...all, goals }, after, options, this.isOutdated), all.goals.length > 0);
    }
    const editions = new Map([...this.changedEditions(), ...(policy.catchesUp ? this.lacking('after') : [])]);
    if (policy.does === 'undo' && editions.size > 0)
      return mission(reverting(guest, { editions }), [...editions.values()].some(Boolean));
    if (editions.size === 0) return undefined;
    const forget = policy.does === 'forget';
    const why = `${forget ? 'forget' : 'revoke'} for ${guest.host}`;
    return mission(dropping({ why, roles: [...editions.keys()], purge: policy.purge, forget }), false);
  }

  duringMission(): Mission | undefined {
    const consignment = this.delegation?.whileChanging;
    if (!consignment?.goals.length) return undefined;
    return this.mission('while_changing', 'before', claiming(this.guest('while_changing'), consignment, [], {}));
  }

  putBackMission(): Mission {
    return this.mission('put_back', 'after', dropping({ why: `put back for ${this.host}` }));
  }

  /** Takes back what a lasting mission did in that transaction of the delegate's. */
  revertMission(transaction: string): Mission {
    return this.mission('lasting', 'after', reverting(this.guest('lasting'), { before: transaction }));
  }

  /** The editions that the host has before or after its run, and that the delegate was found without. */
  lacking(when: 'before' | 'after'): [id: string, edition: string | undefined][] {
    return [...this.editionsIn(this.declarant()[when])].filter(
      ([id, edition]) => edition && this.found.find((role) => role.id === id)?.editions?.[this.delegate] !== edition,
    );
  }

  /** The edition that the host's ledger has of each role there, by the role's id on the delegate. */
  private editionsIn(roles: readonly RoleRecord[]): Map<string, string | undefined> {
    const own = roles.filter(({ owner }) => owner === this.owner);
    return new Map(
      own.map(({ id, editions }) => [guestRole(id, this.guest('lasting')), editions?.[this.delegate] || undefined]),
    );
  }

  /** The roles that go, and those that get another edition. */
  private changedEditions(): Map<string, string | undefined> {
    const { before, after } = this.declarant();
    const [then, now] = [this.editionsIn(before), this.editionsIn(after)];
    const goes = (id: string): boolean => this.isNoted && then.has(id) && !now.has(id);
    const ids = [...then.keys(), ...now.keys()].filter((id) => goes(id) || then.get(id) !== now.get(id));
    return new Map(ids.map((id) => [id, now.get(id)]));
  }

  private mission(kind: Mission['kind'], when: Mission['when'], intent: Intent): Mission {
    const guest = this.guest(kind === 'lasting' ? kind : 'while_changing');
    return { delegate: this.delegate, guest, kind, when, intent };
  }
}

/** With the delegates that the host's roles name, have named, or name again after an undo. */
export function tiesOf(site: Site, declarant: () => Declarant): Tie[] {
  const { policy, noted, delegations, after } = declarant();
  const named: Noted[] = [
    ...delegations.map(({ host }) => ({ owner: site.owner, delegate: host })),
    ...noted,
    ...after.flatMap(({ owner, editions = {} }) => Object.keys(editions).map((delegate) => ({ owner, delegate }))),
  ];
  const isOurs = ({ owner }: Noted): boolean =>
    owner === site.owner || policy.does === 'undo' || (policy.does !== 'declare' && owner.startsWith('file:'));
  return named
    .filter((each, index) => isOurs(each) && named.findIndex((other) => isSame(each, other)) === index)
    .map(({ owner, delegate }) => new Tie(site, declarant, owner, delegate));
}
