import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical, equal, type Json } from '../../core/json.ts';

test('values are equal just when their canonical texts are', () => {
  const key = fc.constantFrom('a', '0', 'length', 'constructor');
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom<Json>(null, 0, '0', false),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }));
  const property = fc.property(value, value, (a, b) => {
    expect(equal(a, b)).toBe(canonical(a) === canonical(b));
    expect(equal(a, JSON.parse(canonical(a)))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
