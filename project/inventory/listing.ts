import { entry } from '../../core/collections.ts';
import { didYouMean, InputError } from '../../core/diagnostics.ts';
import type { Value } from '../values.ts';
import { Problems, pastLimit } from './faults.ts';
import { BUILT_IN, type GroupNode } from './graph.ts';
import type { ResolvedHost } from './host.ts';
import type { LoadedInventory } from './index.ts';
import { enclose, member, quote } from './json.ts';
import type { Variable } from './model.ts';

/** A group is drawn under each of its parents, so a small inventory can have a huge tree. */
export const MAX_GRAPH_LINES = 1_000_000;

/** Ansible sets these itself, and lists none of them. */
const RESERVED = new Set(
  `ansible_async_path ansible_collection_name ansible_config_file ansible_dependent_role_names ansible_diff_mode
  ansible_facts ansible_forks ansible_inventory_sources ansible_limit ansible_play_batch ansible_play_hosts
  ansible_play_hosts_all ansible_play_role_names ansible_playbook_python ansible_role_name ansible_role_names
  ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version inventory_dir inventory_file inventory_hostname
  inventory_hostname_short groups group_names hostvars playbook_dir play_hosts role_name role_names role_path
  role_uuid`.split(/\s+/),
);

/** What `ansible-inventory --list` prints, in pieces. Every problem is found before the first piece. */
export function* listJson(inventory: LoadedInventory, pattern?: string): Generator<string> {
  const hosts = inventory.select(pattern);
  const texts = new Map<Variable, string>();
  const problems = new Problems();
  const rows = hosts.map((host) => ({
    name: host.name,
    members: problems.attempt(() => membersOf(host, inventory, ' '.repeat(16), texts)) ?? [],
  }));
  problems.raise();

  let separator = '';
  yield '{\n    "_meta": {\n        "hostvars": {';
  for (const { name, members } of rows.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (members.length === 0) continue;
    yield `${separator}\n            ${quote(name)}: ${enclose('{}', members, ' '.repeat(12))}`;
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
    throw new InputError({ kind: 'usage', message, sources: [], hint: 'For several, use --list with -l.' });
  }
  const places = Array.from(host.places(host.variables()), ([name, { value }]) => member(name, value, '    '));
  return `${enclose('{}', [...membersOf(host, inventory, '    ', new Map()), ...places].sort(), '')}\n`;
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

/** Most variables come from groups, so `texts` keeps what each one prints as. */
function membersOf(
  host: ResolvedHost,
  inventory: LoadedInventory,
  margin: string,
  texts: Map<Variable, string>,
): string[] {
  const variables = host.resolve();
  host.places(variables);
  for (const [name, extra] of inventory.extraVariables) variables.set(name, extra);
  const members: string[] = [];
  for (const [name, variable] of variables) {
    if (!RESERVED.has(name)) members.push(entry(texts, variable, () => member(name, variable.value, margin)));
  }
  return members.sort();
}
