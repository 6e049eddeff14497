import { elementsOf } from '../../../core/conditions.ts';
import { type Call, type Declared, defineSystem, type SystemDefinition } from '../../../core/definition.ts';
import type { Json } from '../../../core/json.ts';
import type { Fields } from '../../../core/state.ts';
import { type Demand, demanding } from '../../shared/contracts.ts';
import { about } from '../actions.ts';
import { bodies, CLIENTS, checkNotSystem, detailOf, itemOf, placeOf, refuseField } from './directory.ts';
import { PRIVATE_MARK } from './helpers.ts';
import { adding, type Change, deleting, joining, leaving, replacing, type Values, valuesOf } from './ldif.ts';
import { observe, storedFormOf } from './observe.ts';
import { SETTINGS } from './settings.ts';

const IN_DIRECTORY: Demand = [
  '.user[$name].local != true',
  '"\\($name) is in /etc/passwd, and this host changes only the users of its LDAP directory"',
];

const LOCAL_GROUPS = '[$changing[] as $group | select(.group[$group].local == true) | $group]';
const DIRECTORY_GROUPS: Demand = [
  `${LOCAL_GROUPS} == []`,
  `"an LDAP directory cannot do \`groups\` for \\(${LOCAL_GROUPS} | join(", ")), which is in /etc/group"`,
];
const HELD = '(.user[$name].groups // [])';

const ATTRIBUTES = { shell: 'loginShell', comment: 'gecos', home: 'homeDirectory', uid: 'uidNumber' } as const;

/** An attribute cannot be empty: it is left out. */
function attributesOf(fields: Fields): Values {
  const given = Object.entries(ATTRIBUTES).filter(([field]) => fields[field] !== undefined);
  return Object.fromEntries(given.map(([field, name]) => [name, fields[field] === '' ? [] : [String(fields[field])]]));
}

/** The same marks as in /etc/shadow: see `passwordOf`. */
function passwordAfter({ args, before }: Call): Values {
  const { password = null, locked } = { ...before, ...args } as Fields;
  const hash = password === false ? '*' : password === null ? '!' : String(password);
  return { userPassword: storedFormOf(locked ? `!${hash}` : hash) };
}

const groupAt = (call: Call, name: Json): string =>
  detailOf(call).groups?.get(String(name))?.dn ?? placeOf('group', name, call);

function entering(call: Call): Change[] {
  const held = elementsOf(call.before.groups);
  const fresh = elementsOf(call.args.groups).filter((group) => !held.includes(group));
  return fresh.map((group) => joining(groupAt(call, group), String(call.args.name)));
}

/** Leaves those of the directory's groups that pass the test. */
function quitting(call: Call, test: (group: string) => boolean): Change[] {
  const name = String(call.args.name);
  return (detailOf(call).groups?.items ?? [])
    .filter((item) => valuesOf(item, 'memberUid').includes(name) && valuesOf(item, 'cn').some(test))
    .map(({ dn }) => leaving(dn, name));
}

function creation(call: Call): Change[] {
  const name = String(call.args.name);
  const isPrivate = call.args.own_group === name && !detailOf(call).hasNamesake;
  const gidNumber = [{ blank: isPrivate ? 'PRIVATE' : 'GROUP' }] as const;
  const group = { objectClass: ['posixGroup'], cn: [name], gidNumber, description: [PRIVATE_MARK] };
  const user = {
    objectClass: ['account', 'posixAccount', 'shadowAccount'],
    uid: [name],
    cn: [name],
    uidNumber: [{ blank: 'NEW' }] as const,
    gidNumber,
    ...attributesOf({ home: `/home/${name}`, shell: '/bin/sh', ...call.args }),
    ...passwordAfter(call),
  };
  return [
    ...(isPrivate ? [adding(placeOf('group', name, call), group)] : []),
    adding(placeOf('user', name, call), user),
    ...entering(call),
  ];
}

function removal(call: Call): Change[] {
  const { own_group } = call.args;
  const group = typeof own_group === 'string' ? detailOf(call).groups?.get(own_group) : undefined;
  return [...quitting(call, () => true), deleting(itemOf(call)), ...(group ? [deleting(group)] : [])];
}

const SETTING_ATTRIBUTES = {
  ...demanding([IN_DIRECTORY]),
  ...bodies((call) => [replacing(itemOf(call), attributesOf(call.args))]),
};

const isNamed = ({ args }: Call, group: string): boolean => elementsOf(args.groups).includes(group);

export const ldapUser: SystemDefinition = defineSystem({
  system: 'ldap',
  description: "The posixAccount entries of an LDAP directory. The host's own users are seen, and not changed.",
  implements: 'user',
  platform: 'false',
  settings: SETTINGS,
  needs: CLIENTS,
  normalize,
  observe,
  actions: {
    create: {
      ...demanding([DIRECTORY_GROUPS], { changing: ({ groups }) => elementsOf(groups) }),
      post: about({ local: false }),
      ...bodies(creation),
    },
    modify: SETTING_ATTRIBUTES,
    set_home: SETTING_ATTRIBUTES,
    set_uid: SETTING_ATTRIBUTES,
    set_password: { ...demanding([IN_DIRECTORY]), ...bodies((call) => [replacing(itemOf(call), passwordAfter(call))]) },
    set_group: {
      ...demanding([IN_DIRECTORY]),
      ...bodies((call) => [replacing(itemOf(call), { gidNumber: [{ blank: 'GROUP' }] })]),
    },
    join: { ...demanding([DIRECTORY_GROUPS], { changing: `$groups - ${HELD}` }), ...bodies(entering) },
    leave: {
      ...demanding([DIRECTORY_GROUPS], { changing: `$groups - ($groups - ${HELD})` }),
      ...bodies((call) => quitting(call, (group) => isNamed(call, group))),
    },
    set_groups: {
      ...demanding([DIRECTORY_GROUPS], { changing: `($groups - ${HELD}) + (${HELD} - $groups)` }),
      ...bodies((call) => [...entering(call), ...quitting(call, (group) => !isNamed(call, group))]),
    },
    remove: { ...demanding([IN_DIRECTORY]), ...bodies(removal) },
  },
});

function normalize(goal: Declared): Declared {
  const { key, fields } = goal;
  checkNotSystem(fields.system);
  if (fields.create_home === true) {
    const hint = 'Declare the folder as a `file`, or have pam_mkhomedir make it.';
    refuseField('create_home', 'a home is on each host, and not in the directory', hint);
  }
  for (const [field, text] of Object.entries({
    name: key,
    comment: fields.comment,
    home: fields.home,
    shell: fields.shell,
  })) {
    if (typeof text === 'string' && /[^ -~]/.test(text))
      refuseField(field, `RFC 2307 allows only ASCII there, and not ${JSON.stringify(text)}`, 'Write it in ASCII.');
  }
  return goal;
}
