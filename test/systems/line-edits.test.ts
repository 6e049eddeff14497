import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDocument } from '../../systems/shared/edits/document.ts';
import { compilePattern } from '../../systems/shared/edits/pattern.ts';
import { bytesOf } from './edits/claims.ts';

test('any bytes are written as they were read', () => {
  const piece = fc.oneof(
    fc.constantFrom('\n', '\r\n', '\r', '\xef\xbb\xbf', '\xc3\xa9'),
    fc.string({ unit: 'binary-ascii' }),
  );
  const high = fc.integer({ min: 128, max: 255 }).map((byte) => String.fromCharCode(byte));
  const property = fc.property(fc.array(fc.oneof(piece, high)), (pieces) => {
    expect(bytesOf(readDocument(pieces.join('')))).toBe(pieces.join(''));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

describe("patterns follow Python's syntax", () => {
  test.each([
    [String.raw`\Aport\s+\d+\Z`, 'port  22', 'a port 22'],
    ['(?i)^PORT', 'port 22', '#port'],
    ['^(?P<word>[a-z]+) (?P=word)$', 'so so', 'so no'],
    ['^a{,2}$', 'aa', 'aaa'],
    ['^[]x]+$', ']x', 'y'],
    ['^[^]]$', 'x', ']'],
    ['^a(?#why)b', 'ab', 'a b'],
    ['(?x) ^a \\  [ ]b  # spaced', 'a  b', 'ab'],
    ['^# a', '# a', '#a'],
    [String.raw`^\\A`, String.raw`\A`, 'A'],
  ])('%s', (pattern, fitting, other) => {
    expect([fitting, other].map((text) => compilePattern(pattern).test(text))).toEqual([true, false]);
  });

  test.each(['[[:space:]]', String.raw`\p{L}`, String.raw`\h`, '(', 'a(?i)b'])('%s is refused', (pattern) => {
    expect(() => compilePattern(pattern)).toThrow();
  });
});
