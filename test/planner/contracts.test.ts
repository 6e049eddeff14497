import { describe, expect, it } from 'vitest';
import type { Invocation } from '../../core/plan.ts';
import { mergeGoals } from '../../planner/index.ts';
import { goal, invariant, lines, observeAndPlan, planned, refused, systemsOf } from './support.ts';
import { ACCOUNT, APP, DOC, JOB } from './systems.ts';

const UNIT = `
system: unit
state:
  properties:
    up: {type: boolean}
    level: {type: integer}
    watch: {type: array, x-watch: true}
    how: {type: string, x-input: true}
actions:
  down: {params: {name: {}}, pre: {unit: {$name: {up: true}}}, post: {unit: {$name: {up: false}}}}
  up: {params: {name: {}}, pre: {unit: {$name: {up: false}}}, post: {unit: {$name: {up: true}}}}
  raise:
    params: {name: {}}
    let: {next: '.unit[$name].level + 1', was: '.unit[$name].level'}
    pre: {unit: {$name: {up: false}}}
    post: {unit: {$name: {level: $next}}}
    undo: 'true'
  restart:
    params: {name: {}, watch: {}, how: {const: restart}}
    pre: {unit: {$name: {up: true}}}
    during: {unit: {$name: {up: false}}}
    post: {unit: {$name: {watch: $watch}}}
  reload:
    params: {name: {}, watch: {}, how: {const: reload}}
    pre: {unit: {$name: {up: true}}}
    post: {unit: {$name: {watch: $watch}}}
`;
const STORE = `
system: store
state: {properties: {encoding: {type: string}}}
actions:
  create:
    params: {name: {}, encoding: {default: utf8}}
    pre: {store: {$name: {exists: false}}}
    post: {store: {$name: {encoding: $encoding}}}
  drop: {params: {name: {}}, pre: {store: {$name: {exists: true}}}, post: {store: {$name: {exists: false}}}, destroys: true}
`;
const ROLLOUT = `
system: rollout
state: {properties: {version: {type: string}}}
actions:
  deploy:
    params: {name: {}, version: {}}
    post: {rollout: {$name: {version: $version}}}
    steps:
      - {action: app.stop, args: {name: $name}}
      - {action: app.upgrade, args: {name: $name, version: $version}}
      - {action: app.start, args: {name: $name}}
`;
const systems = await systemsOf(APP, ACCOUNT, DOC, JOB, UNIT, STORE, ROLLOUT);
const undoOf = (step: Invocation | undefined): unknown => (Array.isArray(step?.undo) ? lines(step.undo) : step?.undo);

describe('chains', () => {
  it('makes missing parents once, and observes each level in one batch', () => {
    const goals = ['1', '2', '3'].map((name) => goal(`doc:/a/b/${name}`, { text: name }));
    const verdict = observeAndPlan(systems, {}, goals);
    expect(verdict.batches.map((batch) => batch.length)).toEqual([3, 1, 1]);
    const { steps } = planned(systems, {}, goals);
    expect(steps.map((step) => step.after)).toEqual([[], [1], [2], [2], [2]]);
    expect(steps[0]?.because).toEqual(['step 2 needs doc:/a to exist']);
    expect(steps[0]?.serves).toHaveLength(3);
  });

  it('prefers the one action that meets all, and otherwise the one defined first', () => {
    const host = { 'doc:/a': { type: 'file', text: 'x', mode: '1' } };
    expect(lines(planned(systems, host, [goal('doc:/a', { mode: '2', text: 'y' })]).steps)).toEqual([
      'doc.write /a y 2',
    ]);
    expect(lines(planned(systems, host, [goal('doc:/a', { mode: '2', text: 'x' })]).steps)).toEqual(['doc.chmod /a 2']);
  });

  it('follows a chain 10,000 deep', () => {
    const goals = Array.from({ length: 10_000 }, (_, n) =>
      goal(`doc:/${n}`, { text: '' }, { requires: [`doc:/${n + 1}`] }),
    );
    const { steps } = planned(systems, {}, goals);
    expect(steps.at(-1)).toMatchObject({ args: { path: '/0' }, after: [9999] });
  });

  it('holds a step that cannot be undone back until the rest is done', () => {
    const goals = [goal('job:a', { done: true }), goal('unit:z', { up: true })];
    const { steps } = planned(systems, { 'job:a': { done: false }, 'unit:z': { up: false } }, goals);
    expect(steps).toMatchObject([{ args: { name: 'z' } }, { undo: 'none', after: [1] }]);
  });
});

describe('contracts', () => {
  it('works a `let` out anew as the plan changes what it reads', () => {
    const { steps } = planned(systems, { 'unit:a': { up: true, level: 0 } }, [
      goal('unit:a', { level: { $min: 3 }, up: true }),
    ]);
    expect(steps.slice(1, -1).map((step) => step.derived)).toEqual([0, 1, 2].map((was) => ({ was, next: was + 1 })));
  });

  it('edits a set element by element', () => {
    const host = { 'account:ada': { groups: ['a', 'b', 'c'] } };
    const { steps } = planned(systems, host, [goal('account:ada', { groups: { $exact: ['a', 'd'] } })]);
    expect(lines(steps)).toEqual(['account.join ada a,d', 'account.leave ada b', 'account.leave ada c']);
    expect(steps.map(undoOf)).toEqual([
      ['account.leave ada d'],
      ['account.join ada a,b,c,d'],
      ['account.join ada a,c,d'],
    ]);
  });

  it('selects an action by an input, and holds what it passes through against invariants', () => {
    const host = { 'unit:a': { up: true, watch: 'old' } };
    const rest = { invariants: [invariant('up', '.unit.a.up')] };
    const goals = (how: string) => [goal('unit:a', { watch: 'new' }, { inputs: { how } })];
    expect(planned(systems, host, goals('reload'), rest).steps.map(undoOf)).toEqual([['unit.reload a new reload']]);
    expect(refused(systems, host, goals('restart'), rest)).toMatchObject([{ kind: 'conflict' }]);
  });

  it('warns of an invariant that is false at the start', () => {
    const rest = { invariants: [invariant('up', '.unit.a.up')] };
    const { warnings } = planned(systems, { 'unit:a': { up: false } }, [goal('unit:a', { up: true })], rest);
    expect(warnings).toMatchObject([{ kind: 'invariant_false' }]);
  });

  it('destroys only for an `absent` that a user wrote, and never as an undo', () => {
    const host = { 'store:a': { encoding: 'latin1' } };
    expect(planned(systems, host, [goal('store:a', { exists: false })]).steps.map(undoOf)).toEqual(['none']);
    expect(planned(systems, {}, [goal('store:a', {})]).steps.map(undoOf)).toEqual(['none']);
    expect(refused(systems, host, [goal('store:a', { encoding: 'utf8' })])).toHaveLength(1);
    expect(refused(systems, host, [goal('store:a', { exists: false }, { restores: true })])).toMatchObject([
      { goals: ['store:a'] },
    ]);
  });

  it('does not guess a field for an action that serves only goals', async () => {
    const gates = await systemsOf(`
system: gate
state: {properties: {barred: {type: boolean}}}
actions:
  bar: {params: {name: {}, barred: {type: boolean}}, post: {gate: {$name: {barred: $barred}}}, declared_only: true}`);
    expect(refused(gates, {}, [goal('gate:a', {})])).toMatchObject([{ kind: 'no_action' }]);
  });

  it('spells out an action that is built from others, and checks the states inside it', () => {
    const host = { 'app:a': { running: true, version: '1' }, 'rollout:a': { version: '1' } };
    const goals = [goal('rollout:a', { version: '2' })];
    const parts = planned(systems, host, goals).steps[0]?.parts ?? [];
    expect(parts.map(undoOf)).toEqual([['app.start a'], ['app.upgrade a 1'], ['app.stop a']]);
    expect(refused(systems, host, goals, { invariants: [invariant('up', '.app.a.running')] })).toMatchObject([
      { kind: 'conflict' },
    ]);
  });
});

describe('merging', () => {
  it('gives each field, input and element to the higher priority', () => {
    const low = goal('account:a', { shell: 'sh', uid: { $min: 5 }, groups: ['x', 'y'] }, { inputs: { home: 1 } });
    const peer = goal('account:a', { uid: { $max: 9 } });
    const high = goal('account:a', { shell: 'zsh', groups: { $without: ['y'] } }, { priority: 1, inputs: { home: 2 } });
    expect(mergeGoals([low, peer, high], systems)).toMatchObject({
      problems: [],
      goals: [
        {
          fields: { shell: 'zsh', uid: { $min: 5, $max: 9 }, groups: { $with: ['x'], $without: ['y'] } },
          inputs: { home: 2 },
        },
      ],
    });
  });
});
