import { groupBy } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import type { Composed } from '../../core/definition.ts';
import { formatSource, InputError, type Problem } from '../../core/diagnostics.ts';
import { type Goal, sourceOf } from '../../core/goal.ts';
import { canonical, equal, isObject, type Json } from '../../core/json.ts';
import type { View } from '../../core/state.ts';
import { type Fields, formatAddress, Unknown, Unobserved } from '../../core/state.ts';
import { factsAddress, givesGoals, type Implementation, type System } from '../../core/system.ts';
import { distinctNeeds, Findings } from '../findings.ts';
import { blueprintOf, fieldsFor, writtenRole } from './blueprints.ts';
import type { Expansion } from './expansion.ts';
import { type Dormant, type Draft, unread } from './links.ts';
import type { ActiveRole, Context } from './model.ts';

const DEEPEST = 16;

/** What the composer needs of the host that is being declared. */
interface Workshop {
  readonly context: Context;
  readonly view: View;
  readonly roles: readonly ActiveRole[];
  readonly findings: Findings;
  expand(role: ActiveRole): Expansion[];
}

/** Replaces each goal whose system is implemented out of other systems' goals by those goals, its parts. */
export class Composer {
  /** Each implementation as a role, once for each resource and each role that declares it. */
  readonly roles: ActiveRole[] = [];
  readonly expansions: Expansion[] = [];
  readonly dormant: Dormant[] = [];
  /** The addresses of the goals that were replaced. */
  readonly composed = new Set<string>();

  constructor(private readonly workshop: Workshop) {}

  resolve(drafts: readonly Draft[], depth = 0): readonly Draft[] {
    const { context, findings } = this.workshop;
    const candidates = [...context.systems.values()].filter(({ implementations }) => implementations.some(givesGoals));
    const parts: Draft[] = [];
    const replaced = new Set<Draft>();
    for (const system of candidates) {
      const own = drafts.filter(({ goal }) => goal.system === system.name && !goal.unrendered);
      if (own.length === 0) continue;
      const before = findings.count;
      const given = findings.attempt(() => this.partsOfSystem(system, own, depth));
      if (findings.count > before) this.dormant.push(unread());
      else if (!given) continue;
      parts.push(...(given ?? []));
      for (const draft of own) replaced.add(draft);
    }
    if (replaced.size === 0) return drafts;
    return [...drafts.filter((draft) => !replaced.has(draft)), ...this.resolve(parts, depth + 1)];
  }

  /** Undefined where this host's implementation has bodies of its own, or there is none. */
  private partsOfSystem(system: System, drafts: readonly Draft[], depth: number): Draft[] | undefined {
    const { context, findings } = this.workshop;
    for (const each of system.implementations)
      if (each.definition.state) findings.add(writtenRole(each, context).problems);
    const resources = [...groupBy(drafts, ({ goal }) => goal.key)].flatMap(([key, same]) => {
      const merged = findings.attempt(() => mergedFields(system, same));
      return merged ? [{ key, same, fields: fieldsFor(system, merged, context) }] : [];
    });
    const facts = this.facts();
    const implementation = system.implementations.find(({ name }) => name === system.implementation);
    if (!implementation || !givesGoals(implementation)) return undefined;
    if (depth === DEEPEST) throw endless(implementation, drafts);
    const present = resources.filter(({ fields }) => fields.exists !== false);
    const all = present.map(({ key, fields }) => ({ key, fields }));
    for (const { goal } of drafts) {
      this.composed.add(formatAddress(goal));
      this.dormant.push({ system: goal.system, key: goal.key, label: goal.label ?? goal.key, known: true, fields: [] });
    }
    return present.flatMap(({ key, fields, same }) => {
      const resource = { key, fields, settings: system.settings ?? {}, facts, all };
      return same.flatMap(
        (draft) => findings.attempt(() => this.partsOf(system, implementation, resource, draft)) ?? [],
      );
    });
  }

  private partsOf(system: System, implementation: Implementation, resource: Composed, whole: Draft): Draft[] {
    const { context, findings, roles, expand } = this.workshop;
    const { goal } = whole;
    const { role, variables, params } = blueprintOf(system, implementation, resource, goal, context);
    const { instance, scope } = roles.find((each) => each.instance.id === goal.role) as ActiveRole;
    const inner = scope.withRole({ params: variables, defaults: new Map(), directory: role.directory });
    const active = { role, instance, scope: inner, params, reads: goal.reads ?? [] };
    const expansions = expand(active);
    const own = new Findings();
    // The faults of a file are the same for every resource, and are reported once.
    if (implementation.definition.compose) own.add(role.problems);
    for (const expansion of expansions) own.include(expansion.findings);
    findings.add(own.problems.map((problem) => blaming(goal, implementation, problem)));
    for (const missed of own.unobserved) findings.record(missed);
    this.roles.push(active);
    this.expansions.push(...expansions);
    return expansions.flatMap(({ drafts }) => drafts.map((part) => asPartOf(whole, part, implementation)));
  }

  /** They say which implementation is used, so nothing is composed before they are known. */
  private facts(): Fields {
    const { context, view } = this.workshop;
    const address = factsAddress(context.systems);
    const facts = address && view.get(address.system, address.key);
    if (address && !facts) throw new Unobserved([address]);
    return facts instanceof Unknown ? {} : (facts ?? {});
  }
}

function blaming(goal: Goal, { name }: Implementation, problem: Problem): Problem {
  const origin = `${name} gives this for ${formatAddress(goal)} (${formatSource(goal.source)}).`;
  return { ...problem, details: [...(problem.details ?? []), origin] };
}

function asPartOf(whole: Draft, part: Draft, { name }: Implementation): Draft {
  const { goal } = whole;
  const keep = goal.onRevoke === 'keep' && part.goal.onRevoke === undefined;
  const { address, implementation } = goal.via ?? { address: formatAddress(goal), implementation: name };
  const reads = distinctNeeds([...(goal.reads ?? []), ...(part.goal.reads ?? [])]);
  return {
    goal: {
      ...part.goal,
      priority: goal.priority + part.goal.priority,
      via: { address, implementation, ...(keep && { keep }) },
      ...(keep && { onRevoke: 'keep' }),
      ...(reads.length > 0 && { reads }),
    },
    requires: part.requires,
    within: [
      ...(whole.within ?? []),
      ...(part.within ?? []),
      formatAddress(goal),
      `${goal.system}:${goal.label ?? goal.key}`,
    ],
    inherited: [...(whole.inherited ?? []), ...whole.requires],
  };
}

/** What several goals on one resource come to. As between any goals, the higher priority wins and a tie must agree. */
function mergedFields(system: System, drafts: readonly Draft[]): Fields {
  const goals = drafts.map(({ goal }) => goal).sort((a, b) => b.priority - a.priority);
  const merged = new Map<string, { value: Json; goal: Goal }>();
  for (const goal of goals) {
    refuseWhatHasNoParts(goal);
    if (goal.fields.exists !== goals[0]?.fields.exists && goal.priority !== goals[0]?.priority) continue;
    for (const [name, value] of Object.entries({ ...goal.fields, ...goal.inputs })) {
      const first = merged.get(name);
      if (!first) merged.set(name, { value, goal });
      else if (system.fields.get(name)?.set) merged.set(name, { ...first, value: union(first.value, value) });
      else if (first.goal.priority === goal.priority && !equal(first.value, value)) {
        throw new InputError({
          kind: 'conflict',
          message: `Two goals disagree on "${name}" of ${formatAddress(goal)}.`,
          hint: 'Make them agree, or give one of them a higher priority.',
          sources: [sourceOf(first.goal, name), sourceOf(goal, name)],
        });
      }
    }
  }
  return Object.fromEntries([...merged].map(([name, { value }]) => [name, value]));
}

function union(a: Json, b: Json): Json {
  return [...new Map([...elementsOf(a), ...elementsOf(b)].map((element) => [canonical(element), element])).values()];
}

function refuseWhatHasNoParts(goal: Goal): void {
  const isCondition = (value: Json): boolean =>
    isObject(value) && Object.keys(value).some((key) => key.startsWith('$'));
  const [condition] = Object.entries(goal.fields).find(([, value]) => isCondition(value)) ?? [];
  const endsIn = typeof goal.onRevoke === 'object' && goal.onRevoke.exists !== false;
  if (condition === undefined && !endsIn) return;
  const what = condition ? `"${condition}" takes a plain value` : 'on_revoke takes only keep or absent';
  throw new InputError({
    kind: 'invalid_goal',
    message: `${goal.system} is made of other systems' goals, so ${what}.`,
    sources: [sourceOf(goal, condition ?? '')],
  });
}

function endless({ name, source }: Implementation, drafts: readonly Draft[]): InputError {
  return new InputError({
    kind: 'invalid_system',
    message: `Implementations give each other's goals to a depth of ${DEEPEST}, at ${name}.`,
    hint: 'One of them probably leads back to the system that it implements.',
    sources: [source ?? drafts[0]?.goal.source].filter((each) => each !== undefined),
  });
}
