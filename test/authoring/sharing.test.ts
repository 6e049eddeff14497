import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Files, PROJECT_ROOT, type Scratch, scratch } from '../support/cli.ts';
import { expectRun, LAMP_STATE, OBSERVE_LAMPS, SET_WATTS, WRITE_WATTS } from './support.ts';

const APPLY = ['apply', '--yes'];

function project(packages: readonly string[], roles: (folder: Scratch) => object, files: Files = {}): Scratch {
  const folder = scratch();
  return folder.write({
    'package.json': { private: true },
    'ordain.yaml': `name: infra\ninventory: hosts.ini\npackages: ${JSON.stringify(packages)}\n`,
    'hosts.ini': 'localhost ansible_connection=local\n',
    'group_vars/all.yml': { ordain_roles: roles(folder) },
    ...files,
  });
}

function installed(name: string, files: Files): Files {
  const all = Object.entries({ 'package.json': { name }, ...files });
  return Object.fromEntries(all.map(([path, content]) => [`node_modules/${name}/${path}`, content]));
}

function npm(folder: Scratch, ...args: string[]): void {
  // Under `npm test` the environment holds npm's settings for this checkout.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
  const flags = ['--offline', '--no-audit', '--no-fund', '--no-update-notifier', '--cache', folder.path('.npm')];
  execFileSync('npm', [...args, ...flags], { cwd: folder.dir, env, stdio: 'pipe' });
}

function uninstall(folder: Scratch): void {
  rmSync(folder.path('node_modules'), { recursive: true });
  folder.write({ 'group_vars/all.yml': {} });
}

test('the example package is packed, installed and used, and revoked once it is gone', () => {
  const folder = project(['ordain-features'], (here) => ({
    features: { folder: here.path('flags'), shares: { search: 25 } },
  }));
  expect(expectRun(folder, APPLY, 1).text).toMatch(/ordain-features is not installed.*ordain.yaml:3.*npm install/s);
  npm(folder, 'pack', join(PROJECT_ROOT, 'examples/package'));
  npm(folder, 'install', './ordain-features-1.0.0.tgz');
  expectRun(folder, APPLY, 0);
  expect(folder.read('flags/search')).toBe('25\n');
  expect(expectRun(folder, ['types', '-o', '-'], 0).stdout).toMatch(/FeatureState.*FeaturesParams/s);
  uninstall(folder);
  expect(expectRun(folder, ['revoke', 'features', '--yes'], 0).text).toContain('not installed');
  expect(existsSync(folder.path('flags'))).toBe(false);
});

function lampPackage(functions: string): Files {
  const plain = { system: 'lamp', state: LAMP_STATE, enumerable: false, observe: OBSERVE_LAMPS };
  return installed('@acme/lamps', {
    'systems/lamp.ts': `import { defineSystem } from 'ordain';
      const dim = ${JSON.stringify({ ...SET_WATTS, run: WRITE_WATTS })};
      export default defineSystem({ ...${JSON.stringify(plain)}, actions: { dim }, ${functions} });`,
    'roles/light/role.yaml': { params: { path: {} }, state: { lamp: { '{{ path }}': { watts: 60 } } } },
  });
}

const lit = (here: Scratch): object => ({ light: { path: here.path('desk') } });

test('a system in TypeScript that is data but for its normalize is revoked without its package', () => {
  const folder = project(['@acme/lamps'], lit, { desk: '40\n', ...lampPackage('normalize: (goal) => goal') });
  expectRun(folder, APPLY, 0);
  uninstall(folder);
  expectRun(folder, ['revoke', 'light', '--yes'], 0);
  expect(folder.read('desk')).toBe('40\n');
});

test('one that has code keeps its claims until its package is back', () => {
  const files = lampPackage('actions: { dim: { ...dim, run: () => dim.run } }');
  const folder = project(['@acme/lamps'], lit, { desk: '40\n', ...files });
  expectRun(folder, APPLY, 0);
  uninstall(folder);
  expect(expectRun(folder, ['revoke', 'light', '--yes'], 3).text).toMatch(/system lamp.*ordain forget/s);
  expectRun(folder.write(files), ['revoke', 'light', '--yes'], 0);
  expect(folder.read('desk')).toBe('40\n');
});

test("a package brings those that it lists, and the project's role settles a tie between two", () => {
  const role = (content: string): object => ({ state: { file: { '/tmp/ordain-never-applied': { content } } } });
  const folder = project(['outer'], () => ({ motd: {} }), {
    ...installed('outer', { 'ordain.yaml': 'name: outer\npackages: [inner]\n', 'roles/motd/role.yaml': role('outer') }),
    ...installed('outer/node_modules/inner', { 'roles/motd/role.yaml': role('inner') }),
  });
  expect(expectRun(folder, ['render'], 1).text).toMatch(/Several packages.*inner.roles.*outer.roles/s);
  expect(expectRun(folder.write({ 'roles/motd/role.yaml': role('own') }), ['render'], 0).text).toContain('own');
});

test.each([
  ['../elsewhere', "a package's name alone"],
  ['lamps@1.0', 'Its version goes in package.json'],
  ['left-pad', 'neither systems/ nor roles/'],
])('the package %s is refused', (name, message) => {
  const folder = project([name], () => ({}), installed('left-pad', {}));
  expect(expectRun(folder, ['render'], 1).text).toContain(message);
});
