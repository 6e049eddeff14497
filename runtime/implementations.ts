import { bindSystems } from '../core/compile/index.ts';
import type { Problem } from '../core/diagnostics.ts';
import type { Goal } from '../core/goal.ts';
import { equal, type Json } from '../core/json.ts';
import { type Address, type Fields, formatAddress } from '../core/state.ts';
import { type Choice, type Choices, factsAddress, type Systems } from '../core/system.ts';
import type { Host } from './intent.ts';
import type { Ledger } from './ledger/model.ts';

// What one implementation made, only that one can take back: a user in a directory is not the local user of the same
// name. So the ledger and the journal say which was used, and that outranks the inventory and the facts.

/** The systems of which something was made on a host, and through which implementations. */
export interface Made {
  readonly systems: readonly string[];
  /** A system that it leaves out was implemented as the facts say. */
  readonly implementations?: Choices | undefined;
}

export function madeIn({ entries, implementations }: Ledger): Made {
  return { systems: systemsOf(entries.values()), implementations };
}

export function systemsOf(resources: Iterable<Address>): string[] {
  return [...new Set(Array.from(resources, ({ system }) => system))];
}

/** The systems as they are on a host. A later one of `made` outranks an earlier one. */
export function bindHost(unbound: Systems, facts: Fields, chosen: Choices, made: readonly Made[]): Systems {
  const wanted = bindSystems(unbound, facts, chosen);
  const choices: Record<string, Choice> = { ...chosen };
  for (const [name, used] of new Map(made.flatMap((each) => [...usedFor(each, unbound, facts)]))) {
    const leader = unbound.get(name)?.implementations.find((each) => each.name === used.use)?.definition.follows;
    const named = [name, ...leadersOf(wanted, name)].flatMap((each) => chosen[each] ?? []);
    // Where the inventory names the same one, its settings are the newer: a password may have been changed.
    if (named.some(({ use, replaces }) => use === used.use || replaces === used.use)) continue;
    choices[name] = used;
    if (leader !== undefined) choices[leader] = used;
  }
  return bindSystems(unbound, facts, choices);
}

/** What to record beside resources of the systems with these names. */
export function implementationsOf(names: readonly string[], systems: Systems, earlier: Choices = {}): Choices {
  return Object.fromEntries(
    names.flatMap((name): [string, Choice][] => {
      const { implementation: use, settings = {} } = systems.get(name) ?? {};
      const choice = use === undefined ? earlier[name] : { use, settings };
      return choice ? [[name, choice]] : [];
    }),
  );
}

/** Whether the inventory has given new settings, or a successor, to an implementation whose work the ledger holds. */
export function isRechosen({ site, name, state, ledger }: Host): boolean {
  const now = implementationsOf(Object.keys(site.choices(name)), state.systems);
  const recorded = (system: string): Json => ({ ...ledger.implementations?.[system] }) as Json;
  return madeIn(ledger).systems.some((system) => now[system] && !equal({ ...now[system] }, recorded(system)));
}

/** Goals that are meant for another implementation than the one whose work the ledger holds. */
export function displacedGoals(goals: readonly Goal[], { site, name, state, ledger }: Host): Problem[] {
  const address = factsAddress(state.systems);
  const wanted = bindSystems(site.systems, (address && state.resource(address)) ?? {}, site.choices(name));
  return [...wanted.values()].flatMap(({ name: system, implementation }): Problem[] => {
    const used = state.systems.get(system)?.implementation ?? ledger.implementations?.[system]?.use;
    const own = used === undefined || used === implementation ? [] : goals.filter((goal) => goal.system === system);
    if (own.length === 0) return [];
    const family = [system, ...state.systems.keys()].filter(
      (other) => other === system || leadersOf(state.systems, other).includes(system),
    );
    const held = [...ledger.entries.values()].filter((entry) => family.includes(entry.system));
    const roles = [...new Set(held.flatMap(({ claims }) => claims.map(({ role }) => role)))];
    const takeOver: Json = { [system]: { use: implementation ?? used ?? '', replaces: used ?? '' } };
    return [
      {
        kind: 'other_implementation',
        message: `This host's ${system} resources were made through ${used}, and now ${implementation ?? 'no implementation'} is chosen.`,
        details: [`The ledger holds ${held.slice(0, 3).map(formatAddress).join(', ')}, for: ${roles.join(', ')}.`],
        hint:
          `Choose ${used} in ordain_implementations again, or revoke those roles first.` +
          (implementation ? ` If both manage the very same things, choose ${JSON.stringify(takeOver)}.` : ''),
        sources: own.slice(0, 1).map(({ source }) => source),
        goals: own.map(formatAddress),
      },
    ];
  });
}

/** Undoing a transaction would put claims of its implementation beside those that the ledger holds of another. */
export function displacedUndo({ implementations = {} }: Made, { ledger }: Host, id: string): Problem[] {
  return Object.entries(implementations).flatMap(([system, { use }]): Problem[] => {
    const held = ledger.implementations?.[system]?.use ?? use;
    if (held === use) return [];
    const message = `Transaction ${id} cannot be undone: it used ${use} for ${system}, and the host now holds what ${held} made.`;
    return [{ kind: 'later_change', message, hint: 'Undo the later transactions first.', sources: [] }];
  });
}

function usedFor({ systems, implementations = {} }: Made, unbound: Systems, facts: Fields): Map<string, Choice> {
  const byFacts = implementationsOf(systems, bindSystems(unbound, facts), implementations);
  return new Map(Object.entries(byFacts).map(([name, choice]) => [name, implementations[name] ?? choice]));
}

function leadersOf(systems: Systems, name: string): string[] {
  const { implementations = [], implementation } = systems.get(name) ?? {};
  return implementations.flatMap((each) => (each.name === implementation ? (each.definition.follows ?? []) : []));
}
