import { elementsOf } from '../../core/conditions.ts';
import type { ActionDefinition, Contract } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FLAG, optional, TEXT, TEXTS } from '../shared/contracts.ts';
import { linesOf } from '../shared/output.ts';
import { ID } from './entries.ts';
import { FREE, idKey, LEAVING, TAKING } from './ids.ts';

export const PASSWORD = { type: ['string', 'boolean', 'null'], not: { const: true }, 'x-secret': true } as const;

export const about = (fields: Fields): Contract => ({ user: { $name: fields } });
const PRESENT = about({ exists: true });

const OWN_GROUP = 'if .user_activity[$name].private_group and .group[$name].declared != true then $name else null end';
const OLD_ID = { old_id: '.user_activity[$name].uid' };

/** The contracts that hold wherever users are kept. */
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
    let: {
      id: idKey('uid'),
      own_group: ({ name = null, group = name }) => (group === name ? name : null),
      needed: ({ name, group, groups }) =>
        [...elementsOf(group), ...elementsOf(groups)].filter((each) => each !== name),
    },
    pre: { ...about({ exists: false }), group: { $needed: { exists: true } }, uid: FREE },
    post: {
      ...about({
        exists: true,
        uid: '$uid',
        group: '$group',
        groups: { $with: '$groups' },
        shell: '$shell',
        home: '$home',
        comment: '$comment',
        password: '$password',
        locked: '$locked',
      }),
      group: { $own_group: { exists: true } },
      uid: TAKING,
    },
    declared_only: true,
  },
  modify: {
    description: 'Change the shell or the comment.',
    params: { name: TEXT, shell: optional(TEXT), comment: optional(TEXT) },
    pre: PRESENT,
    post: about({ shell: '$shell', comment: '$comment' }),
  },
  set_password: {
    description: 'Change the password, or lock or unlock it.',
    params: { name: TEXT, password: optional(PASSWORD), locked: optional(FLAG) },
    pre: PRESENT,
    post: about({ password: '$password', locked: '$locked' }),
  },
  set_uid: {
    description: "Change the uid, and that of the files in a local user's home.",
    params: { name: TEXT, uid: ID },
    let: { ...OLD_ID, id: idKey('uid') },
    pre: { ...PRESENT, uid: FREE },
    post: { ...about({ uid: '$uid' }), uid: { ...LEAVING, ...TAKING } },
    declared_only: true,
    disturbs: ['file'],
  },
  set_group: {
    description: "Change the primary group, and that of the files in a local user's home.",
    params: { name: TEXT, group: TEXT },
    pre: { ...PRESENT, group: { $group: { exists: true } } },
    post: about({ group: '$group' }),
    declared_only: true,
    disturbs: ['file'],
  },
  set_home: {
    description: 'Change the home. No file is moved.',
    params: { name: TEXT, home: TEXT },
    pre: PRESENT,
    post: about({ home: '$home' }),
  },
  join: {
    description: 'Add the user to groups.',
    params: { name: TEXT, groups: TEXTS },
    pre: { ...PRESENT, group: { $groups: { exists: true } } },
    post: about({ groups: { $with: '$groups' } }),
  },
  leave: {
    description: 'Take the user out of groups.',
    params: { name: TEXT, groups: TEXTS },
    pre: PRESENT,
    post: about({ groups: { $without: '$groups' } }),
  },
  set_groups: {
    description: 'Put the user in these groups and no others.',
    params: { name: TEXT, groups: TEXTS },
    pre: { ...PRESENT, group: { $groups: { exists: true } } },
    post: about({ groups: { $exact: '$groups' } }),
    preview: ({ args, before }) => ({ before: linesOf(before.groups), after: linesOf(args.groups) }),
  },
  remove: {
    description: "Remove a user and the private group. The home's data stays.",
    params: { name: TEXT },
    let: { ...OLD_ID, own_group: OWN_GROUP },
    pre: PRESENT,
    post: { ...about({ exists: false }), group: { $own_group: { exists: false } }, uid: LEAVING },
    declared_only: true,
  },
};
