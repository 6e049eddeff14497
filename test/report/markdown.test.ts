import fc from 'fast-check';
import { expect, test } from 'vitest';
import { markdownOf } from '../../cli/report/markdown.ts';
import { hostsOf, write } from '../support/reports.ts';
import { driftedFleet, everywhere, likeFleet, manySteps, review } from './reviews.ts';

const GITHUB_LIMIT = 65_536;

/** What is left for Markdown to read: all but fenced code, and the names in a summary's line. */
function proseOf(markdown: string): string {
  return markdown
    .replace(/^(`{3,})\w+\n[\s\S]*?^ {0,3}\1`* *$/gm, 'CODE')
    .replace(/<code>(?:[\p{L}\p{N} ,.:…-]|&#\d+;)*<\/code>/gu, 'NAMES');
}

test('a fleet is a headline, its causes, and a fold for each plan', () => {
  const text = markdownOf(likeFleet());
  expect(text).toMatch(/^### Plan: 13,640 steps on 440 hosts; 30 hosts up to date, 30 hosts unreachable\./);
  expect(text).toMatch(/by cause.*30 hosts unreachable: .*<details>.*440 hosts.*```diff\n.*\n\+ +new 1\n.*```mermaid/s);
  expect(text).not.toContain('Cut to fit');
});

test("users' text is only ever code", () => {
  const text = fc.string({ unit: fc.constantFrom('```', '````', '\n', '\r', '</details>', '@a', ...'`|*<[]#~& ') });
  const plain = proseOf(markdownOf(everywhere('a')));
  fc.assert(
    fc.property(text, (marks) => void expect(proseOf(markdownOf(everywhere(`a${marks}`)))).toBe(plain)),
    { seed: 1, numRuns: 60 },
  );
});

test.each([
  [
    'long diffs',
    () => review({ h: { steps: [write(1, '/a', `+${'é'.repeat(999)}\n`.repeat(99))] } }),
    'diffs of 1 plan',
  ],
  ['5,000 steps', () => review({ h: { steps: manySteps(5000, 9) } }), 'last steps of 1 plan'],
  ['500 plans', driftedFleet, 'all of 4'],
  ['one long text', () => everywhere('`'.repeat(70_000)), 'Cut to fit'],
  ['long names', () => review(hostsOf(300, (n) => ({ steps: manySteps(n, 1).slice(-1) }), '<'.repeat(250))), 'all of'],
])('%s are cut to fit a comment, which says so', (_, make, notice) => {
  const text = markdownOf(make());
  expect(Buffer.byteLength(text)).toBeLessThan(GITHUB_LIMIT);
  expect(text).toContain(notice);
  expect(proseOf(text)).not.toContain('```');
  expect(text.split('<details>').length).toBe(text.split('</details>').length);
});
