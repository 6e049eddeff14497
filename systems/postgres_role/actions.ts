import { filterEntries, mapValues } from '../../core/collections.ts';
import type { ActionDefinition, Call, Contract } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { bodies, CONNECTION_LIMIT } from '../postgres/server.ts';
import { identifier } from '../postgres/sql.ts';
import { FLAG, optional, TEXT, TEXTS } from '../shared/contracts.ts';
import { linesOf } from '../shared/output.ts';
import {
  belongingsQuery,
  earlier,
  FLAGS,
  granting,
  grantsQuery,
  optionsOf,
  recreating,
  revoking,
  without,
} from './statements.ts';

export const PASSWORD = { type: ['string', 'null'], 'x-secret': true } as const;

const about = (fields: Fields): Contract => ({ postgres_role: { $name: fields } });
const PRESENT = about({ exists: true });
const WITH_ROLES: Contract = { postgres_role: { $name: { exists: true }, $member_of: { exists: true } } };

const ATTRIBUTES = { ...mapValues(FLAGS, () => optional(FLAG)), connection_limit: optional(CONNECTION_LIMIT) };
const AS_GIVEN = mapValues(ATTRIBUTES, (_, name) => `$${name}`);

const together = (...statements: string[]): string[] => ['BEGIN', ...statements, 'COMMIT'];

const ALTERING = bodies(
  ({ args }) => [`ALTER ROLE ${identifier(args.name)} ${optionsOf(args)}`],
  (call) => [
    `ALTER ROLE ${identifier(call.args.name)} ${optionsOf(filterEntries(earlier(call), (field) => field in call.args))}`,
  ],
);

/** The undo takes back what was granted; what was saved grants the rest again. */
function regranting(
  granted: (call: Call) => Fields[string],
  revoked: (call: Call) => Fields[string],
): ActionDefinition {
  const fresh = (call: Call): Fields[string] => without(granted(call), call.before.member_of);
  return bodies(
    (call) => together(...granting(call.args.name, fresh(call)), ...revoking(call.args.name, revoked(call))),
    (call) => revoking(call.args.name, fresh(call)),
    grantsQuery,
  );
}

const named = ({ args }: Call): Fields[string] => args.member_of ?? [];

/** Only the databases that it was seen in are read, so that steps on the others are not tied to this one. */
const STILL_OWNED = '[$owns[] as $database | select(.postgres_database[$database].owner == $name) | $database]';
const STILL_USED = '[$objects_in[] as $database | select(.postgres_database[$database].exists == true) | $database]';

export const actions: Record<string, ActionDefinition> = {
  create: {
    description: 'Add a role. It can log in, unless its goal says otherwise.',
    params: { name: TEXT, ...ATTRIBUTES, password: optional(PASSWORD), member_of: optional(TEXTS) },
    pre: { postgres_role: { $name: { exists: false }, $member_of: { exists: true } } },
    post: about({ exists: true, ...AS_GIVEN, password: '$password', member_of: { $with: '$member_of' } }),
    declared_only: true,
    ...bodies(
      ({ args }) =>
        together(
          `CREATE ROLE ${identifier(args.name)} ${optionsOf({ login: true, ...args })}`,
          ...granting(args.name, args.member_of),
        ),
      ({ args }) => [`DROP ROLE IF EXISTS ${identifier(args.name)}`],
    ),
  },
  alter: {
    description: 'Change what the role may do.',
    params: { name: TEXT, ...ATTRIBUTES },
    pre: PRESENT,
    post: about(AS_GIVEN),
    ...ALTERING,
  },
  set_password: {
    description: 'Change or remove the password.',
    params: { name: TEXT, password: PASSWORD },
    pre: PRESENT,
    post: about({ password: '$password' }),
    ...ALTERING,
  },
  join: {
    description: 'Make the role a member of others.',
    params: { name: TEXT, member_of: TEXTS },
    pre: WITH_ROLES,
    post: about({ member_of: { $with: '$member_of' } }),
    ...regranting(named, () => []),
  },
  leave: {
    description: 'Take the role out of others.',
    params: { name: TEXT, member_of: TEXTS },
    pre: PRESENT,
    post: about({ member_of: { $without: '$member_of' } }),
    ...regranting(() => [], named),
  },
  set_memberships: {
    description: 'Make the role a member of these and no others.',
    params: { name: TEXT, member_of: TEXTS },
    pre: WITH_ROLES,
    post: about({ member_of: { $exact: '$member_of' } }),
    preview: ({ args, before }) => ({ before: linesOf(before.member_of), after: linesOf(args.member_of) }),
    ...regranting(named, (call) => without(call.before.member_of, named(call))),
  },
  drop: {
    description: 'Remove a role that owns nothing and has no privileges.',
    params: { name: TEXT },
    let: {
      owns: '.postgres_role[$name].owns // []',
      objects_in: '.postgres_role[$name].objects_in // []',
      obstacle: `if ${STILL_OWNED} != [] then "owns the database \\(${STILL_OWNED} | join(", "))"
        else "has objects or privileges in the database \\(${STILL_USED} | join(", "))" end`,
    },
    guard: `${STILL_OWNED} == [] and ${STILL_USED} == []`,
    refusal: '$name $obstacle',
    pre: PRESENT,
    post: about({ exists: false }),
    declared_only: true,
    ...bodies(({ args }) => [`DROP ROLE ${identifier(args.name)}`], recreating, belongingsQuery),
  },
};
