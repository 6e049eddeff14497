import { expect, test } from 'vitest';
import { filterEntries, mapValues } from '../../core/collections.ts';

test('a key named __proto__ stays a key', () => {
  const record = JSON.parse('{"__proto__": {"a": 1}, "b": {"a": 2}}');
  expect(JSON.stringify(mapValues(record, (value) => [value]))).toBe('{"__proto__":[{"a":1}],"b":[{"a":2}]}');
  expect(JSON.stringify(filterEntries(record, (key) => key !== 'b'))).toBe('{"__proto__":{"a":1}}');
});
