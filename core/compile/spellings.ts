import { type Declared, GoalError } from '../definition.ts';
import { compileQuery } from '../jq/index.ts';
import { isList, isObject } from '../json.ts';
import { QueryError } from '../query.ts';
import { validate } from '../schema/index.ts';
import type { Field } from '../system.ts';
import type { Draft } from './draft.ts';

/** `normalize` as YAML gives it: jq from a goal to a goal, or to `{refusal, field}`. */
export function normalizerOf(jq: string): (goal: Declared) => Declared {
  return ({ key, fields }) => {
    const outputs = compileQuery(jq).onValue({ key, fields });
    if (outputs.length !== 1) throw new QueryError(`it gave ${outputs.length} outputs, and must give one`);
    const [output] = outputs;
    if (!isObject(output) || typeof output.refusal !== 'string') return output as unknown as Declared;
    throw new GoalError(output.refusal, { field: typeof output.field === 'string' ? output.field : undefined });
  };
}

/** The other names under which a role may declare a field. */
export function aliasesOf({ schema }: Field): string[] {
  const aliases = schema['x-aliases'];
  return isList(aliases) ? aliases.map(String) : [];
}

/** `reserved` are the names that no field may have. */
export function checkSpellings(
  { definition, place }: Draft,
  fields: ReadonlyMap<string, Field>,
  reserved: readonly string[],
): void {
  const taken = new Set([...fields.keys(), ...reserved]);
  for (const field of fields.values()) {
    const at = place.at('state', 'properties', field.name);
    for (const [index, alias] of aliasesOf(field).entries()) {
      if (taken.has(alias)) at.at('x-aliases', index).fault('invalid_field', `The name "${alias}" is taken.`);
      taken.add(alias);
    }
    const synonyms = field.schema['x-synonyms'];
    for (const [spelling, value] of Object.entries(isObject(synonyms) ? synonyms : {})) {
      const asValue = validate(field.schema, value, field.name);
      const isElement = asValue.length > 0 && validate(field.schema, [value]).length === 0;
      if (!isElement) at.at('x-synonyms', spelling).issues(asValue);
    }
  }
  for (const [word, meaning] of Object.entries(definition.shorthands ?? {})) {
    const at = place.at('shorthands', word);
    if (['present', 'absent', 'keep'].includes(word)) {
      at.key.fault('invalid_system', `"${word}" means the same for every system.`, 'Choose another word.');
    }
    const declarable = [...fields.values()].filter((field) => !field.readOnly).map((field) => field.name);
    for (const [name, value] of Object.entries(meaning)) {
      const schema = declarable.includes(name) ? fields.get(name)?.schema : undefined;
      if (schema) at.at(name).issues(validate(schema, value, name));
      else at.at(name).unknown('field', name, declarable, ` of ${definition.system}`);
    }
  }
}
