import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { type Demand, demanding } from '../shared/contracts.ts';
import {
  Accounts,
  bodies,
  checkNotSystem,
  type Detail,
  itemOf,
  matching,
  placeOf,
  searching,
} from '../user/ldap/directory.ts';
import { FOLLOWER } from '../user/ldap/helpers.ts';
import { adding, deleting, replacing } from '../user/ldap/ldif.ts';
import { PRIMARY_FOR, UNUSED } from './index.ts';
import text from './observe.sh';
import { groupsIn, groupTablesOf } from './observe.ts';

const IN_DIRECTORY: Demand = [
  '.group[$name].local != true',
  '"\\($name) is in /etc/group, and this host changes only the groups of its LDAP directory"',
];

/** Its users would be left with a number that is no group's. */
const RENUMBERABLE: Demand = [UNUSED[0], `"an LDAP directory cannot change this \`gid\`: " + ${UNUSED[1]}`];

export const ldapGroup: SystemDefinition = defineSystem({
  ...FOLLOWER,
  implements: 'group',
  normalize: (goal) => {
    checkNotSystem(goal.fields.system);
    return goal;
  },
  observe: {
    script: ({ keys, all }) =>
      searching(
        { text },
        { filters: [matching('group', 'cn', all ? undefined : keys)], attributes: 'memberUid', related: 'user' },
      ),
    parse: (output, request) => {
      const local = groupTablesOf(output);
      const groups = new Accounts(output, 'group');
      const users = [...local.users, ...new Accounts(output, 'user').entries()];
      return groupsIn({ ...local, users, others: groups.entries() }, request).map(([name, seen]) => [
        name,
        (seen.local ? undefined : groups.doubtAbout(name)) ?? {
          ...seen,
          $detail: { item: groups.get(name), declared: seen.$detail } satisfies Detail,
        },
      ]);
    },
  },
  actions: {
    create: {
      post: { group: { $name: { local: false } } },
      ...bodies((call) => {
        const { name, gid } = call.args;
        const gidNumber = [gid === undefined ? ({ blank: 'NEW' } as const) : String(gid)];
        return [adding(placeOf('group', name, call), { objectClass: ['posixGroup'], cn: [String(name)], gidNumber })];
      }),
    },
    set_gid: {
      ...demanding([IN_DIRECTORY, RENUMBERABLE], PRIMARY_FOR),
      ...bodies((call) => [replacing(itemOf(call), { gidNumber: [String(call.args.gid)] })]),
    },
    remove: { ...demanding([IN_DIRECTORY, UNUSED], PRIMARY_FOR), ...bodies((call) => [deleting(itemOf(call))]) },
  },
});
