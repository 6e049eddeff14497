import type { SystemDefinition } from '../definition.ts';
import { isObject } from '../json.ts';
import { type Path, validate } from '../schema/index.ts';
import { Unknown } from '../state.ts';
import { fieldsOf, holdsDigest } from './fields.ts';

/** What a function of a system must return. No message quotes a value: it may be secret. */
export interface Expectation {
  readonly what: string;
  /** What it returned in place of that, as a noun. */
  readonly faultOf: (result: unknown) => string | undefined;
  /** It may throw `GoalError`. */
  readonly refuses?: boolean;
}

const TEXT = { type: 'string' };
const SCRIPT = {
  type: 'object',
  additionalProperties: false,
  required: ['text'],
  properties: {
    text: TEXT,
    args: { type: 'array', items: TEXT },
    env: { type: 'object', propertyNames: { pattern: '^[A-Za-z_]\\w*$' }, additionalProperties: TEXT },
    files: { type: 'object' },
    user: TEXT,
    cwd: TEXT,
    timeout: { type: 'number', minimum: 0 },
    concurrent: { type: 'boolean' },
  },
};

export const EXPECTED = {
  script: { what: 'a script', faultOf: scriptFault },
  sightings: { what: '[key, fields] pairs', faultOf: sightingsFault },
  value: { what: 'a JSON value', faultOf: dataFault },
  fields: {
    what: 'a map of fields',
    faultOf: (result) => (isObject(result) ? dataFault(result) : describeValue(result)),
  },
  parts: {
    what: 'goals, as {state: {SYSTEM: {KEY: ...}}}',
    faultOf: (result) => {
      if (!isObject(result)) return describeValue(result);
      const stray = Object.keys(result).find((key) => key !== 'state' && key !== 'checks');
      return stray === undefined ? dataFault(result) : `a map with "${stray}"`;
    },
    refuses: true,
  },
  flag: {
    what: 'true or false',
    faultOf: (result) => (typeof (result ?? false) === 'boolean' ? undefined : describeValue(result)),
  },
  texts: {
    what: 'the texts {before, after}',
    faultOf: (result) =>
      isObject(result) && typeof result.before === 'string' && typeof result.after === 'string'
        ? undefined
        : describeValue(result),
  },
  goal: (definition: SystemDefinition): Expectation => ({
    what: 'a goal, {key, fields}',
    faultOf: goalTest(definition),
    refuses: true,
  }),
} satisfies Record<string, Expectation | ((definition: SystemDefinition) => Expectation)>;

export function describeValue(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (value === null || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (value instanceof Promise) return 'a promise: it cannot be async';
  if (Array.isArray(value)) return 'a list';
  if (typeof value !== 'object') return `a ${typeof value}`;
  return isPlain(value) ? 'a map' : `an instance of ${value.constructor?.name}`;
}

/** The first part of `value` that JSON cannot hold, other than those that `allows`. */
export function firstNonData(
  value: unknown,
  allows: (value: unknown) => boolean = () => false,
  ancestors: readonly unknown[] = [],
): { path: Path; what: string } | undefined {
  const isScalar = value === null || ['string', 'boolean', 'undefined'].includes(typeof value);
  if (isScalar || Number.isFinite(value) || allows(value)) return undefined;
  if (typeof value !== 'object' || !(Array.isArray(value) || isPlain(value))) {
    return { path: [], what: describeValue(value) };
  }
  if (ancestors.includes(value)) return { path: [], what: 'a value that holds itself' };
  const trail = [...ancestors, value];
  for (const [key, part] of Object.entries(value)) {
    const found = firstNonData(part, allows, trail);
    if (found) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}

function isPlain(value: object): boolean {
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

function dataFault(result: unknown): string | undefined {
  const found = firstNonData(result);
  return found && (found.path.length > 0 ? `${found.what} at ${found.path.join('.')}` : found.what);
}

function scriptFault(result: unknown): string | undefined {
  if (typeof result === 'string') return result.includes('\0') ? 'text with a NUL character' : undefined;
  if (!isObject(result)) return describeValue(result);
  const given = Object.fromEntries(Object.entries(result).filter(([, value]) => value !== undefined));
  const [issue] = validate(SCRIPT, given);
  if (issue) return issue.path.length > 0 ? `one with a wrong "${issue.path.join('.')}"` : 'a map without "text"';
  const isBytes = (file: unknown): boolean => typeof file === 'string' || file instanceof Uint8Array;
  return Object.values(result.files ?? {}).every(isBytes) ? undefined : 'one whose "files" are not texts or bytes';
}

function sightingsFault(result: unknown): string | undefined {
  if (!Array.isArray(result)) return describeValue(result);
  for (const pair of result) {
    if (!Array.isArray(pair)) return `${describeValue(pair)} among them`;
    if (typeof pair[0] !== 'string') return `${describeValue(pair[0])} as a key`;
    if (!(pair[1] instanceof Unknown || isObject(pair[1]))) return `${describeValue(pair[1])} as the fields`;
  }
  return undefined;
}

function goalTest(definition: SystemDefinition): Expectation['faultOf'] {
  // An implementation has no fields of its own to hold the goal against.
  const known = definition.implements === undefined ? fieldsOf(definition) : undefined;
  return (result) => {
    if (!isObject(result)) return describeValue(result);
    const { key, fields } = result;
    if (typeof key !== 'string' || key === '') return `${key === '' ? 'empty text' : describeValue(key)} as the key`;
    if (!isObject(fields)) return `${describeValue(fields)} as the fields`;
    const strange = dataFault(fields);
    if (strange) return strange;
    for (const [name, value] of Object.entries(fields)) {
      if (value === undefined) return `nothing as "${name}"`;
      const field = known?.get(name);
      if (known && !field) return `the unknown field "${name}"`;
      const isCondition = value === null || (isObject(value) && Object.keys(value).some((key) => key.startsWith('$')));
      if (field && !isCondition && !holdsDigest(field) && validate(field.schema, value).length > 0) {
        return `a "${name}" that its schema does not allow`;
      }
    }
    return undefined;
  };
}
