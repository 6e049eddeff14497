import { filterEntries, mapValues } from '../../core/collections.ts';
import type { Schema } from '../../core/definition.ts';
import { isList, isObject, type Json, type JsonObject } from '../../core/json.ts';
import valueSchema from '../../schemas/value.schema.json' with { type: 'json' };

/** A property of a resource, and the field that stands for it. */
export interface Property {
  readonly name: string;
  readonly field: string;
  readonly schema: Schema;
  /** DSC never reads it back. */
  readonly writeOnly: boolean;
  readonly readOnly: boolean;
  readonly required: boolean;
}

/** What DSC itself speaks through. */
const PROTOCOL = ['_exist', '_inDesiredState', '_metadata', '_restartRequired', '$schema'];
/** Names that a goal, or the bridge, has a use for. */
const TAKEN = /^(?:exists|when|for_each|requires|priority|on_revoke|tested|dsc_\w+|to_\w+)$/;
const MAPS_OF_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];
const DATA = ['default', 'examples', 'const', 'enum', 'required', 'type', 'dependentRequired'];

export function propertiesOf(root: JsonObject): Property[] {
  const required = isList(root.required) ? root.required : [];
  return Object.entries(isObject(root.properties) ? root.properties : {})
    .filter(([name]) => !PROTOCOL.includes(name))
    .map(([name, written]) => {
      const schema = isObject(written) ? { ...referredBy(written, root), ...written } : {};
      const plain = name.replace(/\W/g, '_').replace(/^[^A-Za-z]+/, '');
      return {
        name,
        field: TAKEN.test(plain) ? `own_${plain}` : plain,
        schema: understood(schema) as Schema,
        // Those that begin with `_`, such as `_purge`, say how to set and not what is.
        writeOnly: schema.writeOnly === true || (name.startsWith('_') && schema.readOnly !== true),
        readOnly: schema.readOnly === true,
        required: required.includes(name),
      };
    });
}

export function definitionsIn(root: JsonObject): Schema {
  return understood(filterEntries(root, (key) => key === '$defs' || key === 'definitions')) as Schema;
}

function referredBy({ $ref }: JsonObject, root: JsonObject): JsonObject {
  const path = typeof $ref === 'string' && $ref.startsWith('#/') ? $ref.slice(2).split('/') : [''];
  const found = path.reduce<Json | undefined>((part, key) => (isObject(part) ? part[key] : undefined), root);
  return isObject(found) ? found : {};
}

/** Without the keywords that Ordain's schemas lack, and the references that would have to be fetched. */
function understood(schema: Json): Json {
  if (isList(schema)) return schema.map(understood);
  if (!isObject(schema)) return schema;
  const isKept = (key: string, value: Json): boolean =>
    Object.hasOwn(valueSchema.properties, key) &&
    !/^(?:x-|\$schema$)/.test(key) &&
    !(key === '$ref' && !/^#\/(?:\$defs|definitions)\//.test(String(value))) &&
    !(key === 'items' && isList(value));
  return mapValues(filterEntries(schema, isKept), (value, key) => {
    if (MAPS_OF_SCHEMAS.includes(key) && isObject(value)) return mapValues(value, understood);
    return DATA.includes(key) ? value : understood(value);
  });
}
