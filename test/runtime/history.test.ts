import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { localHost, projectFiles } from '../support/local-host.ts';

const motd = (text: string, more: object = {}) => ({
  name: 'motd',
  state: { file: { '@/motd': { content: text }, ...more } },
});

function hostWithTwoChanges() {
  const host = localHost({
    motd: 'original\n',
    'one.yaml': motd('one\n'),
    'two.yaml': motd('two\n', { '@/made/extra': { content: 'x' } }),
  });
  expect([host.change('apply', 'one.yaml').code, host.change('apply', 'two.yaml').code]).toEqual([0, 0]);
  return host;
}

describe('history and undo', () => {
  test('history says who, when and why, with diffs', () => {
    const [second, first] = hostWithTwoChanges().json(['history']).transactions;
    expect(first).toMatchObject({
      id: '1',
      why: 'apply',
      outcome: 'committed',
      who: expect.stringContaining('@'),
      when: expect.stringMatching(/Z$/),
    });
    expect(second.steps.find((step) => step.address.endsWith('/motd')).diff.hunks).toContain('-one\n+two\n');
  });

  test('undo walks back, ledger included', () => {
    const host = hostWithTwoChanges();
    expect([host.change('undo').code, host.read('motd'), host.exists('made')]).toEqual([0, 'one\n', false]);
    expect(host.json(['check', 'one.yaml'])).toMatchObject({ code: 0, undeclared: [] });
    expect([host.change('undo').code, host.read('motd')]).toEqual([0, 'original\n']);
    expect(host.json(['status']).roles).toEqual([]);
    expect(host.change('undo')).toMatchObject({ code: 0, warnings: [{ kind: 'nothing_to_undo' }] });
  });

  test('a revocation can be undone, and then made again', () => {
    const host = hostWithTwoChanges();
    expect([host.change('revoke', 'motd').code, host.read('motd')]).toEqual([0, 'original\n']);
    expect([host.change('undo', '3').code, host.read('motd'), host.read('made/extra')]).toEqual([0, 'two\n', 'x']);
    expect([host.change('revoke', 'motd').code, host.read('motd'), host.exists('made')]).toEqual([
      0,
      'original\n',
      false,
    ]);
  });

  test('a removed directory comes back with all that it held, and an undo that fails takes it away again', () => {
    const host = localHost({
      'data/deep/rows': 'precious',
      'role.yaml': {
        name: 'tidy',
        state: {
          file: { '@/data': 'absent' },
          command: {
            notice: { run: 'test ! -e @/data || test -e @/allowed', undo: 'true', watch: ['file:@/data'] },
          },
        },
      },
    });
    execFileSync('mkfifo', [host.folder.path('data/pipe')]);
    expect([host.change('apply', 'role.yaml').code, host.exists('data')]).toEqual([0, false]);
    const failed = host.change('undo');
    expect([failed.code, host.exists('data')], failed.text).toEqual([4, false]);
    expect(failed.restored).toContain(`file:${host.folder.path('data')}`);
    host.write({ allowed: '' });
    expect([host.change('undo').code, host.read('data/deep/rows')]).toEqual([0, 'precious']);
  });

  test('it refuses where a later change is in the way, and names it', () => {
    const host = hostWithTwoChanges();
    const refusal = host.change('undo', '1');
    expect([refusal.code, refusal.problems[0].details[0]]).toEqual([3, expect.stringMatching(/^Transaction 2 /)]);
    host.write({ motd: 'by hand\n' });
    expect(host.change('undo', '2')).toMatchObject({
      code: 3,
      problems: [{ hint: expect.stringMatching(/outside Ordain/) }],
    });
    expect([host.read('motd'), host.change('undo', '9').code]).toEqual(['by hand\n', 1]);
  });

  test('a later change elsewhere is no obstacle', () => {
    const host = hostWithTwoChanges();
    host.write({ 'other.yaml': { name: 'other', state: { file: { '@/other': { content: 'x' } } } } });
    host.change('apply', 'other.yaml');
    expect([host.change('undo', '2').code, host.read('motd'), host.read('other')]).toEqual([0, 'one\n', 'x']);
  });

  test('old transactions go by count and by age, and what the ledger needs stays', () => {
    const host = localHost({ motd: 'original\n', ...projectFiles({ motd: {} }) });
    host.write({ 'ordain.yaml': { name: 'shop', inventory: 'hosts.yml', history: { keep: 3, days: 30 } } });
    const apply = (text: string) => {
      host.write({ 'roles/motd/role.yaml': motd(text) });
      host.change('apply');
      return host.json(['history']).transactions.map(({ id }) => id);
    };
    expect(['a', 'b', 'c', 'd'].map(apply).at(-1)).toEqual(['4', '3', '2']);
    const longAgo = new Date(Date.now() - 31 * 86_400_000);
    for (const name of readdirSync(host.folder.path('.state/history')))
      utimesSync(host.folder.path('.state/history', name), longAgo, longAgo);
    expect(apply('e')).toEqual(['5']);
    host.write({ 'hosts.yml': projectFiles({})['hosts.yml'] });
    expect([host.change('revoke', 'motd').code, host.read('motd')]).toEqual([0, 'original\n']);
  });
});

describe('a saved plan', () => {
  const saved = () => {
    const host = localHost({ motd: 'original\n', 'role.yaml': motd('reviewed\n') });
    expect(host.json(['plan', 'role.yaml', '--out', 'saved']).code).toBe(0);
    return host;
  };

  test('runs what was reviewed, whatever the role says by now, and only once', () => {
    const host = saved();
    host.write({ 'role.yaml': motd('edited since\n') });
    expect([host.change('apply', '--plan', 'saved').code, host.read('motd')]).toEqual([0, 'reviewed\n']);
    expect(host.change('apply', '--plan', 'saved')).toMatchObject({ code: 3, problems: [{ kind: 'plan_outdated' }] });
  });

  test('is refused if the state that it relied on has changed', () => {
    const host = saved();
    host.write({ motd: 'changed meanwhile\n' });
    const refusal = host.change('apply', '--plan', 'saved');
    expect(refusal).toMatchObject({
      code: 3,
      problems: [{ details: [`file:${host.folder.path('motd')} is not as it was.`] }],
    });
    expect(host.read('motd')).toBe('changed meanwhile\n');
  });

  test('is refused if it was edited, cut off, or is of a newer format', () => {
    const host = saved();
    const text = host.read('saved');
    for (const damaged of [
      text.replace('"priority": 0', '"priority": 1'),
      text.slice(0, 200),
      text.replace('"format": 1', '"format": 2'),
    ]) {
      host.write({ saved: damaged });
      expect(host.change('apply', '--plan', 'saved')).toMatchObject({ code: 1, problems: [{ kind: 'bad_plan' }] });
    }
  });

  test('holds no secret, and needs the same one to run', () => {
    const host = localHost({
      password: 'open sesame',
      'vars.yml': 'token: hunter2-token\n',
      'role.yaml': motd('token={{ token }}\n'),
    });
    const vault = ['--vault-password-file', 'password'];
    host.folder.run(['vault', 'encrypt', 'vars.yml', ...vault]);
    expect(host.json(['plan', 'role.yaml', '-e', '@vars.yml', '--out', 'saved', ...vault]).code).toBe(0);
    expect(host.read('saved')).not.toMatch(
      new RegExp(`hunter2|${Buffer.from('token=hunter2').toString('base64').slice(0, 12)}`),
    );
    expect([host.change('apply', '--plan', 'saved', ...vault).code, host.read('motd')]).toEqual([
      0,
      'token=hunter2-token\n',
    ]);

    rmSync(host.folder.path('motd'));
    host.json(['plan', 'role.yaml', '-e', '@vars.yml', '--out', 'saved', ...vault]);
    host.write({ 'vars.yml': 'token: another\n' });
    expect([host.change('apply', '--plan', 'saved', ...vault).code, host.exists('motd')]).toEqual([3, false]);
  });
});

describe('a snapshot', () => {
  test('plans as the host did, and names what it lacks', () => {
    const host = localHost({ motd: 'original\n', 'role.yaml': motd('new\n', { '@/a/b': { content: 'x' } }) });
    const withoutDiffs = (report) => report.steps.map(({ action, args }) => [action, args]);
    const live = withoutDiffs(host.json(['plan', 'role.yaml']));
    host.write({ 'state.json': host.folder.run(['snapshot', 'role.yaml']).stdout, motd: 'new\n' });
    expect(withoutDiffs(host.json(['plan', 'role.yaml', '--state', 'state.json']))).toEqual(live);
    host.write({ 'role.yaml': motd('new\n', { '@/unseen': 'absent' }) });
    const lacking = host.json(['plan', 'role.yaml', '--state', 'state.json']);
    expect([lacking.code, lacking.status, lacking.problems[0].message]).toEqual([
      3,
      'undecided',
      expect.stringContaining('/unseen'),
    ]);
  });
});
