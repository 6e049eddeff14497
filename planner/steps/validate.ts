import { elementsOf, operatorsOf, unmetFields } from '../../core/conditions.ts';
import type { Goal, Invariant } from '../../core/goal.ts';
import { viewInput } from '../../core/jq/index.ts';
import { equal, type Json } from '../../core/json.ts';
import type { Invocation, Step, Task } from '../../core/plan.ts';
import { isTrue, type Query, QueryError } from '../../core/query.ts';
import {
  ABSENT,
  type Clause,
  type Fields,
  formatAddress,
  type Resource,
  Unknown,
  type View,
} from '../../core/state.ts';
import { isSetField } from '../../core/system.ts';
import { clausesOf } from '../ground/terms.ts';

/**
 * Replays the steps on plain resources, sharing none of the search's reasoning. It gives the first fault,
 * which would be the planner's own.
 */
export function faultOf(task: Task, steps: readonly Step[], goals: readonly Goal[]): string | undefined {
  const replay = new Replay(task);
  try {
    for (const step of steps) {
      if (step.after.some((id) => id >= step.id)) return `step ${step.id} comes before one that it follows`;
      replay.run(step);
      task.pulse?.();
    }
    for (const goal of goals) replay.expect(goal, 'the goal');
    return undefined;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}

class Fault extends Error {}

class Replay implements View {
  private readonly written = new Map<string, Map<string, Resource>>();
  private readonly binding: Set<Invariant>;
  private readonly reads: ReadonlyMap<Invariant, ReturnType<Query['reads']>>;

  constructor(private readonly task: Task) {
    this.binding = new Set(task.invariants.filter((invariant) => this.holds(invariant)));
    this.reads = new Map(task.invariants.map((each) => [each, each.query.reads(each.variables)]));
  }

  get(system: string, key: string): Resource | Unknown | undefined {
    return this.written.get(system)?.get(key) ?? this.task.view.get(system, key);
  }

  keys(system: string): readonly string[] | Unknown | undefined {
    const observed = this.task.view.keys(system);
    if (!observed || observed instanceof Unknown) return observed;
    const written = this.written.get(system);
    return [...new Set([...observed, ...(written?.keys() ?? [])])]
      .filter((key) => written?.get(key)?.exists ?? true)
      .sort();
  }

  expect(clause: Clause, whose: string): void {
    const resource = this.get(clause.system, clause.key);
    const isKnown = resource && !(resource instanceof Unknown);
    if (isKnown && unmetFields(resource, clause.fields, isSetField(this.task.systems.get(clause.system))).length === 0)
      return;
    throw new Fault(`${whose} is not met by ${formatAddress(clause)}`);
  }

  run({ action, args, derived, pre, post, parts = [] }: Invocation): void {
    const values = Object.assign({}, args, derived);
    for (const clause of pre) this.expect(clause, `the precondition of ${action.id}`);
    for (const [name, source] of action.lets) {
      if (typeof source === 'function' || equal(this.ask(source, values)[0] ?? null, derived[name] ?? null)) continue;
      throw new Fault(`"${name}" of ${action.id} is out of date`);
    }
    if (action.guard && !isTrue(this.ask(action.guard, values))) throw new Fault(`the guard of ${action.id} is false`);
    const during = clausesOf(action.during, values);
    const before = during.map((clause) => this.write(clause));
    this.checkInvariants(during, action.id, false);
    for (const putBack of before.reverse()) putBack();
    for (const part of parts) this.run(part);
    for (const clause of post) this.write(clause);
    this.checkInvariants(post, action.id, true);
  }

  private write({ system, key, fields }: Clause): () => void {
    const seen = this.get(system, key);
    const old = seen && !(seen instanceof Unknown) ? seen : ABSENT;
    const isSet = isSetField(this.task.systems.get(system));
    const next: Record<string, Json> & Resource = Object.assign({}, old, fields, { exists: true });
    for (const field in fields) if (isSet(field)) next[field] = edited(old[field], fields[field] ?? null);
    const resources = this.written.get(system) ?? new Map<string, Resource>();
    this.written.set(system, resources.set(key, fields.exists === false ? ABSENT : next));
    return () => resources.set(key, old);
  }

  private checkInvariants(written: readonly Clause[], action: string, binds: boolean): void {
    for (const [invariant, reads] of this.reads) {
      const isRead = ({ system, key }: Clause): boolean =>
        reads === 'everything' || reads.some((read) => read.system === system && (read.key ?? key) === key);
      if (!written.some(isRead)) continue;
      const holds = this.holds(invariant);
      if (!holds && this.binding.has(invariant)) throw new Fault(`${action} breaks "${invariant.name}"`);
      if (holds && binds) this.binding.add(invariant);
    }
  }

  private holds({ query, variables }: Invariant): boolean {
    return isTrue(this.ask(query, variables));
  }

  private ask(query: Query, variables: Fields): readonly Json[] {
    try {
      return query.onState(viewInput(this, this.task.systems), variables);
    } catch (error) {
      if (error instanceof QueryError) return [];
      throw error;
    }
  }
}

function edited(old: Json | undefined, change: Json): Json[] {
  const { $with, $without, $exact = old } = operatorsOf(change, true) ?? { $with: change };
  const gone = [...elementsOf($without), ...elementsOf($with)];
  return [...elementsOf($exact).filter((held) => !gone.some((element) => equal(element, held))), ...elementsOf($with)];
}
