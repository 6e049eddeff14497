import { devNull } from 'node:os';
import { dirname, resolve } from 'node:path';
import { entry } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import { isFolder } from '../paths.ts';
import type { Vault } from '../vault/index.ts';
import { type AnsibleConfig, expandPath } from './config.ts';
import { readExtraVars } from './extra-vars.ts';
import { BUILT_IN, Graph, type HostNode, hostsOf, type Layer } from './graph.ts';
import { ResolvedHost } from './host.ts';
import type { Inventory, Variable } from './model.ts';
import { selectHosts } from './patterns.ts';
import { Precedence } from './precedence.ts';
import { isHostList, readSources } from './sources.ts';
import { applyTags } from './tags.ts';
import { VarsFolder } from './vars-files.ts';

export { type AnsibleConfig, readAnsibleConfig } from './config.ts';

export interface InventoryOptions {
  /** Files, folders, scripts and lists of hosts. With none, those of `config`; with none there, this machine. */
  readonly sources: readonly string[];
  /** The project's folder. Its `group_vars` and `host_vars` outrank those beside the inventory. */
  readonly root: string;
  readonly extraVars: readonly string[];
  readonly vault: Vault;
  readonly config: AnsibleConfig;
  /** What relative paths start from, if not the process's folder. */
  readonly cwd?: string | undefined;
  /** Pass over the sources that are programs. */
  readonly withoutScripts?: boolean;
}

const LOCAL_NAMES = ['localhost', '127.0.0.1', '::1'];
const LOCAL: Layer = [{ name: 'ansible_connection', value: 'local', source: BUILT_IN }];

export function loadInventory(options: InventoryOptions): LoadedInventory {
  return new LoadedInventory(options);
}

/** This machine alone, with no variables. It reads no file. */
export function emptyInventory({ vault, config }: Pick<InventoryOptions, 'vault' | 'config'>): LoadedInventory {
  return new LoadedInventory({
    sources: [],
    root: devNull,
    extraVars: [],
    vault,
    config: { ...config, inventory: [] },
  });
}

export class LoadedInventory implements Inventory {
  readonly graph = new Graph();
  readonly hosts = new Map<string, ResolvedHost>();
  readonly extraVariables = new Map<string, Variable>();
  /** Every definition that `-e` gives, in order. */
  readonly extraDefinitions: Layer;
  readonly implicit: boolean;
  readonly config: AnsibleConfig;
  readonly warnings: readonly Problem[];
  readonly varsFolders: { readonly [Kind in 'group' | 'host']: readonly VarsFolder[] };
  private readonly cwd: string | undefined;
  private readonly precedence: Precedence;
  private readonly resolved = new Map<HostNode, ResolvedHost>();
  private members: Map<string, readonly string[]> | undefined;
  private local: HostNode | undefined;

  constructor({ sources: given, root, extraVars, vault, config, cwd, withoutScripts }: InventoryOptions) {
    const { graph } = this;
    this.cwd = cwd;
    this.config = config;
    const sources = (given.length > 0 ? given : config.inventory).map((source) => {
      const path = this.locateFile(expandPath(source));
      return source.includes(',') && isHostList(path) ? source : path;
    });
    this.implicit = sources.length === 0;
    if (this.implicit) graph.addHost('localhost', graph.ungrouped).layers.push(LOCAL);
    this.warnings = readSources(sources, graph, vault, config, withoutScripts);

    const beside = sources
      .filter((source) => !isHostList(source))
      .map((path) => (isFolder(path) ? path : dirname(path)));
    const hostVars = VarsFolder.allIn([...beside, root], 'host_vars', vault);
    applyTags(graph, hostVars);
    graph.reconcile();
    const groupVars = VarsFolder.allIn([...beside, root], 'group_vars', vault);
    this.varsFolders = { group: groupVars, host: hostVars };
    this.precedence = new Precedence(graph, groupVars, hostVars);
    for (const node of hostsOf(graph.all)) this.hosts.set(node.name, this.resolve(node));

    this.extraDefinitions = readExtraVars(extraVars, vault, (path) => this.locateFile(path));
    for (const definition of this.extraDefinitions) this.extraVariables.set(definition.name, definition);
  }

  host(name: string): ResolvedHost | undefined {
    const node = this.graph.hosts.get(name) ?? this.localhost(name);
    return node && this.resolve(node);
  }

  groups(): ReadonlyMap<string, readonly string[]> {
    this.members ??= new Map(
      Array.from(this.graph.groups, ([name, group]) => [name, hostsOf(group).map((host) => host.name)]),
    );
    return this.members;
  }

  select(pattern?: string): ResolvedHost[] {
    if (pattern === undefined) return [...this.hosts.values()];
    const nodes = selectHosts(pattern, {
      graph: this.graph,
      localhost: (name) => this.localhost(name),
      locateFile: (path) => this.locateFile(path),
    });
    return nodes.map((node) => this.resolve(node));
  }

  /** The inventory's first host with one of this machine's names; else one that is in no group, not even `all`. */
  private localhost(name: string): HostNode | undefined {
    if (!LOCAL_NAMES.includes(name)) return undefined;
    this.local ??= [...this.graph.hosts.values()].find((host) => LOCAL_NAMES.includes(host.name));
    this.local ??= { name, file: undefined, groups: [], layers: [LOCAL] };
    return this.local;
  }

  private resolve(node: HostNode): ResolvedHost {
    return entry(this.resolved, node, () => new ResolvedHost(node, this.precedence, this.config.mergeMaps));
  }

  /** A path stays as it was typed where it can, because messages show it. */
  private locateFile(path: string): string {
    return path === '' || this.cwd === undefined || this.cwd === process.cwd() ? path : resolve(this.cwd, path);
  }
}
