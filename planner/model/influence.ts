import type { Probe } from './probe.ts';
import type { Slot } from './world.ts';

/** The slots that can change the query's answer, of those that may change at all. */
export function influencesOf(probe: Probe, mayChange: (slot: Slot) => boolean): Slot[] {
  return probe.footprint().filter(mayChange);
}
