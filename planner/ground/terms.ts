import { operatorsOf } from '../../core/conditions.ts';
import type { Contract } from '../../core/definition.ts';
import { equal, isList, isObject, type Json } from '../../core/json.ts';
import type { Clause, Fields } from '../../core/state.ts';

/** The name of the parameter or `let` value that a term of a contract stands for. */
export function variableOf(term: Json | undefined): string | undefined {
  return typeof term === 'string' && term.length > 1 && term[0] === '$' && term[1] !== '$' ? term.slice(1) : undefined;
}

export function variablesOf(term: Json | undefined): string[] {
  const name = variableOf(term);
  if (name !== undefined) return [name];
  return typeof term === 'object' && term !== null ? Object.values(term).flatMap(variablesOf) : [];
}

export function own(values: Fields, name: string): Json | undefined {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

/** The term with its variables filled in. What is unbound drops out; undefined if nothing is left. */
function fill(term: Json, values: Fields): Json | undefined {
  if (typeof term === 'string') {
    if (term[0] !== '$' || term.length === 1) return term;
    return term[1] === '$' ? term.slice(1) : own(values, term.slice(1));
  }
  if (isList(term)) return fillList(term, values);
  return isObject(term) ? fillFields(term, values) : term;
}

function fillList(terms: readonly Json[], values: Fields): Json | undefined {
  const items = terms.map((item) => fill(item, values)).filter((item) => item !== undefined);
  return items.length === 0 && terms.length > 0 ? undefined : items;
}

export function fillFields(fields: Fields, values: Fields): Fields | undefined {
  const filled: Record<string, Json> = {};
  let kept = 0;
  let dropped = 0;
  for (const field in fields) {
    const value = fill(fields[field] ?? null, values);
    if (value === undefined) dropped++;
    else {
      filled[field] = value;
      kept++;
    }
  }
  return kept === 0 && dropped > 0 ? undefined : filled;
}

/** The keys that a term stands for: none if it is unbound, several if it is bound to a list. */
export function keysOf(term: string, values: Fields): string[] {
  const key = fill(term, values);
  if (typeof key === 'string') return [key];
  if (key === undefined || key === null) return [];
  return isList(key) ? key.map(String) : [String(key)];
}

export function clausesOf(contract: Contract, values: Fields): Clause[] {
  const clauses: Clause[] = [];
  for (const system in contract) {
    const resources = contract[system] ?? {};
    for (const term in resources) {
      const fields = fillFields(resources[term] ?? {}, values);
      if (fields) for (const key of keysOf(term, values)) clauses.push({ system, key, fields });
    }
  }
  return clauses;
}

/** The variables that make the term equal to the value, added to `bound`; undefined if none do. */
export function unify(term: Json, value: Json | undefined, bound: Fields): Fields | undefined {
  if (value === undefined) return undefined;
  const name = variableOf(term);
  if (name !== undefined) {
    const known = own(bound, name);
    return known === undefined ? { ...bound, [name]: value } : equal(known, value) ? bound : undefined;
  }
  if (typeof term !== 'object' || term === null) return equal(fill(term, {}), value) ? bound : undefined;
  if (typeof value !== 'object' || value === null || isList(term) !== isList(value)) return undefined;
  const values = new Map(Object.entries(value));
  let result: Fields | undefined = bound;
  for (const [key, part] of Object.entries(term)) result &&= unify(part, values.get(key), result);
  return result;
}

export function isPlain(condition: Json): boolean {
  return typeof condition !== 'object' || operatorsOf(condition) === undefined;
}
