import type { Consignment, Declaration, Goal } from '../../core/goal.ts';
import type { Site } from '../../core/site.ts';
import { emptyAim, type Intent } from '../intent.ts';
import { type ApplyOptions, applying, type IsOutdated } from '../intents/apply.ts';
import { aimAt } from '../intents/releasing.ts';
import { withoutRoles } from '../ledger/claims.ts';
import { type Guest, guestOwner, guestRole } from '../ledger/guests.ts';
import type { RoleRecord } from '../ledger/model.ts';
import { releasesBetween, releasing } from '../ledger/release.ts';

// What a declaring host wants of a delegate. Each of these is planned with the site of `siteFor`.

/** What holds only for a while outranks what lasts, and gives way to it again. */
const PASSING_PRIORITY = 1_000_000;

export const NOTHING: Consignment = { goals: [], checks: [] };

export function siteFor(guest: Guest, site: Site): Site {
  // One run's transactions on a busy delegate must not push each other out of its history.
  const history = { ...site.history, keep: site.history.keep + 6 * site.hosts.length };
  return { ...site, owner: guestOwner(guest), prune: false, history };
}

/** The goals as the delegate knows them. What their templates read was read of another host. */
export function guestGoals({ goals }: Consignment, guest: Guest): Goal[] {
  return goals.map(({ reads: _, ...goal }) => ({
    ...goal,
    role: guestRole(goal.role, guest),
    priority: goal.priority + (guest.term === 'lasting' ? 0 : PASSING_PRIORITY),
  }));
}

/** `roles` are the declaring host's. */
export function claiming(
  guest: Guest,
  consignment: Consignment,
  roles: readonly RoleRecord[],
  options: ApplyOptions,
  isOutdated?: IsOutdated,
): Intent {
  const declare = async ({ name: delegate }: { readonly name: string }): Promise<Declaration> => ({
    ...consignment,
    goals: guestGoals(consignment, guest),
    invariants: [],
    roles: [...new Set(consignment.goals.map(({ role }) => role))].map((role) => {
      const edition = roles.find(({ owner, id }) => owner === guest.owner && id === role)?.editions?.[delegate];
      const id = guestRole(role, guest);
      const editions = edition && guest.term === 'lasting' ? { editions: { [delegate]: edition } } : {};
      return { id, name: id, args: {}, assignedAt: [], includedBy: [], ...editions };
    }),
  });
  const why = guest.term === 'lasting' ? `apply for ${guest.host}` : `set while ${guest.host} changes`;
  return { ...applying(declare, options, isOutdated), why };
}

interface Dropping {
  readonly why: string;
  /** Their ids on the delegate; all without it. */
  readonly roles?: readonly string[];
  readonly purge?: boolean;
  /** The claims go, and the delegate stays as it is. */
  readonly forget?: boolean;
}

export function dropping({ why, roles, purge, forget }: Dropping): Intent {
  return {
    why,
    async aim(host, progress) {
      const chosen = host.ledger.roles.filter(
        ({ owner, id }) => owner === host.site.owner && roles?.includes(id) !== false,
      );
      const { ledger, gone } = withoutRoles(host.ledger, new Set(chosen));
      const released = gone.map(({ id }) => ({ role: id }));
      if (!forget) return { ...(await aimAt(host, ledger, progress, { purge })), released };
      const releases = releasesBetween(host.ledger, ledger, progress.needed, host.state);
      return { ...emptyAim(ledger), releasing: releasing(releases), released };
    },
  };
}
