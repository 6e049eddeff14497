// Timing contestants in turn, and holding the figures against the targets.
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/**
 * The contestants take turns, so that other load on the machine falls on all alike. `turn` runs one once.
 * Gives each one's results, and their median time.
 */
export async function takeTurns(contestants, { rounds, peerRounds, peers }, turn) {
  const roundsOf = (contestant) => (contestant.isSlow ? 1 : peers.includes(contestant) ? peerRounds : rounds);
  const results = new Map(contestants.map((contestant) => [contestant, []]));
  for (let round = 0; round < Math.max(...contestants.map(roundsOf)); round++) {
    for (const contestant of contestants.filter((each) => round < roundsOf(each))) {
      results.get(contestant).push(await turn(contestant));
    }
  }
  return new Map([...results].map(([contestant, all]) => [contestant, seriesOf(contestant.name, all)]));
}

export function seriesOf(name, results) {
  const times = results.map(({ seconds }) => seconds);
  return { name, results, seconds: median(times), least: Math.min(...times), most: Math.max(...times) };
}

/** Runs a contestant, which must change its hosts or leave them alone as expected, if it can tell. */
export async function expecting(changes, contestant, scene) {
  const result = await contestant.run(scene);
  if (result.changed === undefined || result.changed === changes) return result;
  throw new Error(`${contestant.name} ${changes ? 'changed nothing' : 'found something to change'}:\n${result.output}`);
}

export const atMost = (limit, value, what) => ({ what, value, target: `at most ${limit}`, met: value <= limit });
export const atLeast = (limit, value, what) => ({ what, value, target: `at least ${limit}`, met: value >= limit });

export function printRow({ title, series, figures }) {
  const time = (seconds) => seconds.toFixed(seconds < 10 ? 3 : 1);
  console.log(`\n${title}`);
  for (const { name, results, seconds, least, most } of series) {
    const spread = `${time(least)} to ${time(most)} in ${results.length}`;
    console.log(`  ${name.padEnd(34)}${time(seconds).padStart(8)} s   (${spread})`);
  }
  for (const { what, value, target, met } of figures) {
    const verdict = target === undefined ? '' : `   ${met ? 'meets' : 'MISSES'} ${target}`;
    console.log(`  ${value.toFixed(value < 100 ? 2 : 0).padStart(8)} ${what}${verdict}`);
  }
}
