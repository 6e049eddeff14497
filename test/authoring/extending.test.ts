import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compileSystems } from '../../core/compile/index.ts';
import type { WrittenSystem } from '../../core/definition.ts';
import { type Scratch, scratch } from '../support/cli.ts';
import { deskLamp, expectRun, LAMP_STATE, OBSERVE_LAMPS, SET_WATTS, WRITE_WATTS } from './support.ts';

const NAME = { name: { type: 'string' } };

test('the planner uses an action that a project adds to a built-in system', () => {
  const folder = scratch();
  const fetch = {
    params: NAME,
    pre: { file: { $name: { exists: false } } },
    post: { file: { $name: { type: 'file' } } },
    run: 'echo made >"$name"',
    undo: 'rm -f "$name"',
  };
  const dim = {
    ...SET_WATTS,
    pre: { ...SET_WATTS.pre, file: { [folder.path('key')]: { type: 'file' } } },
    run: WRITE_WATTS,
  };
  const lamp = { system: 'lamp', state: LAMP_STATE, enumerable: false, observe: OBSERVE_LAMPS, actions: { dim } };
  expectRun(deskLamp(folder, { 'systems/lamp.yaml': lamp }), ['why', 'role.yaml'], 3);
  folder.write({ 'systems/more.yaml': { system: 'more', extends: 'file', actions: { fetch } } });
  expect(expectRun(folder, ['apply', 'role.yaml', '--yes'], 0).text).toContain('fetch');
  expect(folder.read('key')).toBe('made\n');
});

test("a project's implementation replaces a built-in one, and its faults name its own file", () => {
  const own = { system: 'mine', implements: 'service', platform: 'true', observe: `echo '{"web": {"running": 1}}'` };
  const { text } = expectRun(
    scratch({ 'systems/mine.yaml': own, 'ordain.yaml': 'name: a' }),
    ['query', '.service.web'],
    1,
  );
  expect(text).toContain('the observer of service (systems/mine.yaml) broke its schema');
});

const BASE: readonly WrittenSystem[] = [
  { system: 'lamp', state: LAMP_STATE, actions: { dim: SET_WATTS, off: { params: NAME, run: ':' } } },
  { system: 'files', implements: 'lamp', observe: ':' },
];

const compile = (more: Omit<WrittenSystem, 'system'>): ReturnType<typeof compileSystems> =>
  compileSystems([...BASE, { system: 'more', ...more }].map((definition) => ({ definition })));

test.each<[Omit<WrittenSystem, 'system'>, string]>([
  [{ extends: 'lmap' }, 'Unknown system "lmap"'],
  [{ extends: 'files' }, 'files is an implementation'],
  [{ extends: 'fiels', implements: 'lamp' }, 'Unknown implementation'],
  [{ extends: 'lamp', actions: { off: { run: ':' } } }, 'lamp has "off" already'],
  [{ extends: 'lamp', state: {} }, '"state" belongs to lamp'],
  [
    { extends: 'lamp', actions: { on: { params: NAME, post: { lamp: { $name: { wats: 1 } } } } } },
    'Unknown field "wats"',
  ],
  [{ extends: 'lamp', shorthands: { bright: { watts: 'many' } } }, '"watts" must be'],
  [{ state: { properties: { a: {}, b: { 'x-aliases': ['a'] } } } }, '"a" is taken'],
  [{ state: { properties: { a: { enum: ['x'], 'x-synonyms': { y: 'z' } } } } }, '"a" must be'],
])('%j is refused', async (more, message) => {
  await expect(compile(more)).rejects.toThrow(message);
});

test('an extension gives the body that an action lacks, and keeps its contract', async () => {
  const systems = await compile({ extends: 'lamp', actions: { dim: { run: WRITE_WATTS } } });
  expect(systems.get('lamp')?.actions.get('dim')).toMatchObject({ abstract: false, post: SET_WATTS.post });
});

/** The observer and the query's script each leave a mark, which no real one may. */
function counted(secret = false): Scratch {
  const folder = scratch({ 'ordain.yaml': 'name: a' });
  const over = {
    jq: '[.lamp[] | select(.watts > $least)] | length',
    run: `echo "$least" >>${folder.path('asked')}; echo $((2 - least / 50))`,
  };
  const observe = `touch ${folder.path('observed')}; echo '{"a": {"watts": 40}, "b": {"watts": 60}}'`;
  const state = { properties: { watts: { type: 'integer', 'x-secret': secret } } };
  const content = (least: number): object => ({ content: `{{ query('lamp.over', least=${least}) }} lamps` });
  const file = { [folder.path('x')]: content(1), [folder.path('y')]: content(50), [folder.path('z')]: content(50) };
  return folder.write({
    'systems/lamp.yaml': { system: 'lamp', state, observe, queries: { over } },
    'role.yaml': { name: 'count', state: { file } },
  });
}

test("a query's own script answers in place of the observer, once for each set of variables", () => {
  const folder = counted();
  expect(expectRun(folder, ['plan', 'role.yaml'], 0).text).toMatch(/2 lamps.*1 lamps/s);
  expect(folder.read('asked')).toBe('1\n50\n');
  expectRun(folder, ['apply', 'role.yaml', '--yes'], 0);
  expect([folder.read('x'), folder.read('z')]).toEqual(['2 lamps', '1 lamps']);
  expect(existsSync(folder.path('observed'))).toBe(false);
});

test('its jq answers from a snapshot that lacks the answer', () => {
  const folder = counted();
  const role = folder.read('role.yaml');
  folder.write({ 'state.json': expectRun(folder, ['snapshot', 'role.yaml'], 0).stdout });
  folder.write({ 'role.yaml': role.replace('least=1', 'least=99') });
  expect(expectRun(folder, ['plan', 'role.yaml', '--state', 'state.json'], 0).text).toMatch(/0 lamps.*1 lamps/s);
});

test('its jq answers where it reads a secret', () => {
  const folder = counted(true);
  expectRun(folder, ['plan', 'role.yaml'], 0);
  expect(existsSync(folder.path('asked'))).toBe(false);
});

test.each([
  ['cat "$name"', 0],
  ['echo 40', 4],
])('verify holds the script %j against its jq', (run, code) => {
  const folder = scratch();
  const lamp = {
    ...{ system: 'lamp', state: LAMP_STATE, enumerable: false, observe: OBSERVE_LAMPS },
    actions: { dim: { ...SET_WATTS, run: WRITE_WATTS } },
    queries: { watts: { jq: '.lamp[$name].watts', run } },
    examples: [{ key: folder.path('desk'), states: [{ watts: 5 }] }],
  };
  const { text } = expectRun(deskLamp(folder, { 'systems/lamp.yaml': lamp }), ['verify', 'lamp', '--yes'], code);
  expect(text.includes('lamp.watts gives another answer')).toBe(code !== 0);
});
