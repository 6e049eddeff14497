import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

const sql = (text: string): string => `cd /; runuser -u postgres -- psql -XAtc "${text}"`;
const SERVERS_FILES = [/^. \/var\/lib\/postgresql\//];

describeLab('PostgreSQL', { packages: ['postgresql'] }, (lab) => {
  const site = new Site(lab);

  conforms(site, {
    system: 'postgres_role',
    title: 'a role that logs in with its password',
    state: { postgres_role: { shop: { password: 'Tr0ub4dor&3', create_database: true, member_of: ['pg_monitor'] } } },
    holds: `test "$(PGPASSWORD='Tr0ub4dor&3' psql -h 127.0.0.1 -U shop -XAt postgres \
      -c "SELECT rolcreatedb AND pg_has_role('pg_monitor', 'member') FROM pg_roles WHERE rolname = user")" = t`,
    drift: sql("ALTER ROLE shop NOCREATEDB PASSWORD 'other'; REVOKE pg_monitor FROM shop"),
    kept: SERVERS_FILES,
  });

  conforms(site, {
    system: 'postgres_database',
    title: 'a database with an owner and an encoding of its own',
    prepare: sql('CREATE ROLE shop'),
    state: { postgres_database: { shop: { owner: 'shop', encoding: 'LATIN1', locale: 'C', connection_limit: 9 } } },
    holds: `${sql("SELECT datdba::regrole, pg_encoding_to_char(encoding), datconnlimit FROM pg_database WHERE datname = 'shop'")} |
      grep -qx 'shop|LATIN1|9'`,
    drift: sql('ALTER DATABASE shop OWNER TO postgres; ALTER DATABASE shop CONNECTION LIMIT 1'),
    kept: SERVERS_FILES,
    outlives: true,
  });
});
