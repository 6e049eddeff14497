import type { Call, Converter } from '../call.ts';
import { braced, isTemplated, literalText, operand } from '../jinja.ts';
import type { Fields } from '../model.ts';

const FLAGS = {
  LOGIN: 'login',
  SUPERUSER: 'superuser',
  CREATEDB: 'create_database',
  CREATEROLE: 'create_role',
  INHERIT: 'inherit',
  REPLICATION: 'replication',
  BYPASSRLS: 'bypass_rls',
};

/** Ordain reaches the host's own server over its socket, as `postgres`. */
function checkLogin(call: Call): void {
  call.only('login_host|host', 'localhost', '127.0.0.1');
  call.only('login_port|port', '5432');
  call.ignore('login_user|login|login_password|login_unix_socket|unix_socket|ssl_mode|trust_input|maintenance_db');
}

function flagsOf(call: Call): Fields {
  const given = call.get('role_attr_flags');
  if (!isTemplated(given)) {
    const words =
      literalText(given)
        ?.toUpperCase()
        .split(/\s*,\s*/) ?? [];
    return Object.fromEntries(
      Object.entries(FLAGS).map(([word, field]) => [
        field,
        words.includes(word) || (words.includes(`NO${word}`) ? false : undefined),
      ]),
    );
  }
  call.bind('flags', braced(`${call.unlessOmitted('role_attr_flags', "''")} | upper | regex_findall('[A-Z]+')`));
  return Object.fromEntries(
    Object.entries(FLAGS).map(([word, field]) => [
      field,
      braced(`'${word}' in flags or (false if 'NO${word}' in flags else omit)`),
    ]),
  );
}

function user(call: Call): void {
  const name = call.required('name|user');
  checkLogin(call);
  call.ignore('encrypted|db|login_db|fail_on_user');
  call.only('no_password_changes', false);
  const fields = {
    exists: true,
    password: call.text('password'),
    connection_limit: call.integer('conn_limit'),
    ...flagsOf(call),
  };
  call.choose('state', 'present', {
    present: () => call.goal('postgres_role', name, fields),
    absent: () => call.goal('postgres_role', name, { exists: false }),
  });
}

function database(call: Call): void {
  const name = call.required('name|db');
  checkLogin(call);
  call.only('template', 'template0', 'template1');
  const [collation, classes] = [call.text('lc_collate'), call.text('lc_ctype')];
  if (collation !== classes) {
    const differ = `${operand(call.expression('lc_collate'))} != ${operand(call.expression('lc_ctype'))}`;
    if (isTemplated(collation) || isTemplated(classes)) call.limit(differ, '"lc_collate" and "lc_ctype" differ');
    else
      call.unsettled(
        'A database has one "locale" for its collation and its character classes.',
        'See that the one in its goal will do.',
      );
  }
  const fields = {
    exists: true,
    owner: call.text('owner'),
    encoding: call.text('encoding'),
    locale: collation ?? classes,
    connection_limit: call.integer('conn_limit'),
  };
  call.choose('state', 'present', {
    present: () => call.goal('postgres_database', name, fields),
    absent: () => call.goal('postgres_database', name, { exists: false }),
  });
}

export const POSTGRES: Readonly<Record<string, Converter>> = { postgresql_user: user, postgresql_db: database };
