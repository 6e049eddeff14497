import { entry } from '../collections.ts';
import type { Schema } from '../definition.ts';
import { canonical, isObject } from '../json.ts';
import { isTrue, type Query, QueryError } from '../query.ts';
import type { Fields } from '../state.ts';
import type { Choices, Implementation, System, Systems } from '../system.ts';
import { boundSystems } from './build.ts';

/** A host is bound several times in a run, to the same facts. */
const byFacts = new WeakMap<Fields, Map<Systems, Map<string, Systems>>>();
const byChoice = new WeakMap<Systems, Map<string, Systems>>();

interface Selection {
  readonly implementation: Implementation | undefined;
  readonly settings: Fields;
}

/**
 * `systems` with each abstract one implemented as `choices` say, or else for a host with these facts. Hosts that come
 * to the same get the same map. Of several that suit, the last wins, so a project's own replaces a built-in one.
 */
export function bindSystems(systems: Systems, facts: Fields, choices: Choices = {}): Systems {
  const known = entry(byFacts, facts, () => new Map<Systems, Map<string, Systems>>());
  const byChoices = entry(known, systems, () => new Map<string, Systems>());
  return entry(byChoices, JSON.stringify(choices), () => bind(systems, facts, choices));
}

function bind(systems: Systems, facts: Fields, choices: Choices): Systems {
  const isKnown = Object.keys(facts).length > 0;
  const unfit = [...systems.values()].filter(({ onlyOn }) => isKnown && onlyOn && !passes(onlyOn, facts));
  const own = new Map([...systems].map(([name, system]) => [name, selectionFor(system, facts, choices)]));
  const picks = [...systems.values()].map((system) => [system, following(system, own, choices)] as const);
  const cache = byChoice.get(systems) ?? new Map<string, Systems>();
  byChoice.set(systems, cache);
  const identity = canonical(
    picks.map(([system, { implementation, settings }]) => [implementation?.name ?? unfit.includes(system), settings]),
  );
  const boundOf = (system: System, pick: Selection): System =>
    pick.implementation || !unfit.includes(system) ? bound(system, pick) : withoutBodies(system);
  return entry(cache, identity, () => new Map(picks.map(([system, pick]) => [system.name, boundOf(system, pick)])));
}

/** Does ahead of time the part of `bindSystems` that needs no facts. */
export function prepareBinding(systems: Systems): void {
  for (const implementation of [...systems.values()].flatMap((system) => system.implementations)) {
    boundSystems.get(implementation)?.();
    if (implementation.platform) passes(implementation.platform, {});
  }
}

/** The `default` of each of a schema's properties that has one. */
export function defaultsOf({ properties }: Schema = {}): Fields {
  return Object.fromEntries(
    Object.entries(isObject(properties) ? properties : {}).flatMap(([name, schema]) =>
      isObject(schema) && schema.default !== undefined ? [[name, schema.default]] : [],
    ),
  );
}

function selectionFor({ name, implementations }: System, facts: Fields, choices: Choices): Selection {
  const choice = Object.hasOwn(choices, name) ? choices[name] : undefined;
  const free = implementations.filter(({ definition }) => definition.follows === undefined);
  const implementation = choice
    ? implementations.find((each) => each.name === choice.use)
    : (free.findLast((each) => each.platform && passes(each.platform, facts)) ??
      free.findLast((each) => !each.platform));
  return { implementation, settings: { ...defaultsOf(implementation?.definition.settings), ...choice?.settings } };
}

/** One that `follows` another system is used with that one's implementation of the same name, and its settings. */
function following(
  { name, implementations }: System,
  picks: ReadonlyMap<string, Selection>,
  choices: Choices,
): Selection {
  const leaderOf = ({ definition }: Implementation): Selection | undefined => picks.get(definition.follows ?? '');
  const implementation = implementations.find((each) => leaderOf(each)?.implementation?.name === each.name);
  const isOverruled = Object.hasOwn(choices, name) && choices[name]?.use !== implementation?.name;
  const leader = implementation && !isOverruled ? leaderOf(implementation) : undefined;
  return leader ? { implementation, settings: leader.settings } : (picks.get(name) as Selection);
}

function bound(abstract: System, { implementation, settings }: Selection): System {
  const system = (implementation && boundSystems.get(implementation)?.()) ?? abstract;
  if (Object.keys(settings).length === 0) return system;
  const actions = new Map([...system.actions].map(([name, action]) => [name, { ...action, settings }]));
  return { ...system, settings, actions };
}

/** The facts are observed everywhere: they say what the platform is. */
function withoutBodies(system: System): System {
  const { observe, ...definition } = system.definition;
  const actions = new Map([...system.actions].map(([name, action]) => [name, { ...action, abstract: true }]));
  return { ...system, definition: definition.facts ? { ...definition, observe } : definition, actions };
}

/** Whether a test on the facts holds. */
export function passes(test: Query, facts: Fields): boolean {
  try {
    return isTrue(test.onValue(facts));
  } catch (error) {
    // A test of a fact that this host lacks, such as `.release | startswith("9")`, does not hold.
    if (error instanceof QueryError) return false;
    throw error;
  }
}
