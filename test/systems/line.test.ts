import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { exits, Workbench } from './workbench.ts';

/** `bytes` has one character for each byte. */
function editing(bytes?: string): { bench: Workbench; lines: (...goals: object[]) => { line: object } } {
  const bench = new Workbench();
  const path = `${bench.root}/my "conf" $(x)`;
  if (bytes !== undefined) writeFileSync(path, bytes, 'latin1');
  return {
    bench,
    lines: (...goals) => ({ line: Object.fromEntries(goals.map((goal, n) => [`n${n}`, { path, ...goal }])) }),
  };
}

test.each<[string, string | undefined, object[], string]>([
  ['a last line is ended first', 'a', [{ line: 'b' }], 'a\nb\n'],
  ['one final newline is stripped', '', [{ line: 'b\n' }], 'b\n'],
  [
    'CRLF is matched and written',
    'a\r\nx=1\r\n',
    [{ line: 'a' }, { line: 'x=2', match: '^x=.$' }, { line: 'b' }],
    'a\r\nx=2\r\nb\r\n',
  ],
  ['other encodings are left alone', '\xe9\nx=\xff\n', [{ line: 'x=é', match: '^x=' }], '\xe9\nx=\xc3\xa9\n'],
  [
    'a byte order mark stays first',
    '\xef\xbb\xbfa\n',
    [{ line: 'a' }, { line: 'b', before: 'BOF' }],
    '\xef\xbb\xbfb\na\n',
  ],
  ['the last match is replaced', 'x=1\nx=2\n', [{ line: 'x=3', match: '^x=' }], 'x=1\nx=3\n'],
  ['a line need not fit its own pattern', '#x\n#x\n', [{ line: 'x', match: '^#x' }], '#x\nx\n'],
  ['every match is removed', 'x=1\na\nx=2\nb\nx=3', [{ match: '^x=', exists: false }], 'a\nb\n'],
  [
    'a setting goes before the first block',
    'Match a\nMatch b\n',
    [{ line: 'Port 2', before: '^Match' }],
    'Port 2\nMatch a\nMatch b\n',
  ],
  ['the last anchor may be picked', 'a\na\n', [{ line: 'b', before: '^a', pick: 'last' }], 'a\nb\na\n'],
  ['and so may the first', 'a\na\n', [{ line: 'b', after: '^a', pick: 'first' }], 'a\nb\na\n'],
  [
    'a loop may keep its order',
    '',
    [{ line: '{{ item }}', for_each: ['z', 'a', 'z', 'm'], in_order: true }],
    'z\na\nm\n',
  ],
  [
    'one line is the anchor of another',
    'z\n',
    [
      { line: 'a', after: '^b' },
      { line: 'b', before: '^z' },
    ],
    'b\na\nz\n',
  ],
  [
    'a file is made',
    undefined,
    [
      { line: 'a', create: true },
      { line: 'b', create: true },
    ],
    'a\nb\n',
  ],
  ['text is never code', '', [{ line: `-n $(touch x) '"\\n & \\1 %s` }], `-n $(touch x) '"\\n & \\1 %s\n`],
])('%s, and is undone byte for byte', (_, bytes, goals, expected) => {
  const { bench, lines } = editing(bytes);
  const before = bench.tree();
  bench.rollBack(lines(...goals));
  bench.converge(lines(...goals));
  expect(bench.sh('cat ./*')).toBe(expected);
  bench.revoke();
  expect(bench.tree()).toBe(before);
});

test.each([undefined, 'a\nb\nc'])('roles that share the file %j leave it as it was, the first going first', (bytes) => {
  const { bench, lines } = editing(bytes);
  const before = bench.tree();
  bench.converge(
    lines({ line: 'one', create: true }, { line: 'both', create: true }, { line: 'a', exists: false }),
    'one',
  );
  bench.converge(lines({ line: 'both' }, { line: 'b', exists: false }, { line: 'two' }), 'two');
  bench.revoke('one');
  expect(bench.sh('cat ./*')).toMatch(/^(a\nc\n)?both\ntwo\n$/);
  bench.revoke('two');
  expect(bench.tree()).toBe(before);
});

test('the folders made for a created file go with it', () => {
  const bench = new Workbench();
  bench.converge({ line: { x: { path: `${bench.root}/a/b/conf`, line: 'x', create: true } } });
  bench.revoke();
  expect(bench.sh('ls -A')).toBe('');
});

test('a file that is declared with its mode goes after its lines', () => {
  const bench = new Workbench();
  bench.converge({
    ...bench.files({ conf: { type: 'file', mode: '0600' } }),
    line: { x: { path: `${bench.root}/conf`, line: 'x' } },
  });
  expect(bench.sh('stat -c %a conf; cat conf')).toBe('600\nx\n');
  bench.revoke();
  expect(bench.sh('ls -A')).toBe('');
});

test("a created file stays while it holds somebody else's line", () => {
  const { bench, lines } = editing();
  bench.converge(lines({ line: 'ours', create: true }));
  bench.sh('for file in *; do echo theirs >>"$file"; done');
  bench.revoke();
  expect(bench.sh('cat ./*')).toBe('theirs\n');
});

test('for a missing file, the hint gives a declaration that has a plan', () => {
  const { bench, lines } = editing();
  expect(bench.run('plan', lines({ line: 'a' })).stdout).toMatch(/Declare it: `file: .*\{type: file\}\}`\. Checked/);
});

test('an edit goes through a link, which stays', () => {
  const bench = new Workbench();
  bench.sh('echo a >real; ln -s real link');
  bench.converge({ line: { x: { path: `${bench.root}/link`, line: 'b' } } });
  expect(bench.sh('readlink link; cat real')).toBe('real\na\nb\n');
});

test('the lines of a file are validated together, once', () => {
  const { bench, lines } = editing('');
  const validate = `cat %s >>${bench.folder.path('seen')}`;
  bench.converge(lines({ line: 'a', validate }, { line: 'b', validate }));
  expect(bench.folder.read('seen')).toBe('a\nb\n');
});

test('a file that changes between observing and writing is not overwritten', () => {
  const bench = new Workbench();
  bench.sh('echo 1 >a; echo 1 >b');
  // Each validator runs within the one write, and meddles with the file whose turn may be yet to come.
  const line = (name: string, other: string): object => ({
    path: `${bench.root}/${name}`,
    line: 'ours',
    validate: `echo theirs >>${bench.root}/${other}; test -s %s`,
  });
  const { text } = bench.run('apply', { line: { a: line('a', 'b'), b: line('b', 'a') } });
  expect(text).toMatch(/changed by something else/);
  expect(bench.sh('cat a b | sort')).toBe('1\n1\ntheirs\n');
});

test('the plan shows a diff', () => {
  const { bench, lines } = editing('x=1\n');
  expect(exits(bench.run('plan', lines({ line: 'x=2', match: '^x=' })), 0)).toMatch(/- ?x=1\n.*\+ ?x=2/);
});

test.each<[string | undefined, object[], number, RegExp]>([
  ['', [{ line: 'a\nb' }], 1, /more than one line.*block/s],
  ['', [{ line: 'a', match: '[[:space:]]' }], 1, /POSIX/],
  ['', [{ line: 'a', before: 'x', after: 'y' }], 1, /not both/],
  ['', [{ match: 'a' }], 1, /needs its text/],
  [undefined, [{ line: 'a' }], 3, /conf/],
  ['a\0', [{ line: 'a' }], 3, /NUL/],
  ['a\rb\r', [{ line: 'a' }], 3, /CR alone/],
  ['x=1\n', [{ line: 'x=1' }, { line: 'x=2', match: '^x=' }], 3, /undo each other/],
  ['', [{ line: 'x=1' }, { match: '^x', exists: false }], 3, /undo each other/],
])('in %j, %j is refused', (bytes, goals, code, message) => {
  const { bench, lines } = editing(bytes);
  expect(exits(bench.run('plan', lines(...goals)), code)).toMatch(message);
});

test('a file past the size limit is refused', () => {
  const { bench, lines } = editing('a\n'.repeat(5 << 20));
  expect(exits(bench.run('plan', lines({ line: 'b' })), 3)).toMatch(/8 MiB/);
});
