import { bindSystems } from '../../core/compile/index.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Consignment, Delegation } from '../../core/goal.ts';
import type { Outlook } from '../../core/site.ts';
import { type Resource, Unknown, Unobserved, type View } from '../../core/state.ts';
import type { Choices, Systems } from '../../core/system.ts';
import { checked } from '../checked.ts';
import { type Findings, withoutSecrets } from '../findings.ts';
import type { Inventory } from '../inventory/model.ts';
import type { Written } from '../written.ts';
import type { ActiveRole, Context, DelegationSpec, GoalSpec } from './model.ts';
import { Rendering } from './rendering.ts';
import { checkTemplates } from './syntax.ts';

const KEYS = ['state', 'while_changing'];
const PATTERN_SCHEMA = { type: ['string', 'array'], items: { type: 'string' } };

/** One entry of a role's `delegate`. `goalsIn` reads a map of systems. */
export function parseDelegation(
  written: Written,
  findings: Findings,
  goalsIn: (state: Written | undefined, name: string) => GoalSpec[],
): DelegationSpec {
  const pattern = written.key();
  findings.attempt(() => checkTemplates(pattern));
  const name = `the delegation to ${pattern.value}`;
  const entries = written.entries(`What is delegated to ${pattern.value}`, 'a map with state or while_changing');
  for (const [key, value] of entries) if (!KEYS.includes(key)) findings.add([value.unknownKey(key, KEYS, name)]);
  return {
    pattern,
    lasting: goalsIn(written.get('state'), 'state'),
    whileChanging: goalsIn(written.get('while_changing'), 'while_changing'),
  };
}

/** What declaring one host's goals on others needs of it. */
export interface Declaring {
  readonly context: Context;
  readonly inventory: Inventory;
  readonly outlook: Outlook;
  readonly findings: Findings;
  /** Before any host's implementations are chosen. */
  readonly unbound: Systems;
  choicesOf(host: string): Choices;
  /** The goals of these roles, for the delegate that `context` and `view` are of. */
  consign(roles: readonly ActiveRole[], delegate: string, context: Context, view: View): Consignment;
}

interface Use {
  readonly active: ActiveRole;
  readonly spec: DelegationSpec;
}

/** The goals that a host's roles have on other hosts. Templates see this host; the systems are the delegate's. */
export function declareDelegations(roles: readonly ActiveRole[], declaring: Declaring): Delegation[] {
  const uses = new Map<string, [Use, ...Use[]]>();
  for (const active of roles) {
    for (const spec of active.role.delegations) {
      for (const host of declaring.findings.attempt(() => delegatesOf(spec, active, declaring)) ?? [])
        uses.set(host, [{ active, spec }, ...(uses.get(host) ?? [])]);
    }
  }
  return [...uses]
    .map(([host, own]) => delegationTo(host, own, declaring))
    .filter(({ lasting, whileChanging, unseen }) => unseen || lasting.goals.length + whileChanging.goals.length > 0);
}

function delegatesOf({ pattern }: DelegationSpec, active: ActiveRole, { context, inventory }: Declaring): string[] {
  const final = new Rendering(active.scope, context).render(pattern);
  const terms = final ? [checked(final, PATTERN_SCHEMA, 'the host pattern')].flat() : [];
  try {
    return terms.length > 0 ? inventory.select(terms.join(',')).map(({ name }) => name) : [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, sources: [pattern.source()] })));
  }
}

function delegationTo(host: string, uses: readonly [Use, ...Use[]], declaring: Declaring): Delegation {
  const { unbound, findings } = declaring;
  const facts = factsIfNeeded(host, uses, declaring);
  const known = facts instanceof Unknown ? undefined : facts;
  const systems = (known && findings.attempt(() => bindSystems(unbound, known, declaring.choicesOf(host)))) ?? unbound;
  const context = { ...declaring.context, systems };
  const view: View = { get: () => facts, keys: () => undefined };
  const given = new Map([['delegate_host', host]]);
  const consign = (part: 'lasting' | 'whileChanging'): Consignment => {
    const roles = uses.toReversed().map(({ active, spec }) => ({
      ...active,
      role: { ...active.role, goals: spec[part] },
      scope: active.scope.withGiven(given),
    }));
    return declaring.consign(roles, host, context, view);
  };
  return {
    host,
    source: withoutSecrets(uses[0].spec.pattern.source(), context.secrets),
    lasting: consign('lasting'),
    whileChanging: consign('whileChanging'),
    ...(facts instanceof Unknown && { unseen: facts.reason }),
  };
}

/** A delegate's facts choose its implementations, so only goals on abstract systems wait for them. */
function factsIfNeeded(
  host: string,
  uses: readonly Use[],
  { outlook, findings }: Declaring,
): Resource | Unknown | undefined {
  const goals = uses.flatMap(({ spec }) => [...spec.lasting, ...spec.whileChanging]);
  if (!goals.some(({ system }) => system.implementations.length > 0)) return undefined;
  const facts = outlook.factsOf(host);
  if (!facts) findings.record(new Unobserved([], [host]));
  return facts;
}
