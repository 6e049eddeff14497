import { describe, expect, it } from 'vitest';
import { InputError } from '../../core/diagnostics.ts';
import type { Plan } from '../../core/plan.ts';
import { formatAddress, Unknown } from '../../core/state.ts';
import { goal, lines, planned, refused, systemsOf } from './support.ts';
import { ACCOUNT, APP, BUNDLE, DOC, JOB } from './systems.ts';

const TABLE = `
system: table
needs: {app: {db: {running: true}}}
state: {properties: {}}
actions:
  create: {params: {name: {}}, post: {table: {$name: {exists: true}}}}
`;
const ROW = `
system: row
part_of: {system: doc, key: path, fields: [text]}
state: {properties: {path: {type: string, x-input: true}}}
actions:
  add: {params: {name: {}, path: {}}, post: {row: {$name: {exists: true}}}, undo: 'true'}
`;
const systems = await systemsOf(APP, ACCOUNT, DOC, BUNDLE, JOB, TABLE, ROW);
const waiting = ({ deferred }: Plan): string[] => deferred.map(({ goal, after }) => `${formatAddress(goal)} ${after}`);
const nginx = goal('bundle:nginx', {});

describe('after a step that disturbs', () => {
  it('defers what it may change, and what only looks impossible before it', () => {
    const goals = [nginx, goal('bundle:jq', {}), goal('app:web', { running: true }), goal('doc:/a', { text: 'x' })];
    const plan = planned(systems, {}, goals);
    expect(plan.steps.map((step) => step.after)).toEqual([[], []]);
    expect(waiting(plan)).toEqual(['app:web 2', 'doc:/a 2']);
    expect(plan.forecast).toMatchObject([{ id: 3, args: { path: '/a' } }]);
    expect(plan.deferred.map(({ irreversible }) => irreversible)).toEqual([false, false]);
  });

  it('defers a missing resource that no step makes, whatever it requires; and refuses it where nothing disturbs', () => {
    const goals = [goal('app:web', { running: true }, { requires: ['doc:/a'] }), goal('doc:/a', { text: 'x' })];
    expect(waiting(planned(systems, {}, [nginx, ...goals]))).toEqual(['app:web 1', 'doc:/a 1']);
    expect(refused(systems, { 'doc:/a': { text: 'x' } }, goals)).toMatchObject([{ kind: 'no_action' }]);
  });

  it('meets first what it requires', () => {
    const plan = planned(systems, {}, [goal('bundle:x', {}, { requires: ['doc:/a'] }), goal('doc:/a', { text: 'x' })]);
    expect([lines(plan.steps), plan.deferred]).toEqual([['doc.write /a x', 'bundle.install x'], []]);
  });

  it('leaves what cannot be undone for later, and says so', () => {
    const plan = planned(systems, { 'job:a': { done: false } }, [nginx, goal('job:a', { done: true })]);
    expect(plan.deferred).toMatchObject([{ after: 1, irreversible: true }]);
  });

  it('still reports at once what no install can mend', () => {
    const goals = [
      nginx,
      goal('account:ada', { shell: 'zsh' }),
      goal('doc:/a', { text: 'x' }, { requires: ['doc:/b'] }),
      goal('doc:/b', { text: 'x' }, { requires: ['doc:/a'] }),
      ...['a', 'b'].map((name) => goal(`app:${name}`, { port: 80 })),
    ];
    const host = { 'account:ada': { shell: 'sh' }, 'app:a': { port: 1 }, 'app:b': { port: 2 } };
    expect(refused(systems, host, goals).map(({ kind }) => kind)).toEqual(['cycle', 'no_action', 'conflict']);
  });
});

describe('what cannot be seen yet', () => {
  it("meets a system's needs, and decides its goals then", () => {
    const host = { 'app:db': { running: false }, 'table:t': new Unknown('app:db is not running', 'needs') };
    const plan = planned(systems, host, [goal('table:t', {})]);
    expect([lines(plan.steps), waiting(plan)]).toEqual([['app.start db'], ['table:t 1']]);
  });

  it('defers a goal that hangs on a field that creating leaves open', () => {
    const plan = planned(systems, {}, [goal('account:ada', { shell: 'zsh' })]);
    expect([lines(plan.steps), waiting(plan)]).toEqual([['account.create ada'], ['account:ada 1']]);
  });

  it('defers a goal that read what a step changes, and refuses one that nothing will mend', () => {
    const unrendered = [{ kind: 'render', message: 'no uid', sources: [] }];
    const reader = goal('doc:/uid', {}, { reads: [{ system: 'account', key: 'ada' }], unrendered });
    expect(waiting(planned(systems, {}, [reader, goal('account:ada', {})]))).toEqual(['doc:/uid 1']);
    expect(() => planned(systems, {}, [reader])).toThrow(InputError);
  });
});

describe('parts', () => {
  const rows = ['a', 'b'].map((name) => goal(`row:${name}`, {}, { inputs: { path: '/f' } }));

  it('go after their whole, one at a time', () => {
    const { steps } = planned(systems, { 'doc:/f': { mode: '1' } }, [...rows, goal('doc:/f', { mode: '2' })]);
    expect(steps.map((step) => [step.action.id, step.after])).toEqual([
      ['doc.chmod', []],
      ['row.add', [1]],
      ['row.add', [2]],
    ]);
  });

  it("conflict with a goal on the whole's text", () => {
    expect(refused(systems, {}, [...rows, goal('doc:/f', { text: '' })]).map(({ kind }) => kind)).toEqual([
      'conflict',
      'conflict',
    ]);
  });
});
