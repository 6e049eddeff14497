import { existsSync, rmSync } from 'node:fs';
import type { Report } from '../../index.ts';
import { type Files, scratch } from '../support/cli.ts';

/** One instance for each host, kept in the files of its key's folder. Every action is entered in one log. */
const APP = `
system: app
description: A toy service.
enumerable: false
state:
  properties:
    version: {type: string}
    note: {type: string}
    sealed: {type: boolean}
    running: {type: boolean, x-restore: true}
observe: |
  d=$ordain_state/..
  sealed=false running=true
  [ ! -e "$d/sealed" ] || sealed=true
  [ ! -e "$d/stopped" ] || running=false
  printf '{"main": {"version": "%s", "note": "%s", "sealed": %s, "running": %s}}' \\
    "$(cat "$d/version")" "$(cat "$d/note")" "$sealed" "$running"
queries:
  serving: '[.app.main | select(.running)] | length'
actions:
  stop:
    pre: {app: {main: {running: true}}}
    post: {app: {main: {running: false}}}
    run: sh @/act "$ordain_state/.." stop
  start:
    pre: {app: {main: {running: false}}}
    post: {app: {main: {running: true}}}
    run: sh @/act "$ordain_state/.." start
  install:
    params: {version: {type: string}}
    pre: {app: {main: {running: false}}}
    post: {app: {main: {version: $version}}}
    run: sh @/act "$ordain_state/.." install "$version"
  annotate:
    params: {note: {type: string}}
    pre: {app: {main: {exists: true}}}
    post: {app: {main: {note: $note}}}
    run: sh @/act "$ordain_state/.." annotate "$note"
  seal:
    pre: {app: {main: {sealed: false}}}
    post: {app: {main: {sealed: true}}}
    run: touch "$ordain_state/../sealed"
`.replaceAll('$ordain_state/..', '$HOST_HOME');

/** A host's `on-ACTION-ARGUMENT` runs first, and may fail or wait. */
const ACT = `set -e
cd "$1"
if [ -e "on-$2-\${3:-}" ]; then sh -e "on-$2-\${3:-}"; fi
echo "\${1##*/} $2\${3:+ $3}" >>../log
case $2 in
stop) touch stopped ;;
start) rm stopped ;;
install) echo "$3" >version ;;
annotate) echo "$3" >note ;;
esac
`;

export const UPGRADE = { state: { app: { main: { version: '2', running: true } } } };

export interface FleetPlan {
  /** Each host's roles. Its group is its name without the digits. */
  readonly hosts: Readonly<Record<string, readonly string[]>>;
  readonly roles: Readonly<Record<string, object | string>>;
  readonly always?: object;
  readonly unreachable?: readonly string[];
}

/** Hosts that are folders of this machine, each with its own ledger. `@/` in any file stands for their parent. */
export function fleet(first: FleetPlan) {
  const folder = scratch();
  const write = (files: Files) => {
    for (const [name, content] of Object.entries(files)) {
      const text = typeof content === 'string' ? content : JSON.stringify(content, null, 1);
      folder.write({ [name]: text.replaceAll('@/', `${folder.dir}/`) });
    }
  };
  const declare = (changes: Partial<FleetPlan>) => {
    const { hosts, roles, always, unreachable = [] } = { ...first, ...changes };
    const groups: Record<string, { hosts: Record<string, object> }> = {};
    for (const [name, assigned] of Object.entries(hosts)) {
      const group = name.replace(/\d+$/, '');
      groups[group] ??= { hosts: {} };
      groups[group].hosts[name] = {
        ansible_connection: unreachable.includes(name) ? 'dead' : 'folder',
        ordain_state_dir: `@/${name}/state`,
        ordain_roles: Object.fromEntries(assigned.map((role) => [role, {}])),
      };
    }
    const channels = {
      folder: { command: ['env', 'HOST_HOME=@/{{ inventory_hostname }}'] },
      dead: { command: ['false'] },
    };
    write({
      'ordain.yaml': { name: 'shop', inventory: 'hosts.yml', channels, always },
      'hosts.yml': groups,
      ...Object.fromEntries(Object.entries(roles).map(([name, role]) => [`roles/${name}/role.yaml`, role])),
    });
  };
  write({ 'systems/app.yaml': APP, act: ACT, log: '' });
  for (const name of Object.keys(first.hosts)) write({ [`${name}/version`]: '1\n', [`${name}/note`]: 'old\n' });
  declare({});
  const log = (): string[] => folder.read('log').split('\n').slice(0, -1);
  return {
    folder,
    write,
    declare,
    log,
    json(...args: string[]) {
      const run = folder.run([...args, '--json']);
      const report: Report = run.stdout ? JSON.parse(run.stdout) : {};
      const hosts = Object.entries(report.hosts ?? {});
      return {
        ...run,
        ...report,
        statuses: Object.fromEntries(hosts.map(([name, { status }]) => [name, status])),
        kinds: Object.fromEntries(
          hosts.flatMap(([name, { problems }]) => problems.slice(0, 1).map((p) => [name, p.kind])),
        ),
      };
    },
    versions: () =>
      Object.keys(first.hosts)
        .map((name) => folder.read(`${name}/version`).trim())
        .join(''),
    /** The hosts that acted, each named once for every stretch of the log that it has to itself. */
    turns: () =>
      log()
        .map((line) => line.split(' ')[0])
        .filter((host, at, all) => host !== all[at - 1]),
    exists: (name: string) => existsSync(folder.path(name)),
    remove: (name: string) => rmSync(folder.path(name), { recursive: true }),
  };
}

export function webs(count: number): Record<string, string[]> {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`web${at + 1}`, ['shop']]));
}

/** A script that goes on once a file is there, and fails after five minutes without it. */
export function awaiting(path: string): string {
  return `i=0; until [ -e ${path} ]; do i=$((i + 1)); [ $i -lt 6000 ]; sleep 0.05; done\n`;
}
