import { mapValues } from '../../core/collections.ts';
import { checkQuery } from '../../core/compile/index.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Check, Declaration } from '../../core/goal.ts';
import { compileQuery } from '../../core/jq/index.ts';
import { isList, isObject, type Json, type JsonObject } from '../../core/json.ts';
import type { Query } from '../../core/query.ts';
import { parseDuration } from '../../core/script.ts';
import type { Systems } from '../../core/system.ts';
import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { checked } from '../checked.ts';
import type { Findings } from '../findings.ts';
import { isDict } from '../values.ts';
import type { Written } from '../written.ts';
import type { ActiveRole } from './model.ts';
import { checkValue } from './parse-goal.ts';
import { faultOfUrl, KINDS, probeOf } from './probes.ts';
import type { Rendering } from './rendering.ts';
import { environmentOf, scriptOf, textOf } from './scripts.ts';

type Schemas = Readonly<Record<string, object>>;

/** A part is judged once it is rendered, so a template is no alternative then. */
const CHECK_SCHEMAS: Schemas = mapValues<object, object>(roleSchema.$defs.check.properties, (schema) =>
  'anyOf' in schema && Array.isArray(schema.anyOf) ? schema.anyOf[0] : schema,
);
const { port, user } = roleSchema.properties.login.properties;
const LOGIN_SCHEMAS: Schemas = { port: port.anyOf[0] ?? port, user };

/** A check that is only a script is given the long form. */
export function parseCheck(name: string, written: Written, findings: Findings): Written {
  const check = isDict(written.value) ? written : written.holding(new Map([['run', written.value]]));
  const before = findings.count;
  checkParts(check, CHECK_SCHEMAS, `the check "${name}"`, findings);
  if (findings.count > before) return check;
  const [kind, second] = Object.keys(KINDS).filter((key) => check.get(key));
  if (!kind || second) {
    const fault = second ? `has both "${kind}" and "${second}"` : 'has no "run", "port" or "http"';
    throw check.error('invalid_value', `The check "${name}" ${fault}.`, undefined, 'key');
  }
  for (const [other, keys] of Object.entries(KINDS)) {
    for (const key of other === kind ? [] : keys) {
      const stray = check.get(key);
      if (stray) findings.add([stray.problem('invalid_value', `"${key}" goes with "${other}".`, undefined, 'key')]);
    }
  }
  return check;
}

export function parseLogin(login: Written, findings: Findings): Written {
  checkParts(login, LOGIN_SCHEMAS, '"login"', findings);
  return login;
}

export function declareCheck(
  name: string,
  written: Written,
  active: ActiveRole,
  rendering: Rendering,
): Check | undefined {
  const parts = renderParts(written, CHECK_SCHEMAS, rendering);
  const { run, env, user, cwd, timeout, within } = parts;
  if (rendering.findings.count > 0 || Object.keys(KINDS).every((kind) => parts[kind] === undefined)) return undefined;
  const program = isList(run) ? { text: 'exec "$@"', args: run.map(textOf) } : { text: String(run) };
  return {
    name,
    script: {
      ...(run === undefined
        ? probeOf(parts)
        : { ...program, env: environmentOf({ ...active.params, ...(isObject(env) && env) }) }),
      ...(typeof user === 'string' && { user }),
      ...(typeof cwd === 'string' && { cwd }),
      ...(typeof timeout === 'number' && { timeout }),
    },
    within: Number(within ?? 0),
    role: active.instance.id,
    source: written.source('key'),
  };
}

export function declareLogin(written: Written, rendering: Rendering): NonNullable<Declaration['login']> {
  const { port, user } = renderParts(written, LOGIN_SCHEMAS, rendering);
  return { ...(typeof port === 'number' && { port }), ...(typeof user === 'string' && { user }) };
}

export function parseInvariant(name: string, written: Written, params: readonly string[], systems: Systems): Query {
  const text = String(checked(written, roleSchema.properties.always.additionalProperties, name));
  const faults = checkQuery(text, { systems, variables: params });
  if (faults.length > 0)
    throw new InputError(faults.map(({ kind, message, hint }) => written.problem(kind, message, hint)));
  return compileQuery(text);
}

function checkParts(written: Written, schemas: Schemas, name: string, findings: Findings): void {
  for (const [key, part] of written.entries(name)) {
    if (!Object.hasOwn(schemas, key)) findings.add([part.unknownKey(key, Object.keys(schemas), name)]);
    else if (key === 'run' && typeof part.value === 'string') findings.attempt(() => partOf(key, part, schemas));
    else checkValue(part, findings, () => partOf(key, part, schemas));
  }
}

function renderParts(written: Written, schemas: Schemas, rendering: Rendering): JsonObject {
  const parts = Object.keys(schemas).flatMap((key) => {
    const part = written.get(key);
    if (!part) return [];
    const value = rendering.findings.attempt(() => {
      const final = key === 'run' ? scriptOf(part, rendering) : rendering.render(part);
      return final && partOf(key, final, schemas);
    });
    return value === undefined ? [] : [[key, value]];
  });
  return Object.fromEntries(parts);
}

function partOf(key: string, written: Written, schemas: Schemas): Json {
  const value = checked(written, schemas[key] ?? {}, key);
  const fault = key === 'http' && faultOfUrl(String(value));
  if (fault) throw new InputError(written.problem('invalid_value', `"http" ${fault}.`));
  if (key !== 'timeout' && key !== 'within') return value;
  const seconds = parseDuration(value);
  if (seconds !== undefined) return seconds;
  const hint = 'Write a number of seconds, or a time such as 500ms, 10s, 5m or 1h.';
  throw new InputError(written.problem('invalid_value', `"${key}" is not a length of time.`, hint));
}
