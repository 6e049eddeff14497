import { elementsOf } from '../../core/conditions.ts';
import type { ActionDefinition, Contract } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { FOLDER } from '../file/actions.ts';
import { parentOf } from '../file/path.ts';
import { type Demand, FLAG, insisting, optional, TEXT, TEXTS } from '../shared/contracts.ts';
import { linesOf } from '../shared/output.ts';
import accountsText from './accounts.sh';
import changeText from './change.sh';
import { creating, ID } from './entries.ts';
import { FREE, idKey, LEAVING, TAKING } from './ids.ts';

export const PASSWORD = { type: ['string', 'boolean', 'null'], not: { const: true }, 'x-secret': true } as const;

const script = (call: string): string => `${accountsText}\n${changeText}\n${call}`;
const bodies = (run: string, save = 'save_user', undo = 'restore_user'): ActionDefinition => ({
  run: script(run),
  save: script(save),
  undo: script(undo),
});

const about = (fields: Fields): Contract => ({ user: { $name: fields } });
const PRESENT = about({ exists: true });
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
const OWN_GROUP = 'if .user_activity[$name].private_group and .group[$name].declared != true then $name else null end';
const OLD_ID = { old_id: '.user_activity[$name].uid' };

export const actions: Record<string, ActionDefinition> = {
  create: {
    description: 'Add a user, with a group of the same name unless another is given.',
    params: {
      name: TEXT,
      uid: optional(ID),
      group: optional(TEXT),
      groups: optional(TEXTS),
      shell: optional(TEXT),
      home: optional(TEXT),
      comment: optional(TEXT),
      password: optional(PASSWORD),
      locked: optional(FLAG),
      system: optional(FLAG),
      create_home: optional(FLAG),
    },
    ...insisting([], {
      id: idKey('uid'),
      own_group: ({ name = null, group = name }) => (group === name ? name : null),
      needed: ({ name, group, groups }) =>
        [...elementsOf(group), ...elementsOf(groups)].filter((each) => each !== name),
      ...LISTED,
      ...NO_PASSWORD,
      made_home: ({ name, home = `/home/${name}`, create_home }) => (create_home === false ? null : home),
      home_parent: ({ made_home }) => (typeof made_home === 'string' ? parentOf(made_home) : null),
    }),
    pre: {
      ...about({ exists: false }),
      group: { $needed: { exists: true } },
      uid: FREE,
      file: { $home_parent: FOLDER },
    },
    post: {
      ...about({
        uid: '$uid',
        group: '$group',
        groups: { $with: '$groups' },
        shell: '$shell',
        home: '$home',
        comment: '$comment',
        password: '$password',
        locked: '$locked',
        local: true,
      }),
      group: { $own_group: { exists: true } },
      uid: TAKING,
    },
    declared_only: true,
    disturbs: ['file:$made_home'],
    run: creating(script('create_user "$@"')),
    save: script('save_for_create'),
    undo: script('undo_create'),
  },
  modify: {
    description: 'Change the shell or the comment.',
    params: { name: TEXT, shell: optional(TEXT), comment: optional(TEXT) },
    ...insisting([LOCAL]),
    pre: PRESENT,
    post: about({ shell: '$shell', comment: '$comment' }),
    ...bodies('usermod ${shell+--shell "$shell"} ${comment+--comment "$comment"} -- "$name"'),
  },
  set_password: {
    description: 'Change the password, or lock or unlock it.',
    params: { name: TEXT, password: optional(PASSWORD), locked: optional(FLAG) },
    ...insisting([LOCAL], NO_PASSWORD),
    pre: PRESENT,
    post: about({ password: '$password', locked: '$locked' }),
    ...bodies('set_password'),
  },
  set_uid: {
    description: 'Change the uid, and that of the files in the home.',
    params: { name: TEXT, uid: ID },
    ...insisting([LOCAL, IDLE], { ...SERVICES, ...OLD_ID, id: idKey('uid') }),
    pre: { ...PRESENT, ...STOPPED, uid: FREE },
    post: { ...about({ uid: '$uid' }), uid: { ...LEAVING, ...TAKING } },
    declared_only: true,
    disturbs: ['file'],
    ...bodies('usermod --uid "$uid" -- "$name"', 'save_for_handover', 'undo_handover "$uid" "$before_uid"'),
  },
  set_group: {
    description: 'Change the primary group, and that of the files in the home.',
    params: { name: TEXT, group: TEXT },
    ...insisting([LOCAL]),
    pre: { ...PRESENT, group: { $group: { exists: true } } },
    post: about({ group: '$group' }),
    declared_only: true,
    disturbs: ['file'],
    ...bodies('usermod --gid "$group" -- "$name"', 'save_for_handover', 'undo_set_group'),
  },
  set_home: {
    description: 'Change the home. No file is moved.',
    params: { name: TEXT, home: TEXT },
    ...insisting([LOCAL, IDLE], SERVICES),
    pre: { ...PRESENT, ...STOPPED },
    post: about({ home: '$home' }),
    ...bodies('usermod --home "$home" -- "$name"'),
  },
  join: {
    description: 'Add the user to groups.',
    params: { name: TEXT, groups: TEXTS },
    ...insisting([], LISTED),
    pre: { ...PRESENT, group: { $groups: { exists: true } } },
    post: about({ groups: { $with: '$groups' } }),
    ...bodies('usermod --append --groups "$listed" -- "$name"'),
  },
  leave: {
    description: 'Take the user out of groups.',
    params: { name: TEXT, groups: TEXTS },
    ...insisting([], LISTED),
    pre: PRESENT,
    post: about({ groups: { $without: '$groups' } }),
    ...bodies('set -f; IFS=,; set -- $listed; unset IFS; leave_groups "$@"'),
  },
  set_groups: {
    description: 'Put the user in these groups and no others.',
    params: { name: TEXT, groups: TEXTS },
    ...insisting([], LISTED),
    pre: { ...PRESENT, group: { $groups: { exists: true } } },
    post: about({ groups: { $exact: '$groups' } }),
    preview: ({ args, before }) => ({ before: linesOf(before.groups), after: linesOf(args.groups) }),
    ...bodies('usermod --groups "$listed" -- "$name"'),
  },
  remove: {
    description: "Remove a user and the private group. The home's data stays.",
    params: { name: TEXT },
    ...insisting([LOCAL, IDLE], { ...SERVICES, ...OLD_ID, own_group: OWN_GROUP }),
    pre: { ...PRESENT, ...STOPPED },
    post: { ...about({ exists: false }), group: { $own_group: { exists: false } }, uid: LEAVING },
    declared_only: true,
    ...bodies('remove_user', 'save_for_remove', 'undo_remove'),
  },
};
