import { describe, expect, it } from 'vitest';
import { goal, type Host, invariant, lines, planned, systemsOf } from './support.ts';
import { ACCOUNT, APP } from './systems.ts';

const systems = await systemsOf(APP, ACCOUNT);
const range = (length: number): number[] => Array.from({ length }, (_, place) => place);
const apps = (length: number, fields: (place: number) => Host[string]): Host =>
  Object.fromEntries(range(length).map((place) => [`app:i${place}`, fields(place)]));

describe('detours that no role spells out', () => {
  const bystanders = apps(80, () => ({ running: true, user: 'other' }));

  it('stops the service that runs as a user, changes the uid and starts it again', () => {
    const host = { ...bystanders, 'app:web': { running: true, user: 'ada' }, 'account:ada': { uid: 1000 } };
    const { steps } = planned(systems, host, [goal('account:ada', { uid: 2000 })]);
    expect(lines(steps)).toEqual(['app.stop web', 'account.set_uid ada 2000', 'app.start web']);
    expect(steps.map((step) => step.after)).toEqual([[], [1], [1, 2]]);
    expect(steps.map((step) => step.because)).toEqual([
      ['the guard of step 2 needs it'],
      ['role test declares it'],
      ['it puts back "running", which step 1 changes on the way'],
    ]);
    expect(steps.map((step) => step.serves)).toEqual(range(3).map(() => [{ system: 'account', key: 'ada' }]));
  });

  it('stops all thirty services of the user at once, and no other', () => {
    const host = {
      ...apps(60, (place) => ({ running: true, user: place % 2 ? 'ada' : 'bob' })),
      'account:ada': { uid: 1 },
    };
    const { steps } = planned(systems, host, [goal('account:ada', { uid: 2 })]);
    expect(steps).toHaveLength(61);
    expect(steps[30]?.action.id).toBe('account.set_uid');
  });

  it.each([2, 5, 20])('rotates %i ports through a spare', (size) => {
    const host = apps(size, (place) => ({ port: 8000 + place, running: true }));
    const goals = range(size).map((place) => goal(`app:i${place}`, { port: 8000 + ((place + 1) % size) }));
    const { steps } = planned(systems, host, goals);
    expect(steps).toHaveLength(size + 1);
    expect(steps[0]?.args.port).toBe(9000);
    for (const step of steps.slice(1)) expect(step.after).toContain(step.id - 1);
  });

  it('upgrades twelve instances while eleven stay up', () => {
    const host = apps(12, () => ({ version: '1', running: true }));
    const goals = range(12).map((place) => goal(`app:i${place}`, { version: '2' }));
    const invariants = [invariant('eleven up', '[.app[] | select(.running)] | length >= 11')];
    const { steps } = planned(systems, host, goals, { invariants });
    expect(steps.map((step) => step.action.name)).toEqual(range(12).flatMap(() => ['stop', 'upgrade', 'start']));
  });

  it.each([3, 12])('starts a standby to keep a quorum of %i, and stops it afterwards', (size) => {
    const host = { ...apps(size, () => ({ version: '1', running: true })), 'app:standby': { running: false } };
    const goals = range(size).map((place) => goal(`app:i${place}`, { version: '2' }));
    const invariants = [invariant('quorum', `[.app[] | select(.running)] | length >= ${size}`)];
    const { steps } = planned(systems, host, goals, { invariants });
    expect(steps).toHaveLength(3 * size + 2);
    expect([lines(steps)[0], lines(steps).at(-1)]).toEqual(['app.start standby', 'app.stop standby']);
    expect(steps[0]?.because).toEqual(['"quorum" must stay true during step 2']);
  });

  it.each([5, 2000])('stops and starts once for %i changes that each need the service down', async (size) => {
    const withSettings = await systemsOf(
      APP,
      `system: setting
state: {properties: {value: {type: integer}}}
actions:
  set:
    params: {name: {type: string}, value: {type: integer}}
    pre: {app: {db: {running: false}}}
    post: {setting: {$name: {value: $value}}}`,
    );
    const goals = range(size).map((place) => goal(`setting:s${place}`, { value: 1 }));
    const { steps } = planned(withSettings, { 'app:db': { running: true } }, goals);
    expect(steps.map((step) => step.action.name)).toEqual(['stop', ...range(size).map(() => 'set'), 'start']);
    expect(steps.slice(1, -1).every((step) => step.after.join() === '1')).toBe(true);
  });

  it('leaves a service stopped where a goal says so', () => {
    const goals = [goal('app:a', { version: '2', running: false })];
    const { steps } = planned(systems, { 'app:a': { version: '1', running: true } }, goals);
    expect(lines(steps)).toEqual(['app.stop a', 'app.upgrade a 2']);
  });

  it('upgrades before it starts', () => {
    const goals = [goal('app:a', { running: true, version: '2' })];
    const { steps } = planned(systems, { 'app:a': { version: '1', running: false } }, goals);
    expect(lines(steps)).toEqual(['app.upgrade a 2', 'app.start a']);
  });
});
