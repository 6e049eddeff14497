import { type Amount, hostsIn } from '../../core/rollout.ts';
import type { Bound, Brief, HostSummary, RolePart, Rollout, Task } from './model.ts';
import { Tiers, withDelegates } from './tiers.ts';

interface Lane extends Bound {
  readonly members: ReadonlySet<string>;
}

/** Joins the flags, the roles and the hosts' summaries into what the scheduler needs. */
export function arrange(brief: Brief, summaries: readonly HostSummary[]): Rollout {
  const { pace } = brief;
  const chosen = new Set(brief.hosts);
  const inside = summaries.filter(({ name }) => chosen.has(name));
  const atomic = pace.atomic ?? inside.some((host) => host.work === 'steps' && paced(host).some(isAtomic));
  const everyone = (amount: Amount): Lane[] => [{ hosts: hostsIn(amount, chosen.size), members: chosen }];
  const windows = (
    pace.serial === undefined ? lanesOfRoles(inside, ({ rollout }) => rollout?.serial) : everyone(pace.serial)
  ).map((lane) => ({ ...lane, hosts: Math.max(1, lane.hosts) }));
  const tolerances =
    pace.maxFail === undefined
      ? withDefault(lanesOfRoles(inside, toleranceOf), atomic || pace.serial !== undefined ? brief.hosts : [])
      : everyone(pace.maxFail);
  const tiers = brief.tiers ? new Tiers(summaries, brief.requirements) : undefined;
  const tasks = summaries.map((summary): Task => {
    const { name, work, standings, roles } = summary;
    const among = (lanes: readonly Lane[]): number[] =>
      lanes.flatMap(({ members }, at) => (members.has(name) ? at : []));
    const own = work === 'steps' ? among(windows) : [];
    const changing = roles.filter(({ changes }) => changes).map((role) => role.name);
    return {
      name,
      work,
      standings,
      ...(tiers?.tagsOf(summary) ?? { gives: [], waits: [] }),
      windows: own,
      tolerances: among(tolerances),
      trials: summary.image ? [] : own.flatMap((window) => ['', ...changing].map((role) => `${window} ${role}`)),
    };
  });
  const bounds = (lanes: readonly Lane[]): Bound[] => lanes.map(({ members: _, ...bound }) => bound);
  return {
    forks: Math.max(1, brief.forks),
    tasks: withDelegates(tasks, summaries, brief.declares),
    windows: bounds(windows),
    tolerances: bounds(tolerances),
    atomic,
    needs: brief.invariants.map(({ bound, limit, hosts }) => (bound === 'at_least' ? limit : hosts.length - limit)),
  };
}

function paced({ roles }: HostSummary): RolePart[] {
  return roles.filter(({ part, rollout }) => rollout && part !== 'held');
}

function isAtomic({ rollout }: RolePart): boolean {
  return rollout?.atomic === true;
}

function toleranceOf({ rollout }: RolePart): Amount | undefined {
  return rollout?.maxFail ?? (rollout?.serial === undefined ? undefined : 0);
}

/** Each role bounds the hosts that have it. Where ledgers remember it differently, the strictest counts. */
function lanesOfRoles(hosts: readonly HostSummary[], amountOf: (role: RolePart) => Amount | undefined): Lane[] {
  const amounts = new Map<string, Set<Amount>>();
  for (const role of hosts.flatMap(paced)) {
    const amount = amountOf(role);
    if (amount !== undefined) amounts.set(role.name, (amounts.get(role.name) ?? new Set<Amount>()).add(amount));
  }
  return [...amounts].map(([role, given]) => {
    const having = hosts.filter(({ roles }) => roles.some(({ name, part }) => name === role && part !== 'held'));
    const sizes = [...given].map((amount) => hostsIn(amount, having.length));
    return { role, hosts: Math.min(...sizes), members: new Set(having.map(({ name }) => name)) };
  });
}

/** Of these hosts, those for which no role speaks may not fail at all. */
function withDefault(lanes: readonly Lane[], hosts: readonly string[]): readonly Lane[] {
  const rest = hosts.filter((host) => !lanes.some(({ members }) => members.has(host)));
  return rest.length > 0 ? [...lanes, { hosts: 0, members: new Set(rest) }] : lanes;
}
