import { SystemFault, stateSchema } from '../../core/compile/index.ts';
import type { Observed, ObserveRequest } from '../../core/definition.ts';
import { formatSource, messageOf } from '../../core/diagnostics.ts';
import { isObject, type Json } from '../../core/json.ts';
import { validate } from '../../core/schema/index.ts';
import type { Script } from '../../core/script.ts';
import { ABSENT, type Resource, Unknown } from '../../core/state.ts';
import { type System, settingVariables } from '../../core/system.ts';
import { lastLines } from '../failure.ts';
import type { Section } from '../shell/sections.ts';

export interface Sighting {
  readonly resource: Resource | Unknown;
  readonly detail?: unknown;
}

export interface Reply {
  readonly output: Buffer;
  readonly errors: string;
  readonly status: string;
}

/** Unknown by the observer's own fault, and not because it refuses the key. */
export class Misobserved extends Unknown {
  constructor(
    reason: string,
    /** It ended well, but what it said is not of the form that its schema gives. */
    readonly breaksSchema = false,
    readonly field?: string,
  ) {
    super(reason);
  }
}

const ENDINGS: Readonly<Record<string, string>> = { thrown: 'failed', late: 'did not end within its time limit' };

/** The script that observes the keys of a request. */
export function observerScript(system: System, request: ObserveRequest): Script {
  const script = ownScript(system, request);
  return { ...script, env: { ...settingVariables(system.settings), ...script.env } };
}

function ownScript(system: System, request: ObserveRequest): Script {
  const { observe = '' } = system.definition;
  if (typeof observe !== 'string') {
    const script = observe.script(request);
    return typeof script === 'string' ? { text: script, args: request.keys } : { args: request.keys, ...script };
  }
  const hasInputs = [...system.fields.values()].some((field) => field.input);
  const inputs = (): string =>
    JSON.stringify(Object.fromEntries(request.keys.map((key) => [key, request.inputs(key)])));
  return { text: observe, args: request.all ? [] : request.keys, env: hasInputs ? { ORDAIN_INPUTS: inputs() } : {} };
}

export function replyIn(sections: readonly Section[], system: string): Reply {
  const [output, errors] = ['out', 'err'].map((tag) => sections.find((s) => s.tag === tag && s.words[0] === system));
  return { output: output?.data ?? Buffer.alloc(0), errors: `${errors?.data ?? ''}`, status: errors?.words[1] ?? '?' };
}

/** What a reply says of each key; or, where it says nothing that can be trusted, why. */
export function readReply(system: System, request: ObserveRequest, reply: Reply): Map<string, Sighting> | Unknown {
  if (reply.status !== '0') {
    const said = lastLines(reply.errors).slice(-3).join('; ');
    return new Misobserved(
      `${observerOf(system)} ${ENDINGS[reply.status] ?? `exited with status ${reply.status}`}${said && `: ${said}`}`,
    );
  }
  try {
    const { observe } = system.definition;
    const found = typeof observe === 'object' ? observe.parse(reply.output, request) : parseJson(reply.output);
    const sightings = new Map<string, Sighting>();
    for (const [key, observed] of found) sightings.set(key, sightingOf(system, observed));
    return sightings;
  } catch (error) {
    return (
      faultOfObserver(error) ??
      new Misobserved(`what ${observerOf(system)} printed cannot be read: ${messageOf(error)}`, true)
    );
  }
}

/** It names its own place. */
export function faultOfObserver(error: unknown): Unknown | undefined {
  const [problem] = error instanceof SystemFault ? error.problems : [];
  const places = problem?.sources.map((source) => ` (${formatSource(source)})`).join('');
  return (
    problem &&
    new Misobserved(
      [`${problem.message.replace(/^In /, 'in ').replace(/\.$/, '')}${places}`, ...(problem.details ?? [])].join('\n'),
    )
  );
}

export function observerOf({ name, source: own, implementation, implementations }: System): string {
  const chosen = implementations.find((each) => each.name === implementation);
  const source = chosen?.definition.observe && !name.includes('.') ? chosen.source : own;
  return `the observer of ${name}${source ? ` (${source.file})` : ''}`;
}

function parseJson(output: Buffer): [string, Observed][] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(output.toString());
  } catch {
    // The parser's own message would quote the output, which may be secret.
    throw new Error(output.length === 0 ? 'it is empty, where {} would mean that nothing exists' : 'it is not JSON');
  }
  if (!isObject(parsed)) throw new Error('it must be one JSON object, of the form {key: state}');
  return Object.entries(parsed).map(([key, state]) => {
    if (state !== null && !isObject(state)) throw new Error(`the state of ${JSON.stringify(key)} is not an object`);
    return [key, state ?? ABSENT];
  });
}

function sightingOf(system: System, observed: Observed | Unknown): Sighting {
  if (observed instanceof Unknown) return { resource: observed };
  const detail = observed.$detail;
  if (observed.exists === false) return { resource: ABSENT, detail };
  const fields: Record<string, Json> = { exists: true };
  for (const name of Object.keys(observed)) {
    const value = observed[name];
    if (name !== '$detail' && value !== undefined && value !== null) fields[name] = value as Json;
  }
  const [issue] = validate(stateSchema(system), fields);
  if (!issue) return { resource: Object.freeze(fields) as Resource, detail };
  const place = issue.path.length > 0 ? ` at ${issue.path.join('.')}` : '';
  const reason = `${observerOf(system)} broke its schema${place}: ${issue.message}`;
  return { resource: new Misobserved(reason, true, issue.path[0]?.toString()) };
}
