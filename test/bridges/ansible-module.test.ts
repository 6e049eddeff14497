import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { localHost } from '../support/local-host.ts';

const RESOURCES = join(import.meta.dirname, 'resources');
const INVERSE = { inverse: { state: 'absent' } };
const FAILING = { checks: { never: { run: 'exit 1' } } };

function pairHost(settings: object) {
  const options = { value: { type: 'string' } };
  const module = { path: `${RESOURCES}/pair.cjs`, key: 'path', options, ...settings };
  const host = localHost({ 'systems/pair.yaml': { system: 'pair', ansible_module: module } });
  const run = (command: string, value: string, rest = {}) => {
    host.write({ 'role.yaml': { name: 'pairs', state: { pair: { '@/a': { value } } }, ...rest } });
    const env = { HOME: host.folder.dir, PAIR_COPY: host.folder.path('copy') };
    return host.json([command, 'role.yaml', ...(command === 'apply' ? ['--yes'] : [])], { env });
  };
  return { ...host, run };
}

test('a module is not called while planning, and is irreversible, unless its system says otherwise', () => {
  const host = pairHost({});
  expect(host.run('plan', 'one').steps).toMatchObject([{ action: 'pair.run', irreversible: true }]);
  expect(host.exists('a.calls')).toBe(false);
  expect([host.run('apply', 'one').status, host.run('apply', 'one').status]).toEqual(['changed', 'unchanged']);
  expect([host.run('apply', 'two').status, host.read('a'), host.read('a.calls')]).toEqual([
    'changed',
    'two',
    'run\nrun\n',
  ]);
  expect([host.change('revoke', 'pairs').kept.length, host.read('a')]).toEqual([1, 'two']);
});

test('in check mode it finds drift, and leaves nothing on the host', () => {
  const host = pairHost({ check_mode: true });
  host.write({ a: 'one' });
  expect([host.run('check', 'one').code, host.run('check', 'two').code]).toEqual([0, 2]);
  expect([host.read('a'), host.read('a.calls')]).toEqual(['one', 'check\ncheck\n']);
  expect(readdirSync(host.folder.dir).filter((name) => name.startsWith('.'))).toEqual([]);
});

test.each([true, false])('with an inverse it is rolled back and revoked (check mode: %s)', (check_mode) => {
  const host = pairHost({ ...INVERSE, check_mode });
  const failed = host.run('apply', 'one', FAILING);
  expect([failed.code, host.read('a')], failed.text).toEqual([4, undefined]);
  expect([host.run('apply', `it's "$one"`).code, host.read('a')]).toEqual([0, `it's "$one"`]);
  const { code, text } = host.run('apply', 'bad');
  expect([code, text]).toEqual([4, expect.stringContaining('a bad value')]);
  expect([host.run('apply', 'two', FAILING).code, host.read('a')]).toEqual([4, `it's "$one"`]);
  expect([host.change('revoke', 'pairs').kept, host.read('a')]).toEqual([[], undefined]);
});

test.each([true, false])('undo runs it with the options that it had before (check mode: %s)', (check_mode) => {
  const host = pairHost({ ...INVERSE, check_mode });
  const undo = (...id: string[]) => {
    const report = host.json(['undo', ...id, '--yes'], { env: { HOME: host.folder.dir } });
    expect(report.code, report.text).toBe(0);
    return host.read('a');
  };
  host.run('apply', 'one');
  host.run('apply', 'two');
  expect([undo(), host.run('check', 'one').code, undo('3')]).toEqual(['one', 0, 'two']);
  const removal = host.change('run', 'pair.revert', `path=${host.folder.path('a')}`);
  expect([removal.code, host.read('a'), undo()], removal.text).toEqual([0, undefined, 'two']);
});

test('its options keep their names and types, in a role and in a direct call', () => {
  const options = { 'max-age': { type: 'integer' }, URL: { type: 'string' }, priority: { type: 'integer' } };
  const host = pairHost({ path: '../module', options });
  const module = `#!/bin/sh\n# WANT_JSON, in Latin-1\ncp "$1" ${host.folder.path('copy')}; echo '{}'\necho \xe9 >${host.folder.path('byte')}\n`;
  writeFileSync(host.folder.path('module'), module, 'latin1');
  host.write({ 'role.yaml': { name: 'r', state: { pair: { a: { 'max-age': 1, URL: 'u', own_priority: 2 } } } } });
  const report = host.change('apply', 'role.yaml');
  expect(report.code, report.text).toBe(0);
  expect(JSON.parse(host.read('copy'))).toMatchObject({ path: 'a', 'max-age': 1, URL: 'u', priority: 2 });
  expect(readFileSync(host.folder.path('byte'), 'latin1')).toBe('\xe9\n');
  expect(host.change('run', 'pair.run', 'path=b', 'max_age=7').code).toBe(0);
  expect(JSON.parse(host.read('copy'))).toMatchObject({ path: 'b', 'max-age': 7 });
});

test('verify finds that this one writes in check mode, as it keeps a log', () => {
  const host = pairHost({ ...INVERSE, check_mode: true });
  const examples = [{ key: '@/a', states: [{ value: 'one' }] }];
  host.write({ 'systems/more.yaml': { system: 'more', extends: 'pair', examples } });
  const report = host.json(['verify', 'pair', '--action', 'run', '--yes'], { env: { HOME: host.folder.dir } });
  expect([report.code, report.findings, host.exists('a')]).toMatchObject([4, [{ kind: 'observation_changes' }], false]);
});

test.skipIf(spawnSync('cc', ['--version']).error)('a binary module is carried to the host (it needs cc)', () => {
  const host = pairHost({ path: '../pair' });
  execFileSync('cc', ['-o', host.folder.path('pair'), `${RESOURCES}/pair.c`]);
  const report = host.run('apply', 'one');
  expect(report.code, report.text).toBe(0);
  expect(JSON.parse(host.read('copy'))).toMatchObject({ path: host.folder.path('a'), value: 'one' });
});

test.each([
  ['#!/usr/bin/python\nfrom ansible.module_utils.basic import *\n', 1, /Python library.*pair\.yaml:4/s],
  ['#!/bin/sh\n. "$1"\n', 1, /does not say WANT_JSON/],
  ['#!/no/such/perl\n# WANT_JSON\n', 3, /\/no\/such\/perl/],
  ['#!/bin/sh\n# WANT_JSON\necho oops\n', 3, /printed no JSON/],
  ['#!/bin/sh\n# WANT_JSON\necho \'{"skipped": true}\'\n', 3, /skips check mode/],
])('%j is turned down', (module, code, said) => {
  const host = pairHost({ path: '../module', check_mode: true });
  host.write({ module });
  expect(host.run('plan', 'one')).toMatchObject({ code, text: expect.stringMatching(said) });
});
