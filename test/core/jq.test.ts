import { describe, expect, test, vi } from 'vitest';
import { compileSystems } from '../../core/compile/index.ts';
import { compileQuery, viewInput } from '../../core/jq/index.ts';
import { QueryError } from '../../core/query.ts';
import { ABSENT, type Need, type Resource, Unknown, Unobserved, type View } from '../../core/state.ts';

const systems = await compileSystems([
  { definition: { system: 'app' } },
  { definition: { system: 'file', enumerable: false } },
]);

const seen = new Map<string, Resource | Unknown>([
  ['app:a', { exists: true, running: true, port: 1 }],
  ['app:b', { exists: true, running: false, port: 2 }],
  ['file:/x', { exists: true, mode: '0644' }],
  ['file:/gone', ABSENT],
  ['file:/denied', new Unknown('permission denied')],
]);
const view: View = { get: (system, key) => seen.get(`${system}:${key}`), keys: () => ['a', 'b'] };
const state = viewInput(view, systems);

/** The same query, in a form that only the full jq runs. */
const inFullJq = (text: string): string => `limit(100; ${text})`;

function needsOf(text: string): readonly Need[] {
  try {
    compileQuery(text).onState(state);
  } catch (error) {
    if (error instanceof Unobserved) return error.needs;
    throw error;
  }
  return [];
}

describe.each([
  ['closures', (text: string): string => text],
  ['the full jq', inFullJq],
])('on the state, in %s', (_, form) => {
  const run = (text: string): unknown => compileQuery(form(text)).onState(state, { port: 2, dir: '/' });

  test.each([
    ['[.app[] | select(.running)] | length', [1]],
    ['all(.app[]; .port != $port)', [false]],
    ['.file["/x"].mode', ['0644']],
    ['.file[$dir + "x"].mode', ['0644']],
    ['.file["/gone"], .file["/gone"].mode, (.file | has("/gone"))', [null, null, false]],
    ['.app[].port', [1, 2]],
    ['keys', [['app']]],
    ['$missing', [null]],
    ['empty', []],
    ['[1], [2] # outputs stay apart', [[1], [2]]],
  ])('%s', (text, outputs) => expect(run(`${text}\n`)).toEqual(outputs));

  test('asks for the one key that it reads', () => {
    expect(needsOf(form('.file["/new"].mode'))).toContainEqual({ system: 'file', key: '/new' });
  });

  test('no operator hides state that is unobserved or unknown', () => {
    expect(needsOf(form('(.file["/new"].mode)? // "x"'))).not.toEqual([]);
    expect(() => run('(.file["/denied"].mode)? // "x"')).toThrow(
      'the state of file:/denied is unknown: permission denied',
    );
  });

  test('a system that cannot be listed, or is misspelt, is an error', () => {
    expect(() => run('.file[]')).toThrow('"file" cannot list its resources');
    expect(() => run('.ap.a')).toThrow('there is no system "ap". Did you mean "app"?');
  });
});

test('the full jq asks for all that it lacks at once', () => {
  expect(new Set(needsOf(inFullJq('.file["/a", "/b"].mode')).map((need) => need.key))).toEqual(new Set(['/a', '/b']));
});

test.each([
  ['.file["/x"].mode', 'file:/x:exists file:/x:mode'],
  ['.file["\\($dir)/x"] != null', 'file:/etc/x:exists'],
  ['all($names[] as $name | .app[$name].port; . > 1)', 'app:a:exists app:b:exists app:a:port app:b:port'],
  ['[.app[] | select(.running)] | length', 'app:*:exists app:*:running'],
  ['.app | map(select(.running) | .port) | add', 'app:*:exists app:*:running app:*:port'],
  ['.app | to_entries[] | select(.value.running) | .key', 'app:*:exists app:*:running'],
  ['. as $state | .app.a | $state.db.main.up', 'app:a:exists db:main:exists db:main:up'],
  ['.app[.db.main.owner].port', 'db:main:exists db:main:owner app:*:exists app:*:port'],
  ['def up(name): .app[name].running; up("a")', 'app:a:exists app:a:running'],
  ['.app.a | .port |= .other', 'app:a:*'],
  ['.app.a.name | gsub("(?<x>a)"; .x)', 'app:a:exists app:a:name'],
  ['$dir | length', ''],
  ['..', 'everything'],
  ['.[].a', 'everything'],
])('%s reads %s', (text, expected) => {
  const reads = compileQuery(text).reads({ dir: '/etc', names: ['a', 'b'] });
  const shown =
    reads === 'everything' ? [reads] : reads.map((read) => `${read.system}:${read.key ?? '*'}:${read.field ?? '*'}`);
  expect(shown.join(' ')).toBe(expected);
});

test('a query names the variables that it leaves to its caller', () => {
  expect(compileQuery('. as [$a] | def f($b): $b + $c; f($a) + "$d \\($e)" | $ENV').variables.toSorted()).toEqual([
    'c',
    'e',
  ]);
});

test.each([
  ['.a +', 'syntax error'],
  ['selcet(.a)', 'selcet/1 is not defined'],
  ['1) | (2', 'syntax error'],
  ['"open', 'syntax error'],
  ['.a\0', 'NUL'],
  ['.a | '.repeat(4000), 'longer than'],
])('faulty program %# does not compile', (text, message) => {
  expect(() => compileQuery(text)).toThrow(QueryError);
  expect(() => compileQuery(text)).toThrow(message);
});

test('syntax that only the full jq knows still runs', () => {
  expect(compileQuery('. as [$a] ?// $a | $a + $b').onValue(1, { b: 2 })).toEqual([3]);
  expect(compileQuery('def f: if . < 3 then . + 1 | f end; f').onValue(0)).toEqual([3]);
});

test.each([
  'all(range(1e9 * 1e9); true)',
  'range(1000000000000)',
  'all(range(1000000000000); true)?',
  'reduce range(100) as $i ("x"; . + .)',
  'reduce range(100) as $i ([0]; . + .)',
  'reduce range(100) as $i (0; [., .])',
  'reduce range(100000) as $i (0; [.]) | tojson',
  'def f: [f]; f',
  'repeat(1)',
  '"x" | until(false; . + .)',
])('%s is stopped, and jq works afterwards', (text) => {
  expect(() => compileQuery(text).onValue(null)).toThrow(/was stopped/);
  expect(compileQuery(inFullJq('. + 1')).onValue(1)).toEqual([2]);
  expect(process.exitCode ?? 0).toBe(0);
});

test('a pattern that backtracks without end does not hang', () => {
  expect(() => compileQuery('test("^(a+)+$")').onValue(`${'a'.repeat(60)}!`)).toThrow(QueryError);
});

test('a query sees neither the environment, nor input, nor files', () => {
  vi.stubEnv('ORDAIN_TEST_SECRET', 'hunter2');
  const run = (text: string): unknown => compileQuery(text).onValue(null);
  for (const form of [String, inFullJq]) expect(run(form('env, $ENV, env.ORDAIN_TEST_SECRET'))).toEqual([{}, {}, null]);
  expect(run('[inputs], input_filename')).toEqual([[], null]);
  expect(() => run('input')).toThrow('no further input');
  expect(() => run('import "package" as $p; $p')).toThrow(QueryError);
});

test('an error shows no part of a long value, which the mask for secrets would miss', () => {
  for (const text of ['. + 1', inFullJq('. + 1')]) {
    expect(() => compileQuery(text).onValue('correct horse battery')).toThrow(/^(?!.*correct).*add/);
  }
});
