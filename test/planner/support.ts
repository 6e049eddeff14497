import { load } from 'js-yaml';
import { compileSystems } from '../../core/compile/index.ts';
import type { SystemDefinition } from '../../core/definition.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Goal, Invariant } from '../../core/goal.ts';
import { compileQuery } from '../../core/jq/index.ts';
import type { Invocation, Plan, Task, Verdict } from '../../core/plan.ts';
import { ABSENT, type Fields, type Need, parseAddress, Unknown, type View } from '../../core/state.ts';
import type { Systems } from '../../core/system.ts';
import { plan } from '../../planner/index.ts';

/** Resources by address. What is left out is absent. */
export type Host = Record<string, Fields | Unknown>;

/** Compiles systems written in YAML. Actions need no `run` here, and systems no `observe`. */
export function systemsOf(...texts: (string | SystemDefinition)[]): Promise<Systems> {
  const definitions = texts.map((text) => (typeof text === 'string' ? (load(text) as SystemDefinition) : text));
  return compileSystems(
    definitions.map((definition) => {
      const actions = Object.entries(definition.actions ?? {}).map(([name, action]) => [
        name,
        action.steps ? action : { run: 'true', ...action },
      ]);
      return { definition: { observe: 'true', ...definition, actions: Object.fromEntries(actions) } };
    }),
  );
}

export function goal(
  address: string,
  fields: Fields,
  rest: Partial<Omit<Goal, 'requires'>> & { requires?: string[] } = {},
): Goal {
  return {
    system: '',
    key: '',
    ...parseAddress(address),
    fields: { exists: true, ...fields },
    inputs: {},
    priority: 0,
    role: 'test',
    source: { file: 'role.yaml', line: 1 },
    ...rest,
    requires: (rest.requires ?? []).flatMap((text) => parseAddress(text) ?? []),
  };
}

export function invariant(name: string, text: string): Invariant {
  return { name, query: compileQuery(text), variables: {}, role: 'test', source: { file: 'role.yaml', line: 9 } };
}

export function viewOf(host: Host): View {
  const addresses = Object.keys(host).flatMap((text) => parseAddress(text) ?? []);
  return {
    get(system, key) {
      const seen = host[`${system}:${key}`];
      return seen instanceof Unknown ? seen : seen ? { exists: true, ...seen } : ABSENT;
    },
    keys: (system) => addresses.filter((address) => address.system === system).map(({ key }) => key),
  };
}

/** Plans as the runtime does, showing the planner only what it has asked for. */
export function observeAndPlan(
  systems: Systems,
  host: Host,
  goals: readonly Goal[],
  rest: Partial<Task> = {},
): Verdict & { batches: (readonly Need[])[] } {
  const whole = viewOf(host);
  const asked = new Set<string>();
  const view: View = {
    get: (system, key) => (asked.has(system) || asked.has(`${system}:${key}`) ? whole.get(system, key) : undefined),
    keys: (system) => (asked.has(system) ? whole.keys(system) : undefined),
  };
  for (const batches: (readonly Need[])[] = []; ; ) {
    const verdict = plan({ systems, view, goals, invariants: [], ...rest });
    if (verdict.status !== 'unobserved') return { ...verdict, batches };
    const before = asked.size;
    for (const { system, key } of verdict.needs) asked.add(key === undefined ? system : `${system}:${key}`);
    if (asked.size === before) throw new Error('It asks for what it has been shown.');
    batches.push(verdict.needs);
  }
}

export function planned(...task: Parameters<typeof observeAndPlan>): Plan {
  const verdict = observeAndPlan(...task);
  if (verdict.status !== 'planned') throw new Error(JSON.stringify(verdict, null, 1));
  return verdict.plan;
}

export function refused(...task: Parameters<typeof observeAndPlan>): readonly Problem[] {
  const verdict = observeAndPlan(...task);
  if (verdict.status === 'planned') throw new Error(`There is a plan: ${lines(verdict.plan.steps).join('; ')}`);
  return 'problems' in verdict ? verdict.problems : [];
}

/** "app.move a 9000" for each. */
export function lines(steps: readonly Invocation[]): string[] {
  return steps.map(({ action, args }) => [action.id, ...Object.values(args)].join(' '));
}

export function textOf({ message, details = [], hint = '' }: Problem): string {
  return [message, ...details, hint].join('\n');
}
