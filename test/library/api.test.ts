import { once } from 'node:events';
import { expect, test } from 'vitest';
import { projectFiles } from '../support/local-host.ts';
import { boxes, type Changes } from '../verify/box.ts';
import { installPackage, runScript, startScript } from './script.ts';

const OPENING = `import { InputError, openProject, problemsOf } from 'ordain';
const project = await openProject();
const here = (report) => report.hosts.localhost;
`;

function withScript(body: string, changes?: Changes) {
  const host = boxes(changes);
  host.write({
    ...projectFiles({ crate: {} }),
    'roles/crate/role.yaml': { state: { box: { crate: { size: 3, open: true } } } },
    'script.mjs': `${OPENING}console.log(JSON.stringify(await (async () => {${body}})()));`,
  });
  installPackage(host.folder);
  const result = async (): Promise<unknown> => {
    const run = await runScript(host.folder, 'script.mjs');
    expect([run.code, run.stderr]).toEqual([0, '']);
    return JSON.parse(run.stdout);
  };
  return { ...host, result };
}

test('one project observes, queries, plans, explains, applies and revokes, and the process then ends by itself', async () => {
  const host = withScript(`
    const events = [];
    const planned = here(await project.plan()).steps.map((step) => step.action);
    const explained = here(await project.why()).goals.map((goal) => goal.address);
    const declined = here(await project.apply({ confirm: async () => false })).status;
    const applied = here(await project.apply({ onProgress: (event) => events.push(event.type) })).status;
    const { state } = here(await project.observe(['box']));
    const { outputs } = here(await project.query('[.box[].size] | add'));
    const file = await openProject({ roleFile: 'other.yaml' });
    await file.apply();
    const revoked = here(await file.revoke('other')).steps.map((step) => step.action);
    const refused = await project.observe(['file']).catch((error) => error instanceof InputError && error.message);
    return { planned, explained, declined, applied, events: [...new Set(events)], state, outputs, revoked, refused };`);
  host.write({ 'other.yaml': { name: 'other', state: { box: { other: { size: 1 } } } } });
  expect(await host.result()).toEqual({
    planned: ['box.create', 'box.open'],
    explained: ['box:crate'],
    declined: 'planned',
    applied: 'changed',
    events: ['phase', 'planned', 'step', 'finished'],
    state: { box: { crate: { exists: true, size: 3, open: true }, own: { exists: true, size: 7, open: false } } },
    outputs: [10],
    revoked: ['box.remove'],
    refused: 'file cannot list its keys.',
  });
});

test('aborting rolls back an apply, and a script that is waiting for something else', async () => {
  const host = withScript(`
    const [first, second] = [new AbortController(), new AbortController()];
    const onProgress = (event) => event.type === 'step' && event.state === 'done' && first.abort();
    const applied = await project.apply({ signal: first.signal, onProgress });
    const scripted = await project.transaction(async (host) => {
      await host.call('box.open', { name: 'own' });
      second.abort();
      await new Promise(() => {});
    }, { signal: second.signal });
    return [applied, scripted].map(here).map(({ status, problems }) => [status, problems[0].kind]);`);
  expect(await host.result()).toEqual(Array(2).fill(['rolled_back', 'interrupted']));
  expect(host.held()).toEqual({ own: '7 false' });
});

test('a script may catch a refusal and go on, and calls that it does not await still commit in order', async () => {
  const host = withScript(`
    let refusal, handle;
    const report = await project.transaction(async (host) => {
      handle = host;
      refusal = await host.call('box.close', { name: 'own' }).catch((error) => error.problems[0].kind);
      host.call('box.open', { name: 'own' });
      host.call('box.resize', { name: 'own', size: 9 });
    });
    const late = await handle.call('box.close', { name: 'own' }).catch((error) => error.message);
    const idle = here(await project.transaction((host) => host.query('.box'))).status;
    return [refusal, here(report).status, late, idle, here(await project.history()).transactions.length];`);
  expect(await host.result()).toEqual(['precondition', 'changed', 'The transaction has ended.', 'unchanged', 1]);
  expect(host.held()).toEqual({ own: '9 true' });
  expect(host.change('undo').code).toBe(0);
  expect(host.held()).toEqual({ own: '7 false' });
});

test('a broken postcondition rolls the transaction back, even if the script catches it', async () => {
  const host = withScript(
    `const { status, problems } = here(await project.transaction(async (host) => {
      await host.call('box.open', { name: 'own' });
      await host.call('box.resize', { name: 'own', size: 9 }).catch(() => {});
      await host.call('box.create', { name: 'more', size: 1 }).catch(() => {});
    }));
    return [status, problems[0].kind];`,
    { actions: { resize: { run: ':' } } },
  );
  expect(await host.result()).toEqual(['rolled_back', 'postcondition']);
  expect(host.held()).toEqual({ own: '7 false' });
});

test('a resource that came with an earlier call is not missed after the rollback', async () => {
  const host = withScript(`return here(await project.transaction(async (host) => {
    await host.call('file.create', { path: '@/boxes/new', content: '1 false\\n' });
    await host.call('box.open', { name: 'new' });
    throw new Error('enough');
  })).status;`);
  expect([await host.result(), host.held()]).toEqual(['rolled_back', { own: '7 false' }]);
});

test('the calls of a script that is killed are undone', async () => {
  const host = withScript(`await project.transaction(async (host) => {
    await host.call('box.open', { name: 'own' });
    console.log('opened');
    await new Promise(() => {});
  });`);
  const child = startScript(host.folder, 'script.mjs');
  await once(child.stdout ?? child, 'data');
  expect(host.held()).toEqual({ own: '7 true' });
  child.kill('SIGKILL');
  const recovery = host.json(['recover', '--lock-wait', '60']);
  expect(recovery.code, recovery.text).toBe(0);
  expect(host.held()).toEqual({ own: '7 false' });
});

test('what is thrown holds no secret, and nor do the problems of an error from elsewhere', async () => {
  const host = withScript(`
    const held = await openProject({ becomePassword: 'open-sesame' });
    const refused = await held.systems('open-sesame').catch((error) => error);
    const unopened = await openProject({ vaultPasswords: ['abra-cadabra'], roleFile: 'abra-cadabra' }).catch((error) => error);
    const confirm = async () => { throw new Error('no open-sesame'); };
    const failed = await held.apply({ confirm }).catch((error) => error);
    const [stray] = problemsOf(new Error('stray open-sesame'));
    await held.close();
    return [refused instanceof InputError, refused.message, unopened.message, failed.stack.split('\\n')[0], stray.message];`);
  expect(await host.result()).toEqual([
    true,
    'There is no system "********".',
    'There is no role file "********".',
    'Error: no ********',
    'Ordain failed unexpectedly: stray ********',
  ]);
});

test('options take what users write, and refuse the rest', async () => {
  const host = withScript(`
    const refusal = (error) => error instanceof InputError && error.message;
    const resize = (options) => project.call('box.resize', { name: 'own', size: '5' }, { check: true, ...options });
    return [
      (await project.plan({ serial: '1', maxFail: '50%' })).rollout.serial,
      await project.plan({ maxFail: 'few' }).catch(refusal),
      here(await project.exec('echo hi', { timeout: '1m' })).stdout,
      await project.exec('echo hi', { timeout: 'soon' }).catch(refusal),
      here(await resize({ fromText: true })).steps[0].args,
      await resize({}).catch(refusal),
    ];`);
  expect(await host.result()).toEqual([
    [{ hosts: 1 }],
    'The number of failures that are tolerated cannot be "few".',
    'hi\n',
    'The timeout cannot be "soon".',
    { name: 'own', size: 5 },
    expect.stringContaining('must be a whole number'),
  ]);
});
