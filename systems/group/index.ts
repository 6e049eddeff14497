import { type ActionDefinition, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { type Demand, FLAG, input, insisting, optional, readOnly, TEXT } from '../shared/contracts.ts';
import { sectionsOf } from '../shared/output.ts';
import accountsText from '../user/accounts.sh';
import { checkName, entriesOf, ID, indexBy } from '../user/entries.ts';
import { FREE, idKey, LEAVING, TAKING } from '../user/ids.ts';

const bodies = (run: string, undo = ''): ActionDefinition => ({
  run: `${accountsText}\n${run}`,
  save: `${accountsText}\nsave_accounts`,
  undo: `${accountsText}\nrestore_group "$name"\n${undo}`,
});

const LOCAL: Demand = [
  '.group[$name].local != false',
  '"\\($name) is not in /etc/group: it comes from a directory service, and is changed there"',
];
const UNUSED: Demand = [
  'all(.user[]; .group != $name)',
  '"\\($name) is the primary group of \\([.user | to_entries[] | select(.value.group == $name) | .key] | join(", "))"',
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
    },
  },
  normalize: (goal) => {
    checkName(goal.key, 'group');
    return goal;
  },
  observe: {
    script: () => `echo '== local'; cat /etc/group; printf '\\n== getent\\n'
      [ $# = 0 ] || getent group -- "$@" 2>/dev/null || true`,
    parse: (output, { keys, all }) => {
      const section = sectionsOf(output);
      const [local, remote] = [indexBy(entriesOf(section('local')), 0), indexBy(entriesOf(section('getent')), 0)];
      return [...new Set([...keys, ...(all ? local.keys() : [])])].flatMap((name) => {
        const entry = local.get(name) ?? remote.get(name);
        return entry ? [[name, { gid: Number(entry[2]), local: local.has(name) }] as const] : [];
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
      ...bodies('[ "${system-}" != true ] || set -- --system; groupadd "$@" ${gid:+--gid "$gid"} -- "$name"'),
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
        'groupmod --gid "$gid" -- "$name"',
        `restore_entries passwd "$(awk -F: -v gid="$before_gid" '$4 == gid { print $1 }' "$ORDAIN_SAVED/passwd")"`,
      ),
    },
    remove: {
      description: 'Remove a group, once its members have left it.',
      params: { name: TEXT },
      ...insisting([LOCAL, UNUSED], {
        ...OLD_ID,
        members: '[.user | to_entries[] | select(any(.value.groups[]?; . == $name)) | .key]',
      }),
      pre: { group: { $name: { exists: true } }, user: { $members: { groups: { $without: ['$name'] } } } },
      post: { group: { $name: { exists: false } }, gid: LEAVING },
      declared_only: true,
      ...bodies('groupdel -- "$name"'),
    },
  },
});
