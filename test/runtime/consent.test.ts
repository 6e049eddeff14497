import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { ORDAIN } from '../support/cli.ts';
import { localHost } from '../support/local-host.ts';

const { openProject } = await import(join(ORDAIN, '../index.js'));

/** Long enough for the plan to be made again. */
const READING_MS = 3100;

async function applyAfterReading(meanwhile: (host: ReturnType<typeof localHost>) => void, options: object = {}) {
  const state = {
    file: { '@/motd': { content: 'new' } },
    command: { final: { run: 'touch @/done', creates: '@/done' } },
  };
  const host = localHost({ motd: 'old', 'role.yaml': { name: 'demo', state } });
  vi.stubEnv('ORDAIN_STATE_DIR', host.folder.stateDir);
  const project = await openProject({ cwd: host.folder.dir, roleFile: 'role.yaml' });
  const confirm = async () => {
    await sleep(READING_MS);
    meanwhile(host);
    return true;
  };
  return { host, report: (await project.apply({ ...options, confirm })).hosts.localhost };
}

test('a change while the question waits stops the run, and is named', async () => {
  const { host, report } = await applyAfterReading(({ write }) => write({ motd: 'by hand' }));
  const details = [`file:${host.folder.path('motd')} is not as it was.`];
  expect(report).toMatchObject({ status: 'impossible', problems: [{ kind: 'plan_outdated', details }] });
  expect([host.read('motd'), host.exists('done')]).toEqual(['by hand', false]);
});

test('an interruption just after the answer runs no step', async () => {
  const interrupt = new AbortController();
  let answered = false;
  const onProgress = ({ phase }: { phase?: string }) => answered && phase === 'planning' && interrupt.abort();
  const { host, report } = await applyAfterReading(
    () => {
      answered = true;
    },
    { signal: interrupt.signal, onProgress },
  );
  expect([report.status, host.read('motd'), host.exists('done')]).toEqual(['skipped', 'old', false]);
});
