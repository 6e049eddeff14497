import { groupBy } from '../../core/collections.ts';
import { bindSystems, passes } from '../../core/compile/index.ts';
import { didYouMean, InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { isImplemented, lackedFor, type Platform } from '../../core/platform.ts';
import type { Site } from '../../core/site.ts';
import { ABSENT, formatAddress, type Need, parseAddress, type Resource, Unknown, type View } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';
import { plan } from '../../planner/index.ts';
import { hostReport } from '../describe.ts';
import { reportOf } from '../fleet.ts';
import type { Outcome, ReportWith } from '../report.ts';
import { withoutWatches } from '../watches.ts';

export interface GoalSupport {
  /** Under the key that the role wrote. */
  readonly address: string;
  readonly sources: readonly Source[];
  readonly verdict: 'supported' | 'unsupported';
  readonly implementation?: string;
  /** The declared resource of which it is a part, with the implementation that gave it. */
  readonly partOf?: string;
  /** What the host may need for it, and no action can bring about: programs. */
  readonly prerequisites: readonly string[];
}

export interface Support {
  readonly platform: Pick<Platform, 'name' | 'description'> & { readonly tested: boolean };
  readonly supported: boolean;
  readonly goals: readonly GoalSupport[];
}

/** A goal that can be met at all is grounded long before this. */
const BUDGET = 200;
const MOST_SOURCES = 4;

export function platformNamed(name: string, platforms: readonly Platform[]): Platform {
  const platform = platforms.find((each) => each.name === name.toLowerCase());
  if (platform) return platform;
  const names = platforms.map((each) => each.name);
  const hint = [didYouMean(name, names), `The platforms are: ${names.join(', ')}.`].filter(Boolean).join(' ');
  throw new InputError({ kind: 'unknown_platform', message: `There is no platform "${name}".`, hint, sources: [] });
}

/** Whether each host's roles would be supported if it were a bare one of this platform. No host is contacted. */
export function supportOn(site: Site, platform: Platform, only?: string): ReportWith<Support> {
  const reports = site.hosts.map((name) => {
    const outcome = supportOfHost(site, name, platform, only);
    return [name, hostReport(outcome.status, site.secrets, outcome)] as const;
  });
  return reportOf(new Map(reports)) as ReportWith<Support>;
}

function supportOfHost(site: Site, name: string, platform: Platform, only?: string): Outcome & Support {
  const systems = bindSystems(site.systems, platform.facts, site.choices(name));
  const facts: Resource = { ...platform.facts, exists: true };
  const { goals } = site.declare(name, { view: bareHost(systems, facts), systems, factsOf: () => facts });
  const labelOf = (goal: Goal): string => site.secrets.mask(`${goal.system}:${goal.label ?? goal.key}`);
  const asked = goals.filter(
    (goal) => only === undefined || [labelOf(goal), formatAddress(goal), goal.via?.address].includes(only),
  );
  if (only !== undefined && asked.length === 0) {
    const hint = didYouMean(only, goals.map(labelOf));
    throw new InputError({ kind: 'unknown_goal', message: `No role declares ${only}.`, hint, sources: [] });
  }
  const judged = asked.map((goal) => {
    const { lack = misfitFor(goal, systems, facts), prerequisites } = judge(goal, systems, facts);
    return { goal, lack, prerequisites };
  });
  const answers = [...groupBy(judged, ({ goal }) => labelOf(goal))].map(([address, same]): GoalSupport => {
    const { system, via } = (same[0] as (typeof same)[number]).goal;
    const implementation = systems.get(system)?.implementation;
    return {
      address,
      sources: same.map(({ goal: { source } }) => ({ file: source.file, line: source.line })),
      verdict: same.some(({ lack }) => lack) ? 'unsupported' : 'supported',
      ...(implementation !== undefined && { implementation }),
      ...(via && { partOf: site.secrets.mask(`${via.address} (${via.implementation})`) }),
      prerequisites: [...new Set(same.flatMap(({ prerequisites }) => prerequisites))],
    };
  });
  const lacking = groupBy(
    judged.filter(({ lack }) => lack),
    ({ lack }) => lack?.words,
  );
  const problems = [...lacking.values()].flatMap(([first, ...others]) =>
    first?.lack
      ? problemOf(
          first.lack,
          [first, ...others].map(({ goal }) => goal),
          platform,
          labelOf,
        )
      : [],
  );
  const supported = problems.length === 0;
  const { description, isTested: tested } = platform;
  return {
    status: supported ? 'planned' : 'impossible',
    problems,
    platform: { name: platform.name, description, tested },
    supported,
    goals: answers,
  };
}

/** It has its facts, and nothing else. */
function bareHost(systems: Systems, facts: Resource): View {
  const isFacts = (system: string): boolean => systems.get(system)?.definition.facts === true;
  return { get: (system) => (isFacts(system) ? facts : ABSENT), keys: () => [] };
}

interface Lack {
  readonly system: System;
  /** As a clause. */
  readonly words: string;
}

/** The planner says what a goal's actions look at, given its fields: a file without an owner needs no user. */
function judge(goal: Goal, systems: Systems, facts: Resource): { lack?: Lack; prerequisites: string[] } {
  const lacking = (system: System): Lack => ({ system, words: `${system.name} has no implementation` });
  const missing = lackedFor(goal.system, systems);
  if (missing) {
    const isPartial = missing.name === goal.system && missing.implementation !== undefined;
    return { lack: (isPartial && bodilessFor(goal, missing)) || lacking(missing), prerequisites: [] };
  }
  const bare = bareHost(systems, facts);
  const seen = new Map<string, Need>();
  const look = <T>(need: Need, answer: T): T | Unknown => {
    const system = systems.get(need.system);
    seen.set(formatAddress({ key: '', ...need }), need);
    return system && !isImplemented(system) ? new Unknown('it has no implementation', 'platform') : answer;
  };
  const isGiven = (name: string): boolean =>
    systems.get(name)?.definition.advice !== undefined && systems.get(name)?.actions.size === 0;
  const view: View = {
    get: (system, key) => look({ system, key }, isGiven(system) ? { exists: true } : bare.get(system, key)),
    keys: (system) => look({ system }, []),
  };
  const task = {
    systems,
    view,
    goals: [{ ...withoutWatches(goal, systems), requires: [] }],
    invariants: [],
    budget: BUDGET,
  };
  if (!goal.unrendered) plan(task);
  const own = systems.get(goal.system) as System;
  const needed = Object.entries(own.definition.needs ?? {}).flatMap(([system, keys]) =>
    Object.keys(keys).map((key) => ({ system, key })),
  );
  const all = [...seen.values(), ...needed];
  const other = all.flatMap(({ system }) => systems.get(system) ?? []).find((system) => !isImplemented(system));
  const prerequisites = all.flatMap(({ system, key }) =>
    isGiven(system) && key !== undefined ? [formatAddress({ system, key })] : [],
  );
  return { lack: other ? lacking(other) : bodilessFor(goal, own), prerequisites };
}

/** An implementation that the inventory chooses although it is for other platforms. One that is for none suits any. */
function misfitFor({ system: own, via }: Goal, systems: Systems, facts: Resource): Lack | undefined {
  for (const name of [parseAddress(via?.address ?? '')?.system, own]) {
    const system = systems.get(name ?? '');
    const chosen = system?.implementations.find((each) => each.name === system.implementation);
    if (system && chosen?.platform && chosen.platform.text !== 'false' && !passes(chosen.platform, facts))
      return {
        system,
        words: `the inventory chooses ${chosen.name} for ${name}, and \`${chosen.platform.text}\` is false`,
      };
  }
  return undefined;
}

/** A declared field that only actions without a body here would set. */
function bodilessFor(goal: Goal, system: System): Lack | undefined {
  for (const field of Object.keys(goal.fields).filter((name) => !system.fields.get(name)?.watch)) {
    const writers = [...system.actions.values()].filter(({ post }) =>
      Object.values(post[system.name] ?? {}).some((fields) => field in fields && field !== 'exists'),
    );
    if (writers.length > 0 && writers.every((action) => action.abstract))
      return { system, words: `${system.implementation ?? system.name} cannot set "${field}" of ${system.name}` };
  }
  return undefined;
}

function problemOf(
  { system, words }: Lack,
  goals: readonly Goal[],
  platform: Platform,
  labelOf: (goal: Goal) => string,
): Problem {
  const [first, ...others] = new Set(goals.map(labelOf));
  const implementations = system.implementations.map(({ name }) => name);
  return {
    kind: 'no_implementation',
    message: `${first} is not supported on ${platform.name}: ${words} there.`,
    sources: goals.slice(0, MOST_SOURCES).map(({ source }) => source),
    details: [
      ...(others.length > 0
        ? [`The same goes for: ${others.slice(0, 8).join(', ')}${others.length > 8 ? ', and more' : ''}.`]
        : []),
      ...(system.onlyOn ? [`Its own scripts are for hosts where ${system.onlyOn.text}.`] : []),
      ...(implementations.length > 0
        ? [`The implementations of ${system.name} are: ${implementations.join(', ')}.`]
        : []),
    ],
    hint: `Leave it out there with "when", or add a system with \`implements: ${system.name}\`.`,
    goals: [...new Set(goals.map(formatAddress))],
  };
}
