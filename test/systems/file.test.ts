import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exits, Workbench } from './workbench.ts';

const ODD = [
  'a b',
  `it's "so"`,
  '$(touch pwned)`touch pwned`',
  'new\nline\n',
  '-rf',
  'größe 日本',
  'back\\slash',
  '*',
  'x -> y',
];
const hasBusyBox = existsSync('/usr/bin/busybox') || existsSync('/bin/busybox');

function withBusyBox(): Workbench {
  const tools = new Workbench();
  // Debian's build lacks flock, which the lock needs.
  tools.sh('busybox --install -s .; ln -sf "$(command -v flock)" .');
  return new Workbench({ env: { PATH: tools.root } });
}

describe.each([
  ["the host's tools", () => new Workbench()],
  ...(hasBusyBox ? [['BusyBox', withBusyBox] as const] : []),
])('with %s', (_, start) => {
  test('odd paths, targets and contents arrive intact, and go again', () => {
    const bench = start();
    const before = bench.tree();
    const state = bench.files(
      Object.fromEntries(
        ODD.flatMap((odd) => [
          [`${odd}/${odd}`, { content: `${odd}\0%s`, mode: '0640', validate: 'test -s %s' }],
          [`links/${odd}`, { target: odd }],
        ]),
      ),
    );
    bench.rollBack(state);
    bench.converge(state);
    for (const odd of ODD) {
      expect(readFileSync(`${bench.root}/${odd}/${odd}`, 'utf8')).toBe(`${odd}\0%s`);
      expect(readlinkSync(`${bench.root}/links/${odd}`)).toBe(odd);
    }
    expect(bench.sh('find .. /pwned -name pwned 2>/dev/null || true')).toBe('');
    bench.revoke();
    expect(bench.tree()).toBe(before);
  });

  test('paths that are observed in several batches are each seen as they are', () => {
    const bench = start();
    const names = Array.from({ length: 120 }, (_, index) => `${ODD[index % ODD.length]}${'x'.repeat(150)}${index}`);
    for (const name of names) writeFileSync(`${bench.root}/${name}`, name);
    const drifted = [0, 59, 119].map((index) => `${bench.root}/${names[index]}`);
    for (const path of drifted) writeFileSync(path, 'other');
    const before = names.map((name) => statSync(`${bench.root}/${name}`).ino);
    bench.converge(bench.files(Object.fromEntries(names.map((name) => [name, { content: name }]))));
    const paths = names.map((name) => `${bench.root}/${name}`);
    expect(paths.filter((path, index) => statSync(path).ino !== before[index])).toEqual(drifted);
    expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(names);
  });

  test('every type becomes every other, and is put back by rollback and by revocation', () => {
    const bench = start();
    const goals = {
      file: { type: 'file', content: 'new' },
      dir: { type: 'directory' },
      link: { target: 'new' },
      none: 'absent',
    };
    const make = { file: 'echo old >$1; chmod 600 $1', dir: 'mkdir -m 2750 $1', link: 'ln -s old $1', none: ':' };
    const pairs = Object.entries(make).flatMap(([from, script]) =>
      Object.entries(goals).map(([to, goal]) => {
        bench.sh(script, `${from}-${to}`);
        return [`${from}-${to}`, goal];
      }),
    );
    const [before, state] = [bench.tree(), bench.files(Object.fromEntries(pairs))];
    bench.rollBack(state);
    bench.converge(state);
    expect(
      bench
        .sh('stat -c %F *-dir *-file *-link | uniq -c')
        .trim()
        .split(/\s*\n\s*/),
    ).toEqual(['4 directory', '4 regular file', '4 symbolic link']);
    bench.revoke();
    expect(bench.tree()).toBe(before);
  });

  test('a content change keeps the mode, and goes through a link', () => {
    const bench = start();
    bench.sh('mkdir real; echo old >real/rc; chmod 4750 real/rc; ln -s real/rc rc; ln -s real lib');
    const [before, state] = [
      bench.tree(),
      bench.files({ rc: { content: 'new' }, 'lib/a/b': { content: '' }, lib: { type: 'directory' } }),
    ];
    bench.rollBack(state);
    bench.converge(state);
    expect(bench.sh('readlink rc lib; stat -c %a real/rc; ls real/a; cat real/rc')).toBe('real/rc\nreal\n4750\nb\nnew');
    bench.revoke();
    expect(bench.tree()).toBe(before);
  });

  test('a directory that a user declares absent goes whole, and comes back whole on failure', () => {
    const bench = start();
    bench.sh('mkdir -p old/deep; echo data >old/deep/x; echo y >old/y; ln -s ../kept old/link; echo kept >kept');
    const state = bench.files({ old: 'absent', 'old/y': 'absent' });
    bench.rollBack(state);
    bench.converge(state);
    expect(bench.sh('ls -A')).toBe('kept\n');
  });
});

describe('bad goals are refused before anything changes', () => {
  test.each([
    [{ content: '', mode: 644 }, /"0?644"/],
    [{ content: '', mode: 'u+x' }, /not a mode/],
    [{ contents: 'x' }, /Did you mean "content"/],
    [{ type: 'directory', content: '' }, /no content/],
    [{ target: 'x', mode: '0644' }, /link has no mode/],
    [{ content: '', validate: 'nginx -t' }, /does not name the file/],
    [{ content: '', owner: 'a:b' }, /two fields/],
  ])('%j', (goal, message) => {
    const bench = new Workbench();
    expect(exits(bench.run('apply', bench.files({ x: goal })), 1)).toMatch(message);
  });

  test.each(['relative', '~/x', '/tmp/../x', `/${'x'.repeat(256)}`])('the path %j', (path) => {
    expect(exits(new Workbench().run('plan', { file: { [path]: 'absent' } }), 1)).toMatch(/The path/);
  });

  test.each([
    [':', { x: { mode: '0644' } }, /does not exist.*Add `type`/s],
    [':', { x: 'present' }, /does not exist.*Add `type`/s],
    ['echo >x', { 'x/y': { content: '' } }, /host\/x/],
    ['mkdir x; echo >x/data', { x: { content: '' } }, /holds data/],
    ['ln -s nowhere x', { x: { content: '' } }, /link to nowhere/],
    ['ln -s x x', { 'x/y': { content: '' } }, /loop/],
    ['mkdir x', { x: 'absent', 'x/y/z': { content: '' } }, /x\/y/],
    [':', { x: 'absent', 'x/y': { content: '' } }, /declared absent/],
    [':', { x: { content: '', owner: 'no-such-user' } }, /no-such-user/],
  ])('after `%s`, %j has no plan', (setUp, goals, message) => {
    const bench = new Workbench();
    bench.sh(setUp);
    expect(exits(bench.run('plan', bench.files(goals)), 3)).toMatch(message);
  });
});

test('spellings of one path and one mode agree', () => {
  const bench = new Workbench();
  bench.converge(bench.files({ 'a//./b/': { type: 'directory', mode: '750' }, 'a/b': { mode: '0750' } }));
  expect(bench.sh('stat -c %a a a/b')).toBe('755\n750\n');
});

test("a mode takes a directory's setgid bit away", () => {
  const bench = new Workbench();
  bench.sh('mkdir -m 2775 shared');
  bench.converge(bench.files({ shared: { mode: '0755' } }));
  expect(bench.sh('stat -c %a shared')).toBe('755\n');
});

test('a file is made beneath a link that the same run makes', () => {
  const bench = new Workbench();
  bench.sh('mkdir release');
  bench.converge(bench.files({ 'current/x': { content: 'x' }, current: { target: 'release' } }));
  expect(bench.sh('cat release/x')).toBe('x');
});

test('a validator sees the draft with its final mode beside the file, and its words are shown', () => {
  const bench = new Workbench();
  bench.sh('echo old >conf; echo >included');
  const before = bench.tree();
  const validate = 'ls "$(dirname %s)/included"; echo "$word: $(stat -c %a %s) $(sh -c \'cat %s\')"; exit 3';
  const state = bench.files({ conf: { content: 'new', mode: '0600', validate } });
  const text = exits(bench.run('apply', state, 'role', { params: { word: { default: 'seen' } } }), 4);
  expect(text).toContain('seen: 600 new');
  expect(bench.tree()).toBe(before);
});

test.skipIf(!existsSync('/usr/bin/setfacl'))(
  'ACLs and extended attributes are kept, and default ACLs inherited',
  () => {
    const bench = new Workbench();
    bench.sh('echo a >file; echo a >lines; setfacl -m g:1:rw file lines; setfattr -n user.note -v kept file lines');
    bench.sh('mkdir team; echo a >team/plain; setfacl -d -m g:2:rw team');
    const look = (): string => bench.sh('getfacl -n file lines team/plain; getfattr -d file lines');
    const before = look();
    const state = {
      ...bench.files({ file: { content: 'b' }, 'team/plain': { content: 'b' }, 'team/new': { content: 'b' } }),
      line: { b: { path: `${bench.root}/lines`, line: 'b' } },
    };
    bench.rollBack(state);
    expect(look()).toBe(before);
    bench.converge(state);
    expect(look()).toBe(before);
    expect(bench.sh('getfacl -n team/new')).toMatch(/^group:2:rw-$/m);
  },
);

test('the plan shows a diff', () => {
  const bench = new Workbench();
  bench.sh('echo old >conf');
  expect(exits(bench.run('plan', bench.files({ conf: { content: 'new\n' } })), 0)).toMatch(/- ?old\n.*\+ ?new/);
});

test('a rollback gives a file back with its other hard links', () => {
  const bench = new Workbench();
  bench.sh('echo old >a; ln a b');
  bench.rollBack(bench.files({ a: { content: 'new' } }));
  expect(bench.sh('test a -ef b; stat -c %h a')).toBe('2\n');
});

test('revocation keeps what Ordain did not write, and says so', () => {
  const bench = new Workbench();
  bench.converge(bench.files({ 'a/b/conf': { content: 'x' }, 'c/conf': { content: 'x' }, db: { type: 'file' } }));
  bench.sh('echo mine >a/b/.notes; echo rows >db');
  expect(bench.revoke()).toMatch(/\.notes/);
  expect(bench.sh('find . | sort')).toBe('.\n./a\n./a/b\n./a/b/.notes\n./db\n');
});

test('revocation keeps a file that something else filled, where that is all there is to do', () => {
  const bench = new Workbench();
  bench.converge(bench.files({ db: { type: 'file' } }));
  bench.sh('echo rows >db');
  expect(bench.revoke()).toMatch(/data that Ordain did not write/);
});

test.skipIf(!existsSync('/proc/self/status'))(
  'a source of 1 GB arrives, in under 200 MB of memory',
  () => {
    const report = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";
    const bench = new Workbench({ env: { NODE_OPTIONS: `--import=${encodeURI(report)}` }, timeout: 600_000 });
    mkdirSync(bench.folder.path('files'));
    bench.sh('head -c 1000 /dev/urandom >../files/big; truncate -s 1G ../files/big; echo end >>../files/big');
    const text = exits(bench.run('apply', bench.files({ big: { source: 'big' } })), 0);
    bench.sh('cmp big ../files/big');
    expect(Number(/peak (\d+)/.exec(text)?.[1])).toBeLessThan(200 * 1024);
  },
  600_000,
);

test('what replaces another type does not take over its mode', () => {
  const bench = new Workbench();
  bench.sh('touch was-file; mkdir was-folder; chmod 600 was-file; chmod 777 was-folder');
  bench.converge(bench.files({ 'was-file': { type: 'directory' }, 'was-folder': { content: '' } }));
  expect(bench.sh('stat -c %a was-file was-folder').trim()).toBe('755\n644');
});
