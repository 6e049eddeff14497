import { entry } from '../../core/collections.ts';
import type { Problem, Source } from '../../core/diagnostics.ts';
import { type Goal, sourceOf } from '../../core/goal.ts';
import { canonical, equal, type Json } from '../../core/json.ts';
import { type Address, formatAddress } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import { clashProblem } from '../explain/declarations.ts';
import { compareText } from '../model/values.ts';
import { type Claim, settle } from './settle.ts';

interface Merged {
  /** One for each resource, by address. */
  readonly goals: Goal[];
  readonly problems: Problem[];
}

/** Joins the goals on each resource. The higher priority wins a field or a set's element; a tie is a conflict. */
export function mergeGoals(goals: readonly Goal[], systems: Systems): Merged {
  const bySystem = new Map<string, Map<string, Goal[]>>();
  for (const goal of goals) {
    const byKey = entry(bySystem, goal.system, () => new Map<string, Goal[]>());
    entry(byKey, goal.key, () => []).push(goal);
  }
  const merged: Merged = { goals: [], problems: [] };
  for (const name of [...bySystem.keys()].sort()) {
    const byKey = bySystem.get(name);
    for (const key of [...(byKey?.keys() ?? [])].sort()) {
      const [first, ...others] = byKey?.get(key)?.sort(byStrength) ?? [];
      if (first)
        merged.goals.push(others.length === 0 ? first : join(first, others, systems.get(name), merged.problems));
    }
  }
  return merged;
}

function byStrength(a: Goal, b: Goal): number {
  return (
    b.priority - a.priority ||
    Number(a.restores ?? false) - Number(b.restores ?? false) ||
    compareText(a.role, b.role) ||
    compareText(a.source.file, b.source.file) ||
    a.source.line - b.source.line ||
    compareText(canonical(a.fields), canonical(b.fields))
  );
}

function join(first: Goal, others: readonly Goal[], system: System | undefined, problems: Problem[]): Goal {
  const all = [first, ...others];
  const fieldSources: Record<string, Source> = {};
  const decide = (goals: readonly Goal[], part: 'fields' | 'inputs', field: string): Json => {
    const claims = goals.flatMap((goal): Claim[] => {
      const condition = goal[part][field];
      return condition === undefined ? [] : [{ goal, condition }];
    });
    const { condition, clash } = settle(claims, system?.fields.get(field));
    if (clash) problems.push(clashProblem(field, clash, system));
    fieldSources[field] = sourceOf(claims[0]?.goal ?? first, field);
    return condition;
  };
  const exists = decide(all, 'fields', 'exists');
  const standing = all.filter((goal) => equal(goal.fields.exists, exists));
  const decideAll = (part: 'fields' | 'inputs'): Record<string, Json> => {
    const names = new Set(standing.flatMap((goal) => Object.keys(goal[part])));
    return Object.fromEntries([...names].map((field) => [field, decide(standing, part, field)]));
  };
  const reads = all.flatMap((goal) => goal.reads ?? []);
  const { restores: _restores, ...strongest } = first;
  return {
    ...strongest,
    fields: decideAll('fields'),
    inputs: decideAll('inputs'),
    requires: distinctAddresses(standing.flatMap((goal) => goal.requires)),
    fieldSources,
    ...(reads.length > 0 && { reads }),
    ...(standing.every((goal) => goal.restores) && { restores: true }),
  };
}

function distinctAddresses(addresses: readonly Address[]): Address[] {
  return [...new Map(addresses.map((address) => [formatAddress(address), address])).values()];
}
