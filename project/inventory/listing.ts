import { didYouMean, InputError } from '../../core/diagnostics.ts';
import type { Value } from '../values.ts';
import { Problems, pastLimit } from './faults.ts';
import { BUILT_IN, type GroupNode } from './graph.ts';
import type { ResolvedHost } from './host.ts';
import type { LoadedInventory } from './index.ts';
import { enclose, member, quote } from './json.ts';

/** A group is drawn under each of its parents, so a small inventory can have a huge tree. */
const MAX_GRAPH_LINES = 1_000_000;

/** Ansible sets these itself, and lists none of them. */
const RESERVED = new Set(
  `ansible_async_path ansible_collection_name ansible_config_file ansible_dependent_role_names ansible_diff_mode
  ansible_facts ansible_forks ansible_inventory_sources ansible_limit ansible_play_batch ansible_play_hosts
  ansible_play_hosts_all ansible_play_role_names ansible_playbook_python ansible_role_name ansible_role_names
  ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version inventory_dir inventory_file inventory_hostname
  inventory_hostname_short groups group_names hostvars playbook_dir play_hosts role_name role_names role_path
  role_uuid`.split(/\s+/),
);

/** A larger listing is worked out twice, to check it and to print it, and is never held whole. */
const MOST_HELD_CHARACTERS = 100_000_000;
const MEMBER_OVERHEAD = 50;

/** What `ansible-inventory --list` prints, in pieces. Every problem is found before the first piece. */
export function* listJson(inventory: LoadedInventory, pattern?: string): Generator<string> {
  // The implicit localhost is not part of the inventory.
  const hosts = inventory
    .select(pattern)
    .filter(({ name }) => inventory.hosts.has(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const printer = new VariablePrinter(inventory, ' '.repeat(16));
  const problems = new Problems();
  let size = 0;
  const held = hosts.map((host) => {
    const members = problems.attempt(() => printer.membersOf(host));
    for (const text of members ?? []) size += text.length + MEMBER_OVERHEAD;
    return size <= MOST_HELD_CHARACTERS ? members : undefined;
  });
  problems.raise();

  let separator = '';
  yield '{\n    "_meta": {\n        "hostvars": {';
  for (const [index, host] of hosts.entries()) {
    const members = held[index] ?? printer.membersOf(host);
    if (members.length === 0) continue;
    yield `${separator}\n            ${quote(host.name)}: ${enclose('{}', members, ' '.repeat(12))}`;
    separator = ',';
  }
  yield `${separator && '\n        '}},\n        "profile": "inventory_legacy"\n    }`;
  const listed = new Set(hosts.map(({ name }) => name));
  for (const group of [...inventory.graph.groups.values()].sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const parts = { children: Array.from(group.children, ({ name }) => name), hosts: ownHosts(group, listed) };
    const body: Value = new Map(Object.entries(parts).filter(([, names]) => names.length > 0));
    if (body.size > 0) yield `,\n    ${member(group.name, body, '    ')}`;
  }
  yield '\n}\n';
}

/** One host's variables, with its `organization`, `site` and `network`. */
export function hostJson(inventory: LoadedInventory, pattern: string): string {
  const [host, ...others] = inventory.select(pattern);
  if (!host || others.length > 0) {
    const message = `"${pattern}" names ${host ? others.length + 1 : 'no'} hosts, and --host takes one.`;
    throw new InputError(message, 'For several, use --list with -l.');
  }
  const places = Array.from(host.places(host.variables()), ([name, { value }]) => member(name, value, '    '));
  return `${enclose('{}', [...new VariablePrinter(inventory, '    ').membersOf(host), ...places].sort(), '')}\n`;
}

/** The tree that `ansible-inventory --graph` draws. */
export function graphLines(inventory: LoadedInventory, top: string, pattern?: string): string[] {
  const { groups } = inventory.graph;
  const start = groups.get(top);
  if (!start) {
    const hint = didYouMean(top, groups.keys());
    throw new InputError({
      kind: 'unknown_group',
      message: `There is no group "${top}".`,
      sources: [],
      ...(hint && { hint }),
    });
  }
  const listed = new Set(inventory.select(pattern).map(({ name }) => name));
  const lines: string[] = [];
  const draw = (group: GroupNode, margin: string): void => {
    if (lines.length > MAX_GRAPH_LINES) {
      throw new InputError(pastLimit('The tree is longer than', MAX_GRAPH_LINES, 'lines').at(BUILT_IN));
    }
    lines.push(`${margin && `${margin}--`}@${group.name}:`);
    for (const child of group.children) draw(child, `${margin}  |`);
    for (const name of ownHosts(group, listed)) lines.push(`${margin}  |--${name}`);
  };
  draw(start, '');
  return lines;
}

function ownHosts(group: GroupNode, listed: ReadonlySet<string>): string[] {
  return group.name === 'all' ? [] : Array.from(group.hosts, ({ name }) => name).filter((name) => listed.has(name));
}

class VariablePrinter {
  /** What each name last printed as. Most variables come from groups, so the next host often has the same one. */
  private readonly last = new Map<string, { value: Value; text: string }>();

  constructor(
    private readonly inventory: LoadedInventory,
    private readonly margin: string,
  ) {}

  membersOf(host: ResolvedHost): string[] {
    const variables = host.resolve();
    host.places(variables);
    for (const [name, extra] of this.inventory.extraVariables) variables.set(name, extra);
    const names = [...variables.keys()].filter((name) => !RESERVED.has(name));
    return names.sort().map((name) => this.textOf(name, variables.get(name)?.value ?? null));
  }

  private textOf(name: string, value: Value): string {
    const last = this.last.get(name);
    if (last?.value === value) return last.text;
    const text = member(name, value, this.margin);
    this.last.set(name, { value, text });
    return text;
  }
}
