import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { HostStatus } from '../../runtime/report.ts';
import type { Attempt, Rollout, Standing, Task } from '../../runtime/rollout/model.ts';
import { forecastOf, nextMoves } from '../../runtime/rollout/schedule.ts';

const SETTINGS = { seed: 9, numRuns: 1500 };

const standing = (text: string): Standing => ({
  before: text[0] === '+',
  during: text[1] === '+',
  after: text[2] === '+',
});

const anyRollout: fc.Arbitrary<Rollout> = fc
  .record({
    hosts: fc.array(
      fc.record({
        tier: fc.nat(2),
        waits: fc.oneof({ weight: 2, arbitrary: fc.constant([]) }, fc.subarray([0, 1, 2])),
        work: fc.constantFrom('steps', 'steps', 'steps', 'steps', 'steps', 'none', 'unfit'),
        standings: fc.array(fc.constantFrom('+++', '+-+', '+-+', '+--', '--+', '---', null), {
          minLength: 2,
          maxLength: 2,
        }),
        windows: fc.subarray([0, 1]),
      }),
      { minLength: 1, maxLength: 7, size: 'max' },
    ),
    forks: fc.integer({ min: 1, max: 7 }),
    sizes: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 2, maxLength: 2 }),
    tolerated: fc.nat(3),
    atomic: fc.boolean(),
    needs: fc.array(fc.nat(3), { minLength: 2, maxLength: 2 }),
  })
  .map(({ hosts, sizes, tolerated, ...rest }) => ({
    ...rest,
    windows: sizes.map((hosts) => ({ hosts })),
    tolerances: [{ hosts: tolerated }],
    tasks: hosts.map(
      ({ tier, waits, work, standings, windows }, at): Task => ({
        name: `h${at}`,
        work,
        gives: [`t${tier}`],
        waits: waits.filter((other) => other !== tier).map((other) => `t${other}`),
        standings: standings.map((text) => text && standing(work === 'steps' ? text : text.charAt(0).repeat(3))),
        windows,
        tolerances: [0],
        trials: windows.map(String),
      }),
    ),
  }));

const waitsFor = (task: Task, other: Task): boolean => task.waits.some((tag) => other.gives.includes(tag));

/** Tries every sequence. */
function hasOrder({ tasks, needs }: Rollout, waiting: readonly Task[], done: readonly Task[] = []): boolean {
  const spared = (task: Task) =>
    needs.every((need, at) => {
      const helps = (each: Task) =>
        each.standings[at]?.[each === task ? 'during' : done.includes(each) ? 'after' : 'before'];
      return !task.standings[at]?.before || helps(task) || tasks.filter(helps).length >= need;
    });
  return (
    waiting.length === 0 ||
    waiting.some(
      (task) =>
        !waiting.some((other) => waitsFor(task, other)) &&
        spared(task) &&
        hasOrder(
          { tasks, needs } as Rollout,
          waiting.filter((other) => other !== task),
          [...done, task],
        ),
    )
  );
}

/** Plays a rollout against a world of its own, and holds every move to the rules. */
function play(rollout: Rollout, dice: readonly number[], outcomes: readonly HostStatus[]) {
  const { tasks, needs, windows, forks, tolerances } = rollout;
  const [runs, undos] = [new Map<string, Attempt>(), new Map<string, Attempt>()];
  const world = new Map(tasks.map((task) => [task, task.standings.map((each) => each?.before ?? false)]));
  const status = ({ name }: Task) => runs.get(name)?.status;
  const busy = () => tasks.filter(({ name }) => (undos.get(name) ?? runs.get(name))?.status === 'running');
  const taskOf = (host: string) => tasks.find(({ name }) => name === host) as Task;
  let throws = 0;
  const roll = <T>(among: readonly T[]): T => among[(dice[throws++ % dice.length] ?? 0) % among.length] as T;
  const begin = (task: Task, attempts: Map<string, Attempt>) => {
    expect(attempts.has(task.name)).toBe(false);
    attempts.set(task.name, { host: task.name, status: 'running' });
    const was = world.get(task) ?? [];
    world.set(
      task,
      was.map((helps, at) => helps && task.standings[at]?.during === true),
    );
    for (const [at, need] of needs.entries())
      if (was[at] && !world.get(task)?.[at])
        expect([...world.values()].filter((helps) => helps[at]).length >= need).toBe(true);
    expect(busy().length <= forks).toBe(true);
    for (const at of task.windows)
      expect(busy().filter((each) => each.windows.includes(at)).length <= (windows[at]?.hosts ?? 0)).toBe(true);
  };
  for (;;) {
    const moves = nextMoves(rollout, { runs: [...runs.values()], undos: [...undos.values()], interrupted: false });
    for (const { host } of moves.skip) runs.set(host, { host, status: 'skipped' });
    for (const { host } of moves.leave) undos.set(host, { host, status: 'skipped' });
    for (const task of moves.start.map(taskOf)) {
      const failed = tasks.filter((each) => ['rolled_back', 'damaged'].includes(status(each) ?? ''));
      expect(failed.length <= (tolerances[0]?.hosts ?? 0)).toBe(true);
      expect(tasks.some((other) => waitsFor(task, other) && other.work !== 'none' && status(other) !== 'changed')).toBe(
        false,
      );
      for (const at of task.windows) {
        const peers = tasks.filter((each) => each.windows.includes(at)).map(status);
        expect(peers.includes('changed') || !peers.includes('running')).toBe(true);
      }
      begin(task, runs);
    }
    for (const task of moves.undo.map(taskOf)) {
      const stands = (other: Task) => status(other) === 'changed' && undos.get(other.name)?.status !== 'changed';
      expect([stands(task), tasks.some((other) => waitsFor(other, task) && stands(other))]).toEqual([true, false]);
      begin(task, undos);
    }
    if (moves.skip.length + moves.leave.length > 0) continue;
    if (busy().length === 0) return { runs, undos };
    const [task, outcome] = [roll(busy()), roll(outcomes)];
    const isUndo = undos.has(task.name);
    const end = isUndo && outcome === 'rolled_back' ? 'damaged' : outcome;
    (isUndo ? undos : runs).set(task.name, { host: task.name, status: end, committed: end === 'changed' });
    const field = end === 'changed' && !isUndo ? 'after' : 'before';
    world.set(
      task,
      task.standings.map((each) => end !== 'damaged' && each?.[field] === true),
    );
  }
}

const anyDice = fc.array(fc.nat(100), { minLength: 12, maxLength: 12 });

test('whatever fails and whichever host ends first, no move breaks an invariant, a tier or a bound', () => {
  const outcomes: HostStatus[] = ['changed', 'changed', 'changed', 'rolled_back', 'damaged'];
  const property = fc.property(anyRollout, anyDice, (rollout, dice) => {
    const { runs, undos } = play(rollout, dice, outcomes);
    expect([...runs.keys()].sort()).toEqual(
      rollout.tasks.filter(({ work }) => work === 'steps').map(({ name }) => name),
    );
    const changed = [...runs.values()].filter(({ status }) => status === 'changed').map(({ host }) => host);
    const isCut = rollout.atomic && [...runs.values()].some(({ status }) => status === 'skipped');
    if (isCut || !rollout.atomic) expect([...undos.keys()].sort()).toEqual(isCut ? changed.sort() : []);
  });
  fc.assert(property, SETTINGS);
});

test('it finds an order exactly when trying all of them does, and then changes every host', () => {
  const verdicts = new Set<boolean>();
  const property = fc.property(anyRollout, anyDice, (given, dice) => {
    const rollout = { ...given, tasks: given.tasks.filter(({ work }) => work !== 'unfit') };
    const waiting = rollout.tasks.filter(({ work }) => work === 'steps');
    const { verdict, turns, stuck } = forecastOf(rollout);
    const exists = hasOrder(rollout, waiting);
    verdicts.add(exists);
    expect([verdict, stuck.length === 0]).toEqual([exists ? 'found' : 'impossible', exists]);
    if (!exists) return;
    expect(turns.flat().sort()).toEqual(waiting.map(({ name }) => name));
    const { runs } = play(rollout, dice, ['changed']);
    expect([...runs.values()].filter(({ status }) => status === 'changed')).toHaveLength(waiting.length);
  });
  fc.assert(property, SETTINGS);
  expect(verdicts.size).toBe(2);
});

function hostsWith(needs: number[], ...standings: string[][]): Rollout {
  const plain = { work: 'steps', gives: [], waits: [], windows: [], tolerances: [], trials: [] } as const;
  const tasks = standings.map((texts, at) => ({ ...plain, name: `h${at}`, standings: texts.map(standing) }));
  return { forks: 25, tasks, windows: [], tolerances: [], atomic: false, needs };
}

test('a choice among hosts that withdraw is taken back when it leads nowhere', () => {
  const rollout = hostsWith([1, 1], ['+--', '--+'], ['+-+', '+--'], ['---', '+-+'], ['+--', '---'], ['--+', '+-+']);
  expect(forecastOf(rollout).verdict).toBe('found');
  expect(forecastOf(hostsWith([1, 0], ['+--', '--+'], ['+-+', '+--'])).turns).toEqual([['h1'], ['h0']]);
});

test('thousands of like hosts are ordered, or proved to have no order, without a search', () => {
  const many = (text: string) => Array.from({ length: 2000 }, () => [text]);
  expect(forecastOf(hostsWith([1900], ...many('+-+'))).turns).toHaveLength(20);
  expect(forecastOf(hostsWith([1], ...many('+--'))).verdict).toBe('impossible');
});

test('a host that was changed and does not help as planned is no good canary', () => {
  const { tasks, ...rest } = hostsWith([0], ['+-+'], ['+-+']);
  const rollout = { ...rest, tolerances: [{ hosts: 0 }], tasks: tasks.map((task) => ({ ...task, tolerances: [0] })) };
  const runs = [{ host: 'h0', status: 'changed', fell: true, helps: [false] }] as const;
  expect(nextMoves(rollout, { runs, undos: [], interrupted: false }).skip).toMatchObject([
    { reason: { kind: 'halted' } },
  ]);
});
