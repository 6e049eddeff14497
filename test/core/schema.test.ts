import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createAjv } from '../../core/schema/ajv.ts';
import { checkSchema, validate } from '../../core/schema/index.ts';
import { plainTest } from '../../core/schema/plain.ts';
import { value } from './jq-programs.ts';

const closed = (properties: object): object => ({ type: 'object', additionalProperties: false, properties });
const said = (issues: ReturnType<typeof validate>): string[] =>
  issues.map(({ message, hint }) => [message, hint ?? []].flat().join(' '));

test.each([
  [{ type: 'string' }, 644, '"x" must be a string, not the number 644. Put it in quotes.'],
  [{ type: 'integer' }, '80', '"x" must be a whole number, not "80". Write it without quotes.'],
  [{ type: 'boolean' }, 'yes', '"x" must be true or false, not "yes". Write true, without quotes.'],
  [{ type: 'number' }, Number.NaN, '"x" must be a number, not the number NaN.'],
  [{ enum: ['file', 'link'] }, 'fiel', '"x" must be "file" or "link", not "fiel". Did you mean "file"?'],
  [{ type: 'string', enum: ['a'] }, [], '"x" must be a string, not a list.'],
  [{ minimum: 1 }, 0, '"x" must be at least 1, not the number 0.'],
  [{ minLength: 1 }, '', '"x" must not be empty.'],
  [{ pattern: '^\\d+$', description: 'Digits.' }, 'a', '"x" must match /^\\d+$/, not "a". Digits.'],
  [{ items: { type: 'string' } }, ['a', null], 'Item 2 of "x" must be a string, not null.'],
  [{ required: ['run'] }, {}, '"x" lacks the key "run".'],
  [{ type: 'integer', 'x-secret': true }, 'hunter2', '"x" must be a whole number.'],
  [{ anyOf: [{ const: 'keep' }, { type: 'object' }] }, 3, '"x" must be "keep" or a map, not the number 3.'],
  [
    { anyOf: [{ type: 'string' }, closed({ port: {} })] },
    { prot: 1 },
    'Unknown key "prot" in "x". Did you mean "port"?',
  ],
  [closed({ a: {}, b: {} }), { constructor: 1 }, 'Unknown key "constructor" in "x". The keys are: a, b.'],
  [{ propertyNames: { pattern: '^a' } }, { b: 1 }, 'The name "b" must match /^a/.'],
])('%j refuses %j', (schema, given, message) => expect(said(validate(schema, given, 'x'))).toEqual([message]));

test('all issues come at once, with paths, and the value is left as it is', () => {
  const given = { 0: ['a', 1], 'a/b': '1', c: true };
  const schema = closed({ 0: { items: { type: 'string' } }, 'a/b': { type: 'integer' }, d: { default: 1 } });
  expect(validate(schema, given).map((issue) => issue.path)).toEqual([['c'], ['0', 1], ['a/b']]);
  expect(given).toEqual({ 0: ['a', 1], 'a/b': '1', c: true });
});

test.each([
  [{ type: 'strnig' }, 'Did you mean "string"?'],
  [{ type: 'bool' }, 'Did you mean "boolean"?'],
  [{ 'x-volatil': true }, 'Did you mean "x-volatile"?'],
  [{ items: { maximun: 1 } }, 'Did you mean "maximum"?'],
  [{ pattern: '(' }, 'Invalid regular expression'],
  [{ $ref: 'elsewhere.json' }, "can't resolve reference"],
  [{ $ref: '#' }, 'refers to itself'],
  ['string', 'must be a map'],
])('the schema %j is refused', (schema, message) =>
  expect(said(checkSchema(schema))).toEqual([expect.stringContaining(message)]),
);

test('the test for plain schemas agrees with ajv', () => {
  const type = fc.constantFrom('string', 'integer', 'number', 'boolean', 'array', 'object', 'null');
  const [count, key] = [fc.nat(3), fc.constantFrom('a', 'b', 'port')];
  const { schema } = fc.letrec<{ schema: object }>((tie) => {
    const keywords = Object.entries<fc.Arbitrary<unknown>>({
      type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1 })),
      const: value,
      enum: fc.array(value, { minLength: 1, maxLength: 8 }),
      ...{ minimum: count, maximum: count, minLength: count, maxLength: count, minItems: count },
      pattern: fc.constantFrom('^a', '^.$'),
      required: fc.uniqueArray(key),
      anyOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }),
      items: tie('schema'),
      properties: fc.dictionary(key, tie('schema'), { maxKeys: 2 }),
      additionalProperties: fc.oneof(fc.boolean(), tie('schema')),
    }).map(([keyword, argument]) => fc.tuple(fc.constant(keyword), argument));
    const some = fc.array(fc.oneof(...keywords), { minLength: 1, maxLength: 3 }).map(Object.fromEntries);
    return { schema: fc.oneof({ maxDepth: 3 }, fc.record({ type }), some, some) };
  });
  const ajv = createAjv();
  const agrees = fc.property(schema, fc.array(value, { minLength: 20, maxLength: 20 }), (written, values) => {
    const [ours, theirs] = [plainTest(written as never), ajv.compile(structuredClone(written))];
    for (const each of JSON.parse(JSON.stringify(values))) expect(ours?.(each)).toBe(theirs(each));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
