import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { finished } from '../support/lab.ts';
import { localHost } from '../support/local-host.ts';

const after = (command: object) => ({
  name: 'demo',
  state: {
    file: { '@/motd': { content: 'new\n' } },
    command: { work: { creates: '@/done', requires: ['file:@/motd'], ...command } },
  },
});

const counter = (actions: object) => ({
  system: 'dial',
  state: { properties: { level: { type: 'integer' } } },
  observe: 'printf \'{"a": {"level": %s}}\' "$(cat @/level)"',
  actions,
});
const SET = {
  params: { name: { type: 'string' }, level: { type: 'integer' } },
  post: { dial: { $name: { level: '$level' } } },
};

async function until(condition: () => boolean) {
  while (!condition()) await sleep(50);
}

describe('a run that fails', () => {
  test('shows the output of the step, and what was restored', () => {
    const host = localHost({ motd: 'old\n', 'role.yaml': after({ run: 'echo it broke; exit 7', undo: 'true' }) });
    const report = host.change('apply', 'role.yaml');
    expect(report).toMatchObject({
      code: 4,
      status: 'rolled_back',
      problems: [{ kind: 'step_failed', details: ['it broke'] }],
    });
    expect(report.restored).toContain(`file:${host.folder.path('motd')}`);
    expect(host.read('motd')).toBe('old\n');
    expect(host.json(['history']).transactions).toMatchObject([{ outcome: 'rolled_back' }]);
  });

  test('blames only the step that failed, not the first of its wave', () => {
    const file = { '@/a': { content: 'a' }, '@/b': { content: 'b', validate: 'false %s' } };
    const report = localHost({ 'role.yaml': { name: 'demo', state: { file } } }).change('apply', 'role.yaml');
    expect(report).toMatchObject({ code: 4, steps: [{ outcome: 'undone' }, { outcome: 'failed' }] });
  });

  test('a step that succeeds without keeping its contract fails, and its inferred undo runs', () => {
    const host = localHost({
      level: '1',
      'systems/dial.yaml': counter({ set: { ...SET, run: 'echo $((level == 5 ? 4 : level)) >@/level' } }),
      'role.yaml': { name: 'demo', state: { dial: { a: { level: 5 } } } },
    });
    expect(host.change('apply', 'role.yaml')).toMatchObject({
      code: 4,
      problems: [{ kind: 'postcondition', details: ['dial:a: level is 4, not 5'] }],
    });
    expect(host.read('level')).toBe('1\n');
  });

  test('an undo that claims success is still verified', () => {
    const host = localHost({
      level: '1',
      'systems/dial.yaml': counter({ set: { ...SET, run: 'echo "$level" >@/level', undo: 'true' } }),
      'role.yaml': { name: 'demo', state: { dial: { a: { level: 5 } } }, checks: { never: { run: 'false' } } },
    });
    const report = host.change('apply', 'role.yaml');
    expect(report).toMatchObject({ code: 5, status: 'damaged' });
    expect(report.problems[1]).toMatchObject({ kind: 'not_restored', details: ['level is 5, and was 1'] });
  });

  test('an irreversible step is named, and does not block later runs', () => {
    const host = localHost({
      motd: 'old\n',
      'role.yaml': { ...after({ run: 'touch @/done' }), checks: { never: { run: 'false' } } },
    });
    const report = host.change('apply', 'role.yaml');
    expect(report.code).toBe(5);
    expect(report.problems[1].message).toMatch(/command:work is not as it was found: command.run has no undo/);
    expect(host.read('motd')).toBe('old\n');
    host.write({ 'role.yaml': after({ run: 'touch @/done' }) });
    expect(host.change('apply', 'role.yaml').code).toBe(0);
  });

  test("a step that breaks another goal behind its contract's back is caught", () => {
    const host = localHost({
      motd: 'old\n',
      'role.yaml': after({ run: 'rm @/motd; touch @/done', undo: 'rm -f @/done' }),
    });
    expect(host.change('apply', 'role.yaml')).toMatchObject({ code: 4, problems: [{ kind: 'goal_broken' }] });
    expect(host.read('motd')).toBe('old\n');
  });

  test('a hung step is ended by its time limit, with all that it started', () => {
    const run = "trap '' TERM; (while sleep 0.2; do echo tick >>@/ticks; done) & wait";
    const host = localHost({ motd: 'old\n', 'role.yaml': after({ run, undo: 'rm -f @/ticks; sleep 1', timeout: 1 }) });
    const report = host.change('apply', 'role.yaml');
    expect([report.code, report.problems[0].message]).toEqual([4, expect.stringMatching(/time limit/)]);
    expect([host.exists('ticks'), host.read('motd')]).toEqual([false, 'old\n']);
  });
});

describe('a failing undo', () => {
  const stuck = () => {
    const role = {
      ...after({ run: 'touch @/done', undo: 'test ! -e @/jam; rm -f @/done' }),
      checks: { never: { run: 'false' } },
    };
    const host = localHost({ motd: 'old\n', jam: '', 'role.yaml': role });
    const report = host.change('apply', 'role.yaml');
    expect(report.code).toBe(5);
    expect(report.problems.map((problem) => problem.kind)).toEqual([
      'check_failed',
      'not_restored',
      'undo_failed',
      'journal_kept',
    ]);
    return host;
  };

  test('does not stop the others, keeps the journal, and recover tries again', () => {
    const host = stuck();
    expect(host.read('motd')).toBe('old\n');
    expect(host.json(['check', 'role.yaml']).warnings).toMatchObject([{ kind: 'interrupted_transaction' }]);
    expect([host.change('apply', 'role.yaml').code, host.json(['recover']).code]).toEqual([5, 5]);
    rmSync(host.folder.path('jam'));
    expect([host.json(['recover']).code, host.exists('done')]).toEqual([0, false]);
    expect(host.json(['recover'])).toMatchObject({ code: 0, status: 'unchanged' });
  });

  test('can be accepted, which closes the journal', () => {
    const host = stuck();
    expect(host.json(['recover', '--accept']).code).toBe(5);
    expect(host.json(['recover'])).toMatchObject({ code: 0, status: 'unchanged' });
    expect(host.json(['history']).transactions).toMatchObject([{ outcome: 'damaged' }]);
  });
});

describe('a controller that goes away', () => {
  const slow = () => {
    const run = 'touch @/began; until [ -e @/go ]; do sleep 0.05; done; touch @/done @/finished';
    const host = localHost({ motd: 'old\n', 'role.yaml': after({ run, undo: 'rm -f @/done' }) });
    const start = async (env = {}) => {
      const controller = host.folder.start(['apply', 'role.yaml', '--yes'], { env });
      const ended = finished(controller);
      await until(() => host.exists('began'));
      return { controller, ended };
    };
    const endsAsFound = async () => {
      host.write({ go: '' });
      await until(() => host.read('motd') === 'old\n');
      expect([host.exists('finished'), host.exists('done')]).toEqual([true, false]);
    };
    return { host, start, endsAsFound };
  };

  test('killed: the host finishes its step and rolls back, and the next apply verifies that first', async () => {
    const { host, start, endsAsFound } = slow();
    (await start()).controller.kill('SIGKILL');
    await endsAsFound();
    expect(host.change('apply', 'role.yaml', '--lock-wait', '30')).toMatchObject({
      code: 0,
      warnings: [{ kind: 'recovered' }],
    });
    expect(host.read('motd')).toBe('new\n');
  });

  test('silent: the same, and the controller learns the outcome when it wakes', async () => {
    const { start, endsAsFound } = slow();
    const { controller, ended } = await start({ ORDAIN_SILENCE: '8' });
    controller.kill('SIGSTOP');
    await endsAsFound();
    controller.kill('SIGCONT');
    expect((await ended).code).toBe(4);
  });

  test('Ctrl-C rolls back', async () => {
    const { start, endsAsFound } = slow();
    const { controller, ended } = await start();
    controller.kill('SIGINT');
    await endsAsFound();
    expect((await ended).code).toBe(4);
  });

  test('a second Ctrl-C leaves the host to finish that alone', async () => {
    const { host, start, endsAsFound } = slow();
    const { controller, ended } = await start();
    const again = setInterval(() => controller.kill('SIGINT'), 300);
    expect((await ended.finally(() => clearInterval(again))).code).toBe(6);
    await endsAsFound();
    expect(host.json(['recover', '--lock-wait', '30']).code).toBe(0);
  });

  test('meanwhile the lock names its holder, and plan says that a run is at work', async () => {
    const { host, start } = slow();
    const { controller, ended } = await start();
    const refused = host.change('apply', 'role.yaml');
    expect([refused.code, refused.status]).toEqual([6, 'locked']);
    expect(refused.problems[0].message).toContain(`process ${controller.pid}`);
    expect(host.json(['plan', 'role.yaml']).warnings).toMatchObject([{ kind: 'run_in_progress' }]);
    const waiting = finished(host.folder.start(['apply', 'role.yaml', '--yes', '--lock-wait', '60']));
    host.write({ go: '' });
    expect([(await ended).code, (await waiting).code]).toEqual([0, 0]);
  });
});

test('a step that outlasts the silence limit keeps its heartbeat, and streams its output', async () => {
  const run = 'echo compiling; until [ -e @/go ]; do sleep 0.1; done; sleep 10; touch @/done';
  const host = localHost({ 'role.yaml': after({ run, undo: 'true' }) });
  const controller = host.folder.start(['apply', 'role.yaml', '--yes'], { env: { ORDAIN_SILENCE: '8' } });
  controller.stderr.on('data', (text) => /compiling\n/.test(text) && host.write({ go: '' }));
  expect((await finished(controller)).code).toBe(0);
});

test('a command or a check that signals its whole process group does not end the run', () => {
  const tidy = `sleep 600 & trap 'trap "" TERM; kill 0' EXIT`;
  const role = { ...after({ run: `${tidy}; touch @/done`, undo: 'true' }), checks: { tidy: { run: tidy } } };
  const report = localHost({ 'role.yaml': role }).change('apply', 'role.yaml');
  expect(report.code, report.text).toBe(0);
});

test('a step that kills every shell of the run is reported as undone, and the next run clears up after it', () => {
  const run = 'echo "$level" >@/level; cp "$ORDAIN_STATE/scratch" @/scratch; kill -KILL 0';
  const host = localHost({
    level: '1',
    'systems/dial.yaml': counter({ set: { ...SET, run, undo: 'echo 1 >@/level' } }),
    'role.yaml': {
      name: 'demo',
      state: { file: { '@/motd': { content: 'new' } }, dial: { a: { level: 5, requires: ['file:@/motd'] } } },
    },
  });
  expect(host.change('apply', 'role.yaml')).toMatchObject({
    code: 4,
    steps: [{ outcome: 'undone' }, { outcome: 'undone' }],
  });
  expect([host.read('level'), host.exists('motd')]).toEqual(['1\n', false]);
  expect(existsSync(`${host.read('scratch')}`.trim())).toBe(false);
});

test('a step that reads its input and prints megabytes is shown by its last words', () => {
  const run = 'cat; head -c 20000000 /dev/urandom; echo; echo last words; exit 1';
  const report = localHost({ 'role.yaml': after({ run, undo: 'true' }) }).change('apply', 'role.yaml');
  expect([report.code, report.problems[0].details.at(-1)]).toEqual([4, 'last words']);
});

test('what a failed command left in a new folder is kept, and the host is not called as it was found', () => {
  const host = localHost({
    'role.yaml': {
      name: 'demo',
      state: {
        file: { '@/new': { type: 'directory' } },
        command: {
          fill: { run: 'touch @/new/data; false', undo: 'true', creates: '@/done', requires: ['file:@/new'] },
        },
      },
    },
  });
  const kept = [{ what: `file:${host.folder.path('new')}` }];
  expect(host.change('apply', 'role.yaml')).toMatchObject({ code: 5, kept });
  expect(host.exists('new/data')).toBe(true);
});

test("a step's daemon does not hold the lock", () => {
  const run = '(until [ -e @/stop ] || [ ! -d @/ ]; do sleep 0.1; done) & touch @/done';
  const host = localHost({ 'role.yaml': after({ run, undo: 'true' }) });
  expect([host.change('apply', 'role.yaml').code, host.change('apply', 'role.yaml').code]).toEqual([0, 0]);
});

test('a goal that a step switches on is met in the same run', () => {
  const when = `query('.file["@/first"].type') == "file"`;
  const host = localHost({
    'role.yaml': { name: 'demo', roles: { base: {} }, state: { file: { '@/second': { content: 'x', when } } } },
  });
  host.write({ 'roles/base/role.yaml': { name: 'base', state: { file: { '@/first': { content: 'x' } } } } });
  expect([host.change('apply', 'role.yaml').code, host.read('second')]).toEqual([0, 'x']);
});

describe('the state folder', () => {
  const ROLE = { 'role.yaml': { name: 'demo', state: { file: { '@/motd': { content: 'new\n' } } } } };

  test('is not made by plan, check, why or query; apply makes it private', () => {
    const host = localHost(ROLE);
    for (const args of [
      ['plan', 'role.yaml'],
      ['check', 'role.yaml'],
      ['why', 'role.yaml'],
      ['query', '.host'],
    ])
      host.json(args);
    expect(readdirSync(host.folder.dir)).toEqual(['role.yaml']);
    host.change('apply', 'role.yaml');
    expect(statSync(host.folder.stateDir).mode & 0o777).toBe(0o700);
  });

  test('is refused if another user can write to it', () => {
    const host = localHost(ROLE);
    mkdirSync(host.folder.stateDir);
    chmodSync(host.folder.stateDir, 0o777);
    expect(host.change('apply', 'role.yaml')).toMatchObject({ code: 6, problems: [{ kind: 'bad_state_dir' }] });
    expect(host.exists('motd')).toBe(false);
  });

  test('is refused if it holds other things, or has a newer format', () => {
    for (const files of [{ '.state/thesis.txt': 'mine' }, { '.state/format': '2\n' }]) {
      const host = localHost({ ...ROLE, ...files });
      expect([host.change('apply', 'role.yaml').problems[0].kind, host.exists('motd')]).toEqual([
        'bad_state_dir',
        false,
      ]);
    }
  });
});
