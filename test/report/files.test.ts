import { existsSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { motdFolder, motdThen } from '../cli/roles.ts';
import { scratch } from '../support/cli.ts';

const APPLY = ['apply', 'role.yaml', '--yes'];

test('each command writes its report, and exits as it does without', () => {
  const folder = motdFolder();
  const runs: [string[], number, string][] = [
    [['plan', 'role.yaml'], 0, 'Plan: 1 step on 1 host.'],
    [['check', 'role.yaml'], 2, 'Drift: 1 step on 1 host.'],
    [['apply', 'role.yaml'], 1, 'so nothing was changed'],
    [APPLY, 0, 'Done: 1 host changed.'],
    [['revoke', 'motd', '--yes'], 0, 'Done: 1 host changed.'],
    [['undo', '--check'], 0, 'Plan: 1 step on 1 host.'],
    [['plan', 'missing.yaml'], 1, 'Not done: 1 error.'],
  ];
  for (const [args, status, words] of runs) {
    const { code, stdout } = folder.run([...args, '--report', 'r.html', '--report', 'r.md', '--markdown']);
    expect([args, code]).toEqual([args, status]);
    expect(stdout).toMatch(/^### /);
    expect(folder.read('r.md')).toBe(stdout);
    for (const name of ['r.html', 'r.md']) expect(folder.read(name)).toContain(words);
  }
  expect(statSync(folder.path('r.html')).mode & 0o077).toBe(0);
});

test.each([
  [['--report', 'nowhere/r.html'], 'its folder does not exist'],
  [['--report', 'motd/r.html'], 'its folder does not exist'],
  [['--report', 'folder.html'], 'not a regular file'],
  [['--report', 'role.yaml'], 'ends in .html or .md'],
  [['--markdown', '--json'], 'cannot be used with'],
])('%j is refused before anything changes', (flags, words) => {
  const folder = motdFolder().write({ 'folder.html/file': '' });
  const { code, stderr } = folder.run([...APPLY, ...flags]);
  expect([code, stderr, folder.read('motd')]).toEqual([1, expect.stringContaining(words), 'old\n']);
  expect(existsSync(folder.stateDir)).toBe(false);
});

test('the plan is there during the run, and a report that is lost later does not hide the change', () => {
  const folder = motdThen('mv out seen; touch finished').write({ 'out/other': '' });
  const { code, stderr } = folder.run([...APPLY, '--json', '--report', 'out/r.html']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('Cannot write the report')]);
  expect(folder.read('seen/r.html')).toMatch(/Unfinished.*\+new/s);
});

test('no secret is in a report', () => {
  const folder = scratch({ password: 'open sesame\n', 'vars.yml': 'token: tiger<lily>42\n' });
  const vault = ['--vault-password-file', 'password'];
  folder.run(['vault', 'encrypt', 'vars.yml', ...vault]);
  const file = { [folder.path('conf')]: { content: 'token={{ token }}\n' } };
  const leak = { run: 'echo "said $TOKEN"; false', check: 'false', undo: 'true', env: { TOKEN: '{{ token }}' } };
  folder.write({ 'role.yaml': { name: 'r', state: { file, command: { leak } } } });
  const { code, stdout } = folder.run([
    ...APPLY,
    '-v',
    '-e',
    '@vars.yml',
    ...vault,
    '--report',
    'r.html',
    '--markdown',
  ]);
  expect(code).toBe(4);
  for (const text of [stdout, folder.read('r.html')]) {
    expect(text).toContain('said ********');
    expect(text).not.toMatch(/tiger|lily|sesame/);
  }
});
