import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ORDAIN, PROJECT_ROOT, scratch } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';

test("the demo runs to its end, ignores the user's inventory, and leaves nothing", () => {
  const folder = scratch();
  const env = {
    ...process.env,
    ORDAIN_DIST: dirname(ORDAIN),
    TMPDIR: folder.dir,
    ANSIBLE_INVENTORY: folder.path('missing'),
  };
  const { status, stdout, stderr } = spawnSync(join(PROJECT_ROOT, 'examples/demo'), { env, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/Plan: .*Nothing to do.*Drift: .*rolled back.*listen 8080.*No plan.*Released/s);
  expect(stdout).toMatch(/\$ find www -type f\nwww\/hours.txt\n\n\$ cat www\/hours.txt\nSaturday: 9 to 5\n$/);
  expect(readdirSync(folder.dir)).toEqual([]);
});

describeLab('the shop project', {}, (lab) => {
  test('converges on a bare host in one run, and serves its page', () => {
    cpSync(join(PROJECT_ROOT, 'examples/shop'), lab.folder.dir, { recursive: true });
    lab.write({ 'hosts.ini': `[web]\nh1 ansible_ssh_common_args='${lab.sshArguments}'\n` });
    const first = lab.ordain(['apply', '--yes']);
    expect(first.code, first.text).toBe(0);
    expect(first.stdout).toMatch(/Decided after step 1.*Tentative.*Decided during the run/s);
    expect(lab.sh('h1', 'curl -fsS localhost:8080/')).toBe('Shop on h1');
    expect(lab.ordain(['check']).code).toBe(0);
  });
});
