import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GRAPH_FORMATS } from '../../cli/render/graph.ts';
import { outcomeLines } from '../../cli/render/outcome.ts';
import { planLines } from '../../cli/render/plan.ts';
import { problemLines } from '../../cli/render/problems.ts';
import type { HostReport, Source } from '../../index.ts';
import { look, report, step } from '../support/reports.ts';

const planOf = (hosts: Record<string, Partial<HostReport>>): string => planLines(report(hosts), look).join('\n');

describe('a plan', () => {
  test('marks what is irreversible, undecided and tentative', () => {
    const changes = [
      { address: 'app:a', field: 'version', from: '1.10', to: 'true' },
      { address: 'app:a', field: 'tags', from: ['x', 'y'], to: ['y', 'z'] },
    ];
    const later = { after: 1, irreversible: false, holds: false };
    const deferred = [
      { ...later, address: 'file:/a', reason: 'app.stop may change file resources' },
      { ...later, address: 'db:b', reason: 'app.stop may change db resources', irreversible: true },
    ];
    const forecast = [step({ id: 2, action: 'file.write', address: 'file:/a', diff: { hidden: 'it holds a secret' } })];
    expect(
      planOf({
        web: { user: 'root', stateDir: '/s', steps: [step({ changes, irreversible: true })], deferred, forecast },
      }),
    ).toBe(
      `web  as root, state in /s
  1. ~ app:a  stop  irreversible
       because role r declares it
       version: "1.10" → "true"
       tags: +z -x

  Decided after step 1, as app.stop may change file and db resources:
    db:b  may be irreversible
    1 goal shown below

  Tentative: as the host is now, they would take
  2? ~ file:/a  write
       because role r declares it
       (no diff: it holds a secret)

Plan: 1 step on 1 host, 1 irreversible, 2 goals decided later.`,
    );
  });

  test('is shown once for hosts that differ only by their names', () => {
    const names = Array.from({ length: 40 }, (_, i) => `web${i}.example`);
    const text = planOf({
      ...Object.fromEntries(names.map((name) => [name, { steps: [step({ diff: { hunks: `+I am ${name}\n` } })] }])),
      db: { steps: [step({ action: 'app.start', diff: { hunks: '+db is different\n' } })] },
    });
    expect(text.match(/app:a/g)).toHaveLength(2);
    expect(text).toMatch(
      /^40 hosts: web0.example, web1.example, web2.example, …\n.*\+I am ‹host›.*\+db is different.*41 steps on 41 hosts/s,
    );
  });

  test("keeps a host's name where every host gets that same name", () => {
    const host = { steps: [step({ diff: { hunks: '+primary a\n' } })] };
    expect(planOf({ a: host, b: host })).toMatch(/^a, b\n.*\+primary a\n/s);
  });

  test('shows a shared problem once, beside those of single hosts', () => {
    const [shared, own] = ['Shared.', 'Own.'].map((message) => [{ kind: 'k', message, sources: [] }]);
    const text = planOf({
      a: { status: 'impossible', problems: shared },
      b: { status: 'impossible', problems: [shared ?? [], own ?? []].flat() },
    });
    expect(text).toBe('a, b\n  impossible: Shared.\n\nb\n  impossible: Own.\n\nNo plan: 2 hosts blocked.');
  });
});

test('damage names what is left', () => {
  const steps = [
    step({ outcome: 'not_undone' }),
    step({ id: 2, address: 'app:b', outcome: 'failed' }),
    step({ id: 3 }),
  ];
  const ended = report({
    web: { status: 'damaged', steps, restored: ['app:b'], kept: [{ what: 'file:/log', why: 'it is data' }] },
  });
  const text = outcomeLines(ended, report({ web: { steps } }), look).join('\n');
  expect(text).toMatch(
    /web {2}damaged.*Restored.*app:b.*Not undone:\n +1\. stop app:a.*1 step never started.*file:\/log {2}it is data/s,
  );
});

test.each<[string, Partial<Source>, string[]]>([
  ['tabs', { text: '\tkey: bad', column: 7 }, ['    key: bad', '         ^']],
  ['wide characters', { text: '名前: bad', column: 5 }, ['名前: bad', '      ^']],
  ['a long line', { text: `${'x'.repeat(500)} bad`, column: 502 }, [`…${'x'.repeat(69)} bad`, `${' '.repeat(71)}^`]],
])('the caret is right after %s', (_, source, expected) => {
  const lines = problemLines({ kind: 'k', message: 'Bad.', sources: [{ file: 'f', line: 1, ...source }] }, look.style);
  expect(lines.slice(2).map((line) => line.replace('    | ', ''))).toEqual(expected);
});

test("no text escapes from a graph's label", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\\n\r[]{}<>#;%`&|: a') });
  const shapeOf = (format: 'dot' | 'mermaid', name: string, key: string): string =>
    GRAPH_FORMATS[format](report({ [name]: { steps: [step({ address: `app:${key}` })] } }))
      .join('\n')
      .replace(format === 'dot' ? /"(?:[^"\\\n]|\\["\\])*"/g : /"(?:[\w .,/()-]|#\d+;)*"/g, 'LABEL');
  const property = fc.property(fc.constantFrom('dot' as const, 'mermaid' as const), text, text, (format, name, key) => {
    expect(shapeOf(format, name, key)).toBe(shapeOf(format, 'a', 'a'));
  });
  fc.assert(property, { seed: 1 });
});
