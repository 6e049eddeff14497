import { expect, test } from 'vitest';
import { exits, failingAfter, Workbench } from './workbench.ts';

function commanding(): { bench: Workbench; job: (goal: object) => { command: object } } {
  const bench = new Workbench();
  return { bench, job: (goal) => ({ command: { job: { cwd: bench.root, ...goal } } }) };
}

test.each([{ check: 'test -e done' }, { creates: 'done' }, { check: ['test', '-e', 'done'] }])(
  'with %j it runs once, and rollback and revocation run its undo',
  (guard) => {
    const { bench, job } = commanding();
    const state = job({ run: 'echo ran >>done', undo: 'rm done', ...guard });
    bench.rollBack(state);
    bench.converge(state);
    bench.converge(state);
    expect(bench.sh('cat done')).toBe('ran\n');
    bench.revoke();
    expect(bench.sh('ls')).toBe('');
  },
);

test('values arrive as data, and none of the step’s own variables leak in', () => {
  const { bench, job } = commanding();
  const odd = `-n 'a' "b" $(touch x) \\n\nü`;
  const run = 'printf "%s|" "$odd" "$name" "$port" "${check-unset}" >out';
  bench.converge(job({ run, creates: 'out', env: { odd } }), 'role', {
    params: { name: { default: 'ada' }, port: { default: 80 } },
  });
  bench.converge(job({ run: ['touch', '--', odd], creates: odd }), 'vector');
  expect(bench.folder.read('host/out')).toBe(`${odd}|ada|80|unset|`);
});

test('without undo it is marked, and a rollback names it', () => {
  const { bench, job } = commanding();
  const state = job({ run: 'touch done', creates: 'done' });
  expect(exits(bench.run('plan', state), 0)).toMatch(/irreversible|cannot be undone/i);
  expect(exits(bench.run('apply', { command: { ...state.command, ...failingAfter('command:job') } }), 5)).toContain(
    'job',
  );
});

test('revocation lists a command without undo as kept', () => {
  const { bench, job } = commanding();
  bench.converge(job({ run: 'touch done', creates: 'done' }));
  expect(bench.revoke()).toMatch(/kept[\s\S]*job/i);
  expect(bench.sh('ls')).toBe('done\n');
});

test('one that only watches runs when that changes, and only then', () => {
  const { bench, job } = commanding();
  const state = (content: string): object => ({
    ...bench.files({ conf: { content } }),
    ...job({ run: 'cat conf >>log', watch: [`file:${bench.root}/conf`] }),
  });
  for (const content of ['1', '1', '2']) bench.converge(state(content));
  expect(bench.sh('cat log')).toBe('12');
});

test('a check whose program is missing means not done', () => {
  const { bench, job } = commanding();
  bench.converge(job({ run: 'echo true >tool; chmod +x tool', check: './tool' }));
});

test("a check that still fails afterwards fails the step, with the check's words", () => {
  const { bench, job } = commanding();
  expect(exits(bench.run('apply', job({ run: 'true', check: 'no-such-tool', undo: 'true' })), 4)).toMatch(
    /no-such-tool.*not found/,
  );
});

test('a command that fails before it does anything is no damage, though its undo fails too', () => {
  const { bench, job } = commanding();
  expect(exits(bench.run('apply', job({ run: 'echo oh no; exit 7', creates: 'done', undo: 'rm done' })), 4)).toContain(
    'oh no',
  );
});

test('a check that hangs is ended, and is never taken as not done', () => {
  const { bench, job } = commanding();
  expect(exits(bench.run('apply', job({ run: 'touch ran', check: 'sleep 300', timeout: 1 })), 3)).toMatch(
    /did not end within 1 s/,
  );
  expect(bench.sh('ls')).toBe('');
});

test('a command that hangs is ended and undone', () => {
  const { bench, job } = commanding();
  exits(bench.run('apply', job({ run: 'touch half; sleep 300', creates: 'done', undo: 'rm half', timeout: '1s' })), 4);
  expect(bench.sh('ls')).toBe('');
});

test.each([
  [{ run: 'true' }, /Add `check`.*`creates`.*`watch`/s],
  [{ check: 'true' }, /needs `run`/],
  [{ run: 'true', check: 'true', creates: '/x' }, /not both/],
  [{ run: 'true', check: 'true', timeout: 'soon' }, /not a time limit/],
  [{ run: 'true', check: 'true', env: { 'a b': 'c' } }, /cannot name a variable/],
])('%j is refused', (goal, message) => {
  const { bench, job } = commanding();
  expect(exits(bench.run('plan', job(goal)), 1)).toMatch(message);
});
