import { elementsOf } from '../../core/conditions.ts';
import type { Call } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { identifier, literal } from '../postgres/sql.ts';
import { verifierOf } from './password.ts';

/** Each flag's word in SQL, and its column of pg_authid. */
export const FLAGS = {
  login: ['LOGIN', 'rolcanlogin'],
  superuser: ['SUPERUSER', 'rolsuper'],
  create_database: ['CREATEDB', 'rolcreatedb'],
  create_role: ['CREATEROLE', 'rolcreaterole'],
  inherit: ['INHERIT', 'rolinherit'],
  replication: ['REPLICATION', 'rolreplication'],
  bypass_rls: ['BYPASSRLS', 'rolbypassrls'],
} as const;

/** The options of CREATE ROLE and ALTER ROLE that give these fields. */
export function optionsOf(fields: Fields): string {
  const { password, connection_limit } = fields;
  const flags = Object.entries(FLAGS).filter(([field]) => fields[field] !== undefined);
  return [
    ...flags.map(([field, [word]]) => (fields[field] ? word : `NO${word}`)),
    ...(connection_limit === undefined ? [] : [`CONNECTION LIMIT ${Number(connection_limit)}`]),
    ...(password === undefined
      ? []
      : [`PASSWORD ${password === null ? 'NULL' : literal(verifierOf(String(password)))}`]),
  ].join(' ');
}

/** The role as it was, with the very verifier that it had. */
export function earlier({ before, detail }: Call): Fields {
  return { ...before, password: typeof detail === 'string' ? detail : null };
}

export function granting(name: Json | undefined, roles: Json | undefined): string[] {
  return elementsOf(roles).map((role) => `GRANT ${identifier(role)} TO ${identifier(name)}`);
}

export function revoking(name: Json | undefined, roles: Json | undefined): string[] {
  return elementsOf(roles).map((role) => `REVOKE ${identifier(role)} FROM ${identifier(name)}`);
}

export function without(list: Json | undefined, others: Json | undefined): Json[] {
  return elementsOf(list).filter((element) => !elementsOf(others).includes(element));
}

const oidOf = (name: Json | undefined): string => `(SELECT oid FROM pg_authid WHERE rolname = ${literal(name)})`;

/** A query that prints the grants to and of a role, each with its admin option and a grantor that is still there. */
export function grantsQuery({ args: { name } }: Call): string {
  return `SELECT format('GRANT %s TO %s%s%s;', roleid::regrole, member::regrole,
      CASE WHEN admin_option THEN ' WITH ADMIN OPTION' END,
      (SELECT format(' GRANTED BY %I', rolname) FROM pg_authid WHERE oid = grantor))
    FROM pg_auth_members WHERE ${oidOf(name)} IN (roleid, member)`;
}

/** A query that prints all that DROP ROLE loses beside the fields. Settings go back as they are stored, unparsed. */
export function belongingsQuery(call: Call): string {
  const role = oidOf(call.args.name);
  return `${grantsQuery(call)};
    SELECT format('ALTER ROLE %I VALID UNTIL %L;', rolname, rolvaliduntil) FROM pg_authid
      WHERE oid = ${role} AND rolvaliduntil IS NOT NULL;
    SELECT format('COMMENT ON ROLE %I IS %L;', rolname, shobj_description(oid, 'pg_authid')) FROM pg_authid
      WHERE oid = ${role};
    SELECT format('INSERT INTO pg_db_role_setting SELECT %1$s, oid, %2$L FROM pg_authid WHERE rolname = %3$L
      AND (%1$s::oid, oid) NOT IN (SELECT setdatabase, setrole FROM pg_db_role_setting);',
      setdatabase, setconfig, ${literal(call.args.name)}) FROM pg_db_role_setting WHERE setrole = ${role}`;
}

/** CREATE ROLE has no IF NOT EXISTS, and an undo may run twice. */
export function recreating(call: Call): string[] {
  const { name } = call.args;
  return [
    `SELECT format('CREATE ROLE %I', ${literal(name)}) WHERE ${oidOf(name)} IS NULL \\gexec\n`,
    `ALTER ROLE ${identifier(name)} ${optionsOf(earlier(call))}`,
  ];
}
