import { mapValues } from '../../core/collections.ts';
import { compileSystems, type SystemInput } from '../../core/compile/index.ts';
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
    if (system && !system.source) carried.push(...usersImplementations(system));
    const definitions = system?.source && system.written.map(forRevoking);
    if (!system || !definitions?.every(isPlainData) || definitions.some(isForController)) continue;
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
  const missing = carried.filter((definition) => !isForController(definition) && isLacking(systems, definition));
  if (missing.length === 0) return systems;
  const own = [...systems.values()].flatMap(inputsOf);
  const locate = (): { file: string; line: number } => ({ file: "the host's ledger", line: 1 });
  try {
    const compiled = await compileSystems([...own, ...missing.map((definition) => ({ definition, locate }))]);
    const gaining = new Set(missing.map((definition) => definition.implements));
    return new Map([...compiled, ...[...systems].filter(([name]) => !gaining.has(name))]);
  } catch (error) {
    if (error instanceof InputError) return systems;
    throw error;
  }
}

/** Without the functions that only declaring and showing need, so that more systems in TypeScript are plain data. */
function forRevoking(written: WrittenSystem): SystemDefinition {
  const { normalize: _, queries: __, inImage: ___, actions = {}, ...rest } = written;
  return { ...rest, actions: mapValues(actions, ({ preview: _, ...action }) => action) };
}

/** Its scripts would run here. */
function isForController({ runs_on }: SystemDefinition): boolean {
  return runs_on === 'controller';
}

/** Of a built-in system. Each is there for what it has made, and the facts never choose it. */
function usersImplementations({ implementations }: System): SystemDefinition[] {
  return implementations
    .flatMap(({ source, definition }) => (source ? [forRevoking(definition)] : []))
    .filter((definition) => isPlainData(definition) && !isForController(definition))
    .map((definition) => (definition.follows === undefined ? { ...definition, platform: 'false' } : definition));
}

function isLacking(systems: Systems, definition: SystemDefinition): boolean {
  const system = systems.get(definition.implements ?? definition.extends ?? definition.system);
  if (!system || system.source || definition.implements === undefined) return !system;
  return !system.implementations.some(({ name }) => name === definition.system);
}

function inputsOf({ definition, implementations }: System): SystemInput[] {
  const inputs = implementations.map(({ definition: own, source }) => ({
    definition: own,
    locate: source && (() => source),
  }));
  return [{ definition }, ...inputs].map((input) => ({ ...input, isChecked: true }));
}

function isPlainData(value: unknown): boolean {
  if (typeof value === 'function') return false;
  return typeof value !== 'object' || value === null || Object.values(value).every(isPlainData);
}
