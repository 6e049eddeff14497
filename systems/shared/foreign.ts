import { filterEntries } from '../../core/collections.ts';
import { GoalError, type Schema } from '../../core/definition.ts';
import { checkSchema } from '../../core/schema/index.ts';
import { optional } from './contracts.ts';

const GOAL_KEY = /^(?:exists|when|for_each|in_order|requires|priority|on_revoke|let|known_as|refuse)$/;
const NO_PARAMETER = /^(?:before_\w*|[^a-z]*)$/;

/** Another tool's name for something, as a field that can be a parameter too. */
export interface Naming {
  readonly field: string;
  /** The schema's keyword that lets a role write the tool's own name, where that differs. */
  readonly marks: Schema;
}

/** No two of `names` get one field, and none gets one that `taken` matches. */
export function namingOf(names: readonly string[], taken: RegExp): (name: string) => Naming {
  const isFree = (field: string): boolean => ![GOAL_KEY, NO_PARAMETER, taken].some((names) => names.test(field));
  const plainOf = (name: string): string => name.replace(/\W/g, '_').replace(/^[^A-Za-z]+/, '');
  const fields = new Map(names.filter((name) => name === plainOf(name) && isFree(name)).map((name) => [name, name]));
  for (const name of names.filter((each) => !fields.has(each))) {
    let field = plainOf(name);
    while (!isFree(field) || [...fields.values()].includes(field)) field = `own_${field}`;
    fields.set(name, field);
  }
  return (name): Naming => {
    const field = fields.get(name) ?? name;
    const isAlias = !GOAL_KEY.test(name) && !taken.test(name) && ![...fields.values()].includes(name);
    return { field, marks: isAlias ? { 'x-aliases': [name] } : {} };
  };
}

/** Once, and not for each action that has them as parameters. `setting` is where they come from. */
export function checkSchemas(schemas: readonly (readonly [name: string, schema: Schema])[], setting: string): void {
  const issues = schemas.flatMap(([name, schema]) =>
    checkSchema(schema, name).map(({ message }) => `In the schema of "${name}": ${message}`),
  );
  if (issues.length > 0) throw new GoalError(issues.join(' '), { field: setting });
}

/** The parameter for a field. With a default it would be bound where no goal mentions the field. */
export function paramFor(schema: Schema): Schema {
  return optional(filterEntries(schema, (key) => !/^(?:default|x-aliases|x-synonyms)$/.test(key)));
}
