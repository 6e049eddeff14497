import { entry } from '../../core/collections.ts';
import { Problems } from './faults.ts';
import { type Graph, type GroupNode, type HostNode, type Layer, withAncestors } from './graph.ts';
import type { VarsFolder } from './vars-files.ts';

/** Definitions, with the group that they are for; a host's own have none. */
export interface Level {
  readonly group?: GroupNode;
  readonly layer: Layer;
}

/** What the hosts with the same groups have in common. */
interface Membership {
  /** By depth, then `ansible_group_priority`, then name; without `all`. */
  readonly groups: readonly GroupNode[];
  levels(): readonly Level[];
}

/** Ansible's order of inventory variables. */
export class Precedence {
  private readonly memberships = new Map<string, Membership>();

  constructor(
    private readonly graph: Graph,
    private readonly groupVars: readonly VarsFolder[],
    private readonly hostVars: readonly VarsFolder[],
  ) {}

  membershipOf(host: HostNode): Membership {
    return entry(this.memberships, host.groups.map(({ name }) => name).join('\n'), () => {
      const groups = [...withAncestors(host.groups)]
        .filter((group) => group !== this.graph.all)
        .sort((a, b) => a.depth - b.depth || a.priority - b.priority || (a.name < b.name ? -1 : 1));
      let levels: readonly Level[] | undefined;
      return { groups, levels: () => (levels ??= this.groupLevels(groups)) };
    });
  }

  /** From the lowest precedence to the highest. */
  levelsOf(host: HostNode): Level[] {
    const problems = new Problems();
    const levels = [...(problems.attempt(this.membershipOf(host).levels) ?? [])];
    for (const layer of host.layers) levels.push({ layer });
    for (const folder of this.hostVars) {
      for (const layer of problems.attempt(() => folder.layersOf(host.name)) ?? []) levels.push({ layer });
    }
    problems.raise();
    return levels;
  }

  /** Any `group_vars` file outranks every group's variables in the inventory itself. */
  private groupLevels(groups: readonly GroupNode[]): Level[] {
    const { all } = this.graph;
    const problems = new Problems();
    const levels = [all, ...groups].flatMap((group) => group.layers.map((layer) => ({ group, layer })));
    for (const rank of [[all], groups]) {
      for (const folder of this.groupVars) {
        for (const group of rank) {
          for (const layer of problems.attempt(() => folder.layersOf(group.name)) ?? []) levels.push({ group, layer });
        }
      }
    }
    problems.raise();
    return levels;
  }
}
