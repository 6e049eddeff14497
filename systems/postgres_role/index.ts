import { elementsOf, operatorsOf } from '../../core/conditions.ts';
import {
  type Declared,
  defineSystem,
  GoalError,
  type Observed,
  type ObserveRequest,
  type Schema,
  type SystemDefinition,
} from '../../core/definition.ts';
import { ADMINISTRATOR, CONNECTION_LIMIT, inImage, observing, SERVER_RUNS } from '../postgres/server.ts';
import { checkName } from '../postgres/sql.ts';
import { FLAG, input, readOnly, TEXTS } from '../shared/contracts.ts';
import { actions, PASSWORD } from './actions.ts';
import { checkPassword, verifies } from './password.ts';
import { FLAGS } from './statements.ts';

const ROLES = `SELECT rolname AS name, rolpassword AS password, rolconnlimit AS connection_limit,
  ${Object.entries(FLAGS).map(([field, [, column]]) => `${column} AS ${field}`)},
  ARRAY(SELECT DISTINCT pg_get_userbyid(roleid) FROM pg_auth_members WHERE member = role.oid ORDER BY 1) AS member_of,
  ARRAY(SELECT datname FROM pg_database WHERE datdba = role.oid ORDER BY 1) AS owns,
  ARRAY(SELECT datname FROM pg_database AS base WHERE EXISTS (
    SELECT FROM pg_shdepend WHERE refclassid = 'pg_authid'::regclass AND refobjid = role.oid
      AND (dbid = base.oid OR classid = 'pg_database'::regclass AND objid = base.oid AND deptype <> 'o')
  ) ORDER BY 1) AS objects_in
  FROM pg_authid AS role`;

const flag = (description: string, usual: boolean): Schema => ({ ...FLAG, description, default: usual });

export const postgresRole: SystemDefinition = defineSystem({
  system: 'postgres_role',
  description: "A role of the host's PostgreSQL server, by its name.",
  needs: SERVER_RUNS,
  inImage,
  state: {
    properties: {
      password: { ...PASSWORD, description: 'The password, or its verifier; null for none.', default: null },
      login: flag('Whether it may log in.', true),
      superuser: flag('Whether it may do anything.', false),
      create_database: flag('Whether it may make databases.', false),
      create_role: flag('Whether it may make and change roles.', false),
      inherit: flag('Whether it has the privileges of the roles that it is a member of.', true),
      replication: flag('Whether it may connect for replication.', false),
      bypass_rls: flag('Whether row security passes it by.', false),
      connection_limit: {
        ...CONNECTION_LIMIT,
        description: 'How many connections it may have; -1 for any.',
        default: -1,
      },
      member_of: { ...TEXTS, description: 'Roles to be a member of.', 'x-set': true, examples: [['pg_monitor']] },
      known_password: { ...input(PASSWORD, 'The declared password, to know its verifier by.'), readOnly: true },
      owns: { ...readOnly(TEXTS, 'The databases that it owns.'), 'x-volatile': true },
      objects_in: { ...readOnly(TEXTS, 'The databases in which it has objects or privileges.'), 'x-volatile': true },
    },
  },
  normalize,
  observe: observing(ROLES, read),
  actions,
  examples: [
    {
      key: 'ordain-example',
      given: { package: { postgresql: 'present' }, service: { postgresql: { running: true } } },
      states: [
        { login: false, member_of: ['pg_monitor'] },
        { connection_limit: 5, password: 'example-Pa55word', member_of: ['pg_signal_backend'] },
        { member_of: { $without: ['pg_monitor'] } },
        { member_of: { $exact: ['pg_monitor'] } },
        'absent',
      ],
    },
  ],
});

/** A verifier is salted, so it is shown as the declared password if it is that password's. */
function read(role: { password: string | null }, name: string, request: ObserveRequest): Observed {
  const stored = role.password;
  const known = [request.wanted(name)?.password, request.inputs(name).known_password].find(
    (password) => stored !== null && typeof password === 'string' && verifies(stored, password, name),
  );
  return { ...role, password: known ?? stored, $detail: stored };
}

function normalize({ key, fields }: Declared): Declared {
  checkName(key, 'role');
  if (key.startsWith('pg_'))
    throw new GoalError(`${key} cannot be declared: names that start with pg_ are PostgreSQL's.`);
  for (const role of Object.values(operatorsOf(fields.member_of ?? [], true) ?? {}).flatMap(elementsOf)) {
    checkName(role, 'role', 'member_of');
    if (role === key) throw new GoalError(`${key} cannot be a member of itself.`, { field: 'member_of' });
  }
  const crippling = ['exists', 'login', 'superuser'].find((field) => fields[field] === false);
  if (key === ADMINISTRATOR && crippling) {
    throw new GoalError(`Ordain connects as ${key}, so that role cannot have \`${crippling}: false\`.`, {
      field: crippling,
    });
  }
  if (typeof fields.password !== 'string') return { key, fields };
  checkPassword(fields.password);
  return { key, fields: { ...fields, known_password: fields.password } };
}
