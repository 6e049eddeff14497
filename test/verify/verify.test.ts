import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Verification } from '../../index.ts';
import { boxes, type Changes, put } from './box.ts';

const AS_FOUND = { own: '7 false' };

const verdicts = ({ actions }: Verification): Record<string, string> =>
  Object.fromEntries(actions.map(({ action, verdict }) => [action, verdict]));

test('a sound system passes with no examples, and the host is left as it was, with nothing in its history', () => {
  const host = boxes();
  const report = host.verify();
  expect(report.code, report.text).toBe(0);
  expect(Object.values(verdicts(report))).toEqual(Array(5).fill('passed'));
  expect(host.held()).toEqual(AS_FOUND);
  expect(readdirSync(host.folder.path('.state/history'))).toEqual([]);
  expect(host.exists('.state/journal') || host.exists('.state/ledger')).toBe(false);
});

describe('a planted fault is found, by action and field', () => {
  const FAULTS: [string, Changes, object][] = [
    [
      'a field that is lost only where another action has set it',
      { actions: { resize: { run: put('$size false'), undo: put('$before_size $before_open') } } },
      { kind: 'outside_contract', action: 'box.resize', field: 'open' },
    ],
    [
      'a postcondition that does not hold',
      { actions: { resize: { run: ':' } } },
      { kind: 'postcondition', action: 'box.resize', field: 'size' },
    ],
    ['a body that fails', { actions: { resize: { run: 'exit 3' } } }, { kind: 'run_failed', action: 'box.resize' }],
    [
      'a change to another field',
      { actions: { open: { run: put('99 true') } } },
      { kind: 'outside_contract', action: 'box.open', field: 'size' },
    ],
    [
      'a change to another resource',
      { actions: { open: { run: `${put('$before_size true')}; ${put('8 false', 'own')}` } } },
      { kind: 'outside_contract', action: 'box.open', address: 'box:own', field: 'size' },
    ],
    [
      'an undo that does not restore',
      { actions: { resize: { undo: put('99 $before_open') } } },
      { kind: 'undo', action: 'box.resize', field: 'size' },
    ],
    [
      'an undo that leaves what was made',
      { actions: { create: { undo: ':' } } },
      { kind: 'undo', action: 'box.create', field: 'exists' },
    ],
    [
      'an undo that restores, and fails',
      { actions: { open: { undo: `${put('$before_size false')}; false` } } },
      { kind: 'undo', action: 'box.open' },
    ],
    [
      'an observation that breaks the schema',
      { observe: (sound) => sound.replace('"size": %s', '"size": "%s"') },
      { kind: 'observation_schema', field: 'size' },
    ],
    [
      'an observation that breaks it only after an action',
      { actions: { open: { run: put('$before_size 1'), undo: put('$before_size false') } } },
      { kind: 'observation_schema', action: 'box.open', field: 'open' },
    ],
    [
      'an observer that writes a file',
      { observe: (sound) => `date >>"@/log"\n${sound}` },
      { kind: 'observation_changes' },
    ],
  ];

  test.each(FAULTS)('%s', (_, changes, finding) => {
    const host = boxes(changes);
    const report = host.verify('--action', Object.keys(changes.actions ?? {})[0] ?? 'create');
    expect(report.findings, report.text).toMatchObject([{ ...finding, sources: [{ file: 'systems/box.yaml' }] }]);
    expect([report.code, host.held()]).toEqual([4, AS_FOUND]);
  });

  test('an observer that changes what it reports', () => {
    const closing = (sound: string): string =>
      sound.replace('sep=,', 'sep=,; [ $open = false ] || echo "$size false" >"$name"');
    const report = boxes({ observe: closing }).verify('--action', 'open');
    expect(report.findings, report.text).toMatchObject([{ kind: 'observation_changes', field: 'open' }]);
  });
});

test('what cannot be put back is named, with exit 5', () => {
  const host = boxes({ actions: { create: { undo: ':' }, remove: null, resize: null, open: null, close: null } });
  const report = host.verify('--key', 'a');
  expect(report.code, report.text).toBe(5);
  expect(report.problems.at(-1)).toMatchObject({ kind: 'not_restored', message: 'box:a is not as it was found.' });
  expect(host.exists('.state/journal')).toBe(false);
});

test('it says what it would touch, and without consent changes nothing', () => {
  const host = boxes();
  const run = host.folder.run(['verify', 'box']);
  expect(run.code).toBe(1);
  expect(run.stdout).toMatch(/box\.resize.*box:ordain-verify-1.*host's own:\n +box:own/s);
  expect(existsSync(host.folder.stateDir)).toBe(false);
});

test("with no way to make a resource it borrows the host's own, and never removes one", () => {
  const host = boxes({ actions: { create: null, remove: { undo: put('$before_size false') } } });
  const report = host.verify();
  expect(verdicts(report), report.text).toMatchObject({ 'box.close': 'passed', 'box.remove': 'not_exercised' });
  expect([report.code, host.held()]).toEqual([0, AS_FOUND]);
  const strict = host.folder.run(['verify', 'box', '--action', 'remove', '--action', 'open', '--strict', '--yes']);
  expect(strict.code).toBe(3);
  expect(strict.stdout).toMatch(/not exercised +box\.remove +it would remove the host's own box:own/);
  expect(verdicts(host.verify('--key', 'own', '--action', 'remove'))).toEqual({ 'box.remove': 'passed' });
});

test('a step with no undo runs only on what verify made and can remove, or when it is allowed', () => {
  const host = boxes({ actions: { remove: { destroys: true }, ring: { run: 'touch "@/rang"' } } });
  const report = host.verify('--key', 'a');
  expect(verdicts(report), report.text).toMatchObject({
    'box.create': 'passed',
    'box.remove': 'passed',
    'box.ring': 'not_exercised',
  });
  expect(host.verify('--key', 'own', '--action', 'remove').code).toBe(3);
  expect([host.held(), host.exists('rang')]).toEqual([AS_FOUND, false]);
  expect(host.verify('--action', 'ring', '--irreversible').code).toBe(0);
  expect(host.exists('rang')).toBe(true);
});

test('examples give the set-up, the keys and the values, and a file that was given is watched', () => {
  const examples = [
    { key: 'crate', given: { file: { '@/shelf': { content: 'oak' } } }, states: [{ size: 40 }, { size: 50 }] },
  ];
  const create = { run: `test -f "@/shelf"; test "$size" -ge 40; ${put('$size false')}` };
  const host = boxes({
    more: { examples },
    actions: {
      create,
      close: { run: `${put('$before_size false')}; echo pine >"@/shelf"` },
      open: { undo: put('$before_size false') },
    },
  });
  const report = host.verify();
  expect(report.resources, report.text).toEqual(['box:crate']);
  expect(report.findings).toMatchObject([{ kind: 'outside_contract', action: 'box.close', field: 'content' }]);
  expect(verdicts(report)).toMatchObject({ 'box.resize': 'passed', 'box.open': 'passed', 'box.remove': 'passed' });
  expect([host.held(), host.exists('shelf')]).toEqual([AS_FOUND, false]);
});

test("an extension's file is verified by its own actions", () => {
  const host = boxes();
  const double = {
    params: { name: { type: 'string' } },
    pre: { box: { $name: { open: true } } },
    post: { box: { $name: { size: 64 } } },
    run: put('64 true'),
  };
  host.write({ 'systems/more.yaml': { system: 'more', extends: 'box', actions: { double } } });
  const report = host.change('verify', 'systems/more.yaml');
  expect(verdicts(report), report.text).toEqual({ 'box.double': 'passed' });
});

test.each([
  [['bxo'], 'Did you mean "box"?'],
  [['systems/bxo.yaml'], 'There is no system file "systems/bxo.yaml"'],
  [['box', '--action', 'opne'], 'Did you mean "open"?'],
  [['box'], 'In the example box:a: The system box has no field "sise"'],
])('bad input is refused before anything changes: %j', (args, message) => {
  const host = boxes({ more: { examples: [{ key: 'a', states: [{ sise: 1 }] }] } });
  const run = host.folder.run(['verify', ...args, '--yes']);
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(existsSync(host.folder.stateDir)).toBe(false);
});
