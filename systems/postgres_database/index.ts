import { type Contract, type Declared, defineSystem, GoalError, type SystemDefinition } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { ADMINISTRATOR, bodies, CONNECTION_LIMIT, inImage, observing, SERVER_RUNS } from '../postgres/server.ts';
import { checkName, identifier, literal } from '../postgres/sql.ts';
import { optional, TEXT } from '../shared/contracts.ts';

const DATABASES = `SELECT datname AS name, pg_get_userbyid(datdba) AS owner, pg_encoding_to_char(encoding) AS encoding,
  datcollate AS locale, datconnlimit AS connection_limit FROM pg_database`;

const SPELLINGS = { 'UTF-8': 'UTF8', 'utf-8': 'UTF8', utf8: 'UTF8', UNICODE: 'UTF8' };

/** As the server spells them. It takes other spellings too, which would never be observed. */
const ENCODING = {
  enum: [
    ...['UTF8', 'SQL_ASCII', 'KOI8R', 'KOI8U', 'MULE_INTERNAL', 'EUC_CN', 'EUC_JP', 'EUC_JIS_2004', 'EUC_KR', 'EUC_TW'],
    ...[1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((number) => `LATIN${number}`),
    ...[5, 6, 7, 8].map((number) => `ISO_8859_${number}`),
    ...[866, 874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258].map((number) => `WIN${number}`),
  ],
};

const about = (fields: Fields): Contract => ({ postgres_database: { $name: fields } });
const HAS_OWNER: Contract = { postgres_role: { $owner: { exists: true } } };

const altering = (name: Json | undefined, change: string): string[] => [`ALTER DATABASE ${identifier(name)} ${change}`];
const ownerOf = ({ owner }: Fields): string => `OWNER TO ${identifier(owner)}`;
const limitOf = ({ connection_limit }: Fields): string => `CONNECTION LIMIT ${Number(connection_limit)}`;

export const postgresDatabase: SystemDefinition = defineSystem({
  system: 'postgres_database',
  description: "A database of the host's PostgreSQL server, by its name.",
  needs: SERVER_RUNS,
  inImage,
  state: {
    properties: {
      owner: { ...TEXT, description: 'The role that owns it.', examples: [ADMINISTRATOR] },
      encoding: { ...ENCODING, 'x-synonyms': SPELLINGS, description: 'Fixed when it is made.' },
      locale: { ...TEXT, description: 'Its collation and character classes. Fixed when it is made.', examples: ['C'] },
      connection_limit: { ...CONNECTION_LIMIT, description: 'How many connections it takes; -1 for any.', default: -1 },
    },
  },
  normalize,
  // A limit of -2 marks a database whose removal was cut off.
  observe: observing<{ connection_limit: number }>(DATABASES, (row) => ({
    ...row,
    connection_limit: row.connection_limit < -1 ? null : row.connection_limit,
  })),
  actions: {
    create: {
      description: 'Add an empty database.',
      params: {
        name: TEXT,
        owner: optional(TEXT),
        encoding: optional(ENCODING),
        locale: optional(TEXT),
        connection_limit: optional(CONNECTION_LIMIT),
      },
      pre: { ...about({ exists: false }), ...HAS_OWNER },
      post: about({
        exists: true,
        owner: '$owner',
        encoding: '$encoding',
        locale: '$locale',
        connection_limit: '$connection_limit',
      }),
      declared_only: true,
      ...bodies(
        ({ args }) => [creating(args)],
        // What a later step started may have connected, and need not have been stopped yet.
        ({ args }) => [
          `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ${literal(args.name)} \\g /dev/null\n`,
          `DROP DATABASE IF EXISTS ${identifier(args.name)}`,
        ],
      ),
    },
    set_owner: {
      description: 'Hand the database over. What it holds keeps its owners.',
      params: { name: TEXT, owner: TEXT },
      pre: { ...about({ exists: true }), ...HAS_OWNER },
      post: about({ owner: '$owner' }),
      declared_only: true,
      ...bodies(
        ({ args }) => altering(args.name, ownerOf(args)),
        ({ args, before }) => altering(args.name, ownerOf(before)),
      ),
    },
    set_connection_limit: {
      description: 'Change how many connections it takes.',
      params: { name: TEXT, connection_limit: CONNECTION_LIMIT },
      pre: about({ exists: true }),
      post: about({ connection_limit: '$connection_limit' }),
      ...bodies(
        ({ args }) => altering(args.name, limitOf(args)),
        ({ args, before }) => altering(args.name, limitOf(before)),
      ),
    },
    drop: {
      description: 'Remove a database with all that it holds, for good. It fails while anyone is connected.',
      params: { name: TEXT },
      pre: about({ exists: true }),
      post: about({ exists: false }),
      destroys: true,
      ...bodies(({ args }) => [`DROP DATABASE ${identifier(args.name)}`]),
    },
  },
  examples: [
    {
      key: 'ordain-example',
      given: {
        package: { postgresql: 'present' },
        service: { postgresql: { running: true } },
        postgres_role: { 'ordain-example': { login: false } },
      },
      states: [{ encoding: 'UTF8', locale: 'C' }, { owner: 'ordain-example', connection_limit: 5 }, 'absent'],
    },
  ],
});

/** Only template0 may be copied with another encoding or locale. */
function creating(args: Fields): string {
  const { name, owner, encoding, locale, connection_limit } = args;
  return [
    `CREATE DATABASE ${identifier(name)}`,
    owner !== undefined && `OWNER ${identifier(owner)}`,
    (encoding ?? locale) !== undefined && 'TEMPLATE template0',
    encoding !== undefined && `ENCODING ${literal(encoding)}`,
    locale !== undefined && `LC_COLLATE ${literal(locale)} LC_CTYPE ${literal(locale)}`,
    connection_limit !== undefined && limitOf(args),
  ]
    .filter(Boolean)
    .join(' ');
}

function normalize(goal: Declared): Declared {
  const { key, fields } = goal;
  checkName(key, 'database');
  checkName(fields.owner, 'role', 'owner');
  if (fields.exists === false && [ADMINISTRATOR, 'template0', 'template1'].includes(key)) {
    throw new GoalError(`The database ${key} is PostgreSQL's own, and cannot be absent.`);
  }
  if (typeof fields.locale === 'string' && !/^[\w.@-]+$/.test(fields.locale)) {
    const hint = '`locale -a` lists those that the host has.';
    throw new GoalError(`${JSON.stringify(fields.locale)} is not the name of a locale.`, { field: 'locale', hint });
  }
  return fields.locale === 'POSIX' ? { key, fields: { ...fields, locale: 'C' } } : goal;
}
