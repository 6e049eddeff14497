import { groupBy } from '../../../core/collections.ts';
import { defineSystem, type SystemDefinition } from '../../../core/definition.ts';
import { sectionsOf } from '../../shared/output.ts';
import { entriesOf } from '../entries.ts';
import { holdersOf } from '../ids.ts';
import { Accounts, CLIENTS, type Kind, matching, searching } from './directory.ts';
import { valueIn, valuesOf } from './ldif.ts';

/** The description of a group that came with its user. It is in the directory, so that every host knows. */
export const PRIVATE_MARK = 'Private group';

export const FOLLOWER = { system: 'ldap', follows: 'user', needs: CLIENTS } as const;

/** A number is taken if the host or the directory has it. */
function numbers(system: 'uid' | 'gid', kind: Kind, database: string): SystemDefinition {
  return defineSystem({
    ...FOLLOWER,
    implements: system,
    observe: {
      script: ({ keys }) =>
        searching(
          { text: `echo '== local'; cat /etc/${database}` },
          { filters: [matching(kind, `${system}Number`, keys)] },
        ),
      parse: (output, { keys }) =>
        holdersOf(keys, [...entriesOf(sectionsOf(output)('local')), ...new Accounts(output, kind).entries()]),
    },
  });
}

export const ldapUid = numbers('uid', 'user', 'passwd');
export const ldapGid = numbers('gid', 'group', 'group');

/** What runs as a directory's user is spread over many hosts, and is not looked at. */
export const ldapActivity: SystemDefinition = defineSystem({
  ...FOLLOWER,
  implements: 'user_activity',
  observe: {
    script: ({ keys }) =>
      searching(
        { text: '' },
        {
          filters: [matching('user', 'uid', keys), matching('group', 'cn', keys)],
          attributes: 'memberUid description',
          related: 'user',
        },
      ),
    parse: (output, { keys }) => {
      const [users, groups] = [new Accounts(output, 'user'), new Accounts(output, 'group')];
      const usersByGid = groupBy(users.items, (item) => valueIn(item, 'gidNumber'));
      return keys.map((name) => {
        const [user, group] = [users.get(name), groups.get(name)];
        if (!user || !group) return [name, { uid: user && valueIn(user, 'uidNumber'), private_group: false }];
        const isAlone =
          usersByGid.get(valueIn(group, 'gidNumber'))?.every((each) => each === user) === true &&
          valuesOf(group, 'memberUid').every((member) => member === name);
        const private_group = isAlone && valuesOf(group, 'description').includes(PRIVATE_MARK);
        return [name, { uid: valueIn(user, 'uidNumber'), private_group }];
      });
    },
  },
});
