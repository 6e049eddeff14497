import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Fields } from '../../core/state.ts';
import { type Document, readDocument, writeDocument } from '../../systems/line/document.ts';
import { applyEdits } from '../../systems/line/edit.ts';
import { memorize } from '../../systems/line/memory.ts';
import { compilePattern } from '../../systems/line/pattern.ts';
import { type Selector, selectedText } from '../../systems/line/selector.ts';

const bytesOf = (document?: Document): string | undefined => document && writeDocument(document).toString('latin1');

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

test('claims that come and go in any order leave the file byte for byte as it was', () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const text = fc.constantFrom('', '# note', 'caf\xe9', ...names.flatMap((name) => [`${name}=0`, `${name}=1`]));
  const file = fc.tuple(fc.array(text, { maxLength: 9 }), fc.constantFrom('\n', '\r\n'), fc.boolean());
  const anchors = fc.constantFrom<Fields>({}, { before: 'BOF' }, { before: '^#' }, { after: '^b' });
  const toggles = fc.array(fc.tuple(fc.constantFrom(...names), fc.boolean(), anchors), { maxLength: 12 });

  const property = fc.property(fc.option(file, { nil: undefined }), toggles, (start, turns) => {
    const original = start && start[0].join(start[1]) + (start[2] ? start[1] : '');
    let bytes = original;
    const claims = new Map<string, { prior: string | undefined; inputs: Fields }>();
    const toggle = (name: string, remove: boolean, anchor: Fields): void => {
      const document = bytes === undefined ? undefined : readDocument(bytes);
      const selector: Selector = { path: '/f', match: `^${name}=` };
      const [claim, prior] = [claims.get(name), selectedText(document?.lines ?? [], selector)];
      const text = claim ? claim.prior : remove ? undefined : `${name}=new`;
      if (text === prior) return;
      const siblings = [...claims.values()].map(({ inputs }) => inputs);
      if (claim) claims.delete(name);
      else claims.set(name, { prior, inputs: { ...anchor, memory: memorize(document, selector, text, siblings) } });
      bytes = bytesOf(applyEdits(document, [{ selector, text, inputs: claim?.inputs ?? anchor }]));
      expect(selectedText(readDocument(bytes ?? '').lines, selector)).toBe(text);
    };
    for (const turn of turns) toggle(...turn);
    for (const name of names) if (claims.has(name)) toggle(name, false, {});
    expect(bytes).toBe(original);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 3000) });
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
