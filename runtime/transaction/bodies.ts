import { filterEntries, mapValues } from '../../core/collections.ts';
import { SystemFault } from '../../core/compile/index.ts';
import type { Body, Call } from '../../core/definition.ts';
import { formatSource, messageOf } from '../../core/diagnostics.ts';
import { equal, type Json } from '../../core/json.ts';
import type { Invocation } from '../../core/plan.ts';
import { parseDuration, type Script } from '../../core/script.ts';
import { ABSENT, type Fields, type Resource, Unknown } from '../../core/state.ts';
import { type Action, type Systems, settingVariables } from '../../core/system.ts';
import { RunFailure } from '../failure.ts';
import type { HostState } from '../observe/state.ts';
import { isVariableName } from '../shell/scripts.ts';
import { Session } from '../shell/session.ts';

const DEFAULT_TIME_LIMIT = 3600;

export function callOf(invocation: Invocation, state: HostState, before?: Resource): Call {
  const { args, derived, subject } = invocation;
  const seen = state.get(subject.system, subject.key);
  return {
    args: { ...args, ...derived },
    before: before ?? state.resource(subject) ?? ABSENT,
    detail: state.detail(subject),
    ...(seen instanceof Unknown && { obstacle: seen.reason }),
    settings: invocation.action.settings,
  };
}

/** The script of one of an action's bodies, for one step or for a batch, with its variables. */
export function scriptOf(action: Action, body: Body, calls: readonly Call[], keys: readonly string[]): Script {
  const [first, ...others] = calls as [Call, ...Call[]];
  const { batch, user, cwd, timeout } = action.definition;
  const shared = filterEntries(first.args, (name, value) => others.every((other) => equal(other.args[name], value)));
  const before = batch
    ? {}
    : Object.fromEntries(Object.entries(first.before).map(([field, value]) => [`before_${field}`, value]));
  const given = typeof body === 'string' ? body : guarded(action, () => body(first, ...others));
  const script = typeof given === 'string' ? { text: given } : given;
  const bound = (setting: string | undefined): string | undefined => {
    const value = setting?.startsWith('$') ? first.args[setting.slice(1)] : setting;
    return value === undefined || value === null ? undefined : String(value);
  };
  return {
    text: script.text,
    args: script.args ?? (batch ? keys : []),
    env: { ...settingVariables(action.settings), ...variablesOf({ ...before, ...shared }), ...script.env },
    files: script.files,
    perform: script.perform,
    user: script.user ?? bound(user),
    cwd: script.cwd ?? bound(cwd),
    timeout: script.timeout ?? parseDuration(timeout),
  };
}

export function timeLimitOf(script: Pick<Script, 'timeout'>): number {
  return Math.max(1, Math.ceil(script.timeout ?? DEFAULT_TIME_LIMIT));
}

/** Linux refuses to start any program whose environment holds a value over 128 KiB. */
const LONGEST_VARIABLE = 100_000;

function variablesOf(fields: Fields): Record<string, string> {
  const text = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const variables = mapValues(
    filterEntries(fields, (name, value) => value !== null && isVariableName(name)),
    text,
  );
  return filterEntries(variables, (_, value) => Buffer.byteLength(value) <= LONGEST_VARIABLE);
}

/** A fault in a system's own code fails the step, and never the engine. */
export function guarded<T>(action: Action, work: () => T): T {
  // Many calls in a row may take long, and the host must not take that for silence.
  Session.pulse();
  try {
    return work();
  } catch (error) {
    if (error instanceof SystemFault) throw new RunFailure(error.problems);
    if (error instanceof RunFailure) throw error;
    const place = action.source ? ` (${formatSource(action.source)})` : '';
    const sources = action.source ? [action.source] : [];
    throw new RunFailure([
      { kind: 'step_failed', message: `${action.id}${place} failed: ${messageOf(error)}`, sources },
    ]);
  }
}

/** The parameters that `post` gives to content fields, each with its field. */
export function contentParams(action: Action, systems: Systems): [param: string, field: string][] {
  return Object.entries(action.post).flatMap(([system, keys]) =>
    Object.values(keys).flatMap((fields) =>
      Object.entries(fields).flatMap(([field, value]): [string, string][] => {
        const isContent = systems.get(system)?.fields.get(field)?.content;
        return isContent && typeof value === 'string' && value.startsWith('$') ? [[value.slice(1), field]] : [];
      }),
    ),
  );
}
