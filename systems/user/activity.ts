import { groupBy } from '../../core/collections.ts';
import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FLAG, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { blocksOf, sectionsOf, wordsOf } from '../shared/output.ts';
import text from './activity.sh';
import { entriesOf, indexBy } from './entries.ts';

interface Process {
  readonly pid: string;
  name?: string;
  isDead?: boolean;
  uids?: readonly string[];
  session?: string;
  unit?: string;
}

type Section = (name: string) => readonly string[];

const MOST_LISTED = 8;

/**
 * Apart from `user`, so that only a plan that changes a uid or a home, or removes a user, pays for observing it.
 * No action writes it, so the planner works out what is derived from it once, and not for every state.
 */
export const userActivity: SystemDefinition = defineSystem({
  system: 'user_activity',
  description: 'What runs as a user, and what goes with the user.',
  enumerable: false,
  internal: true,
  state: {
    properties: {
      uid: readOnly(TEXT, 'The uid, as a key of `uid`.'),
      private_group: readOnly(FLAG, 'The primary group came with the user, and has nobody else.'),
      homeless: { ...readOnly(FLAG, 'The home is not there.'), 'x-volatile': true },
      services: readOnly(TEXTS, 'The services that run as the user, or whose workers do.'),
      processes: { ...readOnly(TEXTS, "The first few of the user's other processes."), 'x-volatile': true },
    },
  },
  observe: {
    script: () => text,
    parse: (output, { keys }) => {
      const section = sectionsOf(output);
      const units = blocksOf(output, 'units');
      const accounts = entriesOf(section('users'));
      const [users, usersByGid] = [indexBy(accounts, 0), groupBy(accounts, (user) => user[3])];
      const groups = indexBy(entriesOf(section('groups')), 0);
      const sharing = new Set(section('sharing a group'));
      const processes = processesOf(section('processes'));
      return keys.map((name) => {
        const [, , uid, gid] = users.get(name) ?? [];
        const [, , groupGid, members] = groups.get(name) ?? [];
        const isAlone = (members === '' || members === name) && usersByGid.get(gid)?.length === 1;
        const private_group = gid === groupGid && isAlone && !sharing.has(name);
        const homeless = section('without a home').includes(name);
        return [name, { uid, private_group, homeless, ...activityOf(name, uid ?? name, processes, section, units) }];
      });
    },
  },
});

function activityOf(
  name: string,
  uid: string,
  processes: ReadonlyMap<string, Process>,
  section: Section,
  units: readonly ReadonlyMap<string, string>[],
): Fields {
  const mainOf = new Map(units.map((unit) => [unit.get('Id'), processes.get(unit.get('MainPID') ?? '')]));
  const services = new Set([
    ...units.filter((unit) => [name, uid].includes(unit.get('User') ?? '')).map((unit) => unit.get('Id') ?? ''),
    ...section('files')
      .filter((line) => line.trimEnd().endsWith(`:User=${name}`))
      .flatMap((line) => /\/([^/]*[^/@]\.service)(?:\.d\/[^/]+)?:User=/.exec(line)?.[1] ?? [])
      .filter((unit) => !mainOf.has(unit)),
  ]);
  const elsewhere = new Set(section('elsewhere'));
  const own = [...processes.values()].filter((process) => !process.isDead && process.uids?.includes(uid));
  // A worker shares its master's session. A login or a cron job has its own, and is no reason to stop sshd or cron.
  for (const { unit, session } of own) {
    const main = mainOf.get(unit);
    if (unit && main && (main.uids?.includes(uid) || main.session === session)) services.add(unit);
  }
  return {
    services: [...services]
      .filter((unit) => !unit.startsWith('user@'))
      .map((unit) => unit.replace(/\.service$/, ''))
      .sort(),
    processes: own
      .filter(({ pid, unit }) => !services.has(unit ?? '') && !elsewhere.has(pid))
      .slice(0, MOST_LISTED)
      .map((process) => `${process.name} (pid ${process.pid})`),
  };
}

function processesOf(lines: readonly string[]): Map<string, Process> {
  const processes = new Map<string, Process>();
  for (const line of lines) {
    const [, pid = '', file, label, rest = ''] = /^\/proc\/(\d+)\/(\w+):(\w+):\s*(.*)/.exec(line) ?? [];
    const process = processes.get(pid) ?? { pid };
    processes.set(pid, process);
    if (file === 'cgroup') process.unit ??= /:\/system\.slice\/(?:[^/]+\.slice\/)*([^/]+\.service)/.exec(rest)?.[1];
    else if (label === 'Name') process.name = rest;
    else if (label === 'State') process.isDead = rest.startsWith('Z');
    else if (label === 'Uid') process.uids = wordsOf(rest);
    else process.session = wordsOf(rest)[0];
  }
  return processes;
}
