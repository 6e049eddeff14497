import { filterEntries, mapValues } from '../../core/collections.ts';
import type { Schema } from '../../core/definition.ts';
import { isList, isObject, type Json } from '../../core/json.ts';

export const TEMPLATE: Schema = { $ref: '#/$defs/template' };

/** These judge a value as a whole, and so cannot be applied while a part of it is a template. */
const OF_FINAL_VALUES = /^(?:x-.*|not|if|then|else|contains|prefixItems|uniqueItems|\$schema|\$defs|definitions)$/;
const NOTES = ['description', 'default', 'deprecated'];
const LIMITS_ON_TEXT = ['enum', 'const', 'pattern', 'minLength', 'maxLength', 'anyOf', 'allOf', '$ref'];

/**
 * A field's schema as a role may meet it: any part may be a template, or one of `synonyms`.
 * Its references lead to the root's `$defs`, under `prefix`.
 */
export function lenient(schema: Json, prefix: string, synonyms: readonly Json[] = []): Json {
  if (!isObject(schema)) return schema;
  const inner = (part: Json): Json => lenient(part, prefix, synonyms);
  const { oneOf, $ref, ...rest } = filterEntries(
    schema,
    (keyword) => !OF_FINAL_VALUES.test(keyword) && !(keyword === 'items' && schema.prefixItems),
  );
  const name = /^#\/(?:\$defs|definitions)\/([^/]+)$/.exec(String($ref))?.[1];
  const own: Schema = {
    ...mapValues({ ...rest, ...(oneOf ? { anyOf: oneOf } : {}) }, (value, keyword): Json => {
      if (keyword === 'items' || keyword === 'additionalProperties') return inner(value);
      if ((keyword === 'anyOf' || keyword === 'allOf') && isList(value)) return value.map(inner);
      return /^(?:properties|patternProperties)$/.test(keyword) && isObject(value) ? mapValues(value, inner) : value;
    }),
    ...(name && { $ref: `#/$defs/${prefix}.${name}` }),
  };
  const takesAnyText = [own.type ?? 'string'].flat().includes('string') && !LIMITS_ON_TEXT.some((key) => key in own);
  if (takesAnyText && synonyms.length === 0) return own;
  return either(own, ...(synonyms.length > 0 ? [{ enum: synonyms }] : []), TEMPLATE);
}

/** One flat `anyOf`, with the first one's description on top, where editors look for it. */
export function either(first: Json, ...others: readonly Json[]): Schema {
  if (!isObject(first)) return { anyOf: [first, ...others] };
  const rest = filterEntries(first, (keyword) => !NOTES.includes(keyword));
  const options = Object.keys(rest).length === 1 && isList(rest.anyOf) ? rest.anyOf : [rest];
  return { ...filterEntries(first, (keyword) => NOTES.includes(keyword)), anyOf: [...options, ...others] };
}
