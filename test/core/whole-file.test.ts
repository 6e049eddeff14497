import { execFileSync } from 'node:child_process';
import { closeSync, lchownSync, lstatSync, mkdirSync, openSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeWhole } from '../../core/whole-file.ts';
import { motdFolder } from '../cli/roles.ts';
import { scratch } from '../support/cli.ts';

const PRIVATE = 0o600;
const isRoot = process.getuid?.() === 0;

test('a file is replaced with the mode that is asked for, and no draft stays', () => {
  const folder = scratch({ out: 'old' });
  writeWhole(folder.path('out'), 'new', PRIVATE);
  expect([folder.read('out'), lstatSync(folder.path('out')).mode & 0o777]).toEqual(['new', 0o600]);
  mkdirSync(folder.path('sub'));
  expect(() => writeWhole(folder.path('sub'), 'new', PRIVATE)).toThrow('it is a folder');
  expect(readdirSync(folder.dir).sort()).toEqual(['out', 'sub']);
});

test('our own link stays a link', () => {
  const folder = scratch({ target: 'old' });
  symlinkSync('target', folder.path('link'));
  writeWhole(folder.path('link'), 'new', PRIVATE);
  expect([folder.read('target'), lstatSync(folder.path('link')).isSymbolicLink()]).toEqual(['new', true]);
});

test.runIf(isRoot)("another user's link is replaced, and not followed", () => {
  const folder = scratch({ target: 'old' });
  symlinkSync('target', folder.path('link'));
  lchownSync(folder.path('link'), 65534, 65534);
  writeWhole(folder.path('link'), 'new', PRIVATE);
  expect([folder.read('target'), folder.read('link')]).toEqual(['old', 'new']);
});

test('a log behind a descriptor is added to', () => {
  const folder = scratch({ log: 'old\n' });
  const descriptor = openSync(folder.path('log'), 'a');
  writeWhole(`/dev/fd/${descriptor}`, 'new\n', PRIVATE);
  closeSync(descriptor);
  expect(folder.read('log')).toBe('old\nnew\n');
});

test('a plan is saved into a pipe, which stays one', () => {
  const folder = motdFolder();
  execFileSync('mkfifo', [folder.path('pipe')]);
  const prefix = ['sh', '-c', 'timeout 60 cat pipe >heard & "$@"; wait', 'sh'];
  folder.run(['plan', 'role.yaml', '--out', 'pipe'], { prefix });
  expect([lstatSync(folder.path('pipe')).isFIFO(), JSON.parse(folder.read('heard')).ordain]).toEqual([true, 'plan']);
});

test.runIf(isRoot)('a device stays one', () => {
  const folder = motdFolder();
  execFileSync('mknod', [folder.path('null'), 'c', '1', '3']);
  folder.run(['plan', 'role.yaml', '--out', 'null']);
  expect(lstatSync(folder.path('null')).isCharacterDevice()).toBe(true);
});

test.each([
  [['apply', '--plan', '/dev/zero', '--yes'], '512 MiB'],
  [['run', 'file.write', 'content@=/dev/zero', '--check'], '32 MiB'],
  [['plan', '/dev/zero'], '32 MiB'],
])('%j stops reading at its limit', (args, limit) => {
  // Without the limit, only this would keep it from taking all memory.
  const { code, stderr } = scratch().run(args, { prefix: ['sh', '-c', 'ulimit -d 3000000; exec "$@"', 'sh'] });
  expect([code, stderr]).toEqual([1, expect.stringContaining(`larger than the limit of ${limit}`)]);
});
