import { expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { Site } from './site.ts';

const PASSWORD = `Zq8Y'"\\ $$ :x; ü`;

describeLab('PostgreSQL on a bare host', {}, (lab) => {
  const site = new Site(lab);

  it('plans a role, and a database that another role owns', () => {
    const { code, text } = site.plan({
      package: { postgresql: 'present' },
      service: { postgresql: { running: true } },
      postgres_role: { shop: 'present' },
      postgres_database: { shop: { owner: 'postgres' } },
    });
    expect(code, text).toBe(0);
  });

  it('comes with its database in one run, and leaves the data when it goes', { timeout: 1_800_000 }, () => {
    const state = {
      package: { postgresql: 'present' },
      service: { postgresql: { running: true, enabled: true } },
      postgres_role: { shop: { password: PASSWORD } },
      postgres_database: { shop: { owner: 'shop' } },
    };
    const asShop = (text: string): string =>
      site.sh('PGPASSWORD=$1 psql -h 127.0.0.1 -U shop -XAtqc "$2"', PASSWORD, text);
    const changes = site.watch();
    expect([site.plan(state).did, changes()]).toEqual([['package.install postgresql'], []]);
    expect(site.rollBack(state).left.filter((change) => change.includes('/postgresql/'))).toEqual([]);

    const earlier = { ...state, postgres_role: { shop: { password: 'since replaced' } } };
    expect(site.converge(earlier).did.slice(1)).toEqual([
      'service.start postgresql',
      'postgres_role.create shop',
      'postgres_database.create shop',
    ]);
    // The user makes the revocation plan again once the server has stopped.
    const postgres_role = { shop: { password: PASSWORD, member_of: ['pg_monitor'] } };
    site.converge({ ...state, postgres_role, user: { clerk: 'present' } });
    asShop('CREATE TABLE orders AS SELECT 42');
    const { kept, did } = site.revoke('trial', '--purge');
    expect(did.filter((step) => !step.startsWith('user.'))).toEqual([
      expect.stringMatching(/^postgres_role\.(?!set_password)/),
      'service.stop postgresql',
      'package.remove postgresql',
    ]);
    expect(Object.fromEntries(kept.map(({ what, why }) => [what, why]))).toMatchObject({
      'package:postgresql': expect.stringContaining('not purged'),
      'postgres_database:shop': expect.stringContaining('loses data'),
      'postgres_role:shop': expect.stringContaining('owns the database shop'),
      'package:postgresql-15': expect.stringContaining('apt keeps it'),
    });
    site.converge(state);
    expect(asShop('TABLE orders')).toBe('42');
  });
});

describeLab('PostgreSQL roles and databases', { packages: ['postgresql'] }, (lab) => {
  const site = new Site(lab);
  const sql = (text: string, database = 'postgres'): string =>
    site.sh('cd /; runuser -u postgres -- psql -XAtq -v ON_ERROR_STOP=1 -c "$1" -d "$2"', text, database);
  const dump = (): string => site.sh("cd /; runuser -u postgres -- pg_dumpall --schema-only | grep -v 'restrict '");

  it('keeps names and passwords text, and passwords out of the output and the log', () => {
    sql("ALTER SYSTEM SET log_statement = 'all'");
    sql('ALTER SYSTEM SET log_min_duration_statement = 0');
    sql('ALTER SYSTEM SET standard_conforming_strings = off');
    sql('SELECT pg_reload_conf()');
    const names = [`x"; DROP ROLE postgres; --`, "o'b\\'; \\! id :a $$", 'Jürgen=1'];
    const state = {
      postgres_role: Object.fromEntries(names.map((name) => [name, { password: PASSWORD }])),
      postgres_database: Object.fromEntries(names.map((name) => [name, { owner: name }])),
    };
    const before = dump();
    site.rollBack(state);
    expect(dump()).toBe(before);
    const { code, text } = lab.ordain(['apply', ...site.role(state), '--yes', '-vv']);
    expect([code, /Zq8Y|SCRAM-SHA-256\$/.test(text)], text).toEqual([0, false]);
    const login = 'PGPASSWORD=$1 PGUSER=$2 PGDATABASE=$2 psql -h 127.0.0.1 -XAtc "SELECT current_database()"';
    expect(names.map((name) => site.sh(login, PASSWORD, name))).toEqual(names);
    const log = site.sh('cat /var/log/postgresql/*.log');
    expect([log.includes('pg_authid'), /Zq8Y|SCRAM-SHA-256\$/.test(log)]).toEqual([true, false]);
  });

  it('puts a changed role and a removed one back exactly', () => {
    sql(`CREATE ROLE crew; CREATE ROLE ada LOGIN PASSWORD 'one'; GRANT crew TO ada WITH ADMIN OPTION;
      CREATE ROLE old PASSWORD 'two' VALID UNTIL '2040-01-01' CONNECTION LIMIT 3 ADMIN ada IN ROLE crew;
      ALTER ROLE old SET search_path = a, "b c"; COMMENT ON ROLE old IS 'it''s old'`);
    const before = dump();
    const ada = { password: PASSWORD, superuser: true, connection_limit: 2 };
    site.rollBack({ postgres_role: { old: 'absent' } });
    site.rollBack({ postgres_role: { ada: { ...ada, member_of: { $exact: ['pg_monitor'] } } } });
    expect(dump()).toBe(before);
    expect(site.plan({ postgres_role: { ada: { password: 'one' } } }).status).toBe('unchanged');
    site.converge({ postgres_role: { ada } });
    expect([site.revoke().warnings, dump()]).toEqual([[], before]);
  });

  it('drops a database only for an `absent`, and its owner after it', () => {
    sql('CREATE ROLE shop');
    sql('CREATE ROLE reader');
    sql('CREATE DATABASE shop OWNER shop');
    sql('CREATE TABLE orders (); GRANT SELECT ON orders TO reader', 'shop');
    const postgres_role = { shop: 'absent', reader: 'absent' };
    expect(site.refusal({ postgres_role })).toMatch(/reader has objects or privileges in the database shop/);
    expect(site.refusal({ postgres_database: { shop: { encoding: 'LATIN1' } } })).toContain('encoding');
    expect(site.refusal({ postgres_database: { other: { owner: 'shpo' } } })).toContain('shpo');
    const outcome = site.converge({ postgres_role, postgres_database: { shop: 'absent' } });
    expect(outcome.steps[0]).toMatchObject({ action: 'postgres_database.drop', irreversible: true });
    expect(sql("SELECT count(*) FROM pg_roles WHERE rolname IN ('shop', 'reader')")).toBe('0');
  });

  it('starts a stopped server to see it, and to take a role back', () => {
    site.sh('systemctl stop postgresql');
    const postgres_role = { shop: 'present' };
    expect(site.refusal({ postgres_role, service: { postgresql: { running: false } } })).toContain('observed');
    site.converge({ postgres_role });
    site.sh('systemctl stop postgresql');
    expect(site.revoke().did).toEqual([
      'service.start postgresql',
      'postgres_role.drop shop',
      'service.stop postgresql',
    ]);
  });

  it('turns down what the server would mangle, or what would shut Ordain out', () => {
    const text = site.rejection({
      postgres_role: { ['x'.repeat(64)]: 'present', pg_x: 'present', postgres: { login: false }, a: { password: '' } },
      postgres_database: { template1: 'absent', b: { encoding: 'UTF9' } },
    });
    for (const words of ['63 bytes', 'pg_', 'connects as postgres', 'empty', "PostgreSQL's own", 'UTF8'])
      expect(text).toContain(words);
  });
});
