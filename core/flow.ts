import { isObject, type Json } from './json.ts';

/** One line of YAML. */
export function flow(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (isObject(value))
    return `{${Object.entries(value)
      .map(([key, each]) => `${flow(key)}: ${flow(each)}`)
      .join(', ')}}`;
  const isWord = typeof value === 'string' && /^[$/A-Za-z_][\w./-]*$/.test(value);
  return isWord && !/^(true|false|null|yes|no|on|off)$/i.test(value) ? value : JSON.stringify(value);
}
