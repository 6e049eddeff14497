import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { builtInSystems } from '../../systems/index.ts';
import { PROJECT_ROOT } from '../support/cli.ts';

/** What each room may import, beside its own files and `schemas/`. */
const MAY_IMPORT: Readonly<Record<string, readonly string[]>> = {
  core: [],
  planner: ['core'],
  systems: ['core'],
  project: ['core'],
  runtime: ['core', 'planner'],
  importer: ['core', 'project', 'systems'],
  pull: ['core', 'project', 'runtime', 'systems', 'api/project.ts'],
  api: ['core', 'planner', 'project', 'runtime', 'systems', 'pull', 'importer'],
  cli: ['index.ts'],
};

const LONGEST_FILE = 400;

interface SourceFile {
  readonly path: string;
  readonly text: string;
}

function filesIn(room: string, ending = /\.ts$/): SourceFile[] {
  return readdirSync(join(PROJECT_ROOT, room), { recursive: true, encoding: 'utf8' })
    .filter((name) => ending.test(name))
    .map((name) => ({ path: join(room, name), text: readFileSync(join(PROJECT_ROOT, room, name), 'utf8') }));
}

function importsOf({ text }: SourceFile): string[] {
  return [...text.matchAll(/(?:\bfrom |^import |\bimport\()'([^']+)'/gm)].map(([, name = '']) => name);
}

test.each(Object.entries(MAY_IMPORT))('%s imports no other room than %j', (room, allowed) => {
  const strays = filesIn(room).flatMap((file) =>
    importsOf(file)
      .filter((name) => name.startsWith('.'))
      .map((name) => relative('.', join(dirname(file.path), name)))
      .filter(
        (path) => ![room, 'schemas', 'package.json', ...allowed].some((each) => `${path}/`.startsWith(`${each}/`)),
      )
      .map((path) => `${file.path} imports ${path}`),
  );
  expect(strays).toEqual([]);
});

test('the planner does no I/O', () => {
  const imports = filesIn('planner').flatMap(importsOf);
  expect(imports.filter((name) => name.startsWith('node:'))).toEqual([]);
});

/** "file" and "user" are ordinary words too, so only the places where a system's name would go count. */
function namingOf(names: readonly string[]): RegExp {
  const name = `(?:${names.join('|')})`;
  const forms = [
    `[sS]ystem(?:\\.name)?(?::| =| [=!]==) '${name}'`,
    `'${name}' [=!]== [\\w.]*[sS]ystem\\b`,
    `(?:[sS]ystems|[vV]iew)\\??\\.(?:get|has|keys)\\('${name}'`,
    `(?:\\.id [=!]==|action:|action [=!]==) '${name}\\.\\w+'`,
    `(?:Address|Matcher)\\(['\`]${name}:`,
  ];
  return new RegExp(forms.join('|'));
}

test.each(['project', 'planner', 'runtime'])('%s names no built-in system', (room) => {
  const naming = namingOf(builtInSystems.map(({ system }) => system));
  expect(
    ["{ system: 'file', key }", "systems.get('user')", "goal.system === 'line'"].every((code) => naming.test(code)),
  ).toBe(true);
  const lines = filesIn(room).flatMap(({ path, text }) => text.split('\n').map((line) => `${path}: ${line.trim()}`));
  expect(lines.filter((line) => naming.test(line))).toEqual([]);
});

test(`no file that is written by hand has ${LONGEST_FILE} lines`, () => {
  const files = Object.keys(MAY_IMPORT).flatMap((room) => filesIn(room, /^(?!generated\/).*\.(ts|sh)$/));
  expect(files.filter(({ text }) => text.split('\n').length > LONGEST_FILE).map(({ path }) => path)).toEqual([]);
});

test('the lock names no registry, so that it works behind any mirror', () => {
  expect(readFileSync(join(PROJECT_ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});
