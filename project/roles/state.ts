import { filterEntries } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import { type Declared, isGoalError } from '../../core/definition.ts';
import { InputError, messageOf } from '../../core/diagnostics.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import type { Field, System } from '../../core/system.ts';
import { Findings } from '../findings.ts';
import type { Written } from '../written.ts';
import { filledBy, renderField, twoContents } from './fields.ts';
import type { FieldSpec, StateSpec } from './model.ts';
import type { Reader } from './parse-goal.ts';
import type { Rendering } from './rendering.ts';
import { environmentOf } from './scripts.ts';

/** A resource's declared fields and inputs on one host, and where each was written. */
export interface State {
  readonly fields: Fields;
  readonly places: ReadonlyMap<string, FieldSpec>;
  readonly secret: ReadonlySet<string>;
  readonly written: Written;
}

/** What a whole goal, or a whole `on_revoke`, that is one template turns out to be. Undefined for `omit`. */
export function resolveTemplate<T extends StateSpec | 'keep'>(
  written: Written,
  directory: string,
  rendering: Rendering,
  parse: (written: Written, reader: Reader) => T,
): T | undefined {
  const { context } = rendering;
  const final = rendering.capture(written);
  if (final === undefined) return undefined;
  const findings = new Findings();
  const state = parse(written.holding(final), { context, directory, findings });
  findings.refuse();
  const fields: readonly FieldSpec[] = state === 'keep' || state.template ? [] : state.fields;
  const script = fields.find(({ field, written }) => field.script && !Array.isArray(written.value));
  if (!script) return state;
  const message = `Scripts are never rendered, so "${script.field.name}" cannot come from a variable.`;
  throw written.error('template_in_script', message, 'Write the script in the role, and pass values through env.');
}

/** The fields that can be rendered; the failures of the others are noted in `rendering`. */
export function renderState(spec: StateSpec, directory: string, rendering: Rendering): State {
  const fields: Record<string, Json> = { exists: true };
  const places = new Map<string, FieldSpec>();
  const secret = new Set<string>();
  for (const given of spec.template ? [] : spec.fields) {
    const before = rendering.secretCount;
    const value =
      given.fixed !== undefined ? given.fixed : rendering.attempt(() => renderField(given, directory, rendering));
    if (value === undefined) continue;
    const name = filledBy(given.field);
    const first = places.get(name);
    if (first) rendering.findings.add([twoContents(first.field, given)]);
    fields[name] = value;
    places.set(name, given);
    if (given.field.secret || rendering.secretCount > before) secret.add(name);
  }
  return { fields, places, secret, written: spec.written };
}

/** On a system that runs users' scripts, the role's params lie under the goal's own `env`. */
export function withParams(system: System, fields: Fields, params: Fields): Fields {
  const env = system.fields.get('env');
  if (!env?.input || !elementsOf(env.schema.type).includes('object') || Object.keys(params).length === 0) return fields;
  if (![...system.fields.values()].some(({ script }) => script)) return fields;
  return { ...fields, env: { ...environmentOf(params), ...(isObject(fields.env) && fields.env) } };
}

/** The goal in its system's canonical form. */
export function normalized(system: System, key: string, state: State): Declared {
  const lacking = elementsOf(system.definition.state?.required).find(
    (name) => system.fields.get(String(name))?.input && !Object.hasOwn(state.fields, String(name)),
  );
  if (lacking) throw state.written.error('invalid_goal', `${system.name}:${key} lacks "${lacking}".`, undefined, 'key');
  const declared = applyNormalize(system, { key, fields: state.fields }, state);
  const fields =
    'exists' in declared.fields ? declared.fields : { exists: state.fields.exists ?? true, ...declared.fields };
  const kept =
    fields.exists === false &&
    Object.keys(fields).find((name) => name !== 'exists' && isState(system.fields.get(name)));
  if (kept) {
    const message = `${system.name}:${key} is declared absent, so it cannot have "${kept}".`;
    throw (state.places.get(kept)?.written ?? state.written).error(
      'invalid_goal',
      message,
      'Remove one of the two.',
      'key',
    );
  }
  return { key: declared.key, fields };
}

function applyNormalize(system: System, goal: Declared, state: State): Declared {
  try {
    return system.definition.normalize?.(goal) ?? goal;
  } catch (error) {
    if (error instanceof InputError) {
      const goal = state.written.source('key');
      throw new InputError(error.problems.map((problem) => ({ ...problem, sources: [...problem.sources, goal] })));
    }
    if (!isGoalError(error)) {
      const message = `The system ${system.name} failed on this goal: ${messageOf(error)}`;
      throw new InputError({
        kind: 'invalid_system',
        message,
        sources: [state.written.source('key'), ...(system.source ? [system.source] : [])],
      });
    }
    const { at } = error;
    const place = state.places.get(String(at.field))?.written;
    const hint = typeof at.hint === 'string' ? at.hint : undefined;
    throw (place ?? state.written).error('invalid_goal', messageOf(error), hint, place ? 'value' : 'key');
  }
}

export function isState(field: Field | undefined): boolean {
  return !field?.input && !field?.watch;
}

export function splitInputs(system: System, all: Fields): { fields: Fields; inputs: Fields } {
  const isInput = (name: string): boolean => system.fields.get(name)?.input ?? false;
  if (!Object.keys(all).some(isInput)) return { fields: all, inputs: {} };
  return { fields: filterEntries(all, (name) => !isInput(name)), inputs: filterEntries(all, isInput) };
}
