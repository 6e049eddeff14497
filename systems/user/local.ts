import { elementsOf } from '../../core/conditions.ts';
import { type ActionDefinition, type Contract, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { FOLDER } from '../file/actions.ts';
import { parentOf } from '../file/path.ts';
import { type Demand, insisting, tools } from '../shared/contracts.ts';
import accountsText from './accounts.sh';
import { about } from './actions.ts';
import busyboxText from './busybox.sh';
import changeText from './change.sh';
import { creating } from './entries.ts';
import shadowText from './shadow.sh';

/** One way to change the account files. */
export interface Toolkit {
  readonly text: string;
  /** The precondition of a step that shadow would take with this program. */
  needs(program: string): Contract;
}

export const SHADOW: Toolkit = { text: `${accountsText}\n${shadowText}`, needs: tools };
export const BUSYBOX: Toolkit = { text: `${accountsText}\n${busyboxText}`, needs: () => ({}) };

const script = ({ text }: Toolkit, call: string): string => `${text}\n${changeText}\n${call}`;
const bodies = (kit: Toolkit, run: string, save = 'save_user', undo = 'restore_user'): ActionDefinition => ({
  run: script(kit, run),
  save: script(kit, save),
  undo: script(kit, undo),
});

const LISTED = { listed: ({ groups }: Fields): Json => elementsOf(groups).join(',') };

const NO_PASSWORD = {
  no_password: ({ password }: Fields): Json => (password === null ? '!' : password === false ? '*' : null),
};

const LOCAL: Demand = [
  '.user[$name].local != false',
  '"\\($name) is not in /etc/passwd: it comes from a directory service, and is changed there"',
];

/** usermod and userdel refuse a user who has processes. Services can be stopped for a while; others cannot. */
const IDLE: Demand = [
  '.user_activity[$name].processes // [] | length == 0',
  `"\\($name) has processes that belong to no service of theirs, and must end first: " +
    (.user_activity[$name].processes | join(", "))`,
];
const SERVICES = { services: '.user_activity[$name].services' };
const STOPPED: Contract = { service: { $services: { running: false } } };

function actionsBy(kit: Toolkit): Record<string, ActionDefinition> {
  const membership = (program: string, call: string): ActionDefinition => ({
    ...insisting([], LISTED),
    pre: kit.needs(program),
    ...bodies(kit, call),
  });
  return {
    create: {
      ...insisting([], {
        ...LISTED,
        ...NO_PASSWORD,
        made_home: ({ name, home = `/home/${name}`, create_home }) => (create_home === false ? null : home),
        home_parent: ({ made_home }) => (typeof made_home === 'string' ? parentOf(made_home) : null),
      }),
      pre: { ...kit.needs('useradd'), file: { $home_parent: FOLDER } },
      post: about({ local: true }),
      disturbs: ['file:$made_home'],
      run: creating(script(kit, 'create_user "$@"')),
      save: script(kit, 'save_for_create'),
      undo: script(kit, 'undo_create'),
    },
    modify: { ...insisting([LOCAL]), pre: kit.needs('usermod'), ...bodies(kit, 'modify_user') },
    set_password: { ...insisting([LOCAL], NO_PASSWORD), pre: kit.needs('chpasswd'), ...bodies(kit, 'set_password') },
    set_home: {
      ...insisting([LOCAL, IDLE], SERVICES),
      pre: { ...kit.needs('usermod'), ...STOPPED },
      ...bodies(kit, 'modify_user'),
    },
    join: membership('usermod', 'join_groups'),
    leave: membership('gpasswd', 'leave_groups'),
    set_groups: membership('usermod', 'set_groups'),
    remove: {
      ...insisting([LOCAL, IDLE], { ...SERVICES, homeless: '.user_activity[$name].homeless' }),
      // Or the user would come back with a folder called /nonexistent.
      remember: ({ args }): Fields => (args.homeless ? { create_home: false } : {}),
      pre: { ...kit.needs('userdel'), ...STOPPED },
      ...bodies(kit, 'remove_user', 'save_for_remove', 'undo_remove'),
    },
  };
}

export const shadowUser: SystemDefinition = defineSystem({
  system: 'shadow',
  description: "The host's own account files, changed with useradd and its kin.",
  implements: 'user',
  platform: '.system == "Linux" and .user_mgr != "busybox"',
  actions: {
    ...actionsBy(SHADOW),
    set_uid: {
      ...insisting([LOCAL, IDLE], SERVICES),
      pre: { ...SHADOW.needs('usermod'), ...STOPPED },
      ...bodies(SHADOW, 'usermod --uid "$uid" -- "$name"', 'save_for_handover', 'undo_handover "$uid" "$before_uid"'),
    },
    set_group: {
      ...insisting([LOCAL]),
      pre: SHADOW.needs('usermod'),
      ...bodies(SHADOW, 'usermod --gid "$group" -- "$name"', 'save_for_handover', 'undo_set_group'),
    },
  },
});

export const busyboxUser: SystemDefinition = defineSystem({
  system: 'busybox',
  description: "The host's own account files, edited with BusyBox. An account keeps its numbers.",
  implements: 'user',
  platform: '.system == "Linux" and .user_mgr == "busybox"',
  actions: actionsBy(BUSYBOX),
});
