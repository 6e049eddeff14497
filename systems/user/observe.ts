import { groupBy } from '../../core/collections.ts';
import type { Observed, ObserveRequest, Observer } from '../../core/definition.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import type { UserState } from '../generated/state.ts';
import { sectionsOf } from '../shared/output.ts';
import { absentBeside, type Entry, entriesOf, indexBy } from './entries.ts';
import text from './observe.sh';

/** Users of a directory service are not in the files. */
const OTHERS = `echo '== getent'; [ "$status" = 0 ] || getent passwd -- "$@" 2>/dev/null || true`;

/** What the host's files hold, and the users that are not in them. */
export interface Tables {
  readonly users: readonly Entry[];
  readonly groups: readonly Entry[];
  readonly shadow: readonly Entry[];
  readonly others: readonly Entry[];
}

export const observe: Observer = {
  script: ({ keys, all }) => ({
    text: `${text}\n${OTHERS}`,
    args: keys,
    env: { all: all ? '1' : '0' },
    concurrent: true,
  }),
  parse: (output, request) => usersIn(tablesOf(output), request),
};

export function tablesOf(output: Buffer): Tables {
  const section = sectionsOf(output);
  const [users = [], groups = [], shadow = [], others = []] = ['/etc/passwd', '/etc/group', '/etc/shadow', 'getent']
    .map(section)
    .map(entriesOf);
  return { users, groups, shadow, others };
}

export function* usersIn(
  { users, groups, shadow, others }: Tables,
  request: ObserveRequest,
): Iterable<[string, Observed | Unknown]> {
  const [local, remote, hashes] = [indexBy(users, 0), indexBy(others, 0), indexBy(shadow, 0)];
  const groupsByGid = indexBy(groups, 2);
  const memberships = groupBy(
    groups.flatMap(([group = '', , , members = '']) => members.split(',').map((member) => ({ group, member }))),
    ({ member }) => member,
  );
  const absent = absentBeside(request, 'uid');

  for (const name of new Set([...request.keys, ...(request.all ? [...local.keys(), ...remote.keys()] : [])])) {
    const entry = local.get(name) ?? remote.get(name);
    if (!entry) {
      yield [name, absent];
      continue;
    }
    const [, , uid, gid = '', comment = '', home = '', shell = ''] = entry;
    const [primary = gid] = groupsByGid.get(gid) ?? [];
    const hash = hashes.get(name);
    const wanted = request.wanted(name) ?? {};
    if (!hash && ('password' in wanted || 'locked' in wanted)) {
      yield [name, new Unknown('its `password` is not in /etc/shadow, or reading that takes root: run with -b')];
      continue;
    }
    yield [
      name,
      {
        uid: Number(uid),
        group: primary,
        groups: [...new Set(memberships.get(name)?.map(({ group }) => group))].sort(),
        comment,
        home,
        shell,
        ...(hash && passwordOf(hash)),
        local: local.has(name),
      } satisfies UserState,
    ];
  }
}

/** The two marks for "no password" are not text, or every "!" and "*" in the output would be masked as a secret. */
export function passwordOf([, field = '']: Entry): Fields {
  const locked = /^!./.test(field);
  const hash = locked ? field.slice(1) : field;
  return { locked, password: hash === '!' ? null : hash === '*' ? false : hash };
}
