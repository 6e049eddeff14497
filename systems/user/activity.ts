import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { readOnly, TEXTS } from '../shared/contracts.ts';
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

/** Apart from `user`, so that only a plan that changes a uid or a home, or removes a user, pays for observing it. */
export const userActivity: SystemDefinition = defineSystem({
  system: 'user_activity',
  description: 'What runs as a user.',
  enumerable: false,
  state: {
    properties: {
      services: readOnly(TEXTS, 'The services that run as the user, or whose workers do.'),
      processes: { ...readOnly(TEXTS, "The first few of the user's other processes."), 'x-volatile': true },
    },
  },
  observe: {
    script: () => text,
    parse: (output, { keys }) => {
      const section = sectionsOf(output);
      const users = indexBy(entriesOf(section('users')), 0);
      const processes = processesOf(section('processes'));
      return keys.map((name) => [name, activityOf(name, users.get(name)?.[2] ?? name, processes, section)]);
    },
  },
});

function activityOf(name: string, uid: string, processes: ReadonlyMap<string, Process>, section: Section): Fields {
  const units = blocksOf(section('units'));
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
