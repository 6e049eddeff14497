import { mapValues } from '../../core/collections.ts';
import { compileSystems } from '../../core/compile/index.ts';
import type { SystemDefinition, WrittenSystem } from '../../core/definition.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { System, Systems } from '../../core/system.ts';

// A role may bring its own systems, and revoking it must not need its files. So the ledger and the journal carry
// the definitions of users' systems, where those are plain data. Code is never taken from a host.

/** The definitions to carry for these systems, and for the users' systems that their contracts name. */
export function carriedFor(names: Iterable<string>, systems: Systems): SystemDefinition[] {
  const wanted = new Set(names);
  const carried: SystemDefinition[] = [];
  for (const name of wanted) {
    const system = systems.get(name);
    const definitions = system?.source && system.written.map(forRevoking);
    if (!system || !definitions?.every(isPlainData)) continue;
    carried.push(...definitions);
    for (const { pre, post, definition } of system.actions.values()) {
      const parts = (definition.steps ?? []).map(({ action }) => action.split('.')[0] ?? '');
      for (const other of [...Object.keys({ ...pre, ...post }), ...parts]) wanted.add(other);
    }
  }
  return carried;
}

/** `systems`, and those of the carried ones that it lacks. One that no longer compiles stays missing. */
export async function withCarried(systems: Systems, carried: readonly SystemDefinition[] = []): Promise<Systems> {
  const missing = carried.filter(
    (definition) => !systems.has(definition.implements ?? definition.extends ?? definition.system),
  );
  if (missing.length === 0) return systems;
  const own = [...systems.values()].flatMap(definitionsOf).map((definition) => ({ definition, isChecked: true }));
  const locate = (): { file: string; line: number } => ({ file: "the host's ledger", line: 1 });
  try {
    return new Map([
      ...(await compileSystems([...own, ...missing.map((definition) => ({ definition, locate }))])),
      ...systems,
    ]);
  } catch (error) {
    if (error instanceof InputError) return systems;
    throw error;
  }
}

/** Without the functions that only declaring and showing need, so that more systems in TypeScript are plain data. */
function forRevoking({ normalize: _, queries: __, actions = {}, ...rest }: WrittenSystem): SystemDefinition {
  return { ...rest, actions: mapValues(actions, ({ preview: _, ...action }) => action) };
}

function definitionsOf({ definition, implementations }: System): SystemDefinition[] {
  return [definition, ...implementations.map((implementation) => implementation.definition)];
}

function isPlainData(value: unknown): boolean {
  if (typeof value === 'function') return false;
  return typeof value !== 'object' || value === null || Object.values(value).every(isPlainData);
}
