import { isList, isObject, type Json } from '../../core/json.ts';
import type { Path } from './tree.ts';

/** Words that YAML 1.1 or 1.2 would read as something other than text. */
const RESERVED = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
const PLAIN = /^[A-Za-z_/](?:[\w./@+=-]| (?=[\w/]))*$/;

/** `value` inside mappings that have these keys. */
export function nested(keys: Path, value: Json): Json {
  return keys.reduceRight<Json>((inner, key) => Object.fromEntries([[key, inner]]), value);
}

/** YAML on one line. It is quoted wherever any version of YAML could take it for something else. */
export function inline(value: Json): string {
  if (isList(value)) return `[${value.map(inline).join(', ')}]`;
  if (isObject(value)) {
    return `{${Object.entries(value)
      .map(([key, each]) => `${inline(key)}: ${inline(each)}`)
      .join(', ')}}`;
  }
  if (typeof value === 'string' && PLAIN.test(value) && !RESERVED.test(value)) return value;
  const escaped = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

export function isSpread(value: Json): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** A mapping or a list as the lines of YAML's block style. */
export function spread(value: Json, step: string): string[] {
  if (!isSpread(value)) return [inline(value)];
  if (isList(value)) {
    return value.flatMap((item) => spread(item, step).map((line, index) => (index === 0 ? '- ' : '  ') + line));
  }
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, each]) =>
    isSpread(each)
      ? [`${inline(key)}:`, ...spread(each, step).map((line) => step + line)]
      : [`${inline(key)}: ${inline(each)}`],
  );
}
