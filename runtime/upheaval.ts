import type { Action, Systems } from '../core/system.ts';

const namedBy = ({ definition }: Action): readonly string[] => definition.disturbs ?? [];

/**
 * What a system's actions disturb, for ordering it among others. One that others disturb whole, as packages do
 * services, is not on a level with them for disturbing a single key, such as the link that masks a service.
 */
export function upheavalOf(name: string, systems: Systems): string[] {
  const disturbing = [...(systems.get(name)?.actions.values() ?? [])].filter(({ disturbs }) => disturbs.length > 0);
  const isNarrow = disturbing.every((action) => namedBy(action).every((text) => text.includes(':')));
  const isDisturbedWhole = (): boolean =>
    [...systems.values()].some(({ definition: { actions = {} } }) =>
      Object.values(actions).some(({ disturbs }) => disturbs?.includes(name)),
    );
  return disturbing.length > 0 && isNarrow && isDisturbedWhole() ? [] : disturbing.flatMap(({ disturbs }) => disturbs);
}
