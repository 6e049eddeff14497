import { groupBy } from '../../core/collections.ts';
import {
  type ActionDefinition,
  type Body,
  defineSystem,
  type Observed,
  type SystemDefinition,
} from '../../core/definition.ts';
import { type Demand, FLAG, input, insisting, optional, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { linesOf, sectionsOf } from '../shared/output.ts';
import accountsText from '../user/accounts.sh';
import { absentBeside, checkName, creating, entriesOf, ID, indexBy } from '../user/entries.ts';
import { FREE, idKey, LEAVING, TAKING } from '../user/ids.ts';

const script = (call: string): string => `${accountsText}\n${call}`;
const bodies = (run: Body, undo = ''): ActionDefinition => ({
  run,
  save: script('save_accounts'),
  undo: script(`restore_group "$name"\n${undo}`),
});

const CREATE = `range=$(range_clear_of GID "$@")
if [ "\${system-}" = true ]; then set -- --system; else set --; fi
groupadd "$@" \${range:+--key "$range"} \${gid:+--gid "$gid"} -- "$name"`;

const LOCAL: Demand = [
  '.group[$name].local != false',
  '"\\($name) is not in /etc/group: it comes from a directory service, and is changed there"',
];
/** Only those who had it when it was observed are read: a guard over all users would tie every step on one to this. */
const STILL_PRIMARY = '[$primary_for[] as $user | select(.user[$user].group == $name) | $user]';
const UNUSED: Demand = [
  `${STILL_PRIMARY} == []`,
  `"\\($name) is the primary group of \\(${STILL_PRIMARY} | join(", "))"`,
];
const OLD_ID = { old_id: '.group[$name].gid | tostring' };

export const group: SystemDefinition = defineSystem({
  system: 'group',
  description: "A group, by its name. Its members are in each user's `groups`.",
  state: {
    properties: {
      gid: ID,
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
  observe: {
    script: () => `echo '== local'; cat /etc/group; printf '\\n== users\\n'; cat /etc/passwd; printf '\\n== getent\\n'
      [ $# = 0 ] || getent group -- "$@" 2>/dev/null || true`,
    parse: (output, request) => {
      const absent = absentBeside(request, 'gid');
      const section = sectionsOf(output);
      const [local, remote] = [indexBy(entriesOf(section('local')), 0), indexBy(entriesOf(section('getent')), 0)];
      const usersByGid = groupBy(entriesOf(section('users')), (user) => user[3]);
      return [...new Set([...request.keys, ...(request.all ? local.keys() : [])])].map((name): [string, Observed] => {
        const entry = local.get(name) ?? remote.get(name);
        if (!entry) return [name, absent];
        const [, , gid, listed = ''] = entry;
        const users = {
          members: listed.split(',').filter(Boolean),
          primary_for: usersByGid.get(gid)?.map(([user]) => user) ?? [],
        };
        return [
          name,
          { gid: Number(gid), local: local.has(name), declared: request.wanted(name)?.exists === true, ...users },
        ];
      });
    },
  },
  actions: {
    create: {
      description: 'Add a group.',
      params: { name: TEXT, gid: optional(ID), system: optional(FLAG) },
      ...insisting([], { id: idKey('gid') }),
      pre: { group: { $name: { exists: false } }, gid: FREE },
      post: { group: { $name: { gid: '$gid', local: true } }, gid: TAKING },
      declared_only: true,
      ...bodies(creating(script(CREATE))),
    },
    set_gid: {
      description: 'Change the gid. Files keep the old one.',
      params: { name: TEXT, gid: ID },
      ...insisting([LOCAL], { ...OLD_ID, id: idKey('gid') }),
      pre: { group: { $name: { exists: true } }, gid: FREE },
      post: { group: { $name: { gid: '$gid' } }, gid: { ...LEAVING, ...TAKING } },
      declared_only: true,
      disturbs: ['file'],
      // groupmod also moves the users whose primary group it is.
      ...bodies(
        script('groupmod --gid "$gid" -- "$name"'),
        `restore_entries passwd "$(awk -F: -v gid="$before_gid" '$4 == gid { print $1 }' "$ORDAIN_SAVED/passwd")"`,
      ),
    },
    remove: {
      description: 'Remove a group, and with it its list of members.',
      params: { name: TEXT },
      ...insisting([LOCAL, UNUSED], { ...OLD_ID, primary_for: '.group[$name].primary_for // []' }),
      pre: { group: { $name: { exists: true } } },
      preview: ({ before }) => ({ before: linesOf(before.members), after: '' }),
      post: { group: { $name: { exists: false } }, gid: LEAVING },
      declared_only: true,
      ...bodies(script('groupdel -- "$name"')),
    },
  },
});
