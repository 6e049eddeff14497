import { chmodSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { exits, Workbench } from '../workbench.ts';

function editing(name: string, text?: string): { bench: Workbench; path: string } {
  const bench = new Workbench();
  const path = `${bench.root}/${name}`;
  if (text !== undefined) writeFileSync(path, text);
  return { bench, path };
}

test('lines, blocks and settings share one file in one run', () => {
  const { bench, path } = editing('my "app" $(x).ini', '[main]\r\nold = 1\r\nflag\r\nport = 80');
  chmodSync(path, 0o640);
  const state = {
    line: { note: { path, line: '; managed', before: 'BOF' } },
    block: { hosts: { path, block: '[hosts]\na = 1\n' } },
    setting: {
      port: { path, section: 'main', value: 8080 },
      old: { path, section: 'main', exists: false },
      flag: { path, section: 'main', exists: false },
      level: { path, section: 'log', value: 'debug' },
    },
  };
  const before = bench.tree();
  bench.rollBack(state);
  bench.converge(state);
  expect(bench.sh('stat -c %a ./*; cat ./*').replaceAll('\r\n', '|')).toBe(
    '640\n; managed|[main]|port = 8080|# BEGIN ORDAIN hosts|[hosts]|a = 1|# END ORDAIN hosts||[log]|level = debug|',
  );
  bench.revoke();
  expect(bench.tree()).toBe(before);
});

test('two roles share a JSON file that the first made, and it goes with the second', () => {
  const { bench, path } = editing('etc/daemon.json');
  bench.converge(
    { setting: { 'log.size': { path, value: '1m', create: true }, none: { path, value: null, create: true } } },
    'one',
  );
  bench.converge({ setting: { 'log.files': { path, value: [1, 2] } } }, 'two');
  bench.revoke('one');
  expect(JSON.parse(bench.sh('cat etc/*'))).toEqual({ log: { files: [1, 2] } });
  bench.revoke('two');
  expect(bench.sh('ls -A')).toBe('');
});

test('an adopted block is given back as it was, after its text has changed and that was undone', () => {
  const { bench, path } = editing('conf', '# BEGIN ANSIBLE MANAGED BLOCK\nx\n# END ANSIBLE MANAGED BLOCK\n');
  const before = bench.tree();
  exits(bench.run('apply', { block: { shop: { path, block: 'x' } } }), 0);
  for (const block of ['y', 'z']) exits(bench.run('apply', { block: { shop: { path, block } } }), 0);
  exits(bench.folder.run(['undo', '--yes']), 0);
  expect(bench.sh('cat conf')).toBe('# BEGIN ORDAIN shop\ny\n# END ORDAIN shop\n');
  bench.revoke();
  expect(bench.tree()).toBe(before);
});

test('a validator that refuses leaves the file alone, and is quoted', () => {
  const { bench, path } = editing('a.yml', 'a: 1\n');
  const run = bench.run('apply', { setting: { a: { path, value: 2, validate: 'echo no good; ! grep -q 2 %s' } } });
  expect(exits(run, 4)).toMatch(/no good/);
  expect(bench.sh('ls -A; cat a.yml')).toBe('a.yml\na: 1\n');
});

test('what cannot be edited is refused at planning, all at once', () => {
  const { bench, path } = editing('a.yml', 'a: 1\nb: {}\n# BEGIN ORDAIN x\n');
  const state = {
    block: { x: { path, block: '' } },
    setting: { 'a.b': { path, value: 1 }, b: { path, value: {} }, 'b.c': { path, value: 1 } },
  };
  const text = exits(bench.run('plan', state), 3);
  for (const message of [/do not pair up/, /plain value/, /undo each other/]) expect(text).toMatch(message);
});

test('a key for a section that a block of the same run opens is rolled back, with the reason', () => {
  const { bench, path } = editing('a.ini', '[a]\n');
  const state = {
    block: { b: { path, block: '[b]' } },
    setting: { k: { path, section: 'b', value: 1, requires: ['block:*'] } },
  };
  expect(exits(bench.run('apply', state), 4)).toContain('opens inside a marked block');
  expect(bench.sh('cat a.ini')).toBe('[a]\n');
});

test('two jobs of one name are a conflict', () => {
  const { bench, path } = editing('jobs');
  const backup = ['one', 'other'].map((job) => ({ path, schedule: '@daily', job }));
  expect(exits(bench.run('plan', { cron: { backup } }), 3)).toMatch(/one.*other/s);
});

test('neither a secret value nor the one it replaces is shown, and the ledger holds neither', () => {
  const [old, fresh] = ['Old-Secret-4711', "New'Secret-0815"];
  const { bench, path } = editing('a.yml', `password: ${old}\nuser: a\n`);
  const { folder } = bench;
  folder.write({ pass: 'vault-pass\n', 'vars.yml': { db_password: fresh } });
  exits(folder.run(['vault', 'encrypt', 'vars.yml', '--vault-password-file', 'pass']), 0);
  folder.write({
    'role.yaml': {
      name: 'role',
      state: {
        setting: { password: { path, value: '{{ db_password }}' }, user: { path, value: 'b' } },
        block: { more: { path, block: '# also {{ db_password }}' } },
      },
    },
  });
  const given = ['role.yaml', '-e', '@vars.yml', '--vault-password-file', 'pass'];
  const said = [['plan', ...given, '--json'], ['apply', ...given, '--yes'], ['status']].map((args) =>
    exits(folder.run(args), 0),
  );
  expect(bench.sh('cat a.yml')).toContain(fresh);
  said.push(bench.sh('cat "$1"/ledger', folder.stateDir), bench.revoke());
  expect(said.join('\n')).not.toMatch(/Secret-/);
  expect(bench.sh('cat a.yml')).toBe(`password: ${old}\nuser: a\n`);
});
