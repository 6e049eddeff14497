import { existsSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { scratch } from '../support/cli.ts';
import { finished } from '../support/lab.ts';
import { motdFolder, motdThen, WAIT_FOR_GO } from './roles.ts';

const APPLY = ['apply', 'role.yaml', '--yes'];

describe('usage', () => {
  test.each([
    [['aply'], 'Did you mean apply?'],
    [['constructor'], 'Unknown command'],
    [['plan', '--limt', 'web'], 'Did you mean --limit?'],
    [['plan', '-f', '0'], 'whole number'],
    [['plan', '--budget', '1e3'], 'whole number'],
    [['plan', 'a.yaml', 'b.yaml'], 'Too many arguments'],
    [['revoke'], 'Missing required argument'],
    [['graph', '--format', 'png'], 'mermaid, dot'],
    [[], 'Usage: ordain'],
  ])('%j exits 1 and says what to do', (args, words) => {
    const { code, stdout, stderr } = scratch().run(args);
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toContain(words);
  });

  test('every command has help with an example', () => {
    const folder = scratch();
    const names = [...folder.run(['--help']).stdout.matchAll(/^ {2}([a-z]+) {2,}/gm)].map(([, name = '']) => name);
    expect(names).toEqual(expect.arrayContaining(['plan', 'revoke', 'inventory']));
    for (const name of names.filter((found) => found !== 'help')) {
      const { code, stdout } = folder.run([name, '--help']);
      expect([name, code]).toEqual([name, 0]);
      expect(stdout).toMatch(new RegExp(`Examples:\\n.*ordain ${name}`));
    }
  });
});

describe('plan, check and apply', () => {
  test('plan names the user, the state folder, each reason and the diff, and leaves nothing', () => {
    const folder = motdFolder();
    const { code, stdout } = folder.run(['plan', 'role.yaml']);
    expect(code).toBe(0);
    for (const words of [
      `state in ${folder.stateDir}`,
      'because role motd declares it',
      '│ -old',
      '│ +new',
      'Plan: 1 step on 1 host.',
    ]) {
      expect(stdout).toContain(words);
    }
    expect([folder.read('motd'), existsSync(folder.stateDir)]).toEqual(['old\n', false]);
  });

  test('check exits 2 only while there is drift', () => {
    const folder = motdFolder();
    expect([['check', 'role.yaml'], APPLY, ['check', 'role.yaml']].map((args) => folder.run(args).code)).toEqual([
      2, 0, 0,
    ]);
  });

  test('without a terminal apply needs --yes, unless there is nothing to do', () => {
    const folder = motdFolder();
    const refused = folder.run(['apply', 'role.yaml'], { input: 'y\n' });
    expect([refused.code, folder.read('motd')]).toEqual([1, 'old\n']);
    expect(refused.stderr).toContain('--yes');
    expect(JSON.parse(folder.run(['apply', 'role.yaml', '--json']).stdout).problems[0].kind).toBe('not_confirmed');
    folder.run(APPLY);
    expect(folder.run(['apply', 'role.yaml']).code).toBe(0);
  });

  test('apply --check changes nothing, even with --yes', () => {
    const folder = motdFolder();
    expect([folder.run([...APPLY, '--check']).code, folder.read('motd')]).toEqual([0, 'old\n']);
  });

  test('a saved plan runs with no other flag', () => {
    const folder = motdFolder();
    expect(folder.run(['plan', 'role.yaml', '--out', 'saved']).stderr).toContain('apply --plan saved');
    expect([folder.run(['apply', '--plan', 'saved', '--yes']).code, folder.read('motd')]).toEqual([0, 'new\n']);
  });

  test('a failure shows the step, its output and what was restored; progress goes to stderr', () => {
    const folder = motdThen('echo the kettle is broken >&2; exit 9');
    const { code, stdout, stderr } = folder.run(APPLY);
    expect([code, folder.read('motd')]).toEqual([4, 'old\n']);
    expect(stdout).toMatch(/rolled back.*command:finish.*the kettle is broken.*Restored.*motd/s);
    expect(stderr).toMatch(/done +1\. .*FAILED 2\. /s);
  });

  test('TERM rolls back, and the report still comes', async () => {
    const folder = motdThen(WAIT_FOR_GO);
    const child = folder.start([...APPLY, '--json']);
    const result = finished(child);
    let progress = '';
    child.stderr?.on('data', (text: string) => {
      progress += text;
    });
    await vi.waitFor(() => expect(existsSync(folder.path('started'))).toBe(true), { timeout: 60_000 });
    child.kill('SIGTERM');
    await vi.waitFor(() => expect(progress).toContain('Interrupted'), { timeout: 60_000 });
    folder.write({ go: '' });
    const { code, stdout } = await result;
    expect([code, JSON.parse(stdout).hosts.localhost.status, folder.read('motd')]).toEqual([4, 'rolled_back', 'old\n']);
  });

  test('plan, apply and why give the same text when there is no plan', () => {
    const folder = scratch();
    folder.write({
      'role.yaml': { name: 'r', state: { file: { [folder.path('x')]: { content: '', owner: 'no-such-user' } } } },
    });
    const [plan, ...others] = [['plan', 'role.yaml'], ['why', 'role.yaml'], APPLY].map((args) => folder.run(args));
    expect(plan?.stdout).toContain('user:no-such-user');
    for (const { code, stdout } of others) expect([code, stdout]).toEqual([3, plan?.stdout]);
  });

  test('a broken role shows each error with its line, a caret and a suggestion', () => {
    const folder = scratch({ 'role.yaml': 'name: r\nstate:\n  file:\n    /nowhere/a: {contnet: x}\n  fiel: {}\n' });
    const { code, stderr } = folder.run(['plan', 'role.yaml']);
    expect(code).toBe(1);
    expect(stderr).toContain('  role.yaml:4\n    |     /nowhere/a: {contnet: x}\n    |                  ^\n');
    expect(stderr).toMatch(/Did you mean "content".*Did you mean "file".*2 errors/s);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe('the other commands', () => {
  test('why follows one goal through the steps that it needs', () => {
    const folder = scratch();
    const path = folder.path('a', 'b');
    folder.write({ 'role.yaml': { name: 'r', state: { file: { [path]: { content: '' } } } } });
    const ask = (): string => folder.run(['why', 'role.yaml', '--goal', `file:${path}`]).stdout;
    expect(ask()).toMatch(/will be reached in 2 steps.*role\.yaml:\d.*because step 2 needs/s);
    folder.run(APPLY);
    expect(ask()).toContain('holds already');
  });

  test('query prints as jq does, and a bad program exits 1', () => {
    const folder = motdFolder();
    const program = `.file[${JSON.stringify(folder.path('motd'))}].type`;
    expect([folder.run(['query', program]).stdout, folder.run(['query', '-r', program]).stdout]).toEqual([
      '"file"\n',
      'file\n',
    ]);
    expect(folder.run(['query', '.file[']).code).toBe(1);
    expect(folder.run(['query', 'try error("x") catch 1'])).toMatchObject({ code: 0, stdout: '1\n' });
  });

  test('a snapshot plans the same after the host has moved on', () => {
    const folder = motdFolder();
    folder.write({ 'snapshot.json': folder.run(['snapshot', 'role.yaml']).stdout }).run(APPLY);
    expect(folder.run(['plan', 'role.yaml', '--state', 'snapshot.json']).stdout).toContain('Plan: 1 step');
    expect(folder.run(['graph', 'role.yaml', '--state', 'snapshot.json', '--format', 'dot']).stdout).toContain(
      'h1s1 [label=',
    );
  });

  test('init makes a project that plans, and render shows its goals', () => {
    const folder = scratch();
    expect(folder.run(['init']).stdout).toContain('wrote ordain.yaml');
    expect(folder.run(['plan']).stderr).toContain('warning: The inventory assigns no role to these hosts.');
    folder.write({ 'group_vars/all.yml': { ordain_roles: { hello: { path: folder.path('hello') } } } });
    expect(folder.run(['render']).stdout).toContain('│ Hello from localhost');
    expect(folder.run(['check'])).toMatchObject({ code: 2, stderr: '' });
  });

  test('status, history, undo, revoke, forget and recover', () => {
    const folder = motdFolder();
    const text = (...args: string[]): string => folder.run(args).stdout;
    folder.run(APPLY);
    expect(text('status')).toContain('motd  1 resource, no drift');
    expect(text('status', '--owner', `file:${folder.path('motd')}`)).toMatch(/role motd claims.*before, it was/s);
    expect(text('history')).toMatch(/1 {2}apply {2}committed.*~ file:.*motd/s);
    expect(text('history', '1')).toContain('│ +new');
    expect(folder.run(['history', '7']).code).toBe(1);
    expect(text('revoke', 'motd', '--check')).toMatch(/│ \+old.*Releases:/s);
    expect([folder.run(['undo']).code, folder.read('motd')]).toEqual([1, 'new\n']);
    expect([folder.run(['undo', '--yes']).code, folder.read('motd')]).toEqual([0, 'old\n']);
    folder.run(APPLY);
    expect([folder.run(['revoke', 'motd', '--yes']).code, folder.read('motd')]).toEqual([0, 'old\n']);
    folder.run(APPLY);
    expect([folder.run(['forget', 'motd', '--yes']).code, folder.read('motd')]).toEqual([0, 'new\n']);
    expect(text('status')).toContain('No roles.');
    expect(text('recover')).toContain('nothing to recover');
  });
});
