import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import type { SystemDefinition } from '../../core/definition.ts';
import { Unknown } from '../../core/state.ts';
import { whyGoals } from '../../planner/index.ts';
import {
  goal,
  type Host,
  invariant,
  lines,
  observeAndPlan,
  planned,
  refused,
  systemsOf,
  textOf,
  viewOf,
} from './support.ts';
import { ACCOUNT, APP, DOC } from './systems.ts';

const systems = await systemsOf(APP, ACCOUNT, DOC);
const said = (...task: Parameters<typeof refused>): string =>
  refused(...task)
    .map(textOf)
    .join('\n\n');
const swap = [goal('app:a', { port: 2 }), goal('app:b', { port: 1 })];
const ports = { 'app:a': { port: 1 }, 'app:b': { port: 2 } };

it('follows a precondition down to the fact in the way, and checks what would unblock it', () => {
  const goals = ['/a', '/b'].map((path) => goal(`doc:${path}`, { text: '', owner: 'dpeloy' }));
  expect(said(systems, { 'account:deploy': {} }, goals)).toMatchInlineSnapshot(`
    "doc:/a cannot be met: it needs account:dpeloy to exist.
    role test (role.yaml:1) wants doc:/a to have text = "".
    That takes doc.write on doc:/a, which needs account:dpeloy to exist.
    account:dpeloy does not exist. account.create would change that, but is used only where a role declares that.
    The same holds up 1 other goal: doc:/b.
    Did you mean "deploy"? If not, declare it: \`account: {dpeloy: present}\`. Checked: then there is a plan of 2 steps."
  `);
});

it('tells one mistake that holds up thousands of goals once', () => {
  const goals = Array.from({ length: 2000 }, (_, n) => goal(`doc:/new/${n}`, { text: '', owner: 'nobody' }));
  const problems = refused(systems, {}, goals);
  expect(problems.map((problem) => problem.goals?.length)).toEqual([2000]);
});

it('names the smallest conflict, however many bystanders the guard reads', () => {
  const others = Array.from({ length: 50 }, (_, n): [string, Host[string]] => [
    `app:${n}`,
    { running: true, user: 'bob' },
  ]);
  const host = { ...Object.fromEntries(others), 'app:web': { running: true, user: 'ada' }, 'account:ada': { uid: 1 } };
  const invariants = [invariant('web serves', '.app.web.running'), invariant('some app', '.app | length > 0')];
  expect(
    said(systems, host, [goal('account:ada', { uid: 2 }), goal('app:1', { running: true })], { invariants }),
  ).toMatchInlineSnapshot(`
    "account:ada and the invariant "web serves" conflict: no plan meets both.
    role test (role.yaml:1) wants account:ada to have uid = 2.
    role test (role.yaml:9) wants "web serves" to hold throughout: .app.web.running
    Getting account:ada to have uid = 2 takes account.set_uid on account:ada, which is refused: its guard is false.
    Guard: all(.app[]; (.running and .user == $name) | not) and all(.account[]; .uid != $uid), with $name = "ada" and $uid = 2
    In the way: app:web has running = true.
    Every other way was tried too. Without any one of these, the rest have a plan.
    Drop or change the goal on account:ada, or relax the invariant. Checked: without that goal, the others here have a plan."
  `);
});

it('says who is in the way of a guard', () => {
  const host = { 'account:ada': { uid: 1 }, 'account:bob': { uid: 2 } };
  expect(said(systems, host, [goal('account:ada', { uid: 2 })])).toMatchInlineSnapshot(`
    "account:ada cannot be met: account.set_uid is refused, as its guard is false.
    role test (role.yaml:1) wants account:ada to have uid = 2.
    That takes account.set_uid on account:ada, and no step that is allowed changes what stops it.
    Guard: all(.app[]; (.running and .user == $name) | not) and all(.account[]; .uid != $uid), with $name = "ada" and $uid = 2
    In the way: account:bob has uid = 2.
    First change the uid of account:bob, by a goal or by hand. Checked: then there is a plan of 1 step."
  `);
});

it('suggests a spare', async () => {
  const bare = await systemsOf(APP.replace(', x-spare: [9000]', ''));
  expect(said(bare, ports, swap)).toMatchInlineSnapshot(`
    "app:a cannot be met: app.move is refused, as its guard is false.
    role test (role.yaml:1) wants app:a to have port = 2.
    That takes app.move on app:a, and no step that is allowed changes what stops it.
    Guard: all(.app[]; .port != $port), with $port = 2
    In the way: app:b has port = 2.
    Give "port" of app.move a free value to move through, as in \`x-spare: [3]\`. Checked: then there is a plan of 3 steps.

    app:b cannot be met: app.move is refused, as its guard is false.
    role test (role.yaml:1) wants app:b to have port = 1.
    That takes app.move on app:b, and no step that is allowed changes what stops it.
    Guard: all(.app[]; .port != $port), with $port = 1
    In the way: app:a has port = 1.
    Give "port" of app.move a free value to move through, as in \`x-spare: [3]\`. Checked: then there is a plan of 3 steps."
  `);
});

it('prints a missing action that works when pasted', async () => {
  const task = [{ 'account:ada': { shell: 'sh' } }, [goal('account:ada', { shell: 'zsh' })]] as const;
  const [problem] = refused(systems, ...task);
  expect(problem?.kind).toBe('no_action');
  const pasted = problem?.details?.filter((line) => line.startsWith('  ')).join('\n');
  const mended = await systemsOf(APP, load(`${ACCOUNT}${pasted}`) as SystemDefinition);
  expect(lines(planned(mended, ...task).steps)).toEqual(['account.set_shell ada zsh']);
});

it.each([
  ['platform', 'impossible', 'no_implementation'],
  ['snapshot', 'undecided', 'not_in_snapshot'],
  ['failed', 'undecided', 'unknown_state'],
] as const)('never takes state that is unknown by cause of %s as absent', (cause, status, kind) => {
  const verdict = observeAndPlan(systems, { 'account:ada': new Unknown('why', cause) }, [
    goal('account:ada', { exists: false }),
  ]);
  expect(verdict).toMatchObject({ status, problems: [{ kind, goals: ['account:ada'] }] });
});

it('does not call it impossible when the budget runs out', () => {
  expect(observeAndPlan(systems, ports, swap, { budget: 1 })).toMatchObject({
    status: 'undecided',
    problems: [{ kind: 'gave_up' }],
  });
});

it('tells for each goal whether it holds, or by which steps', () => {
  const host = { 'app:a': { running: true, version: '1' }, 'app:b': { running: true } };
  const goals = [goal('app:a', { version: '2' }), goal('app:b', { running: true })];
  const task = { systems, view: viewOf(host), goals, invariants: [] };
  expect(whyGoals(task, observeAndPlan(systems, host, goals))).toMatchObject([
    { address: 'app:a', verdict: 'reachable', steps: [1, 2, 3] },
    { address: 'app:b', verdict: 'holds', steps: [] },
  ]);
});

it.each([1, 5])('says that two goals which want port %d refuse each other, whoever has it now', (port) => {
  const host = { 'app:a': { port: 1 }, 'app:b': { port: 2 }, 'app:c': { port: 3 } };
  const text = said(systems, host, [goal('app:b', { port }), goal('app:c', { port })]);
  expect(text).toContain('Whichever goes first, the guard of the other is then false.');
  expect(text).not.toContain('app:a');
});

it('gives a source once, however many goals come from it', () => {
  expect(refused(systems, ports, swap, { budget: 1 })[0]?.sources).toHaveLength(1);
});

it('stops a guard that does not end once, however many goals need it', async () => {
  const endless = await systemsOf(`
    system: dial
    state: {properties: {at: {type: integer}}}
    actions:
      turn:
        params: {name: {type: string}, at: {type: integer}}
        guard: '[repeat($at)] | length > 0'
        post: {dial: {$name: {at: $at}}}`);
  const goals = Array.from({ length: 500 }, (_, at) => goal(`dial:${at}`, { at }));
  const verdict = observeAndPlan(endless, {}, goals);
  expect(verdict).toMatchObject({ status: 'undecided', problems: [{ kind: 'query_stopped', goals: { length: 500 } }] });
});

it('looks for a slip in only the first few of many missing keys', () => {
  const goals = Array.from({ length: 200 }, (_, n) => goal(`app:shop${n}`, { running: true }));
  const problems = refused(systems, {}, goals);
  expect(problems).toHaveLength(200);
  expect(problems.filter(({ hint }) => hint?.includes('Did you mean'))).toHaveLength(60);
});
