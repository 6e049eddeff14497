import { groupBy } from '../../core/collections.ts';
import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { sectionsOf } from '../shared/output.ts';
import { absentBeside, entriesOf, indexBy } from '../user/entries.ts';
import type { Tables } from '../user/observe.ts';
import text from './observe.sh';

/** Groups of a directory service are not in the files. */
const OTHERS = `echo '== getent'; [ "$status" = 0 ] || getent group -- "$@" 2>/dev/null || true`;

export const observe: Observer = {
  script: () => ({ text: `${text}\n${OTHERS}`, concurrent: true }),
  parse: (output, request) => groupsIn(groupTablesOf(output), request),
};

/** Here `others` are the groups that are not in the files. */
type GroupTables = Omit<Tables, 'shadow'>;

export function groupTablesOf(output: Buffer): GroupTables {
  const section = sectionsOf(output);
  const [groups = [], users = [], others = []] = ['local', 'users', 'getent'].map(section).map(entriesOf);
  return { groups, users, others };
}

export function groupsIn({ groups, users, others }: GroupTables, request: ObserveRequest): [string, Observed][] {
  const absent = absentBeside(request, 'gid');
  const [local, remote] = [indexBy(groups, 0), indexBy(others, 0)];
  const usersByGid = groupBy(users, (user) => user[3]);
  return [...new Set([...request.keys, ...(request.all ? [...local.keys(), ...remote.keys()] : [])])].map((name) => {
    const entry = local.get(name) ?? remote.get(name);
    if (!entry) return [name, absent];
    const [, , gid, listed = ''] = entry;
    return [
      name,
      {
        gid: Number(gid),
        local: local.has(name),
        declared: request.wanted(name)?.exists === true,
        members: listed.split(',').filter(Boolean),
        primary_for: usersByGid.get(gid)?.map(([user]) => user) ?? [],
      },
    ];
  });
}
