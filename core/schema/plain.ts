import { equal, isList, isObject, type Json, type JsonObject } from '../json.ts';

export type Test = (value: unknown) => boolean;

const ANNOTATIONS = /^(x-.*|\$schema|\$comment|title|description|default|examples|deprecated|readOnly)$/;

const TYPES: Readonly<Record<string, Test>> = {
  string: (value) => typeof value === 'string',
  integer: Number.isInteger,
  number: Number.isFinite,
  boolean: (value) => typeof value === 'boolean',
  array: isList,
  object: isObject,
  null: (value) => value === null,
};

/**
 * A yes-or-no test for a schema of everyday keywords, or undefined for any other. Most parameters and fields
 * that users write are this plain, and a run in which they are all valid then never loads ajv's compiler.
 */
export function plainTest(schema: Json | undefined): Test | undefined {
  if (typeof schema === 'boolean') return () => schema;
  if (!isObject(schema)) return undefined;
  const keywords = Object.entries(schema).filter(([keyword]) => !ANNOTATIONS.test(keyword));
  return every(keywords.map(([keyword, argument]) => keywordTest(keyword, argument, schema)));
}

function keywordTest(keyword: string, argument: Json, schema: JsonObject): Test | undefined {
  const list = isList(argument) ? argument : [argument];
  const limit = typeof argument === 'number' ? argument : 0;
  switch (keyword) {
    case 'type':
      return some(list.map((type) => TYPES[String(type)]));
    case 'const':
      return (value) => equal(value as Json, argument);
    case 'enum':
      return (value) => list.some((option) => equal(value as Json, option));
    case 'anyOf':
      return some(list.map(plainTest));
    case 'minimum':
      return (value) => !Number.isFinite(value) || Number(value) >= limit;
    case 'maximum':
      return (value) => !Number.isFinite(value) || Number(value) <= limit;
    case 'minLength':
      return (value) => typeof value !== 'string' || [...value].length >= limit;
    case 'maxLength':
      return (value) => typeof value !== 'string' || [...value].length <= limit;
    case 'pattern': {
      const pattern = new RegExp(String(argument), 'u');
      return (value) => typeof value !== 'string' || pattern.test(value);
    }
    case 'minItems':
      return (value) => !isList(value) || value.length >= limit;
    case 'items': {
      const test = plainTest(argument);
      return test && ((value) => !isList(value) || value.every(test));
    }
    case 'required':
      return (value) => !isObject(value) || list.every((key) => has(value, String(key)));
    case 'properties':
      return every(Object.entries(argument ?? {}).map(([key, property]) => propertyTest(key, property)));
    case 'additionalProperties':
      return otherPropertiesTest(argument, isObject(schema.properties) ? schema.properties : {});
    default:
      return undefined;
  }
}

function has(object: JsonObject, key: string): boolean {
  return object[key] !== undefined && Object.hasOwn(object, key);
}

function propertyTest(key: string, schema: Json): Test | undefined {
  const test = plainTest(schema);
  return test && ((value) => !isObject(value) || !has(value, key) || test(value[key]));
}

function otherPropertiesTest(schema: Json, named: JsonObject): Test | undefined {
  const test = plainTest(schema);
  if (!test) return undefined;
  return (value) => !isObject(value) || Object.keys(value).every((key) => has(named, key) || test(value[key]));
}

function every(tests: (Test | undefined)[]): Test | undefined {
  if (!tests.every((test) => test !== undefined)) return undefined;
  return tests.length === 1 ? tests[0] : (value) => tests.every((test) => test(value));
}

function some(tests: (Test | undefined)[]): Test | undefined {
  if (!tests.every((test) => test !== undefined)) return undefined;
  return tests.length === 1 ? tests[0] : (value) => tests.some((test) => test(value));
}
