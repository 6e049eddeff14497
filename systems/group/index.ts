import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { type Demand, FLAG, input, optional, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { linesOf } from '../shared/output.ts';
import { checkName, ID } from '../user/entries.ts';
import { FREE, idKey, LEAVING, TAKING } from '../user/ids.ts';
import { observe } from './observe.ts';

/** Only those who had it when it was observed are read: a guard over all users would tie every step on one to this. */
export const PRIMARY_FOR = { primary_for: '.group[$name].primary_for // []' };
const STILL_PRIMARY = '[$primary_for[] as $user | select(.user[$user].group == $name) | $user]';
export const UNUSED: Demand = [
  `${STILL_PRIMARY} == []`,
  `"\\($name) is the primary group of \\(${STILL_PRIMARY} | join(", "))"`,
];
const OLD_ID = { old_id: '.group[$name].gid | tostring' };

export const group: SystemDefinition = defineSystem({
  system: 'group',
  description: "A group, by its name. Its members are in each user's `groups`.",
  state: {
    properties: {
      gid: { ...ID, description: 'Without it, a new group gets a free one.', examples: [2500] },
      system: input(FLAG, "Whether a new group gets a gid from the system's range."),
      local: readOnly(FLAG, 'It is in /etc/group.'),
      declared: { ...readOnly(FLAG, 'A goal wants it, so it outlives the user of its name.'), 'x-volatile': true },
      members: { ...readOnly(TEXTS, 'Its members.'), 'x-volatile': true },
      primary_for: { ...readOnly(TEXTS, 'The users whose primary group it is.'), 'x-volatile': true },
    },
  },
  normalize: (goal) => {
    checkName(goal.key, 'group');
    return goal;
  },
  observe,
  examples: [{ key: 'ordain-example', states: ['present', { gid: 42421 }, 'absent'] }],
  actions: {
    create: {
      description: 'Add a group.',
      params: { name: TEXT, gid: optional(ID), system: optional(FLAG) },
      let: { id: idKey('gid') },
      pre: { group: { $name: { exists: false } }, gid: FREE },
      post: { group: { $name: { exists: true, gid: '$gid' } }, gid: TAKING },
      declared_only: true,
    },
    set_gid: {
      description: 'Change the gid. Files keep the old one.',
      params: { name: TEXT, gid: ID },
      let: { ...OLD_ID, id: idKey('gid') },
      pre: { group: { $name: { exists: true } }, gid: FREE },
      post: { group: { $name: { gid: '$gid' } }, gid: { ...LEAVING, ...TAKING } },
      declared_only: true,
      disturbs: ['file'],
    },
    remove: {
      description: 'Remove a group, and with it its list of members.',
      params: { name: TEXT },
      let: OLD_ID,
      pre: { group: { $name: { exists: true } } },
      preview: ({ before }) => ({ before: linesOf(before.members), after: '' }),
      post: { group: { $name: { exists: false } }, gid: LEAVING },
      declared_only: true,
    },
  },
});
