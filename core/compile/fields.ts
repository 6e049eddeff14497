import type { Schema, SystemDefinition } from '../definition.ts';
import { isObject, type Json } from '../json.ts';
import type { Field, System } from '../system.ts';
import { standalone } from './draft.ts';

const EXISTS: Schema = { type: 'boolean' };

export function fieldsOf({ state = {} }: SystemDefinition): ReadonlyMap<string, Field> {
  const properties = { exists: EXISTS, ...(isObject(state.properties) ? state.properties : {}) };
  return new Map(
    Object.entries(properties).map(([name, written]) => {
      const schema = standalone(written, state);
      const has = (keyword: string): boolean => schema[keyword] === true;
      const field: Field = {
        name,
        schema,
        volatile: has('x-volatile'),
        restore: has('x-restore'),
        set: has('x-set'),
        input: has('x-input') || has('x-after') || ['x-template', 'x-source', 'x-folder'].some((key) => key in schema),
        watch: has('x-watch'),
        secret: has('x-secret'),
        content: has('x-content'),
        script: has('x-script'),
        readOnly: has('readOnly'),
      };
      return [name, field];
    }),
  );
}

/** In state and in contracts it holds a digest, which its schema does not describe. */
export function holdsDigest(field: Field | undefined): boolean {
  return field !== undefined && (field.content || field.watch);
}

const stateSchemas = new WeakMap<System['fields'], Schema>();

/** The closed schema of one observed resource. A field that the resource lacks may be left out, or null. */
export function stateSchema({ fields, definition }: System): Schema {
  let schema = stateSchemas.get(fields);
  if (!schema) {
    const observed = [...fields.values()].filter((field) => !field.input && !field.watch);
    const properties = Object.fromEntries(observed.map((field) => [field.name, observedSchema(field)]));
    schema = standalone({ type: 'object', additionalProperties: false, properties }, definition.state ?? {});
    stateSchemas.set(fields, schema);
  }
  return schema;
}

function observedSchema({ name, schema, content, secret }: Field): Json {
  if (name === 'exists') return EXISTS;
  const marks: Schema = secret ? { 'x-secret': true } : {};
  return { ...marks, anyOf: [content ? { ...marks, type: 'string' } : schema, { type: 'null' }] };
}
