import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { loadProject } from '../../project/load.ts';
import { Assignment } from '../../runtime/temporal/assignment.ts';
import { Key } from '../../runtime/temporal/key.ts';
import { builtInSystems } from '../../systems/index.ts';
import { BALANCER, Fleet, WEB } from '../delegation/support.ts';

/** Waits while the file `gate.HOST` is there. */
const GATE = 'while [ -e "$dir/gate.$host" ]; do touch "$dir/waiting"; sleep 0.05; done';

test.each([
  ['before its own commit', 'w1', '1', []],
  ['after its own commit', 'lb', '2', ['server w1 80']],
])('an undo that was lost %s is finished by the next attempt', async (_, gated, subject, backends) => {
  const fleet = new Fleet(['w1']);
  const { folder } = fleet;
  const reload = { ...BALANCER.state.command.reload, run: GATE };
  const seed = { ...WEB.state.command.restart, watch: undefined, check: 'test -e "$dir/seeded"' };
  const command = { seed: { ...seed, run: 'touch "$dir/seeded"', undo: `${GATE}; rm -f "$dir/seeded"` } };
  fleet.write({
    'roles/balancer/role.yaml': { state: { ...BALANCER.state, command: { reload } } },
    'roles/web/role.yaml': { ...WEB, state: { ...WEB.state, command } },
  });
  fleet.applied();
  if (subject === '2') expect(fleet.run('apply', '-e', 'release=2', '-e', 'port=90').code).toBe(0);

  fleet.write({ [`gate.${gated}`]: '' });
  const lost = folder.start(['undo', '-l', 'w1', '--yes']);
  await vi.waitUntil(() => existsSync(folder.path('waiting')), { timeout: 120_000 });
  lost.kill('SIGKILL');
  await once(lost, 'exit');
  rmSync(folder.path(`gate.${gated}`));
  fleet.run('recover', '-l', 'lb', '--lock-wait', '120');
  expect(fleet.isDrained('w1')).toBe(true);

  const site = await loadProject({ cwd: folder.dir }, builtInSystems);
  const assignment = new Assignment(site, new Key(Buffer.alloc(64)), { who: 'test', options: {} }, true);
  const call = { orders: { parts: {}, sealed: '' }, rollout: 'first', hosts: ['w1'], again: true, subject };
  const { report, isWhole } = await assignment.undo(call);
  expect([report.problems, isWhole, fleet.backends(), fleet.isDrained('w1')]).toEqual([[], true, backends, false]);
});
