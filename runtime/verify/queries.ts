import { filterEntries } from '../../core/collections.ts';
import { shortcutAddress, shortcutNamed } from '../../core/compile/index.ts';
import { viewInput } from '../../core/jq/index.ts';
import { equal, type Json } from '../../core/json.ts';
import { type Query, QueryError } from '../../core/query.ts';
import { type Fields, Unknown, Unobserved } from '../../core/state.ts';
import type { System } from '../../core/system.ts';
import type { HostState } from '../observe/state.ts';
import type { Finding } from './tally.ts';

/** Holds each named query's script against its jq, where `args` has a value for each of its variables. */
export async function wrongAnswers(state: HostState, system: System, args: Fields): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, query] of system.queries) {
    const id = `${system.name}.${name}`;
    if (!shortcutNamed(id, state.systems) || query.variables.some((variable) => !(variable in args))) continue;
    const variables = filterEntries(args, (variable) => query.variables.includes(variable));
    const address = shortcutAddress(id, variables);
    await state.refresh([address]);
    const answer = state.get(address.system, address.key);
    const meant = isSteady(query, variables, state) ? await outputsOf(query, variables, state) : undefined;
    const fault =
      answer instanceof Unknown
        ? `fails: ${answer.reason}`
        : meant && !equal(answer?.outputs, meant) && 'gives another answer than its jq';
    const sources = query.source ? [query.source] : [];
    if (fault) findings.push({ kind: 'query', field: id, message: `The script of the query ${id} ${fault}.`, sources });
  }
  return findings;
}

/** An answer that hangs on a volatile field may rightly differ from one moment to the next. */
function isSteady(query: Query, variables: Fields, { systems }: HostState): boolean {
  const reads = query.reads(variables);
  if (reads === 'everything') return false;
  return reads.every(({ system, field }) =>
    [...(systems.get(system)?.fields.values() ?? [])].every(
      ({ name, volatile }) => !volatile || name !== (field ?? name),
    ),
  );
}

async function outputsOf(query: Query, variables: Fields, state: HostState): Promise<Json[] | undefined> {
  for (;;) {
    try {
      return query.onState(viewInput(state, state.systems), variables);
    } catch (error) {
      if (!(error instanceof Unobserved || error instanceof QueryError)) throw error;
      if (error instanceof QueryError || !(await state.observe(error.needs))) return undefined;
    }
  }
}
