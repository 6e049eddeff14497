import { checkQuery } from '../core/compile/index.ts';
import { InputError } from '../core/diagnostics.ts';
import { compileQuery } from '../core/jq/index.ts';
import { type Query, QueryError } from '../core/query.ts';
import { type FleetInvariant, hostsIn } from '../core/rollout.ts';
import { suggest } from '../core/schema/index.ts';
import type { Systems } from '../core/system.ts';
import { Findings } from './findings.ts';
import type { Inventory } from './inventory/model.ts';
import { amountOf } from './roles/rollout.ts';
import { queryNamed, splitQueryName } from './scope/queries.ts';
import type { Written } from './written.ts';

/** The `always` of `ordain.yaml`, which has passed its schema. */
export function readInvariants(always: Written | undefined, inventory: Inventory, systems: Systems): FleetInvariant[] {
  const findings = new Findings();
  const invariants = (always?.entries('"always"') ?? []).flatMap(([name, written]): FleetInvariant[] => {
    const hosts = findings.attempt(() => hostsOf(written.below(['hosts']), inventory));
    const where = findings.attempt(() => testOf(written.below(['where']), systems));
    const bounds = (['at_least', 'at_most'] as const).filter((bound) => written.get(bound));
    if (bounds.length === 0)
      findings.add([written.problem('invalid_value', `"${name}" needs "at_least" or "at_most".`, undefined, 'key')]);
    const quorums = bounds.flatMap((bound) => {
      const amount = findings.attempt(() => amountOf(written.below([bound]), bound, 0));
      if (!hosts || !where || amount === undefined) return [];
      const limit = hostsIn(amount, hosts.length, bound === 'at_least' ? Math.ceil : Math.floor);
      return { name, source: written.source('key'), hosts, bound, limit, where };
    });
    const [least, most] = quorums;
    if (least && most && least.limit > most.limit) {
      const message = `"${name}" can never hold: it wants at least ${least.limit} hosts, and at most ${most.limit}.`;
      findings.add([written.problem('invalid_value', message, 'Lower "at_least", or raise "at_most".', 'key')]);
    }
    return quorums;
  });
  findings.refuse();
  return invariants;
}

function hostsOf(pattern: Written, inventory: Inventory): string[] {
  try {
    return inventory.select(String(pattern.value)).map(({ name }) => name);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, sources: [pattern.source()] })));
  }
}

function testOf(written: Written, systems: Systems): Query {
  const given = String(written.value);
  if (/\{\{.*\}\}/s.test(given))
    throw written.error('invalid_query', '"where" is never a template.', 'Write one test for all of these hosts.');
  const named = queryNamed(given, systems);
  const { system, name } = splitQueryName(given);
  const known = !named && systems.get(system)?.queries.keys();
  if (known)
    throw written.error(
      'unknown_query',
      `The system ${system} has no query "${name}".`,
      suggest(name, known, 'queries'),
    );
  const faults = checkQuery(named?.text ?? given, { systems, variables: [] });
  if (faults.length > 0)
    throw new InputError(faults.map(({ kind, message, hint }) => written.problem(kind, message, hint)));
  const query = named ?? compileQuery(given);
  refuseListing(query, written, systems);
  return query;
}

/** A test that fails on every host counts none of them, and so would protect none. */
function refuseListing(query: Query, written: Written, systems: Systems): void {
  const isUnlisted = (system: string): boolean => systems.get(system)?.enumerable === false;
  const reads = query.reads();
  if (reads === 'everything' || !reads.some(({ system, key }) => key === undefined && isUnlisted(system))) return;
  const keys = (system: string): string[] => {
    if (!isUnlisted(system)) return [];
    const hint = `Name one, as in .${system}["KEY"].`;
    throw written.error('invalid_query', `The system ${system} cannot list its resources.`, hint);
  };
  try {
    query.onState({ systems: () => [], keys, resource: () => undefined });
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
  }
}
