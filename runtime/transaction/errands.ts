import { filterEntries } from '../../core/collections.ts';
import type { Call } from '../../core/definition.ts';
import { messageOf } from '../../core/diagnostics.ts';
import type { Invocation } from '../../core/plan.ts';
import type { Resource } from '../../core/state.ts';
import type { Systems } from '../../core/system.ts';
import type { HostState } from '../observe/state.ts';
import { perform, runsOnController } from '../perform.ts';
import { callOf, scriptOf, timeLimitOf } from './bodies.ts';

/** A body that the controller runs. It is data, so the host's journal can hold it for any later controller. */
export interface Errand {
  readonly system: string;
  readonly action: string;
  readonly body: 'run' | 'undo';
  readonly call: Omit<Call, 'settings'>;
}

/** Undefined for an action that runs on the host. */
export function errandOf(
  invocation: Invocation,
  body: Errand['body'],
  state: HostState,
  before?: Resource,
): Errand | undefined {
  const { system, name } = invocation.action;
  if (!runsOnController(state.systems.get(system))) return undefined;
  const { settings: _, ...call } = callOf(invocation, state, before);
  return { system, action: name, body, call };
}

/** Its status, as a step on a host has one, and what it said. */
export async function runErrand(errand: Errand, systems: Systems): Promise<{ status: string; said: string }> {
  const system = systems.get(errand.system);
  const action = runsOnController(system) ? system?.actions.get(errand.action) : undefined;
  const body = action?.definition[errand.body];
  if (!action || body === undefined)
    return { status: 'thrown', said: `It needs ${errand.system}.${errand.action}, which is not defined here.` };
  try {
    // The journal is the host's word, and must not set just any variable here.
    const isOwn = (name: string): boolean => action.params.has(name) || name in (action.definition.let ?? {});
    const args = filterEntries(errand.call.args, isOwn);
    const script = scriptOf(action, body, [{ ...errand.call, args, settings: action.settings }], []);
    const { status, output, errors } = await perform(script, timeLimitOf(script));
    return { status, said: script.perform ? errors : `${output}${errors}` };
  } catch (error) {
    return { status: 'thrown', said: messageOf(error) };
  }
}
