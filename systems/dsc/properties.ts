import { filterEntries, mapValues } from '../../core/collections.ts';
import { standalone } from '../../core/compile/draft.ts';
import type { Schema } from '../../core/definition.ts';
import { isList, isObject, type Json, type JsonObject } from '../../core/json.ts';
import valueSchema from '../../schemas/value.schema.json' with { type: 'json' };
import { type Naming, namingOf } from '../shared/foreign.ts';

/** A property of a resource, and the field that stands for it. */
export interface Property extends Naming {
  readonly name: string;
  readonly schema: Schema;
  /** DSC never reads it back. */
  readonly writeOnly: boolean;
  readonly readOnly: boolean;
  readonly required: boolean;
}

/** What DSC itself speaks through. */
const PROTOCOL = ['_exist', '_inDesiredState', '_metadata', '_restartRequired', '$schema'];
/** Names that the bridge has a use for. */
const TAKEN = /^(?:tested|obstacle|salvage|dsc_\w+|ordain_\w+)$/;
const MAPS_OF_SCHEMAS = ['properties', 'patternProperties', '$defs', 'definitions'];
const DATA = ['default', 'examples', 'const', 'enum', 'required', 'type', 'dependentRequired'];

export function propertiesOf(root: JsonObject): Property[] {
  const required = isList(root.required) ? root.required : [];
  const own = filterEntries(isObject(root.properties) ? root.properties : {}, (name) => !PROTOCOL.includes(name));
  const naming = namingOf(Object.keys(own), TAKEN);
  return Object.entries(own).map(([name, written]) => {
    const schema = isObject(written) ? { ...referredBy(written, root), ...written } : {};
    return {
      name,
      ...naming(name),
      schema: standalone(understood(schema) as Schema, definitionsIn(root)),
      // Those that begin with `_`, such as `_purge`, say how to set and not what is.
      writeOnly: schema.writeOnly === true || (name.startsWith('_') && schema.readOnly !== true),
      readOnly: schema.readOnly === true,
      required: required.includes(name) && schema.readOnly !== true,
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
