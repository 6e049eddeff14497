import type {
  ActionDefinition,
  Body,
  Call,
  Contract,
  InImage,
  Observed,
  ObserveRequest,
  Observer,
} from '../../core/definition.ts';
import serverText from './server.sh';
import { literal } from './sql.ts';

export const SERVER_RUNS: Contract = { service: { postgresql: { running: true } } };

export const inImage = (): InImage => ({ omitted: 'is left out: its server does not run', idle: true });

/** The role that Ordain connects as, and the database that it connects to. */
export const ADMINISTRATOR = 'postgres';

export const CONNECTION_LIMIT = { type: 'integer', minimum: -1, maximum: 2147483647 } as const;

const script = (call: string): string => `${serverText}\n${call}`;

/** Nothing that the owner of a database puts in its schemas may stand in for the catalogue's own. */
const SESSION = 'SET search_path = pg_catalog, pg_temp;';

/** Keeps the session's statements, which may hold a password's verifier, out of the log and the statistics. */
const UNLOGGED = `SELECT count(set_config(name, quiet, false)) FROM pg_settings JOIN (VALUES
  ('log_statement', 'none'), ('log_min_error_statement', 'panic'), ('log_min_duration_statement', '-1'),
  ('log_min_duration_sample', '-1'), ('log_transaction_sample_rate', '0'), ('debug_print_parse', 'off'),
  ('debug_print_rewritten', 'off'), ('debug_print_plan', 'off'), ('track_activities', 'off'),
  ('log_parser_stats', 'off'), ('log_planner_stats', 'off'), ('log_executor_stats', 'off'),
  ('log_statement_stats', 'off'), ('pg_stat_statements.track_utility', 'off'), ('pgaudit.log', 'none')
) AS wanted (name, quiet) USING (name) \\g /dev/null`;

/** One query for all keys. `rows` has a column `name`, and one for each field. */
export function observing<Row>(
  rows: string,
  read: (row: Row, name: string, request: ObserveRequest) => Observed,
): Observer {
  return {
    script: ({ keys, all }) => {
      const chosen = all ? 'true' : `name::text = ANY (ARRAY[${keys.map(literal).join(', ')}]::text[])`;
      const query = `${SESSION}\nSELECT row_to_json(found) FROM (${rows}) AS found WHERE ${chosen};`;
      // As an argument, since a program cannot start with a very long variable in its environment.
      return { text: script('query=$1; observe_server'), args: [query] };
    },
    parse: (output, request) =>
      output
        .toString()
        .split('\n')
        .filter(Boolean)
        .map((line) => {
          const { name, ...row } = JSON.parse(line) as { name: string };
          return [name, read(row as Row, name, request)];
        }),
  };
}

type Statements = (call: Call) => readonly string[];

function sending(call: string, statements: Statements): Body {
  return (step) => ({
    text: script(call),
    files: {
      statements: Buffer.from([SESSION, UNLOGGED, ...statements(step).map((each) => `${each};`), ''].join('\n')),
    },
    // The host has no use for a password itself.
    env: { password: '', before_password: '' },
  });
}

/** The bodies of an action. What the query `saving` prints is further SQL for the undo. */
export function bodies(run: Statements, undo?: Statements, saving?: (call: Call) => string): ActionDefinition {
  const text = script('query=$1; ask >"$ORDAIN_SAVED/statements"');
  return {
    save: saving ? (call) => ({ text, args: [`${SESSION}\n${saving(call)};`] }) : ':',
    run: sending('change_server', run),
    ...(undo && { undo: sending('undo_change', undo) }),
  };
}
