import type { Problem } from '../../core/diagnostics.ts';
import type { Quorum } from '../../core/rollout.ts';
import type { Brief, HostSummary, Passed, Reason, Rollout } from './model.ts';
import { tierOf } from './tiers.ts';

const MOST_NAMED = 5;

export function named(hosts: readonly string[]): string {
  const more = hosts.length - MOST_NAMED;
  return more > 0 ? `${hosts.slice(0, MOST_NAMED).join(', ')} and ${more} more` : hosts.join(', ');
}

/** Puts the scheduler's reasons into words. */
export class Explainer {
  private readonly summaries: ReadonlyMap<string, HostSummary>;

  constructor(
    private readonly brief: Brief,
    private readonly rollout: Rollout,
    summaries: readonly HostSummary[],
  ) {
    this.summaries = new Map(summaries.map((summary) => [summary.name, summary]));
  }

  /** Why a host is not changed. `troubles` says, as a clause, what has become of other hosts. */
  skipped({ host, reason }: Passed, troubles: ReadonlyMap<string, string> = new Map()): Problem {
    if (reason.kind === 'invariant') return this.endangered(host, reason, troubles);
    if (reason.kind === 'interrupted' || reason.kind === 'halted')
      return { kind: reason.kind, message: `It was never reached: ${this.halt(reason)}.`, sources: [] };
    const { kind, name } = tierOf(reason.tag);
    const { by } = reason;
    const other = {
      role: `the role ${name} on ${by}`,
      users: `${by}, which uses the role ${name}`,
      delegate: `${by}, on which it has goals`,
      guests: `${by}, which has goals on it`,
    }[kind];
    const own = new Set(this.summaries.get(host)?.roles.map((role) => role.name));
    const leading = this.brief.requirements.filter(
      ({ requires }) => (kind === 'role' || kind === 'users') && requires === name,
    );
    const direct = leading.filter(({ role }) => own.has(role));
    const sources = (direct.length > 0 ? direct : leading).map(({ source }) => source);
    if (reason.kind === 'circle') {
      return {
        kind: 'tier_cycle',
        message: `No order exists: it waits for ${other}, and these hosts wait for each other in a circle.`,
        sources,
        hint: 'A host changes as a whole, so it cannot hold both the first tier and the last. Move a role, or pass --no-tiers.',
      };
    }
    const trouble = troubles.get(by) ?? this.summaries.get(by)?.trouble ?? 'cannot go yet';
    const hint = this.brief.outsiders.includes(by)
      ? `Take ${by} into the run, or apply its roles first. --no-tiers goes ahead without it.`
      : undefined;
    return {
      kind: 'held_back',
      message: `It waits for ${other}, and ${by} ${trouble}.`,
      sources,
      ...(hint && { hint }),
    };
  }

  /** As a clause. */
  halt(reason: Reason | undefined): string {
    if (reason?.kind === 'interrupted') return 'the run was interrupted';
    if (reason?.kind !== 'halted') return 'some hosts could not be changed';
    const { role, hosts = 0 } = this.rollout.tolerances[reason.tolerance] ?? {};
    const allowed = hosts > 0 ? `, and ${role ? `the role ${role}` : '--max-fail'} allows ${hosts}` : '';
    return `the rollout halted, as ${named(reason.failed)} failed${allowed}`;
  }

  /** As a clause: why an atomic rollout does not undo a host. */
  left({ reason }: Passed): string {
    if (reason.kind === 'invariant')
      return `undoing it would break the invariant "${this.brief.invariants[reason.invariant]?.name}"`;
    return 'by' in reason ? `${reason.by} was changed after it, and may still need that` : this.halt(reason);
  }

  /** For a host that has been changed, and does not help an invariant as its plan said. */
  fell(invariant: number): Problem {
    const { name, source, bound } = this.brief.invariants[invariant] as Quorum;
    return {
      kind: 'not_as_planned',
      message: `Since its change it ${bound === 'at_least' ? 'does not count' : 'counts'} for "${name}", against its plan.`,
      sources: [source],
      hint: '"ordain undo" takes a change back that stays. With a check in the role, the host rolls back at once.',
    };
  }

  /** The hosts that do not help an invariant now. */
  unhelpful(invariant: number): string[] {
    const hosts = this.brief.invariants[invariant]?.hosts ?? [];
    return hosts.filter((host) => !this.summaries.get(host)?.standings[invariant]?.before);
  }

  /** Why, for those of them that the test has not decided. */
  doubts(invariant: number): Record<string, string> {
    return Object.fromEntries(
      this.unhelpful(invariant).flatMap((host) => {
        const because = this.summaries.get(host)?.standings[invariant]?.because;
        return because === undefined ? [] : [[host, because]];
      }),
    );
  }

  private endangered(
    host: string,
    { invariant, helping }: Extract<Reason, { kind: 'invariant' }>,
    troubles: ReadonlyMap<string, string>,
  ): Problem {
    const { name, source, bound, limit, hosts } = this.brief.invariants[invariant] as Quorum;
    const standing = this.summaries.get(host)?.standings[invariant];
    const isLeast = bound === 'at_least';
    const counted = isLeast ? helping : hosts.length - helping;
    const effect = `${isLeast ? 'stop' : 'start'} counting ${standing?.after ? 'while it changes' : 'for good'}`;
    const others = hosts.flatMap((other) => {
      const { standings, trouble } = this.summaries.get(other) ?? {};
      const own = standings?.[invariant];
      const why = troubles.get(other) ?? (own?.before ? undefined : (own?.because ?? trouble));
      if (why === undefined && own?.before) return [];
      return `${other} ${why ?? (isLeast ? 'does not pass the test now' : 'passes the test now')}.`;
    });
    const more = others.length - MOST_NAMED;
    return {
      kind: 'no_order',
      message: `No order of the hosts keeps the invariant "${name}".`,
      sources: [source],
      details: [
        `It needs at ${isLeast ? 'least' : 'most'} ${limit} of ${hosts.length} hosts, and ${counted} ${counted === 1 ? 'counts' : 'count'} once all that can go first have gone.`,
        `This host would ${effect}${standing?.because ? `: ${standing.because}` : ''}.`,
        ...others.slice(0, MOST_NAMED),
        ...(more > 0 ? [`So do ${more} more.`] : []),
      ],
      hint: `Mend or add a host, make the change one that does not interrupt it, or ${isLeast ? 'lower' : 'raise'} "${bound}".`,
    };
  }
}
