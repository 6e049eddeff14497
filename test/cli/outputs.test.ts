// The files that commands write on the controller, where the place is not as it should be.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pullFleet } from '../pull/support.ts';
import { scratch } from '../support/cli.ts';
import { motdFolder } from './roles.ts';

const PLAN = ['plan', 'role.yaml'];
const PASSWORD = ['--vault-password-file', 'password'];

/** As a disk with room for so many blocks of 512 bytes. */
const withRoom = (blocks: number) => ({ prefix: ['sh', '-c', `ulimit -f ${blocks}; exec "$@"`, 'sh'] });
const editor = (script: string) => ({ env: { VISUAL: `sh -c '${script}' sh` } });

test('a saved plan replaces an earlier one, and nothing else', () => {
  const folder = motdFolder();
  const role = folder.read('role.yaml');
  const codes = ['a.plan', 'a.plan', 'role.yaml'].map((out) => folder.run([...PLAN, '--out', out]).code);
  expect([codes, folder.read('role.yaml')]).toEqual([[0, 0, 1], role]);
});

test('a link is followed to a file that is yet to be made', () => {
  const folder = motdFolder();
  symlinkSync('made', folder.path('link'));
  folder.run([...PLAN, '--out', 'link']);
  expect([lstatSync(folder.path('link')).isSymbolicLink(), JSON.parse(folder.read('made')).ordain]).toEqual([
    true,
    'plan',
  ]);
});

test('a pipe that nothing reads is not waited for', () => {
  const folder = motdFolder();
  execFileSync('mkfifo', [folder.path('pipe')]);
  const { code, stderr } = folder.run([...PLAN, '--out', 'pipe']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('a pipe that nothing reads')]);
});

test('a report that does not fit leaves no half of a page', () => {
  const folder = motdFolder().write({ 'old.html': 'old' });
  const { code } = folder.run([...PLAN, '--report', 'old.html', '--report', 'new.html'], withRoom(1));
  expect([code, folder.read('old.html'), existsSync(folder.path('new.html'))]).toEqual([1, 'old', false]);
});

test('init that found no room can be run again', () => {
  const folder = scratch();
  const codes = [folder.run(['init'], withRoom(0)), folder.run(['init']), folder.run(['validate'])].map(
    (run) => run.code,
  );
  expect(codes).toEqual([1, 0, 0]);
});

test('one bundle that cannot be written leaves the others as they were', async () => {
  const fleet = await pullFleet({ 'bundles/web1.bundle': 'old', 'bundles/web2.bundle/file': '' });
  const { code, stderr } = fleet.tryBundle();
  expect([code, stderr]).toEqual([1, expect.stringContaining('Cannot write bundles/web2.bundle: it is a folder.')]);
  expect([fleet.read('bundles/web1.bundle'), readdirSync(fleet.folder.path('bundles')).length]).toEqual(['old', 2]);
});

test.each([[['encrypt', 'plain', 'password']], [['encrypt', 'plain', '--output', 'link']]])(
  'vault %j spares the password, and changes nothing',
  (args) => {
    const folder = scratch({ password: 'sesame\n', plain: 'text' });
    symlinkSync('password', folder.path('link'));
    const { code, stderr } = folder.run(['vault', ...args, ...PASSWORD]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('gives the vault password')]);
    expect([folder.read('password'), folder.read('plain'), readdirSync(folder.dir).length]).toEqual([
      'sesame\n',
      'text',
      3,
    ]);
  },
);

test('vault edit opens no editor for a file that it cannot write', () => {
  const folder = scratch({ password: 'sesame\n' });
  const { code } = folder.run(['vault', 'edit', 'nowhere/new', ...PASSWORD], editor('touch opened'));
  expect([code, existsSync(folder.path('opened'))]).toEqual([1, false]);
});

test('vault edit keeps what was typed, encrypted, if the save fails after all', () => {
  const folder = scratch({ password: 'sesame\n', 'sub/other': '', 'memory/other': '' });
  const env = { ...editor('echo typed >"$1"; rm -r sub').env, XDG_RUNTIME_DIR: folder.path('memory') };
  const { code, stderr } = folder.run(['vault', 'edit', 'sub/new', ...PASSWORD], { env });
  const [, rescue = ''] = /is in (.+), encrypted/.exec(stderr) ?? [];
  expect([code, readFileSync(rescue, 'utf8')]).toEqual([1, expect.stringMatching(/^\$ANSIBLE_VAULT/)]);
  expect(folder.run(['vault', 'view', rescue, ...PASSWORD]).stdout).toBe('typed\n');
});

test.runIf(existsSync('/dev/full'))('a pull that has changed the host does not exit 1 for lost output', async () => {
  const fleet = await pullFleet({
    'group_vars/web.yml': 'ordain_roles: {app: {}}\n',
    'roles/app/role.yaml': 'state: {file: {"{{ out }}": {content: new}}}\n',
  });
  fleet.bundle();
  const prefix = ['sh', '-c', '"$@" >/dev/full', 'sh'];
  const { code } = fleet.folder.run(fleet.pullArgs('web1', 'bundles'), { env: fleet.env, prefix });
  expect([code, fleet.read('out-web1')]).toEqual([6, 'new']);
});
