import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PROJECT_ROOT, Scratch, scratch } from '../support/cli.ts';

const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
const TEN_MINUTES = 600_000;

/** What a fresh clone holds: neither packages nor a build. */
const clone = new Scratch();

function run(cwd: string, program: string, ...args: string[]): string {
  // Under `npm test` the environment holds npm's settings for this checkout.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|ORDAIN_|GIT_DIR|GIT_INDEX)/.test(name));
  const env = { ...Object.fromEntries(inherited), ORDAIN_STATE_DIR: join(cwd, '.state') };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  expect(status, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

beforeAll(() => {
  const isMade = /^(node_modules|dist(-.*)?|\.git)$/;
  for (const name of readdirSync(PROJECT_ROOT).filter((each) => !isMade.test(each))) {
    cpSync(join(PROJECT_ROOT, name), clone.path(name), { recursive: true });
  }
  run(clone.dir, 'git', 'init', '-q');
  run(clone.dir, 'git', 'add', '.');
  run(
    clone.dir,
    'git',
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@localhost',
    'commit',
    '-q',
    '--no-gpg-sign',
    '-m',
    'All',
  );
});
afterAll(() => clone.remove());

/** It needs all that is loaded at run time: jiti for the system, ajv for its schema, jq-web for the query. */
function consumer(): Scratch {
  return scratch({
    'package.json': { name: 'consumer', private: true, type: 'module' },
    'tsconfig.json': {
      compilerOptions: { strict: true, module: 'nodenext', target: 'es2023', noEmit: true },
      files: ['use.ts'],
    },
    'ordain.yaml': 'name: consumer\n',
    'systems/lamp.ts': `import { defineSystem } from 'ordain';
      export default defineSystem({
        system: 'lamp',
        state: { properties: { watts: { type: 'integer', multipleOf: 5 } } },
        observe: \`echo '{"desk": {"watts": 40}}'\`,
      });`,
    'use.ts': `import { defineSystem } from 'ordain';
      export const name: 'a' = defineSystem({ system: 'a' }).system;
      // @ts-expect-error
      defineSystem({ system: 1 });`,
  });
}

function expectCommand(project: Scratch, ordain: string): void {
  expect(run(project.dir, ordain, 'query', 'limit(1; .lamp.desk.watts)')).toContain('40');
}

function expectLibrary(project: Scratch): void {
  const script = "console.log(typeof (await import('ordain')).openProject)";
  expect(run(project.dir, process.execPath, '--input-type=module', '-e', script)).toBe('function\n');
  run(project.dir, join(PROJECT_ROOT, 'node_modules/.bin/tsc'));
  expect(existsSync(project.path('node_modules/ordain/LICENSE'))).toBe(true);
  expect(project.read('node_modules/ordain/dist/LICENSES.txt')).toMatch(/commander.*js-yaml/s);
  expectCommand(project, project.path('node_modules/.bin/ordain'));
}

test('installed from a git URL, the command runs and the library has types', { timeout: TEN_MINUTES }, () => {
  const project = consumer();
  run(project.dir, 'npm', ...INSTALL, `git+file://${clone.dir}`);
  expectLibrary(project);
});

test('installed globally from a git URL, the command runs', { timeout: TEN_MINUTES }, () => {
  const project = consumer();
  run(
    project.dir,
    'npm',
    ...INSTALL,
    '--global',
    '--install-links',
    '--prefix',
    project.path('global'),
    `git+file://${clone.dir}`,
  );
  expectCommand(project, project.path('global/bin/ordain'));
});

test('installed from `npm pack`, the command runs and the library has types', { timeout: TEN_MINUTES }, () => {
  const project = consumer();
  run(clone.dir, 'npm', 'pack', '--prefer-offline', '--pack-destination', project.dir);
  const [tarball] = readdirSync(project.dir).filter((name) => name.endsWith('.tgz'));
  run(project.dir, 'npm', ...INSTALL, `./${tarball}`);
  expectLibrary(project);
});
