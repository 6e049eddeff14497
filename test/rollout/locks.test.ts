import { chmodSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { awaiting, fleet, UPGRADE, webs } from './fleet.ts';

/** While a step runs, only the guardian calls `wc`. This one outlives the run, as any process may on a busy host. */
const LINGERING_WC = `#!/bin/sh -e
if [ -e @/reached ] && [ ! -e @/lingers ]; then
  touch @/lingers
  ${awaiting('@/go')}
  exec touch @/gone
fi
PATH=\${PATH#*:} exec wc "$@"
`;

test('a lock that has been released is free, whatever the guardian has left running', async () => {
  const site = fleet({ hosts: webs(1), roles: { shop: UPGRADE } });
  site.write({ 'bin/wc': LINGERING_WC, 'web1/on-install-2': `touch @/reached\n${awaiting('@/lingers')}` });
  chmodSync(site.folder.path('bin/wc'), 0o755);
  const first = site.folder.run(['apply', '-y'], { env: { PATH: `${site.folder.path('bin')}:${process.env.PATH}` } });
  const second = site.json('apply', '-y');
  site.write({ go: '' });
  await vi.waitUntil(() => site.exists('gone'), { timeout: 120_000 });
  expect([first.code, second.statuses], first.text).toEqual([0, { web1: 'unchanged' }]);
});
