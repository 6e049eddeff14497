import { entry } from '../collections.ts';
import { actionId } from './check-action.ts';
import type { Draft } from './draft.ts';
import type { Place } from './place.ts';

interface Call {
  readonly callee: string;
  readonly place: Place;
}

/** Reports each circle of actions that are built from one another, at the step that closes it. */
export function checkStepCycles(drafts: readonly Draft[]): void {
  const calls = callsOf(drafts);
  const finished = new Set<string>();
  for (const start of calls.keys()) {
    // The actions being expanded, each with the calls that it has left. No recursion: a chain may be long.
    const open = new Map([[start, [...(calls.get(start) ?? [])]]]);
    const trail = finished.has(start) ? [] : [start];
    for (let caller = trail.at(-1); caller !== undefined; caller = trail.at(-1)) {
      const call = open.get(caller)?.shift();
      if (!call) {
        finished.add(caller);
        open.delete(caller);
        trail.pop();
      } else if (open.has(call.callee)) {
        const circle = [...trail.slice(trail.indexOf(call.callee)), call.callee].join(' → ');
        call.place.fault(
          'steps_cycle',
          `These actions are built from each other: ${circle}.`,
          'Give one of them a "run".',
        );
      } else if (!finished.has(call.callee)) {
        open.set(call.callee, [...(calls.get(call.callee) ?? [])]);
        trail.push(call.callee);
      }
    }
  }
}

function callsOf(drafts: readonly Draft[]): Map<string, Call[]> {
  const calls = new Map<string, Call[]>();
  for (const { definition, place } of drafts) {
    const system = definition.implements ?? definition.system;
    for (const [name, { steps = [] }] of Object.entries(definition.actions ?? {})) {
      for (const [index, step] of steps.entries()) {
        const call = { callee: actionId(step.action, system), place: place.at('actions', name, 'steps', index) };
        entry(calls, actionId(name, system), () => []).push(call);
      }
    }
  }
  return calls;
}
