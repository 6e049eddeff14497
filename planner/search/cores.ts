import { entry } from '../../core/collections.ts';
import type { Move, Rule } from '../goals/agenda.ts';
import type { Target } from '../goals/targets.ts';
import type { Probe } from '../model/probe.ts';
import { writesOf } from '../model/state.ts';
import { holds, OBSERVED, type Slot } from '../model/world.ts';
import type { Closure } from './closure.ts';

/** Targets, steps and invariants that interfere with each other and with nothing else. */
export interface Core {
  readonly slots: Slot[];
  readonly moves: Move[];
  readonly targets: Target[];
  readonly rules: Rule[];
}

/** Only a slot that some step changes ties things together. The smallest core comes first. */
export function coresOf(closure: Closure, moves: Iterable<Move>, targets: Iterable<Target>): Core[] {
  const parents = new Map<Slot, Slot>();
  const effectsOf = (move: Move): Move['effects'] => [...move.effects, ...move.moments.flat()];
  for (const move of moves) for (const { slot } of writesOf(effectsOf(move), OBSERVED)) parents.set(slot, slot);

  const rootOf = (slot: Slot): Slot => {
    let root = slot;
    for (let parent = parents.get(root); parent && parent !== root; parent = parents.get(root)) {
      const above = parents.get(parent) ?? parent;
      parents.set(root, above);
      root = above;
    }
    return root;
  };
  const placements: [Slot, (core: Core) => unknown][] = [];
  const tie = (slots: readonly Slot[], place: (core: Core) => unknown): void => {
    const [first, ...others] = slots.filter((slot) => parents.has(slot));
    if (!first) return;
    for (const slot of others) parents.set(rootOf(slot), rootOf(first));
    placements.push([first, place]);
  };
  const influences = (probe: Probe): readonly Slot[] => closure.influences.get(probe) ?? [];
  for (const move of moves) {
    if (!move.effects.some(({ slot }) => parents.has(slot))) continue;
    const touched = [...effectsOf(move), ...move.needs].map(({ slot }) => slot);
    tie([...touched, ...move.tests.flatMap(({ probe }) => influences(probe))], (core) => core.moves.push(move));
  }
  for (const target of targets) {
    const slots = target.facts.map(({ slot }) => slot);
    tie(slots, (core) => core.targets.push(target));
  }
  for (const rule of closure.agenda.rules) tie(influences(rule.probe), (core) => core.rules.push(rule));

  const cores = new Map<Slot, Core>();
  const coreOf = (slot: Slot): Core =>
    entry(cores, rootOf(slot), () => ({ slots: [], moves: [], targets: [], rules: [] }));
  for (const [slot, place] of placements) place(coreOf(slot));
  for (const slot of parents.keys()) coreOf(slot).slots.push(slot);
  return [...cores.values()]
    .filter((core) => core.targets.some(isUnmet))
    .sort((a, b) => a.moves.length - b.moves.length);
}

export function isUnmet(target: Target): boolean {
  return !target.facts.every((fact) => holds(fact, OBSERVED));
}
