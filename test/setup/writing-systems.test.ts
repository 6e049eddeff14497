import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, type Run, type Scratch, scratch } from '../support/cli.ts';

const PAGE = readFileSync(join(PROJECT_ROOT, 'docs/writing-systems.md'), 'utf8');

function example(start: string): string {
  const blocks = [...PAGE.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code = '']) => code);
  return blocks.find((code) => code.startsWith(start)) ?? '';
}

/** Keeps each app's port and whether it runs in a file, and insists on what the contracts promise. */
const APPCTL = `#!/bin/sh
set -eu
cd "$(dirname "$0")/apps"
if [ "$1" = status ]; then
  for name in *; do read -r port running <"$name"; printf '"%s": {"port": %s, "running": %s}\\n' "$name" "$port" "$running"; done |
    paste -sd, - | sed 's/.*/{&}/'
  exit
fi
read -r port running <"$2"
case $1.$running in
  stop.true) echo "$port false" >"$2" ;;
  start.false) echo "$port true" >"$2" ;;
  move.false) if grep -q "^$3 " ./*; then exit 1; fi; echo "$3 false" >"$2" ;;
  *) exit 1 ;;
esac
`;

const SWAP = { name: 'swap', state: { app: { a: { port: 8002 }, b: { port: 8001 } } } };
const FAILING = { checks: { never: { run: 'false' } } };

function shop(role: object): Scratch {
  const apps = { 'apps/a': '8001 true\n', 'apps/b': '8002 true\n', appctl: APPCTL };
  const folder = scratch({ ...apps, 'systems/app.yaml': example('system: app\n'), 'role.yaml': role });
  chmodSync(folder.path('appctl'), 0o755);
  return folder;
}

function apply(folder: Scratch, code: number): Run {
  const run = folder.run(['apply', 'role.yaml', '--yes'], { env: { PATH: `${folder.dir}:${process.env.PATH}` } });
  expect(run.code, run.text).toBe(code);
  return run;
}

test('the YAML example swaps two ports through its spare', () => {
  const folder = shop(SWAP);
  expect(apply(folder, 0).text).toContain('9000');
  expect([folder.read('apps/a'), folder.read('apps/b')]).toEqual(['8002 true\n', '8001 true\n']);
});

test('its undo is inferred', () => {
  const folder = shop({ ...SWAP, ...FAILING });
  apply(folder, 4);
  expect([folder.read('apps/a'), folder.read('apps/b')]).toEqual(['8001 true\n', '8002 true\n']);
});

test('the TypeScript example sets a flag, and takes it back', () => {
  const folder = scratch({ 'systems/flag.ts': example('import') });
  const declare = (value: string, more = {}): Scratch =>
    folder.write({ 'role.yaml': { name: 'flags', state: { flag: { [folder.path('flag')]: { value } } }, ...more } });
  apply(declare('first', FAILING), 4);
  expect(existsSync(folder.path('flag'))).toBe(false);
  apply(declare('first'), 0);
  apply(declare('second', FAILING), 4);
  expect(folder.read('flag')).toBe('first\n');
});
