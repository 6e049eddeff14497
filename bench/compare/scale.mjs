// The rows in which Ordain is held against itself: many files, a slow link, and its start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, writeFiles } from './lab.mjs';
import { ORDAIN, ordain, runOrdain } from './ordain.mjs';
import { converge, withScene } from './rows.mjs';
import { atMost, expecting, median, seriesOf, takeTurns } from './turns.mjs';
import { keyed, range } from './web-100.mjs';

const ALONE = { peers: [], layers: [] };
const DELAY_MS = 50;

const PHASES = {
  'first run': { command: 'apply files.yaml --yes', changes: true },
  'no change': { command: 'apply files.yaml --yes', changes: false },
  revoke: { command: 'revoke files --yes', changes: true },
};

/** By phase, on a fresh host. */
async function lifeOfFiles(count, scene) {
  const paths = range(count, (i) => `/srv/many/folder${Math.floor(i / 100)}/file${i}`);
  const file = keyed(paths, '', (path) => ({ content: `${path}\n`, mode: '0644' }));
  writeFiles(scene.lab.folder, { 'files.yaml': JSON.stringify({ name: 'files', state: { file } }, null, 2) });
  await scene.lab.command('replace', 'h1');
  const results = {};
  for (const [phase, { command, changes }] of Object.entries(PHASES)) {
    await run(['sync']);
    results[phase] = await expecting(changes, {
      name: phase,
      run: () => runOrdain({ ...scene, usage: true }, command),
    });
  }
  return results;
}

export function manyFiles({ rounds }) {
  return withScene(1, ALONE, async (scene) => {
    const [few, many] = [[], []];
    for (let round = 0; round < rounds; round++) {
      few.push(await lifeOfFiles(1000, scene));
      many.push(await lifeOfFiles(10_000, scene));
    }
    const resultsOf = (lives, phase) => lives.map((life) => life[phase]);
    const middle = (lives, phase, figure) => median(resultsOf(lives, phase).map((result) => result[figure]));
    const growth = (phase, figure) => middle(many, phase, figure) / middle(few, phase, figure);
    return {
      title: '10,000 files on one host, against 1,000',
      series: Object.keys(PHASES).flatMap((phase) => [
        seriesOf(`1,000 files, ${phase}`, resultsOf(few, phase)),
        seriesOf(`10,000 files, ${phase}`, resultsOf(many, phase)),
      ]),
      figures: Object.keys(PHASES).flatMap((phase) => [
        atMost(12, growth(phase, 'seconds'), `times the time, ${phase}`),
        atMost(
          12,
          growth(phase, 'megabytes'),
          `times the memory, ${phase} (${middle(many, phase, 'megabytes').toFixed(0)} MB)`,
        ),
      ]),
    };
  });
}

/** Logs in, and ends as soon as the host's shell has started. */
const bareLogin = {
  name: 'ssh h1 true',
  run: ({ lab, sshOptions }) => lab.onController(`exec ssh -F ${lab.sshConfig} ${sshOptions} h1 true`),
};

/** Times are from the moment at which ssh has authenticated, with and without a delay on every packet. */
export function slowLink(settings) {
  return withScene(1, ALONE, async (plain) => {
    const { lab } = plain;
    writeFiles(lab.folder, { 'note.sh': 'date +%s%3N >authenticated\n' });
    const scene = { ...plain, sshOptions: `-o PermitLocalCommand=yes -o 'LocalCommand=sh note.sh'` };
    const timeBoth = () =>
      takeTurns([bareLogin, ordain], settings, async (contestant) => {
        await expecting(false, contestant, scene);
        return { seconds: (Date.now() - Number(readFileSync(join(lab.folder, 'authenticated'), 'utf8'))) / 1000 };
      });
    await converge(scene);
    const near = await timeBoth();
    await run([join(ROOT, 'bench/compare/delay.sh'), 'h1', String(DELAY_MS)], { env: lab.env });
    const far = await timeBoth();
    const roundTrips = (of) => ((far.get(of).seconds - near.get(of).seconds) * 1000) / (2 * DELAY_MS);
    return {
      title: 'web-100 over a slow link, nothing to change, from authentication on',
      series: [
        ...near.values(),
        ...[...far.values()].map((each) => ({ ...each, name: `${each.name}, ${DELAY_MS} ms each way` })),
      ],
      figures: [
        atMost(5, roundTrips(ordain) - roundTrips(bareLogin), 'round trips more than a bare login'),
        { what: "round trips from authentication, with those that start the host's shell", value: roundTrips(ordain) },
      ],
    };
  });
}

export async function version(settings) {
  const node = { name: 'node -e 0', argv: [process.execPath, '-e', '0'] };
  const ours = { name: 'ordain --version', argv: [process.execPath, ORDAIN, '--version'] };
  const series = await takeTurns([node, ours], settings, ({ argv }) => run(argv));
  return {
    title: 'Start-up',
    series: [...series.values()],
    figures: [atMost(1.5, series.get(ours).seconds / series.get(node).seconds, 'times node -e 0')],
  };
}
