import { entry } from '../../core/collections.ts';
import type { HostSummary, RolePart, Task } from './model.ts';

/** What a tag stands for: the hosts that get a role, those that use a role which is leaving, a delegate or its guests. */
interface Tier {
  readonly kind: 'role' | 'users' | 'delegate' | 'guests';
  readonly name: string;
}

type Tags = Pick<Task, 'gives' | 'waits'>;

const USERS = 'users of ';
const DELEGATE = 'delegate ';
const GUESTS = 'guests of ';
/** Hosts that both give a tag and wait for it are peers: they wait for the other givers, and not for each other. */
const PEERS = 'peers: ';

export function tierOf(tag: string): Tier {
  if (tag.startsWith(DELEGATE)) return { kind: 'delegate', name: tag.slice(DELEGATE.length) };
  if (tag.startsWith(GUESTS)) return { kind: 'guests', name: tag.slice(GUESTS.length) };
  const plain = tag.replace(PEERS, '');
  return { kind: plain.startsWith(USERS) ? 'users' : 'role', name: plain.replace(USERS, '') };
}

/**
 * Puts a delegate that has changes of its own before the hosts with goals on it. Where changes are taken back, or it loses
 * a role while they leave it, it comes after them: they need it as it is. A wait that would close a circle is left out.
 */
export function withDelegates(tasks: readonly Task[], summaries: readonly HostSummary[], declares: boolean): Task[] {
  const losing = new Set(summaries.flatMap(({ name, roles }) => (roles.some(isLeaving) ? name : [])));
  const [first, last] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  for (const { name, delegates, deserted } of summaries) {
    for (const delegate of delegates) {
      const goesLast = !declares || (losing.has(delegate) && deserted?.includes(delegate));
      entry(goesLast ? last : first, delegate, () => new Set()).add(name);
    }
  }
  return behindDelegates(behindDelegates(tasks, first, DELEGATE).map(turned), last, GUESTS).map(turned);
}

/** With each wait turned round. */
export function turned(task: Task): Task {
  return { ...task, gives: task.waits, waits: task.gives };
}

function isLeaving({ part }: RolePart): boolean {
  return part === 'leaving';
}

function behindDelegates(
  tasks: readonly Task[],
  guests: ReadonlyMap<string, ReadonlySet<string>>,
  prefix: string,
): readonly Task[] {
  let ordered = tasks;
  for (const { name } of tasks.filter(({ name, work }) => guests.has(name) && work === 'steps')) {
    const tag = prefix + name;
    const earlier = reachedFrom(name, ordered);
    ordered = ordered.map((task) => {
      if (task.name === name) return { ...task, gives: [...task.gives, tag] };
      const isWaiting = guests.get(name)?.has(task.name) && !earlier.has(task.name);
      return isWaiting ? { ...task, waits: [...task.waits, tag] } : task;
    });
  }
  return ordered;
}

/** The hosts that this one waits for, to any depth. */
function reachedFrom(host: string, tasks: readonly Task[]): Set<string> {
  const tags = new Set(tasks.find(({ name }) => name === host)?.waits);
  const hosts = new Set<string>();
  for (const tag of tags) {
    for (const { name, waits } of tasks.filter(({ gives }) => gives.includes(tag))) {
      hosts.add(name);
      for (const next of waits) tags.add(next);
    }
  }
  return hosts;
}

/** Which roles require which, as the hosts' plans and ledgers have it. */
export class Tiers {
  private readonly direct = new Map<string, Set<string>>();
  private readonly closed = new Map<string, readonly string[]>();
  private readonly leaving = new Set<string>();

  constructor(summaries: readonly HostSummary[], known: readonly { role: string; requires: string }[]) {
    const add = (role: string, required: string): unknown => entry(this.direct, role, () => new Set()).add(required);
    for (const { role, requires } of known) add(role, requires);
    const parts = summaries.flatMap(({ roles }) => roles);
    // What a role is declared with now replaces what some ledger remembers of it.
    const declared = new Set(parts.filter(({ part }) => part === 'applied').map(({ name }) => name));
    for (const { name, part, rollout } of parts) {
      if (part === 'leaving') this.leaving.add(name);
      if (part === 'applied' || !declared.has(name))
        for (const required of rollout?.requires ?? []) add(name, required);
    }
  }

  /** To any depth, so that the order also holds across a tier that has nothing to change. */
  requiredBy(role: string): readonly string[] {
    return entry(this.closed, role, () => {
      const found = new Set(this.direct.get(role));
      for (const each of found) for (const next of this.direct.get(each) ?? []) found.add(next);
      return [...found];
    });
  }

  tagsOf({ roles }: HostSummary): Tags {
    if (this.direct.size === 0) return { gives: [], waits: [] };
    const [gives, waits] = [new Set<string>(), new Set<string>()];
    for (const { name, part } of roles) {
      if (part === 'applied') gives.add(name);
      if (part === 'leaving') waits.add(USERS + name);
      for (const required of this.requiredBy(name)) {
        if (part === 'applied') waits.add(required);
        if (this.leaving.has(required)) gives.add(USERS + required);
      }
    }
    return {
      gives: [...gives].map((tag) => (waits.has(tag) ? PEERS + tag : tag)),
      waits: [...waits].flatMap((tag) => (gives.has(tag) ? [tag] : [tag, PEERS + tag])),
    };
  }
}
