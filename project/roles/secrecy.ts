import { mapValues } from '../../core/collections.ts';
import type { Schema } from '../../core/definition.ts';
import type { Source } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Secrets } from '../../core/secrets.ts';
import { withoutSecrets } from '../findings.ts';
import { withoutTags } from '../jinja/syntax/index.ts';
import { isDict, isValueList, type Scalar, toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { isLiteral, LONE_VARIABLE, sealed } from './rendering.ts';

/** For a value in a secret's place, before anything can quote it: hides its lines, and marks what is literal. */
export function concealSecret(written: Written, secrets: Secrets): void {
  for (const leaf of written.leaves()) {
    const { value } = leaf;
    if (typeof value === 'string' && LONE_VARIABLE.test(value)) continue;
    leaf.conceal();
    if (!isLiteral(value)) continue;
    const json = toJson(value);
    secrets.add(typeof json === 'number' ? [json, leaf.rawText() ?? null] : json);
  }
}

/** For a value that a role spells out, and a plan will show. */
export function publish(written: Written, secrets: Secrets): void {
  for (const { value } of written.leaves()) {
    if (typeof value === 'string' || typeof value === 'number') secrets.publish(withoutTags(String(value)));
  }
}

/** `concealSecret` for each part of an argument that its schema marks `x-secret`. */
export function concealSecretParts(written: Written, schema: Json | undefined, secrets: Secrets): void {
  const { value } = written;
  if (!isObject(schema)) return;
  if (schema['x-secret'] === true) concealSecret(written, secrets);
  else if (isDict(value) || isValueList(value)) {
    for (const key of value.keys()) concealSecretParts(written.below([key]), schemaOfPart(schema, value, key), secrets);
  }
}

/** A final argument in which whatever its schema marks `x-secret` is secret. */
export function withSecretsMarked(value: Value, schema: Json | undefined, secrets: Secrets): Value {
  if (!isObject(schema)) return value;
  if (schema['x-secret'] === true) {
    secrets.add(toJson(value));
    return sealed(value, true);
  }
  const mark = (part: Value, key: Scalar): Value => withSecretsMarked(part, schemaOfPart(schema, value, key), secrets);
  if (isValueList(value)) return value.map(mark);
  return isDict(value) ? new Map([...value].map(([key, part]) => [key, mark(part, key)])) : value;
}

function schemaOfPart(
  { items, properties, additionalProperties }: Schema,
  whole: Value,
  key: Scalar,
): Json | undefined {
  if (isValueList(whole)) return items;
  return isObject(properties) && Object.hasOwn(properties, String(key))
    ? properties[String(key)]
    : additionalProperties;
}

/** A line may also hold text that turned out to be secret elsewhere. */
export function withoutSecretLines(goal: Goal, secrets: Secrets): Goal {
  if (secrets.isEmpty) return goal;
  const { source, fieldSources = {} } = goal;
  if (
    !secrets.has([
      source.text ?? null,
      ...Object.values(fieldSources).flatMap(({ line, text }) => (line === source.line ? [] : (text ?? []))),
    ])
  )
    return goal;
  const shown = (place: Source): Source => withoutSecrets(place, secrets);
  return { ...goal, source: shown(source), fieldSources: mapValues(fieldSources, shown) };
}
