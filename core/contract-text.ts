import type { Contract } from './definition.ts';
import { isList, isObject, type Json } from './json.ts';

/** A contract's clauses as people read them: `file:$path {type: directory}`. */
export function clausesOf(contract: Contract): string[] {
  return Object.entries(contract).flatMap(([system, keys]) =>
    Object.entries(keys).map(([key, fields]) => `${system}:${key} ${flowText(fields)}`),
  );
}

/** As YAML's flow style has it. */
export function flowText(value: Json): string {
  if (isList(value)) return `[${value.map(flowText).join(', ')}]`;
  if (isObject(value))
    return `{${Object.entries(value)
      .map(([key, item]) => `${key}: ${flowText(item)}`)
      .join(', ')}}`;
  const isPlain = typeof value === 'string' && /^(?!true$|false$|null$)[$A-Za-z/][\w./-]*$/.test(value);
  return isPlain ? value : JSON.stringify(value);
}
