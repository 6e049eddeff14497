import { execFileSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ORDAIN } from '../support/cli.ts';
import { localHost, projectFiles } from '../support/local-host.ts';

const role = (name: string, file: object, more: object = {}) => ({ name, state: { file }, ...more });
const inProject = (...roles: { name: string }[]) =>
  Object.fromEntries(roles.map((each) => [`roles/${each.name}/role.yaml`, each]));

describe.each(['revoke', 'forget'])('%s of a role that no host holds', (command) => {
  test('is an error if it is mistyped, and none if the role is gone already', () => {
    const host = localHost({ 'motd.yaml': role('motd', { '@/motd': { content: 'a' } }) });
    host.change('apply', 'motd.yaml');
    const mistyped = { code: 1, problems: [{ kind: 'unknown_role', hint: 'Did you mean "motd"?' }] };
    expect(host.change(command, 'mtod')).toMatchObject(mistyped);
    expect(host.change(command, 'motd').status).toBe('changed');
    expect(host.change(command, 'motd')).toMatchObject({ code: 0, warnings: [{ kind: 'not_held' }] });
  });

  test('is no error if the project has it', () => {
    const host = localHost({ ...projectFiles({}), ...inProject(role('motd', {})) });
    expect(host.change(command, 'motd')).toMatchObject({ code: 0, status: 'unchanged' });
  });
});

describe('two roles', () => {
  test('that disagree are a conflict with both sources, though one was applied from elsewhere', () => {
    const host = localHost({
      'a.yaml': role('a', { '@/motd': { content: 'a' } }),
      'b.yaml': role('b', { '@/motd': { content: 'b' } }),
    });
    host.change('apply', 'a.yaml');
    rmSync(host.folder.path('a.yaml'));
    const { code, problems } = host.change('apply', 'b.yaml');
    expect([code, host.read('motd')]).toEqual([3, 'a']);
    expect(problems[0].sources.map(({ file }) => file).sort()).toEqual(['a.yaml', 'b.yaml']);
  });

  test('that disagree hide no other problem', () => {
    const host = localHost({
      'a.yaml': role('a', { '@/motd': { content: 'a' } }),
      'b.yaml': role('b', {
        '@/motd': { content: 'b' },
        '@/other': { content: 'x', owner: 'no-such-user' },
        '@/fine': { content: 'x' },
      }),
    });
    host.change('apply', 'a.yaml');
    const { problems, goals } = host.json(['why', 'b.yaml']);
    expect(problems).toHaveLength(2);
    expect(
      goals
        .filter(({ verdict }) => verdict === 'blocked')
        .map(({ address }) => address.replace(/.*\//, ''))
        .sort(),
    ).toEqual(['motd', 'other']);
  });

  test('settle it by priority, in either order, and the field goes to the one that remains', () => {
    for (const order of [
      ['low', 'high'],
      ['high', 'low'],
    ]) {
      const host = localHost({
        motd: 'original',
        'low.yaml': role('low', { '@/motd': { content: 'low' } }),
        'high.yaml': role('high', { '@/motd': { content: 'high', priority: 5 } }),
      });
      for (const name of order) host.change('apply', `${name}.yaml`);
      expect([host.read('motd'), host.json(['check', 'low.yaml']).code]).toEqual(['high', 0]);
      expect([host.change('revoke', 'high').code, host.read('motd')]).toEqual([0, 'low']);
      expect([host.change('revoke', 'low').code, host.read('motd')]).toEqual([0, 'original']);
    }
  });

  test('that include a third keep it until both are gone', () => {
    const base = role('base', { '@/base': { content: 'x' } });
    const host = localHost({
      ...projectFiles({ a: {}, b: {} }),
      ...inProject(base, { name: 'a', roles: { base: {} } }, { name: 'b', roles: { base: {} } }),
    });
    host.change('apply');
    host.write(projectFiles({}));
    expect(host.change('revoke', 'base')).toMatchObject({ code: 1, problems: [{ kind: 'still_included' }] });
    expect([host.change('revoke', 'a').code, host.exists('base')]).toEqual([0, true]);
    expect([host.change('revoke', 'b').code, host.exists('base')]).toEqual([0, false]);
  });

  test('made from one are revoked each by itself', () => {
    const site = role('site', { '@/sites/{{ domain }}': { content: 'x' } }, { params: { domain: { type: 'string' } } });
    const host = localHost({
      ...projectFiles({ 'site/blog': { domain: 'blog' }, 'site/shop': { domain: 'shop' } }),
      ...inProject(site),
    });
    host.change('apply');
    host.write(projectFiles({ 'site/shop': { domain: 'shop' } }));
    expect([host.change('revoke', 'site/blog').code, host.exists('sites/blog'), host.exists('sites/shop')]).toEqual([
      0,
      false,
      true,
    ]);
  });
});

describe('nothing is released by accident', () => {
  const applied = () => {
    const host = localHost({ ...projectFiles({ web: {} }), ...inProject(role('web', { '@/page': { content: 'x' } })) });
    host.change('apply');
    return host;
  };

  test('a missing assignment is listed, and released only with --prune', () => {
    const host = applied();
    host.write(projectFiles({}));
    expect(host.change('apply')).toMatchObject({ code: 0, undeclared: [{ role: 'web' }], released: [] });
    expect([host.exists('page'), host.json(['status']).undeclared]).toEqual([true, [{ role: 'web' }]]);
    expect([host.change('apply', '--prune').released, host.exists('page')]).toEqual([[{ role: 'web' }], false]);
  });

  test('revoke names the line that still assigns the role', () => {
    const host = applied();
    expect(host.change('revoke', 'web')).toMatchObject({
      code: 1,
      problems: [{ kind: 'still_assigned', sources: [{ file: 'hosts.yml' }] }],
    });
    expect(host.exists('page')).toBe(true);
  });

  test("neither another project nor a role file prunes a project's claims", () => {
    const host = applied();
    host.write({ ...projectFiles({}, 'another'), 'solo.yaml': role('solo', { '@/solo': { content: 'x' } }) });
    expect([host.change('apply', 'solo.yaml', '--prune').code, host.change('apply', '--prune').code]).toEqual([0, 0]);
    expect(host.change('revoke', 'web').problems).toMatchObject([{ kind: 'other_project' }]);
    expect([host.exists('page'), host.exists('solo')]).toEqual([true, true]);
  });

  test('a checkout that lacks the last commit is warned', () => {
    const host = applied();
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], {
        cwd: host.folder.dir,
        encoding: 'utf8',
      });
    git('init', '-q');
    git('commit', '-qm', 'first', '--allow-empty');
    host.write(inProject(role('web', { '@/page': { content: 'y' } })));
    git('commit', '-qm', 'second', '--allow-empty');
    expect(host.change('apply').warnings).toEqual([]);
    expect(host.json(['status']).roles).toMatchObject([{ id: 'web', commit: git('rev-parse', 'HEAD').trim() }]);
    git('checkout', '-q', 'HEAD~');
    expect(host.change('apply').warnings).toMatchObject([{ kind: 'stale_checkout' }]);
  });

  test.each([
    ['cut off', (text: string) => text.slice(0, -20), 'ledger_damaged'],
    ['empty', () => '', 'ledger_damaged'],
    ['edited', (text: string) => text.replace('"web"', '"wbe"'), 'ledger_damaged'],
    ['missing', () => undefined, 'ledger_damaged'],
    ['newer', (text: string) => text.replace('ordain-ledger 1', 'ordain-ledger 2'), 'ledger_too_new'],
  ])('a ledger that is %s stops the run', (_, damage, kind) => {
    const host = applied();
    const text = damage(host.read('.state/ledger'));
    if (text === undefined) rmSync(host.folder.path('.state/ledger'));
    else host.write({ '.state/ledger': text });
    for (const args of [['apply', '--yes'], ['plan'], ['status']])
      expect(host.json(args)).toMatchObject({ code: 1, problems: [{ kind }] });
    expect(host.read('.state/ledger')).toBe(text);
  });
});

test('the ledger costs a run with nothing to change no round trip', async () => {
  const host = localHost({ motd: 'same', 'role.yaml': role('demo', { '@/motd': { content: 'same' } }) });
  const roundTrips = async (command: string) => {
    const { openProject } = await import(join(ORDAIN, '../index.js'));
    const project = await openProject({
      cwd: host.folder.dir,
      roleFile: 'role.yaml',
      extraVars: [`ordain_state_dir=${host.folder.stateDir}`],
    });
    let count = 0;
    await project[command]({ trace: true, onProgress: ({ direction }) => direction === 'sent' && count++ });
    return count;
  };
  const withoutLedger = await roundTrips('plan');
  host.change('apply', 'role.yaml');
  expect([withoutLedger, host.exists('.state/ledger'), await roundTrips('apply')]).toEqual([2, true, 2]);
});

describe('revoking', () => {
  const applied = (file: object, files: object = {}, more: object = {}) => {
    const host = localHost({ ...files, 'role.yaml': role('demo', file, more) });
    expect(host.change('apply', 'role.yaml').code).toBe(0);
    rmSync(host.folder.path('role.yaml'));
    return host;
  };
  const keptOf = (report) => report.kept.map(({ what }) => what.replace(/.*\//, '')).sort();

  test('never deletes what Ordain did not write, and lists it', () => {
    const host = applied(
      { '@/data/config': { content: 'x' }, '@/app.db': { type: 'file' }, '@/adopted': { content: 'same' } },
      { adopted: 'same' },
    );
    host.write({ 'data/upload.jpg': 'precious', 'app.db': 'rows' });
    const report = host.change('revoke', 'demo');
    expect([report.code, keptOf(report)]).toEqual([0, ['app.db', 'data']]);
    expect(['data/upload.jpg', 'app.db', 'adopted', 'data/config'].map(host.read)).toEqual([
      'precious',
      'rows',
      'same',
      undefined,
    ]);
  });

  test('gives what it made and keeps no value that an earlier goal had', () => {
    const host = applied({ '@/data': { type: 'directory', mode: '0777' } });
    host.write({
      'data/upload.jpg': 'precious',
      'tight.yaml': role('demo', { '@/data': { type: 'directory', mode: '0700' } }),
    });
    expect(host.change('apply', 'tight.yaml').code).toBe(0);
    expect(keptOf(host.change('revoke', 'demo'))).toEqual(['data']);
    expect(statSync(host.folder.path('data')).mode & 0o777).toBe(0o700);
  });

  test('shows a field that was changed since, and saves its content first', () => {
    const host = applied({ '@/motd': { content: 'ours' } }, { motd: 'original' });
    host.write({ motd: 'edited by hand' });
    expect(host.json(['status']).roles[0].drift).toMatchObject([{ fields: ['content'] }]);
    expect(host.json(['revoke', 'demo', '--check'])).toMatchObject({
      status: 'planned',
      warnings: [{ kind: 'changed_since' }],
    });
    const [, saved] = /saved as \S+(\.state\/rescued\S+)\.$/.exec(host.change('revoke', 'demo').notes[0]);
    expect([host.read('motd'), host.read(saved)]).toEqual(['original', 'edited by hand']);
  });

  test('saves a line that was changed since, too', () => {
    const line = { port: { path: '@/conf', line: 'port 80', match: '^port' } };
    const host = applied({}, { conf: 'port 22\n' }, { state: { line } });
    host.write({ conf: 'port 8080\n' });
    const [, saved] = /saved as \S+(\.state\/rescued\S+)\.$/.exec(host.change('revoke', 'demo').notes[0]);
    expect([host.read('conf'), host.read(saved)]).toEqual(['port 22\n', 'port 8080\n']);
  });

  test('follows on_revoke', () => {
    const host = applied({
      '@/kept': { content: 'x', on_revoke: 'keep' },
      '@/reset': { content: 'x', on_revoke: { content: 'default' } },
    });
    expect(keptOf(host.change('revoke', 'demo'))).toEqual(['kept']);
    expect([host.read('kept'), host.read('reset')]).toEqual(['x', 'default']);
  });

  test("needs none of the role's files, not even its own system", () => {
    const flag = {
      system: 'flag',
      observe: '[ -e @/flag ] && echo \'{"a": {}}\' || echo {}',
      actions: {
        raise: {
          params: { name: { type: 'string' } },
          post: { flag: { $name: { exists: true } } },
          run: 'touch @/flag',
        },
        lower: { params: { name: { type: 'string' } }, post: { flag: { $name: { exists: false } } }, run: 'rm @/flag' },
      },
    };
    const host = applied({}, { 'systems/flag.yaml': flag }, { state: { flag: { a: 'present' } } });
    rmSync(host.folder.path('systems'), { recursive: true });
    expect([host.exists('flag'), host.change('revoke', 'demo').code, host.exists('flag')]).toEqual([true, 0, false]);
  });

  test('rolls back like any run', () => {
    const command = { seed: { run: 'touch @/seeded', creates: '@/seeded', undo: 'false' } };
    const host = applied({}, { motd: 'original' }, { state: { file: { '@/motd': { content: 'ours' } }, command } });
    expect([host.change('revoke', 'demo').code, host.read('motd')]).toEqual([4, 'ours']);
    expect(host.json(['status']).roles).toMatchObject([{ id: 'demo', drift: [] }]);
  });

  test('forget drops claims and changes nothing; status --owner tells what is left', () => {
    const host = applied({ '@/motd': { mode: '0600' }, '@/other': { content: 'x' } }, { motd: 'original' });
    const address = `file:${host.folder.path('motd')}`;
    expect(host.json(['status', '--owner', address]).ownership).toMatchObject([
      { claims: [{ role: 'demo' }], prior: { mode: '0644' } },
    ]);
    expect(host.change('forget', 'demo', address)).toMatchObject({ code: 0, status: 'changed', steps: [] });
    expect(host.json(['status', '--owner', address]).ownership).toEqual([]);
    expect([host.change('forget', 'demo').code, host.json(['status']).roles, host.read('other')]).toEqual([0, [], 'x']);
  });
});
