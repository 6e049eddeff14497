import type { Ajv2020 } from 'ajv/dist/2020.js';
import valueSchema from '../../schemas/value.schema.json' with { type: 'json' };
import { entry } from '../collections.ts';
import { messageOf } from '../diagnostics.ts';
import type { Json } from '../json.ts';
import { createAjv, type Validator } from './ajv.ts';
import { issuesOf, type SchemaIssue } from './issues.ts';
import { plainTest, type Test } from './plain.ts';
import { precompiledValidator } from './precompiled.ts';

export { type Path, type SchemaIssue, suggest } from './issues.ts';

interface Checker {
  readonly test: Test;
  validator(): Validator;
}

const byText = new Map<string, Checker>();
const byIdentity = new WeakMap<object, Checker>();
let ajv: Ajv2020 | undefined;

/** Every way in which `value` fails `schema`. It is never coerced or changed. Messages call it `name`. */
export function validate(schema: object, value: unknown, name?: string): SchemaIssue[] {
  const checker = checkerFor(schema);
  if (checker.test(value)) return [];
  const validator = checker.validator();
  validator(value);
  return issuesOf(validator.errors ?? [], value, name);
}

/** `validate` for callers that need no messages. */
export function conforms(schema: object, value: unknown): boolean {
  return checkerFor(schema).test(value);
}

/** What is wrong with a schema that a user wrote. Only one that passes may be given to `validate`. */
export function checkSchema(schema: unknown, name?: string): SchemaIssue[] {
  const issues = validate(valueSchema, schema, name);
  if (issues.length > 0) return issues;
  try {
    conforms(schema as object, null);
    return [];
  } catch (error) {
    const reason = error instanceof RangeError ? 'it refers to itself without end' : messageOf(error);
    return [
      { path: [], keyword: 'schema', message: `The schema${name ? ` of "${name}"` : ''} cannot be used: ${reason}.` },
    ];
  }
}

function checkerFor(schema: object): Checker {
  let checker = byIdentity.get(schema);
  if (!checker) {
    const text = JSON.stringify(schema);
    checker = entry(byText, text, () => createChecker(schema, text));
    byIdentity.set(schema, checker);
  }
  return checker;
}

function createChecker(schema: object, text: string): Checker {
  let made: Validator | undefined;
  const validator = (): Validator => {
    made ??= precompiledValidator(text) ?? compile(schema);
    return made;
  };
  return { validator, test: plainTest(schema as Json) ?? validator() };
}

function compile(schema: object): Validator {
  ajv ??= createAjv();
  return ajv.compile(schema);
}
