import { type ActionDefinition, type Body, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { type Demand, insisting } from '../shared/contracts.ts';
import { creating } from '../user/entries.ts';
import { BUSYBOX, SHADOW, type Toolkit } from '../user/local.ts';
import { PRIMARY_FOR, UNUSED } from './index.ts';

const LOCAL: Demand = [
  '.group[$name].local != false',
  '"\\($name) is not in /etc/group: it comes from a directory service, and is changed there"',
];

function bodies({ text }: Toolkit, run: Body, undo = ''): ActionDefinition {
  return { run, save: `${text}\nsave_accounts`, undo: `${text}\nrestore_group "$name"\n${undo}` };
}

function actionsBy(kit: Toolkit): Record<string, ActionDefinition> {
  return {
    create: {
      ...insisting(),
      pre: kit.needs('groupadd'),
      post: { group: { $name: { local: true } } },
      ...bodies(kit, creating(`${kit.text}\nadd_group "\${gid-}" "$@"`)),
    },
    remove: {
      ...insisting([LOCAL, UNUSED], PRIMARY_FOR),
      pre: kit.needs('groupdel'),
      ...bodies(kit, `${kit.text}\ndelete_group`),
    },
  };
}

export const shadowGroup: SystemDefinition = defineSystem({
  system: 'shadow',
  implements: 'group',
  follows: 'user',
  actions: {
    ...actionsBy(SHADOW),
    set_gid: {
      ...insisting([LOCAL]),
      pre: SHADOW.needs('groupmod'),
      // groupmod also moves the users whose primary group it is.
      ...bodies(
        SHADOW,
        `${SHADOW.text}\ngroupmod --gid "$gid" -- "$name"`,
        `restore_entries passwd "$(awk -F: -v gid="$before_gid" '$4 == gid { print $1 }' "$ORDAIN_SAVED/passwd")"`,
      ),
    },
  },
});

export const busyboxGroup: SystemDefinition = defineSystem({
  system: 'busybox',
  implements: 'group',
  follows: 'user',
  actions: actionsBy(BUSYBOX),
});
