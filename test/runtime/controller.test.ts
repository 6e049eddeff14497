import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PROJECT_ROOT } from '../support/cli.ts';
import { localHost } from '../support/local-host.ts';

/** The example's project, with its service on a port of its own. */
async function flagsProject() {
  const host = localHost();
  cpSync(join(PROJECT_ROOT, 'examples/flags'), host.folder.dir, { recursive: true });
  const service = spawn(process.execPath, [host.folder.path('service.mjs'), '0']);
  onTestFinished(() => void service.kill());
  const api = `http://127.0.0.1:${`${await once(service.stdout, 'data')}`.trim()}`;
  host.write({ 'hosts.yml': host.read('hosts.yml').replace('http://127.0.0.1:8477', api) });
  // A kept connection would go stale while a command runs.
  const headers = { connection: 'close' };
  const percent = async (name) => (await (await fetch(`${api}/flags/${name}`, { headers })).json()).percent;
  const flags = async () => [await percent('checkout'), await percent('search')];
  const extend = (text) => host.write({ 'roles/launch/role.yaml': host.read('roles/launch/role.yaml') + text });
  return { ...host, service, api, flags, extend };
}

describe('the example of an HTTP service', () => {
  test('is applied, holds, and is revoked', async () => {
    const host = await flagsProject();
    expect(host.change('apply')).toMatchObject({ code: 0, status: 'changed' });
    expect([await host.flags(), host.json(['check']).code]).toEqual([[25, 100], 0]);
    host.write({ 'hosts.yml': host.read('hosts.yml').replace('launch: {}', '') });
    expect(host.change('revoke', 'launch')).toMatchObject({ code: 0, kept: [] });
    expect(await host.flags()).toEqual([5, undefined]);
  });

  test('passes verify, and a direct call is undone', async () => {
    const host = await flagsProject();
    const report = host.change('verify', 'systems/flag.ts', '--strict');
    expect(report.code, report.text).toBe(0);
    expect(host.change('run', 'flag.set', 'name=checkout', `api=${host.api}`, 'percent=9').code).toBe(0);
    expect([await host.flags(), host.change('undo').code, await host.flags()]).toEqual([
      [9, undefined],
      0,
      [5, undefined],
    ]);
  });

  test('is rolled back with the host', async () => {
    const host = await flagsProject();
    host.extend('  file:\n    @/note: {content: x}\nchecks:\n  fails: {run: exit 1}\n');
    const report = host.change('apply');
    expect(report.code, report.text).toBe(4);
    expect([await host.flags(), host.exists('note')]).toEqual([[5, undefined], false]);
  });

  test('is recovered after the controller is killed', async () => {
    const host = await flagsProject();
    host.extend(
      '  file:\n    @/note: {content: x}\nchecks:\n  waits: {run: "touch @/began; until [ -e @/go ]; do sleep 0.1; done"}\n',
    );
    const run = host.folder.start(['apply', '--yes']);
    await vi.waitUntil(() => host.exists('began'), { timeout: 60_000 });
    run.kill('SIGKILL');
    await once(run, 'exit');
    host.write({ go: '' });
    await vi.waitUntil(() => existsSync(`${host.folder.stateDir}/journal/settled`), { timeout: 60_000 });
    expect([await host.flags(), host.exists('note')]).toEqual([[25, 100], false]);
    const report = host.json(['recover', '--lock-wait', '30']);
    expect(report.code, report.text).toBe(0);
    expect(await host.flags()).toEqual([5, undefined]);
  });

  test('cannot be planned while the service is down', async () => {
    const host = await flagsProject();
    host.service.kill();
    await once(host.service, 'exit');
    const { code, text } = host.json(['plan']);
    expect([code, text]).toEqual([3, expect.stringMatching(/observer of flag.*flag\.ts.*ECONNREFUSED/)]);
  });
});

const SWITCH = `
system: switch
runs_on: controller
state: {properties: {}}
observe: if [ -e @/on ]; then echo '{"main":{}}'; else echo '{}'; fi
actions:
  flip:
    params: {name: {type: string}}
    post: {switch: {$name: {exists: true}}}
    run: touch @/on
    undo: echo switch >>@/log; [ ! -e @/stuck ] || { echo it is stuck; exit 1; }; rm -f @/on
`;
const step = (name, requires) => ({
  run: `touch @/${name}`,
  creates: `@/${name}`,
  undo: `echo ${name} >>@/log; rm -f @/${name}`,
  requires,
});
const ROLE = {
  name: 'mixed',
  state: {
    command: { first: step('first', []), last: step('last', ['switch:main']) },
    switch: { main: { requires: ['command:first'] } },
  },
};
const FAILING = { ...ROLE, checks: { fails: { run: 'exit 1' } } };

describe('scripts on the controller', () => {
  test("are undone in their turn among the host's", () => {
    const host = localHost({ 'systems/switch.yaml': SWITCH, 'role.yaml': FAILING });
    expect([host.change('apply', 'role.yaml').code, host.read('log')]).toEqual([4, 'last\nswitch\nfirst\n']);
  });

  test('keep the journal if their undo fails, for recover', () => {
    const host = localHost({ 'systems/switch.yaml': SWITCH, 'role.yaml': FAILING, stuck: '' });
    const { code, text } = host.change('apply', 'role.yaml');
    expect([code, text, host.exists('first')]).toEqual([5, expect.stringContaining('it is stuck'), false]);
    host.write({ 'systems/switch.yaml': SWITCH.replace('[ ! -e @/stuck ]', 'true') });
    expect([host.json(['recover']).code, host.exists('on')]).toEqual([0, false]);
  });

  test('are never stored on a host, from which they could come back changed', () => {
    const host = localHost({ 'systems/switch.yaml': SWITCH, 'role.yaml': ROLE });
    expect(host.change('apply', 'role.yaml').code).toBe(0);
    expect(readFileSync(`${host.folder.stateDir}/ledger`, 'utf8')).not.toContain('it is stuck');
  });

  test('have no save', () => {
    const host = localHost({ 'systems/switch.yaml': `${SWITCH}    save: 'true'\n`, 'role.yaml': ROLE });
    expect(host.folder.run(['plan', 'role.yaml']).text).toMatch(/has no "save".*switch\.yaml:12/s);
  });
});

test.each([
  ['throws', "throw new Error('no licence')", /switch\.flip.*no licence/s],
  [
    'throws in a timer',
    "await new Promise(() => setTimeout(() => { throw new Error('stray'); }))",
    /switch\.flip.*stray/s,
  ],
  ['forgets to await', "Promise.reject(new Error('stray'))", /switch\.flip/],
  ['hangs', 'await new Promise(() => {})', /switch\.flip.*time limit/s],
])('a function that %s fails its step', (_, body, said) => {
  const host = localHost({
    'role.yaml': { name: 'one', state: { switch: { main: 'present' } } },
    'systems/switch.ts': `export default { system: 'switch', runs_on: 'controller', state: {}, observe: () => ({}),
      actions: { flip: { params: { name: { type: 'string' } }, post: { switch: { $name: { exists: true } } },
        timeout: 1, undo() {}, async run() { ${body} } } } };`,
  });
  const { code, text } = host.change('apply', 'role.yaml');
  expect([code, text]).toEqual([4, expect.stringMatching(said)]);
});

test('an observer may give a Map, and a body may return anything', () => {
  const host = localHost({
    'role.yaml': { name: 'one', state: { switch: { main: 'present' } } },
    'systems/switch.ts': `const found = new Map();
      export default { system: 'switch', runs_on: 'controller', state: {}, observe: () => found,
        actions: { flip: { params: { name: { type: 'string' } }, post: { switch: { $name: { exists: true } } },
          run() { found.set('main', {}); return globalThis; } } } };`,
  });
  const { code, text } = host.change('apply', 'role.yaml');
  expect(code, text).toBe(0);
});
