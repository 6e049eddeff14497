import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { blockWith, readPage } from './manual.ts';
import { follow, patternOf } from './session.ts';

test('only "..." leaves lines out', () => {
  const shown = ['a\n...\nd\n', 'a\nb.\n...\n', 'a\nd\n', 'a\n...\nc\n', '...\nb\n...\n'];
  expect(shown.map((text) => patternOf(text).test('a\nb.\nc\nd\n'))).toEqual([true, true, false, false, false]);
});

test.skipIf(process.getuid?.() !== 0)('the README shows what the commands print (needs root)', () => {
  const folder = scratch();
  const isThere: boolean[] = [];
  follow(readPage('README.md').blocks, { folder, after: () => isThere.push(existsSync(folder.path('shop'))) });
  expect(isThere).toEqual([false, false, true, false]);
});

test.each(['docs/inventory.md', 'docs/secrets.md'])('%s shows what the commands print', (path) => {
  expect(follow(readPage(path).blocks, { folder: scratch() })).not.toEqual([]);
});

test('docs/platforms.md shows what the command prints', () => {
  const folder = scratch({ 'shop.yaml': 'name: shop\nstate:\n  package:\n    nginx: present\n' });
  expect(follow([blockWith('docs/platforms.md', '--platform')], { folder })).not.toEqual([]);
});
