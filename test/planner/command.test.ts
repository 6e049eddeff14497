import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { type Run, type Scratch, scratch } from '../support/cli.ts';

/** One file for each instance: its version, port and whether it runs. It refuses what a real tool would. */
const APPCTL = `#!/bin/sh
set -eu
cd "\${0%/*}/db"
[ "$*" != "\${FAIL-}" ] || { echo "cannot $*" >&2; exit 1; }
if [ "$1" = status ]; then
  shift; [ $# -gt 0 ] || set -- *
  comma=; printf '{'
  for name; do
    [ -f "$name" ] || continue
    read -r version port running <"$name"
    printf '%s"%s":{"version":"%s","port":%s,"running":%s}' "$comma" "$name" "$version" "$port" "$running"; comma=,
  done
  echo '}'; exit
fi
read -r version port running <"$2"
case $1 in
  stop) running=false ;;
  start) running=true ;;
  move) [ "$running" = false ]; if grep -q " $3 " ./*; then exit 1; fi; port=$3 ;;
  upgrade) [ "$running" = false ]; version=$3 ;;
  drop) rm "$2"; exit ;;
esac
echo "$version $port $running" >"$2"
echo "$* ($(cat ./* | grep -c true) up)" >>../log
`;

const systemIn = (dir: string): string => `system: app
state:
  properties:
    version: {type: string}
    port: {type: integer}
    running: {type: boolean, x-restore: true}
observe: ${dir}/appctl status "$@"
actions:
  stop:
    params: {name: {type: string}}
    pre: {app: {$name: {running: true}}}
    post: {app: {$name: {running: false}}}
    run: ${dir}/appctl stop "$name"
  start:
    params: {name: {type: string}}
    let: {home: '"${dir}/homes/\\($name)"'}
    pre: {app: {$name: {running: false}}, file: {$home: {type: directory}}}
    post: {app: {$name: {running: true}}}
    run: test -d "$home"; ${dir}/appctl start "$name"
  move:
    params: {name: {type: string}, port: {type: integer, x-spare: [9000]}}
    pre: {app: {$name: {running: false}}}
    guard: all(.app[]; .port != $port)
    post: {app: {$name: {port: $port}}}
    run: ${dir}/appctl move "$name" "$port"
`;

const upgradeIn = (dir: string): string => `  upgrade:
    params: {name: {type: string}, version: {type: string}}
    pre: {app: {$name: {running: false}}}
    post: {app: {$name: {version: $version}}}
    run: ${dir}/appctl upgrade "$name" "$version"
`;

class Shop {
  readonly folder: Scratch = scratch({ appctl: APPCTL, log: '' });

  constructor(instances: Record<string, string>, actions: (dir: string) => string = () => '') {
    const { folder } = this;
    chmodSync(folder.path('appctl'), 0o755);
    folder.write({ 'systems/app.yaml': systemIn(folder.dir) + actions(folder.dir) });
    for (const [name, state] of Object.entries(instances)) folder.write({ [`db/${name}`]: `${state}\n` });
  }

  run(command: string, role: object, env: Record<string, string> = {}): Run {
    const [name = '', ...flags] = command.split(' ');
    return this.folder.write({ 'shop.yaml': { name: 'shop', ...role } }).run([name, 'shop.yaml', ...flags], { env });
  }

  states(...names: string[]): string[] {
    return names.map((name) => this.folder.read(`db/${name}`).trim());
  }

  get log(): string[] {
    return this.folder.read('log').trim().split('\n');
  }
}

const PAIR = { a: '1 1 true', b: '1 2 true' };

it('swaps ports through the spare, and takes that back by inferred undos when a step fails', () => {
  const shop = new Shop(PAIR);
  const role = { state: { app: { a: { port: 2 }, b: { port: 1 } } } };
  const failed = shop.run('apply --yes', role, { FAIL: 'move a 2' });
  expect(failed.code, failed.text).toBe(4);
  expect(failed.text).not.toContain('irreversible');
  expect(shop.states('a', 'b')).toEqual(Object.values(PAIR));
  expect(shop.run('apply --yes', role).code).toBe(0);
  expect(shop.states('a', 'b')).toEqual(['1 2 true', '1 1 true']);
});

it('borrows a standby for the quorum, and stops each instance once for all its changes', () => {
  const shop = new Shop({ ...PAIR, standby: '1 3 false' }, upgradeIn);
  const { code, text } = shop.run('apply --yes', {
    state: { app: { a: { version: '2', port: 4 }, b: { version: '2', port: 5 } } },
    always: { quorum: '[.app[] | select(.running)] | length >= 2' },
  });
  expect(code, text).toBe(0);
  expect(shop.log.filter((line) => /^st/.test(line)).map((line) => line.replace(/ [ab] /, ' X '))).toEqual([
    'start standby (3 up)',
    ...['stop X (2 up)', 'start X (3 up)', 'stop X (2 up)', 'start X (3 up)'],
    'stop standby (2 up)',
  ]);
  expect(shop.states('a', 'b')).toEqual(['2 4 true', '2 5 true']);
});

it('prints a missing action that works once it is pasted and given a body', () => {
  const shop = new Shop({ a: '1 1 false' });
  const role = { state: { app: { a: { version: '2' } } } };
  const { code, stdout } = shop.run('why', role);
  expect(code).toBe(3);
  const pasted = (/^ {6}set_version:\n(?: {8}.*\n)+/m.exec(stdout)?.[0] ?? '')
    .replace(/^ {4}/gm, '')
    .replace(/run: .*/, () => `run: ${shop.folder.dir}/appctl upgrade "$name" "$version"`);
  shop.folder.write({ 'systems/app.yaml': systemIn(shop.folder.dir) + pasted });
  expect(shop.run('apply --yes', role).code).toBe(0);
  expect(shop.states('a')).toEqual(['2 1 false']);
});

it('runs the steps of a composite action, and destroys only for an absent', () => {
  const shop = new Shop(
    PAIR,
    (dir) => `  drop:
    params: {name: {type: string}}
    pre: {app: {$name: {running: false}}}
    post: {app: {$name: {exists: false}}}
    destroys: true
    run: ${dir}/appctl drop "$name"
  retire:
    params: {name: {type: string}}
    post: {app: {$name: {exists: false}}}
    steps: [{action: stop, args: {name: $name}}, {action: drop, args: {name: $name}}]
`,
  );
  expect(shop.run('plan', { state: { app: { a: { port: 2 }, b: { port: 2 } } } }).code).toBe(3);
  const { code, text } = shop.run('apply --yes', { state: { app: { a: { port: 2 }, b: 'absent' } } });
  expect(code, text).toBe(0);
  expect(text).toMatch(/app:b +retire +irreversible/);
  expect(shop.states('a')).toEqual(['1 2 true']);
});

it('names all that a snapshot lacks, and calls only what is proved impossible', () => {
  const shop = new Shop(PAIR);
  shop.folder.write({ 'saved.json': shop.run('snapshot', { state: { app: { a: { port: 3 } } } }).stdout });
  const file = { '/one': { content: '' }, '/two': { content: '' } };
  const { code, text } = shop.run('plan --state saved.json', { state: { app: { a: { version: '2' } }, file } });
  expect(code).toBe(3);
  expect(text).toContain('impossible: app:a cannot be met');
  expect(text).toMatch(/undecided: .* the snapshot does not hold file:\/one.*Nor does it hold file:\/two/s);
});
