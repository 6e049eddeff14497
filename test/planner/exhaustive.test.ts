import { expect, it } from 'vitest';
import type { Step } from '../../core/plan.ts';
import {
  bindingAfter,
  exhaust,
  FIELDS,
  KEYS,
  type Random,
  randomAction,
  randomQuery,
  seeded,
  systemOf,
  type Values,
} from './random.ts';
import { goal, invariant, lines, observeAndPlan, systemsOf, textOf } from './support.ts';

const SEEDS = Number(process.env.ORDAIN_TEST_SEEDS ?? 150);

async function taskOf(random: Random) {
  const actions = Array.from({ length: 2 + random(4) }, () => randomAction(random));
  const rules = Array.from({ length: random(3) }, () => randomQuery(random, false));
  const slots = KEYS.flatMap((key) => FIELDS.map((field) => key + field));
  const start: Values = Object.fromEntries(slots.map((slot) => [slot, random(3)]));
  const wanted: Values = Object.fromEntries(slots.filter(() => random(2) === 0).map((slot) => [slot, random(3)]));
  return {
    actions,
    rules,
    start,
    wanted,
    systems: await systemsOf(systemOf(actions)),
    host: Object.fromEntries(
      KEYS.map((key) => [`node:${key}`, { x: start[`${key}x`] ?? 0, y: start[`${key}y`] ?? 0 }]),
    ),
    goals: Object.entries(wanted).map(([slot, value]) => goal(`node:${slot[0]}`, { [slot.slice(1)]: value })),
    invariants: rules.map((rule, place) => invariant(`rule ${place}`, rule.text)),
  };
}

/** Some order that `after` allows. */
function shuffled(steps: readonly Step[], random: Random): Step[] {
  const done: Step[] = [];
  while (done.length < steps.length) {
    const ready = steps.filter(
      (step) => !done.includes(step) && step.after.every((id) => done.some((d) => d.id === id)),
    );
    done.push(...ready.splice(random(ready.length), 1));
  }
  return done;
}

it(`agrees with exhaustive search on ${SEEDS} random systems`, async () => {
  const tally = { planned: 0, shortest: 0, impossible: 0, conflicts: 0 };
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = seeded(seed);
    const { actions, rules, start, wanted, systems, host, goals, invariants } = await taskOf(random);
    const verdict = observeAndPlan(systems, host, goals, { invariants });
    const shortest = exhaust(actions, start, wanted, rules);
    expect(verdict.status, `seed ${seed}`).toBe(shortest === undefined ? 'impossible' : 'planned');
    const reversed = observeAndPlan(systems, host, goals.toReversed(), { invariants: invariants.toReversed() });

    if (verdict.status === 'planned' && reversed.status === 'planned') {
      const { steps } = verdict.plan;
      expect(lines(reversed.plan.steps), `seed ${seed}`).toEqual(lines(steps));
      for (const order of [steps, shuffled(steps, random)]) {
        let state: Values | undefined = start;
        for (const { action, args } of order) {
          const binding = bindingAfter(rules, [], state ?? {}) ?? [];
          state = actions[Number(action.name.slice(3))]?.apply(state ?? {}, {
            name: String(args.name),
            level: Number(args.level),
          });
          expect(state && bindingAfter(rules, binding, state), `seed ${seed}`).toBeDefined();
        }
        expect(state, `seed ${seed}`).toMatchObject(wanted);
      }
      for (const step of steps) expect(step.because, `seed ${seed}`).not.toEqual([]);
      tally.planned++;
      tally.shortest += Number(steps.length === shortest);
    }

    if ('problems' in verdict && 'problems' in reversed) {
      expect(reversed.problems, `seed ${seed}`).toEqual(verdict.problems);
      tally.impossible++;
      for (const problem of verdict.problems) {
        const named = rules.filter((_, place) => textOf(problem).includes(`"rule ${place}" to hold`));
        const members = [...(problem.goals ?? []), ...named];
        const hasPlan = (kept: typeof members): boolean => {
          const some = Object.entries(wanted).filter(([slot]) => kept.includes(`node:${slot[0]}`));
          return (
            exhaust(
              actions,
              start,
              Object.fromEntries(some),
              named.filter((rule) => kept.includes(rule)),
            ) !== undefined
          );
        };
        if (problem.kind !== 'conflict') {
          for (const member of members) expect(hasPlan([member]), `seed ${seed}`).toBe(false);
          continue;
        }
        tally.conflicts++;
        expect(hasPlan(members), `seed ${seed}`).toBe(false);
        for (const member of members) expect(hasPlan(members.filter((m) => m !== member)), `seed ${seed}`).toBe(true);
      }
    }
  }
  expect(Math.min(tally.planned, tally.impossible, 5 * tally.conflicts)).toBeGreaterThan(SEEDS / 10);
  expect(tally.shortest).toBe(tally.planned);
});
