import type { Json } from '../core/json.ts';
import type { Target } from '../core/target.ts';
import type { Host } from './inventory/model.ts';
import type { ProjectOptions } from './load.ts';
import { targetOf } from './target.ts';
import type { Workspace } from './workspace.ts';

export { openWorkspace } from './workspace.ts';

/** Text that is certainly no template. */
const PLAIN = /^[^{#]*$/;

/** How to reach the first `count` hosts, before any role or system is read. Faults are left for loading to report. */
export async function targetsAhead(workspace: Workspace, options: ProjectOptions, count: number): Promise<Target[]> {
  if (count === 0 || !(workspace.project || workspace.roleFile)) return [];
  const hosts = workspace.inventory.select(options.limit).slice(0, count);
  const plain = hosts.flatMap((host) => orNone(() => plainTarget(host, workspace, options)));
  if (plain.length === hosts.length) return plain;
  const { renderTarget } = await import('./load.ts');
  return hosts.flatMap((host) => orNone(() => renderTarget(host, workspace, options)));
}

/** Most inventories say it without templates or vaults, and so without the time that their engine takes to load. */
function plainTarget(host: Host, { inventory, secrets }: Workspace, options: ProjectOptions): Target {
  const variable = (name: string): Json | undefined => {
    const found = inventory.extraVariables.get(name) ?? host.variables().get(name);
    if (!found) return undefined;
    const { value, merging } = found;
    const isPlain = typeof value === 'string' ? PLAIN.test(value) : ['number', 'boolean'].includes(typeof value);
    if (isPlain && !merging) return value as Json;
    throw new Error(`${name} must be rendered`);
  };
  return targetOf(host, inventory, variable, options, secrets);
}

function orNone(target: () => Target): Target[] {
  try {
    return [target()];
  } catch {
    return [];
  }
}
