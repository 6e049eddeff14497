import { entry, groupBy } from '../../core/collections.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { equal, type Json } from '../../core/json.ts';
import type { Task } from '../../core/plan.ts';
import { ABSENT, type Clause, formatAddress, type Resource, Unknown, type View } from '../../core/state.ts';
import type { Action, Param, Systems } from '../../core/system.ts';
import type { Target } from '../goals/targets.ts';
import type { Fact, Thing } from '../model/world.ts';
import type { Failure } from '../search/failure.ts';
import { DEFAULT_BUDGET, solve } from '../search/solve.ts';
import { sceneOf } from '../stages/scene.ts';
import { count } from './phrases.ts';

/** Something that a user could do about a problem. */
export type Remedy =
  | { readonly declare: Clause }
  /** On the host, by other means. */
  | { readonly change: Clause }
  | { readonly spare: Json; readonly action: Action; readonly param: Param };

/** The goals that all the checks of one run may handle between them, as each check reads the whole task. */
const GOALS_CHECKED = 10_000;
const CHECK_BUDGET = 20_000;
const MOST_HINTS = 60;

/** Checks a remedy by planning with it. */
export class Remedies {
  private checksLeft: number;
  private slipsLeft = MOST_HINTS;
  private byAddress: ReadonlyMap<string, readonly Goal[]> | undefined;
  private readonly byTarget = new Map<Target, Failure[]>();

  constructor(
    readonly task: Task,
    private readonly failures: readonly Failure[],
  ) {
    this.checksLeft = Math.min(Math.ceil(GOALS_CHECKED / task.goals.length), MOST_HINTS);
    for (const failure of failures)
      for (const target of failure.targets) entry(this.byTarget, target, () => []).push(failure);
  }

  failuresOf(target: Target): readonly Failure[] {
    return this.byTarget.get(target) ?? [];
  }

  /** Whether a goal asks for something else of that field, so that declaring the fact is no way out. */
  contradicts({ slot, condition }: Fact): boolean {
    this.byAddress ??= groupBy(this.task.goals, formatAddress);
    const goals = this.byAddress.get(formatAddress(slot.thing)) ?? [];
    return goals.some(({ fields }) => !slot.isSet && !equal(fields[slot.field] ?? condition, condition));
  }

  /** A key that is near one that exists or is declared is likely a slip. Each look compares it with them all. */
  slipFor({ slot: { thing }, condition }: Fact): string | undefined {
    if (thing.seen?.exists || (condition === false && thing.seen) || this.slipsLeft-- <= 0) return undefined;
    const declared = this.task.goals.filter((goal) => goal.system === thing.system).map((goal) => goal.key);
    return didYouMean(thing.key, [...declared, ...existingKeys(thing)].sort());
  }

  /** "Checked: ..." if, with the remedies, there is a plan for these goals that upsets no sound one. */
  check(remedies: readonly Remedy[], goals: readonly Goal[]): string | undefined {
    const [first] = goals;
    if (!first || remedies.length === 0 || this.checksLeft-- <= 0) return undefined;
    const { task } = this;
    const added = remedies.flatMap((remedy) => ('declare' in remedy ? [goalFor(remedy.declare, first)] : []));
    const asked = new Set([...goals, ...added].map(formatAddress));
    const { agenda, problems } = sceneOf({
      ...task,
      goals: [...task.goals, ...added],
      view: remedies.reduce(
        (view, remedy) => ('change' in remedy ? changedView(view, remedy.change) : view),
        task.view,
      ),
      systems: remedies.reduce((all, remedy) => ('spare' in remedy ? withSpare(all, remedy) : all), task.systems),
    });
    if (problems.some((problem) => problem.goals?.some((address) => asked.has(address)))) return undefined;
    const failed = new Set(this.failures.flatMap(({ targets }) => targets.map(({ thing }) => formatAddress(thing))));
    const wanted = agenda.wanted.filter(
      ({ thing }) => asked.has(formatAddress(thing)) || !failed.has(formatAddress(thing)),
    );
    const pursued = wanted.filter(({ thing }) => asked.has(formatAddress(thing)));
    const { moves, failures } = solve(
      agenda.wanting(wanted),
      Math.min(task.budget ?? DEFAULT_BUDGET, CHECK_BUDGET),
      pursued,
    );
    if (failures.length > 0) return undefined;
    return moves.length === 0
      ? 'Checked: then it holds.'
      : `Checked: then there is a plan of ${count(moves.length, 'step')}.`;
  }
}

function existingKeys({ table }: Thing): string[] {
  const listed = table.system?.enumerable ? table.list() : undefined;
  const things = listed && !(listed instanceof Unknown) ? listed : [...table.things.values()];
  return things.filter((each) => each.seen?.exists).map((each) => each.key);
}

function goalFor(clause: Clause, { role, source, priority }: Goal): Goal {
  return { ...clause, fields: { exists: true, ...clause.fields }, inputs: {}, requires: [], role, source, priority };
}

function changedView(view: View, { system, key, fields }: Clause): View {
  const seen = view.get(system, key);
  const old = seen instanceof Unknown ? ABSENT : seen;
  const resource: Resource = fields.exists === false ? ABSENT : { ...old, ...fields, exists: true };
  return {
    get: (name, each) => (name === system && each === key ? resource : view.get(name, each)),
    keys(name) {
      const keys = view.keys(name);
      if (name !== system || !keys || keys instanceof Unknown) return keys;
      return [...keys.filter((each) => each !== key), ...(resource.exists ? [key] : [])];
    },
  };
}

function withSpare(systems: Systems, { action, param, spare }: Extract<Remedy, { spare: Json }>): Systems {
  const system = systems.get(action.system);
  if (!system) return systems;
  const params = new Map(action.params).set(param.name, { ...param, spares: [...param.spares, spare] });
  const actions = new Map(system.actions).set(action.name, { ...action, params });
  return new Map(systems).set(system.name, { ...system, actions });
}
