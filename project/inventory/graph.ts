import { entry } from '../../core/collections.ts';
import { InputError, type Source } from '../../core/diagnostics.ts';
import { Secret, toJson } from '../values.ts';
import { Fault, pastLimit } from './faults.ts';
import type { Variable } from './model.ts';

const MAX_HOSTS = 200_000;
const MAX_MEMBERSHIPS = 2_000_000;
const MAX_GROUP_DEPTH = 100;

export interface Definition extends Variable {
  readonly name: string;
}

/** Definitions that were written together. The hosts of a range share one. */
export type Layer = readonly Definition[];

export interface HostNode {
  readonly name: string;
  /** The inventory file that first names it. */
  readonly file: string | undefined;
  readonly groups: GroupNode[];
  readonly layers: Layer[];
}

export interface GroupNode {
  readonly name: string;
  readonly hosts: Set<HostNode>;
  readonly children: Set<GroupNode>;
  /** With where each link is made. */
  readonly parents: Map<GroupNode, () => Source>;
  readonly layers: Layer[];
  priority: number;
  /** The longest way down from `all`. */
  depth: number;
}

export const BUILT_IN: Source = { file: '(built in)', line: 0 };

/** Hosts and groups as the inventory's sources state them. */
export class Graph {
  readonly hosts = new Map<string, HostNode>();
  readonly groups = new Map<string, GroupNode>();
  readonly all = this.group('all');
  readonly ungrouped = this.group('ungrouped');
  /** How often a source has named a host. */
  mentions = 0;

  constructor() {
    this.link(this.all, this.ungrouped, () => BUILT_IN);
  }

  group(name: string): GroupNode {
    return entry(this.groups, name, () => {
      checkName(name, 'group');
      return { name, hosts: new Set(), children: new Set(), parents: new Map(), layers: [], priority: 1, depth: 0 };
    });
  }

  /** A port counts only where the host is first named. */
  addHost(name: string, group: GroupNode, file?: string, port?: Definition): HostNode {
    const host = entry(this.hosts, name, () => {
      checkName(name, 'host');
      if (this.hosts.size >= MAX_HOSTS) throw pastLimit('The inventory has more than', MAX_HOSTS, 'hosts');
      return { name, file, groups: [], layers: port ? [[port]] : [] };
    });
    if (++this.mentions > MAX_MEMBERSHIPS) throw pastLimit('Hosts are named more often than', MAX_MEMBERSHIPS, 'times');
    if (!group.hosts.has(host)) host.groups.push(group);
    group.hosts.add(host);
    return host;
  }

  link(parent: GroupNode, child: GroupNode, locate: () => Source): void {
    parent.children.add(child);
    child.parents.set(parent, locate);
  }

  /** As in Ansible, a group with the host's name gets the variables instead. */
  defineForHost(host: HostNode, layer: Layer): void {
    const namesake = this.groups.get(host.name);
    if (namesake) this.defineForGroup(namesake, layer);
    else if (layer.length > 0) host.layers.push(layer);
  }

  defineForGroup(group: GroupNode, layer: Layer): void {
    const priority = layer.findLast(({ name }) => name === 'ansible_group_priority');
    if (priority) group.priority = priorityOf(priority);
    group.layers.push(layer.filter(({ name }) => name !== priority?.name));
  }

  /** Puts every group under `all`, and just the hosts that have no other group in `ungrouped`. */
  reconcile(): void {
    for (const group of this.groups.values()) {
      if (group !== this.all && group.parents.size === 0) this.link(this.all, group, () => BUILT_IN);
    }
    this.measureDepths();
    for (const host of this.hosts.values()) {
      const grouped = host.groups.some((group) => group !== this.all && group !== this.ungrouped);
      if (!grouped) this.addHost(host.name, this.ungrouped);
      else if (this.ungrouped.hosts.delete(host)) host.groups.splice(host.groups.indexOf(this.ungrouped), 1);
    }
  }

  private measureDepths(): void {
    const waiting = new Map([...this.groups.values()].map((group) => [group, group.parents.size]));
    const ready = this.all.parents.size === 0 ? [this.all] : [];
    for (const group of ready) {
      waiting.delete(group);
      for (const child of group.children) {
        child.depth = Math.max(child.depth, group.depth + 1);
        if (child.depth > MAX_GROUP_DEPTH) {
          const fault = pastLimit('Groups are nested deeper than', MAX_GROUP_DEPTH, 'levels');
          throw new InputError(fault.at(child.parents.get(group)?.() ?? BUILT_IN));
        }
        waiting.set(child, (waiting.get(child) ?? 0) - 1);
        if (waiting.get(child) === 0) ready.push(child);
      }
    }
    if (waiting.size > 0) throw loopAmong(new Set(waiting.keys()));
  }
}

/** A group's own hosts, then its descendants', level by level. */
export function hostsOf(group: GroupNode): HostNode[] {
  const hosts = new Set<HostNode>();
  for (const each of reach([group], ({ children }) => children)) for (const host of each.hosts) hosts.add(host);
  return [...hosts];
}

export function withAncestors(groups: Iterable<GroupNode>): Set<GroupNode> {
  return reach(groups, ({ parents }) => parents.keys());
}

function reach(start: Iterable<GroupNode>, next: (group: GroupNode) => Iterable<GroupNode>): Set<GroupNode> {
  const reached = new Set(start);
  for (const group of reached) for (const other of next(group)) reached.add(other);
  return reached;
}

/** Each of `stuck` has a parent among them, so going upwards comes round. */
function loopAmong(stuck: ReadonlySet<GroupNode>): InputError {
  const links = new Map<GroupNode, () => Source>();
  let [group] = stuck;
  while (group && !links.has(group)) {
    const [parent, locate = (): Source => BUILT_IN] = [...group.parents].find(([each]) => stuck.has(each)) ?? [];
    links.set(group, locate);
    group = parent;
  }
  const loop = [...links].slice([...links.keys()].indexOf(group as GroupNode)).reverse();
  const names = loop.slice(0, 20).map(([{ name }]) => name);
  return new InputError({
    kind: 'group_loop',
    message: `A group holds itself: ${[...names, ...(loop.length > 20 ? ['...'] : []), names[0]].join(' > ')}.`,
    sources: loop
      .slice(0, 20)
      .map(([, locate]) => locate())
      .filter((source) => source !== BUILT_IN),
    hint: 'Remove one of these children.',
  });
}

function priorityOf({ value, source }: Definition): number {
  const priority = toJson(value instanceof Secret ? value.reveal() : value);
  if (typeof priority === 'number' || (typeof priority === 'string' && /^\s*[-+]?\d+\s*$/.test(priority))) {
    return Math.trunc(Number(priority));
  }
  if (priority === null) return 1;
  throw new InputError({ kind: 'type', message: 'ansible_group_priority must be a whole number.', sources: [source] });
}

function checkName(name: string, what: string): void {
  if (name === '') throw new Fault(`A ${what} name cannot be empty.`);
  const odd = /[\p{Cc}\u00A0\u2000-\u200B\u2028\u2029\u202F\u3000\uFEFF]/u.exec(name)?.[0];
  if (odd === undefined) return;
  const code = odd.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  throw new Fault(`The ${what} name holds a special space or control character (U+${code}).`, 'Retype it.');
}
