import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Lab, labObstacle } from '../support/lab.ts';
import { FAULTS, Range, SCENARIOS, type Trial } from './trial.ts';

const TRIALS = Number(process.env.ORDAIN_TRIALS ?? 20);
const SEED = Number(process.env.ORDAIN_SEED ?? 1);
/** To repeat some trials: a pattern for "FAULT POINT". */
const ONLY = process.env.ORDAIN_ONLY;
/** Most of a trial is waiting, so the long run uses more hosts than there are cores. */
const HOSTS_EACH = TRIALS > 100 && !ONLY ? 2 : 1;

/** Every fault at every point, shuffled, and the faults taken in turn so that a short sample has them all. */
function trialsFor(range: Range, count: number): Trial[] {
  const { passing, failing } = range.points;
  const points = [
    ...passing.map((point) => ({ point, failing: false })),
    ...failing.filter((point) => !passing.includes(point)).map((point) => ({ point, failing: true })),
  ].filter(({ point }) => !point.includes('save-') && !/^after (run|undo|arm)/.test(point));
  const orders = fc.sample(fc.shuffledSubarray(points, { minLength: points.length }), {
    seed: SEED,
    numRuns: FAULTS.length,
  });
  const delays = fc.sample(fc.noBias(fc.integer({ min: 1, max: 400 })), { seed: SEED, numRuns: count });
  return delays.map((delay, index) => {
    const turn = Math.floor(index / FAULTS.length);
    const exact = TRIALS > 100 ? turn < points.length : turn % 2 === 0;
    return {
      fault: FAULTS[index % FAULTS.length],
      ...orders[index % FAULTS.length][turn % points.length],
      delay: exact ? 0 : delay,
    };
  });
}

describe.skipIf(labObstacle)('the fault matrix', () => {
  test('after any fault and a recovery, a host is wholly old or wholly new', {
    timeout: 600_000 + TRIALS * 30_000,
  }, async () => {
    const tally = new Map(FAULTS.map((fault) => [fault, { old: 0, new: 0, neither: 0 }]));
    const failures: string[] = [];
    let done = 0;
    const work = async (scenario: (typeof SCENARIOS)[number], share: number) => {
      const lab = await new Lab({ disk: '48m' }).start();
      onTestFinished(() => lab.stop());
      const range = new Range(lab, scenario);
      await range.survey();
      const trials = trialsFor(range, Math.ceil(TRIALS / SCENARIOS.length)).filter(({ fault, point }) =>
        new RegExp(ONLY ?? '').test(`${fault} ${point}`),
      );
      if (share === 0) console.log(`${scenario}: ${new Set(trials.map(({ point }) => point)).size} points`);
      for (const trial of trials.filter((_, index) => index % HOSTS_EACH === share)) {
        const state = await range.attempt(trial).catch((error) => {
          failures.push(`${scenario} ${JSON.stringify(trial)}: ${error.message} ${JSON.stringify(error.actual)}`);
          console.log(failures.at(-1));
          return 'neither' as const;
        });
        tally.get(trial.fault)[state]++;
        if (++done % 50 === 0) console.log(`${done} trials`);
      }
    };
    await Promise.all(
      SCENARIOS.flatMap((scenario) => Array.from({ length: HOSTS_EACH }, (_, share) => work(scenario, share))),
    );
    console.table(Object.fromEntries(tally));
    expect(failures).toEqual([]);
    expect([...tally.values()].reduce((sum, row) => sum + row.old + row.new, 0)).toBeGreaterThanOrEqual(
      ONLY ? 1 : TRIALS,
    );
  });
});
