import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProject, type ProjectConfig } from '../../project/config.ts';
import { projectDigests } from '../../project/edition.ts';
import { keysOf } from '../../runtime/temporal/key.ts';
import { scratch } from '../support/cli.ts';
import { projectFiles } from '../support/local-host.ts';
import { installWithoutSdk } from './cluster.ts';

const PROJECT = { ...projectFiles({ app: {} }), 'roles/app/role.yaml': { state: {} }, 'roles/app/files/run': 'true' };
/** Each command here is refused before it connects. */
const THROUGH = ['--temporal', '127.0.0.1:1'];

test.each([
  ['apply', '@temporalio/client', []],
  ['worker', '@temporalio/worker', ['--site', 'east']],
])('%s says how to install the SDK', (command, name, args) => {
  const folder = scratch(PROJECT);
  installWithoutSdk(folder);
  const { status, stderr } = spawnSync(process.execPath, ['dist/ordain.js', command, ...THROUGH, ...args], {
    cwd: folder.dir,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, HOME: folder.dir },
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining(`npm install ${name}`)]);
});

test.each([
  [['--attach'], {}, 'go with --temporal'],
  [['--temporal', 'https://temporal'], {}, 'Write HOST:PORT'],
  [[...THROUGH, '-f', '1001'], {}, 'at most 1000'],
  [THROUGH, { TEMPORAL_TLS_CLIENT_CERT_DATA: 'x' }, 'certificate and its key go together'],
])('apply %j %j is refused', (args, env, message) => {
  const { code, text } = scratch(PROJECT).run(['apply', ...args], { env });
  expect([code, text]).toEqual([1, expect.stringContaining(message)]);
});

test('a worker needs a site', () => {
  const { code, text } = scratch(PROJECT).run(['worker', ...THROUGH, '--site', '']);
  expect([code, text]).toEqual([1, expect.stringContaining("The site's name is empty")]);
});

test('checkouts differ by what they declare, not by where they lie or what lies about', () => {
  const digestsIn = ({ dir }: { dir: string }): object => projectDigests(findProject(dir) as ProjectConfig);
  const [one, other] = [scratch(PROJECT), scratch({ ...PROJECT, 'notes.txt': '', 'roles/app/.role.yaml.swp': '' })];
  mkdirSync(other.path('roles/app/templates'));
  expect(digestsIn(other)).toEqual(digestsIn(one));
  chmodSync(other.path('roles/app/files/run'), 0o755);
  expect(digestsIn(other)).not.toEqual(digestsIn(one));
});

test('what is sealed opens only with the same files and password', () => {
  const keyOf = (roles: string, ...passwords: string[]) =>
    keysOf({ project: 'shop', parts: { roles }, passwords: passwords.map((each) => Buffer.from(each)) })[0];
  const sealed = keyOf('a', 'one').seal({ token: 1 });
  expect(keyOf('a', 'one').open(sealed)).toEqual({ token: 1 });
  for (const key of [keyOf('b', 'one'), keyOf('a', 'two'), keyOf('a')]) expect(key.open(sealed)).toBeUndefined();
});
