import { chmodSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as api from '../../index.ts';
import { PROJECT_ROOT } from '../support/cli.ts';
import { localHost } from '../support/local-host.ts';
import { installPackage, runScript } from './script.ts';

const PAGE = readFileSync(join(PROJECT_ROOT, 'docs/library.md'), 'utf8');
/** By the file name on each one's first line, and moved into the test's folder. */
const EXAMPLES = Object.fromEntries(
  [...PAGE.matchAll(/^```[jt]s\n\/\/ (\S+)\n(.*?)^```/gms)].map(([, name, code = '']) => [
    name,
    code.replaceAll('/srv/shop', '@/shop'),
  ]),
);

function shop() {
  const localhost = { ansible_connection: 'local', ordain_roles: { pool: { workers: 3 } } };
  const host = localHost({
    ...EXAMPLES,
    'ordain.yaml': { name: 'shop', inventory: 'hosts.yml' },
    'hosts.yml': { web: { hosts: { localhost } } },
    'shop/healthy': '#!/bin/sh\ncase $(readlink @/shop/current) in *bad) echo no answer >&2; exit 1 ;; esac\n',
  });
  installPackage(host.folder);
  return host;
}

test('every example of the page is run here', () => {
  expect(Object.keys(EXAMPLES)).toEqual(['deploy.mjs', 'inspect.mjs', 'release.mjs', 'roles/pool/role.ts']);
  expect(PAGE.match(/^```\w/gm)).toHaveLength(4);
});

test('a script applies a role that is written in TypeScript, and another looks at the host', async () => {
  const { folder, read } = shop();
  const run = await runScript(folder, 'deploy.mjs');
  expect(run.code, run.text).toBe(0);
  expect(run.stdout).toContain(`localhost file.create file:${folder.path('shop/worker-2.conf')}\n`);
  expect(read('shop/worker-2.conf')).toBe('name = localhost\nport = 9002\n');
  expect((await runScript(folder, 'inspect.mjs')).text).toBe('localhost false 0\n');
});

test('a release commits as one, or is rolled back as one', async () => {
  const { folder, read, exists } = shop();
  chmodSync(folder.path('shop/healthy'), 0o755);
  symlinkSync('first', folder.path('shop/current'));
  expect(await runScript(folder, 'release.mjs', 'second')).toMatchObject({ code: 0, text: 'localhost changed \n' });
  expect(read('shop/second/previous')).toBe('first\n');

  const bad = await runScript(folder, 'release.mjs', 'bad');
  expect([bad.code, bad.text]).toEqual([
    4,
    expect.stringContaining('rolled_back The script failed: localhost is not healthy: no answer'),
  ]);
  expect([exists('shop/bad'), readlinkSync(folder.path('shop/current'))]).toEqual([false, folder.path('shop/second')]);
});

test('the package exports what the page lists, and nothing else', () => {
  const table = /^## Exports$(.*?)^## /ms.exec(PAGE)?.[1] ?? '';
  const listed = [...table.matchAll(/`(\w+)`/g)].map(([, name]) => name);
  expect(Object.keys(api).sort()).toEqual(listed.sort());
});
