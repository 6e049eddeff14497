import { existsSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { localHost } from '../support/local-host.ts';
import { boxes, put } from '../verify/box.ts';

test('an action is shown, confirmed, run and undone, and claims nothing', () => {
  const host = boxes({ actions: { resize: { run: 'echo "$size $before_open" >"@/boxes/$name"; echo now $size' } } });
  const call = ['run', 'box.resize', 'name=own', 'size=12'];
  expect(host.folder.run([...call, '--check'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('size: 7 → 12'),
  });
  expect([host.folder.run(call).code, host.held()]).toEqual([1, { own: '7 false' }]);
  expect(host.folder.run([...call, '--yes'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('\n  now 12\n'),
  });
  expect([host.held(), host.json(['status']).roles]).toEqual([{ own: '12 false' }, []]);
  expect([host.change('undo').code, host.held()]).toEqual([0, { own: '7 false' }]);
});

test('its precondition and its guard are checked, and nothing is done to meet them', () => {
  const host = boxes({ actions: { resize: { guard: '$size < 100', refusal: 'no box holds $size' } } });
  const refusalOf = (...args: string[]): unknown[] => {
    const { code, problems } = host.change('run', ...args);
    return [code, problems[0].message];
  };
  expect(refusalOf('box.close', 'name=own')).toEqual([
    3,
    'box.close on box:own cannot run: it needs box:own to have open = true, and box:own has open = false.',
  ]);
  expect(refusalOf('box.resize', 'name=own', 'size=100')).toEqual([
    3,
    'box.resize on box:own cannot run: no box holds 100.',
  ]);
  expect(refusalOf('box.open', 'name=gone')).toEqual([3, expect.stringContaining('box:gone does not exist')]);
});

test('a call that breaks its postcondition is rolled back', () => {
  const host = boxes({ actions: { resize: { run: put('8 false'), undo: put('$before_size false') } } });
  const report = host.change('run', 'box.resize', 'name=own', 'size=9');
  expect([report.code, report.problems[0].kind, host.held()]).toEqual([4, 'postcondition', { own: '7 false' }]);
});

test("arguments take the system's canonical form, and are no templates", () => {
  const host = localHost({ 'text.txt': '{{ $(id) }}\n' });
  const path = `path=${host.folder.dir}//note`;
  expect(host.change('run', 'file.create', path, 'content@=text.txt', 'mode=640').code).toBe(0);
  expect(host.change('run', 'line.set', path, 'name=tail', 'line=1.10').code).toBe(0);
  expect([host.read('note'), statSync(host.folder.path('note')).mode & 0o777]).toEqual(['{{ $(id) }}\n1.10\n', 0o640]);
});

test('a secret argument is in no output', () => {
  const params = { name: { type: 'string' }, word: { type: 'string', 'x-secret': true } };
  const host = boxes({
    actions: { whisper: { params, pre: { box: { $name: { exists: true } } }, run: 'echo "said $word"' } },
  });
  const run = host.folder.run(['run', 'box.whisper', 'name=own', 'word=open-sesame-77', '--yes', '-vv']);
  expect([run.code, run.stdout]).toEqual([0, expect.stringMatching(/irreversible.*said \*{8}/s)]);
  expect(run.text + host.folder.run(['history', '-v']).text).not.toContain('sesame');
});

test.each([
  [['box.opne', 'name=own'], 'Did you mean "box.open"?'],
  [['uptime'], 'ordain run -- uptime'],
  [['box.open'], 'box.open needs "name"'],
  [['box.open', 'own'], 'not of the form name=value'],
  [['box.open', 'nmae=own'], 'Did you mean "name"?'],
  [['box.resize', 'name=own', 'size=big'], 'must be a whole number'],
  [['file.mkdir', 'path=relative'], 'absolute'],
  [['box.open', '--', 'true'], 'not both'],
  [['--', ' '], 'The command is empty'],
])('bad usage exits 1: %j', (args, message) => {
  const run = boxes().folder.run(['run', '--yes', ...args]);
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('several words are a program and its arguments, one is a script, and neither leaves anything', () => {
  const host = localHost();
  const exec = (...command: string[]): object =>
    JSON.parse(host.folder.run(['run', '--yes', '--json', '--', ...command]).stdout).hosts.localhost;
  expect(exec('printf', '%s|', '$HOME', 'a b', '--yes')).toMatchObject({
    status: 'changed',
    exit: 0,
    stdout: '$HOME|a b|--yes|',
    stderr: '',
  });
  expect(exec('echo out; echo err >&2; exit 7')).toMatchObject({
    status: 'failed',
    exit: 7,
    stdout: 'out\n',
    stderr: 'err\n',
  });
  expect(exec('seq 400000')).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/^\(earlier output left out\)\n\d{6}\n/),
  });
  expect(host.folder.run(['run', '--', 'touch', host.folder.path('unasked')]).code).toBe(1);
  expect([host.exists('unasked'), existsSync(host.folder.stateDir)]).toEqual([false, false]);
});

test('a command is stopped at its time limit', () => {
  const run = localHost().folder.run(['run', '--yes', '--timeout', '1s', '--', 'sleep', '100']);
  expect([run.code, run.stdout]).toEqual([4, expect.stringContaining('did not end within 1 s')]);
});

describeLab('across hosts', { hosts: 3, init: 'sshd' }, (lab) => {
  test('like outputs are grouped, and each host answers for its own contract', () => {
    lab.sh('h2', 'mkdir /srv/made');
    const listing = lab.ordain(['run', '-i', 'hosts.ini', '--yes', '--', 'ls -d /srv/made 2>/dev/null || echo none']);
    expect([listing.code, listing.stdout]).toEqual([
      0,
      expect.stringContaining('h1, h3  exit 0\n  none\n\nh2  exit 0\n  /srv/made\n'),
    ]);
    const made = lab.ordain(['run', 'file.mkdir', 'path=/srv/made', '-l', 'h1,h2,h3', '--yes']);
    expect([made.code, made.stdout]).toEqual([3, expect.stringMatching(/^h2 .*to be absent.*^h1, h3 {2}changed/ms)]);
    expect(lab.sh('h3', 'ls /srv')).toContain('made');
  });
});
