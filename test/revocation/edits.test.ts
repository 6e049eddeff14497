import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Files } from '../support/cli.ts';
import { localHost, projectFiles } from '../support/local-host.ts';

/** A host whose project holds and assigns exactly the roles of the last `declare`. */
function editedHost(files: Files = {}) {
  const host = localHost(files);
  const declare = (states: Record<string, object>): void => {
    const roles = Object.entries(states);
    host.write({
      ...projectFiles(Object.fromEntries(roles.map(([name]) => [name, {}]))),
      ...Object.fromEntries(roles.map(([name, state]) => [`roles/${name}/role.yaml`, { state }])),
    });
  };
  const succeed = (...args: string[]) => {
    const report = host.change(...args);
    expect(report.code, report.text).toBe(0);
    return report;
  };
  const apply = (states: Record<string, object>, ...flags: string[]) => {
    declare(states);
    return succeed('apply', ...flags);
  };
  const revoke = (role: string, remaining: Record<string, object> = {}) => {
    declare(remaining);
    return succeed('revoke', role);
  };
  return { ...host, apply, revoke };
}

const line = (fields: object) => ({ line: { port: { path: '@/conf', ...fields } } });
const file = (fields: object | string) => ({ file: { '@/conf': fields } });
const ORIGINAL = '#Port 22\nx=1\n';

describe.each([[['--prune']], [[]]])('a goal that is edited, with the flags %j,', (flags) => {
  const first = line({ line: 'Port 1', match: '^#?Port ' });
  test.each<[string, object[]]>([
    ['in its match', [first, line({ line: 'Port 1', match: '^Port' })]],
    [
      'in its match and text',
      [first, line({ line: 'Port 2', match: '^Port' }), line({ line: 'Port 1', match: '^Po' })],
    ],
    ['to have a match', [line({ line: 'Port 1' }), line({ line: 'Port 2', match: '^Port' })]],
    ['to have no match', [first, line({ line: 'Port 1' })]],
    ['from a line to content', [first, file({ content: 'all\n' })]],
    ['from a line to absent', [first, file('absent')]],
    ['from content to a line', [file({ content: 'all\n' }), first]],
    ['in its type', [file({ content: 'all\n', mode: '0600' }), file({ type: 'directory' }), file({ target: 'other' })]],
  ])('%s holds, and goes back to the original', (_, versions) => {
    const host = editedHost({ conf: ORIGINAL });
    const { mode } = statSync(host.folder.path('conf'));
    for (const a of versions) host.apply({ a }, ...flags);
    expect(host.json(['check']).code).toBe(0);
    expect(host.revoke('a').kept).toEqual([]);
    expect([host.read('conf'), lstatSync(host.folder.path('conf')).mode]).toEqual([ORIGINAL, mode]);
  });
});

describe('content that gives way to a line', () => {
  const port = line({ line: 'Port 1', match: '^#?Port ' });
  test.each(['Port 1\n', 'Port 9\nall\n'])('%j goes back first, and the plan shows both steps', (content) => {
    const host = editedHost({ conf: ORIGINAL });
    host.apply({ a: file({ content }) });
    const { steps } = host.apply({ a: port }, '--prune');
    expect([steps.map(({ action }) => action.split('.')[0]), host.read('conf')]).toEqual([
      ['file', 'line'],
      'Port 1\nx=1\n',
    ]);
  });

  test('goes back when it is pruned later', () => {
    const host = editedHost({ conf: ORIGINAL });
    host.apply({ a: file({ content: 'Port 9\nall\n' }) });
    host.apply({ a: port });
    host.apply({ a: port }, '--prune');
    expect(host.read('conf')).toBe('Port 1\nx=1\n');
    host.revoke('a');
    expect(host.read('conf')).toBe(ORIGINAL);
  });
});

describe('a folder that was removed with all that it held', () => {
  const absent = { file: { '@/old': 'absent' } };

  test('comes back whole, however short the history is', () => {
    const host = editedHost({ 'old/deep/data': 'x' });
    host.apply({ a: absent });
    host.write({ 'ordain.yaml': `${host.read('ordain.yaml').trimEnd().slice(0, -1)}, "history": {"keep": 1}}` });
    for (const content of ['1', '2']) {
      host.write({ 'other.yaml': { name: 'other', state: file({ content }) } });
      expect(host.change('apply', 'other.yaml', '-l', 'localhost').code).toBe(0);
    }
    expect(readdirSync(`${host.folder.stateDir}/history`)).toHaveLength(2);
    expect([host.revoke('a').warnings, host.read('old/deep/data')]).toEqual([[], 'x']);
  });

  test('comes back without what an earlier form of the role wrote in it', () => {
    const host = editedHost({ 'old/data': 'x', 'old/more': 'y' });
    host.apply({ a: { file: { '@/old/data': { content: 'ours' } } } });
    host.apply({ a: absent }, '--prune');
    expect(host.exists('old')).toBe(false);
    host.revoke('a');
    expect([host.read('old/data'), host.read('old/more')]).toEqual(['x', 'y']);
  });

  test('is noticed by what another role has watch it', () => {
    const host = editedHost({ 'old/data': 'x' });
    const b = { command: { notice: { run: 'echo seen >>@/log', watch: ['file:@/old'] } } };
    host.apply({ a: absent, b });
    const log = host.read('log');
    host.revoke('a', { b });
    expect(host.read('log')).toBe(`${log}seen\n`);
  });

  test('comes back in the place of a file', () => {
    const host = editedHost({ 'old/data': 'x' });
    host.apply({ a: absent });
    host.apply({ a: { file: { '@/old': { content: 'plain' } } } }, '--prune');
    expect(host.read('old')).toBe('plain');
    host.revoke('a');
    expect(host.read('old/data')).toBe('x');
  });
});

test('a line that two roles reach in different ways stays until both are gone', () => {
  const host = editedHost({ conf: ORIGINAL });
  const [a, b] = [line({ line: 'Port 1', match: '^#?Port ' }), line({ line: 'Port 1' })];
  host.apply({ a });
  host.apply({ a, b });
  host.revoke('a', { b });
  expect(host.read('conf')).toBe('Port 1\nx=1\n');
  host.revoke('b');
  expect(host.read('conf')).toBe(ORIGINAL);
});

test('a change of type leaves nothing to prune', () => {
  const host = editedHost();
  host.apply({ a: file({ content: 'x' }) });
  expect(host.apply({ a: file({ type: 'directory' }) }).undeclared).toEqual([]);
});

describe('on_revoke', () => {
  test.each<[string | object, string]>([
    ['keep', 'data'],
    [{ content: 'end' }, 'end'],
  ])('%j counts though another role goes last', (order, content) => {
    const host = editedHost();
    const b = file({ content: 'data' });
    host.apply({ a: file({ content: 'data', on_revoke: order }), b });
    host.revoke('a', { b });
    expect([host.revoke('b').notes, host.read('conf')]).toEqual([[], content]);
  });

  test('has the last word over an earlier form of the line', () => {
    const host = editedHost({ conf: ORIGINAL });
    host.apply({ a: line({ line: 'Port 1', match: '^#?Port ' }) });
    host.apply({ a: line({ line: 'Port 1', match: '^Port', on_revoke: 'keep' }) }, '--prune');
    host.revoke('a');
    expect(host.read('conf')).toBe('Port 1\nx=1\n');
  });
});

describe('what someone put there by hand', () => {
  const low = file({ content: 'low' });
  const high = file({ content: 'high', priority: 1 });
  const rescued = (notes: readonly string[]): string[] =>
    notes.flatMap((note) => /saved as (.*)\.$/.exec(note)?.slice(1) ?? []).map((path) => readFileSync(path, 'utf8'));

  test('is saved where a role had removed the file', () => {
    const host = editedHost({ conf: ORIGINAL });
    host.apply({ a: file('absent') });
    host.write({ conf: 'by hand' });
    expect([rescued(host.revoke('a').notes), host.read('conf')]).toEqual([['by hand'], ORIGINAL]);
  });

  test.each([[['by hand']], [[]]])('is saved where another role takes over: %j', (edits) => {
    for (const pruning of [false, true]) {
      const host = editedHost();
      host.apply({ low, high });
      for (const conf of edits) host.write({ conf });
      const { notes, warnings } = pruning ? host.apply({ low }, '--prune') : host.revoke('high', { low });
      expect([rescued(notes), warnings.length, host.read('conf')]).toEqual([edits, edits.length, 'low']);
    }
  });

  test('is not suspected where only a field is pruned', () => {
    const host = editedHost({ conf: ORIGINAL });
    host.apply({ a: file({ content: 'x', mode: '0600' }) });
    const { notes, warnings } = host.apply({ a: file({ mode: '0600' }) }, '--prune');
    expect([notes, warnings, host.read('conf')]).toEqual([[], [], ORIGINAL]);
  });

  test('stays if it is a link in the place of a folder', () => {
    const host = editedHost();
    host.apply({ a: file({ type: 'directory' }) });
    rmSync(host.folder.path('conf'), { recursive: true });
    mkdirSync(host.folder.path('disk/data'), { recursive: true });
    symlinkSync('disk', host.folder.path('conf'));
    expect([host.revoke('a').kept.length, readdirSync(host.folder.path('conf'))]).toEqual([1, ['data']]);
  });
});
