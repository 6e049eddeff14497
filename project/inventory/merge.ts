import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { canonical } from '../../core/json.ts';
import { type Dict, isDict, isValueList, Secret, toJson, type Value } from '../values.ts';
import type { Definition } from './graph.ts';
import type { Variable } from './model.ts';

export const MERGE_VARIABLE = 'ordain_merge';

const POLICIES = ['replace', 'deep', 'append', 'union'] as const;
export type Policy = (typeof POLICIES)[number];
type Merging = Exclude<Policy, 'replace'>;

/** The policies that definitions of `ordain_merge` give. They add up, name by name. */
export function policiesOf(definitions: readonly Variable[]): Map<string, Policy> {
  const policies = new Map<string, Policy>();
  for (const definition of definitions) {
    const map = definition.value instanceof Secret ? definition.value.reveal() : definition.value;
    const hint = `A policy is one of ${POLICIES.join(', ')}.`;
    if (map === null) continue;
    if (!isDict(map)) throw refusal(`${MERGE_VARIABLE} must map variables' names to policies.`, definition, hint);
    for (const [name, written] of map) {
      const policy = POLICIES.find((each) => each === written);
      const source = definition.sourceOf?.([name]) ?? definition.source;
      if (policy) policies.set(String(name), policy);
      else
        throw refusal(
          `The merge policy of "${name}" is not known.`,
          { source },
          didYouMean(String(written), POLICIES) ?? hint,
        );
    }
  }
  return policies;
}

/** One variable from its definitions, lowest precedence first. */
export function merge(parts: readonly Definition[], { source }: Variable, policy: Merging): Variable {
  const values = parts.map(({ value }) => value);
  const merging = { parts, combine: (rendered: readonly Value[]): Value => combine(parts, rendered, policy) };
  if (values.some(holdsTemplate)) return { value: new Map([[`__ordain_${policy}`, values]]), source, merging };
  const value = merging.combine(values);
  // Two items may turn out equal once they are rendered.
  return policy === 'union' && isValueList(value) && value.some(holdsTemplate)
    ? { value, source, merging }
    : { value, source };
}

/** `null` discards what came before it. */
function combine(parts: readonly Definition[], values: readonly Value[], policy: Merging): Value {
  let merged: Value = null;
  for (const [index, part] of parts.entries()) {
    const value = opened(values[index] ?? null);
    if (value !== null && !(policy === 'deep' ? isDict(value) : isValueList(value))) {
      const wanted = policy === 'deep' ? 'a map' : 'a list';
      throw refusal(`"${part.name}" has the merge policy ${policy}, so it must be ${wanted}.`, part);
    }
    merged = isValueList(merged) && isValueList(value) ? merged.concat(value) : mergeDeep(merged, value);
  }
  if (policy !== 'union' || !isValueList(merged)) return merged;
  const seen = new Set<string>();
  return merged.filter((item) => seen.size < seen.add(identityOf(item)).size);
}

function holdsTemplate(value: Value): boolean {
  const text = value instanceof Secret && value.ciphertext === undefined ? value.reveal() : value;
  return typeof text === 'string' && /\{[{%]/.test(text);
}

/** Maps merge key by key, to any depth; anything else replaces. */
export function mergeDeep(lower: Value, higher: Value): Value {
  if (!(isDict(lower) || lower instanceof Secret) || !(isDict(higher) || higher instanceof Secret)) return higher;
  const [below, above] = [opened(lower), opened(higher)];
  if (!isDict(below) || !isDict(above)) return higher;
  const merged = new Map(below);
  for (const [key, value] of above) merged.set(key, mergeDeep(below.get(key) ?? null, value));
  return merged;
}

/** A secret list or map as a plain one of secrets, so that what it is merged with does not become secret too. */
function opened(value: Value): Value {
  if (!(value instanceof Secret) || value.ciphertext !== undefined) return value;
  const inner = value.reveal();
  const conceal = (item: Value): Value => (item instanceof Secret ? item : new Secret(() => item));
  if (isValueList(inner)) return inner.map(conceal);
  if (isDict(inner)) return new Map(Array.from(inner, ([key, item]) => [key, conceal(item)])) satisfies Dict;
  return inner === null ? null : value;
}

/** Inline secrets are told apart by their ciphertext, which needs no password. */
function identityOf(value: Value): string {
  if (value instanceof Secret) return value.ciphertext ?? identityOf(value.reveal());
  if (isValueList(value)) return `[${value.map(identityOf).join()}]`;
  if (isDict(value))
    return `{${Array.from(value, (pair) => identityOf(pair))
      .sort()
      .join()}}`;
  return typeof value === 'bigint' ? String(value) : canonical(toJson(value));
}

function refusal(message: string, { source }: Pick<Variable, 'source'>, hint?: string): InputError {
  return new InputError({ kind: 'merge_policy', message, sources: [source], ...(hint && { hint }) });
}
