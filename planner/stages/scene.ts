import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Task } from '../../core/plan.ts';
import { formatAddress } from '../../core/state.ts';
import { ruleProblem } from '../explain/declarations.ts';
import { Agenda, type Rule } from '../goals/agenda.ts';
import { mergeGoals } from '../goals/merge.ts';
import { linkTargets } from '../goals/targets.ts';
import { Probe } from '../model/probe.ts';
import { compareText } from '../model/values.ts';
import { OBSERVED, World } from '../model/world.ts';

/** A task in the planner's own terms. */
interface Scene {
  /** It wants every goal that is not refused for a problem of the declaration itself. */
  readonly agenda: Agenda;
  readonly unrendered: readonly Goal[];
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
}

export function sceneOf({ systems, view, goals, invariants, pulse }: Task): Scene {
  const world = new World(systems, view, pulse);
  const unrendered = goals.filter((goal) => goal.unrendered);
  const merged = mergeGoals(unrendered.length > 0 ? goals.filter((goal) => !goal.unrendered) : goals, systems);
  const linked = linkTargets(world, merged.goals);
  const rules = invariants
    .toSorted((a, b) => compareText(a.role, b.role) || compareText(a.name, b.name))
    .map((invariant): Rule => {
      const probe = new Probe(world, invariant.query, invariant.variables);
      return { invariant, probe, heldAtStart: probe.holds(OBSERVED) };
    });
  world.requireObserved();

  const clashing = new Set(merged.problems.flatMap((problem) => problem.goals ?? []));
  const refused = new Set(linked.refused);
  for (const target of linked.targets) {
    const clashes = clashing.size > 0 && clashing.has(formatAddress(target.goal));
    if (clashes || target.requires.some((other) => refused.has(other))) refused.add(target);
  }
  const declared = new Map(linked.targets.map((target) => [target.thing, target]));
  const wanted = linked.targets.filter((target) => !refused.has(target));
  const notes = rules.filter((rule) => !rule.heldAtStart).map(ruleProblem);
  const isWarning = (problem: Problem): boolean => problem.kind === 'invariant_false';
  return {
    agenda: new Agenda(world, declared, wanted, rules),
    unrendered,
    problems: [...merged.problems, ...linked.problems, ...notes.filter((note) => !isWarning(note))],
    warnings: notes.filter(isWarning),
  };
}
