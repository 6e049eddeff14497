// Times Ordain beside its floor and its peers on the lab's hosts. It needs root on Debian, and a build.
import { existsSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { chartOf } from './compare/chart.mjs';
import { LAB_SCRIPT, ROOT, run } from './compare/lab.mjs';
import { ORDAIN } from './compare/ordain.mjs';
import { firstRun, largeFleet, noChange, oneChange, smallFleet } from './compare/rows.mjs';
import { manyFiles, slowLink, version } from './compare/scale.mjs';
import { printRow } from './compare/turns.mjs';
import { ansible, mitogen } from './peers/ansible.mjs';
import { bundlewrap } from './peers/bundlewrap.mjs';
import { cfengine } from './peers/cfengine.mjs';
import { puppet } from './peers/puppet.mjs';

const PEERS = { mitogen, ansible, bundlewrap, puppet, cfengine };

/** With the rounds that each takes unless it is told otherwise. */
const ROWS = {
  version: { measure: version, rounds: 41 },
  'no-change': { measure: noChange, rounds: 21, peerRounds: 3 },
  'first-run': { measure: firstRun, rounds: 5, peerRounds: 2 },
  'one-change': { measure: oneChange, rounds: 15, peerRounds: 2 },
  'slow-link': { measure: slowLink, rounds: 9 },
  '25-hosts': { measure: smallFleet, rounds: 5, peerRounds: 1 },
  '150-hosts': { measure: largeFleet, rounds: 3 },
  files: { measure: manyFiles, rounds: 1 },
};

const namesIn = (known) => (list) => {
  const names = list === 'none' ? [] : list.split(',');
  if (names.every((name) => Object.hasOwn(known, name))) return names;
  throw new InvalidArgumentError(`Choose among ${Object.keys(known).join(', ')}.`);
};

function count(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, at least 1.');
}

const flags = new Command('node bench/compare.mjs')
  .description('Exits 1 if a row fails, and 2 if a target is missed.')
  .option('--rows <names>', 'with commas between them', namesIn(ROWS), Object.keys(ROWS))
  .option('--peers <names>', 'likewise, or "none"', namesIn(PEERS), Object.keys(PEERS))
  .option('--rounds <n>', 'of Ordain and the floor', count)
  .option('--peer-rounds <n>', 'of each peer', count)
  .option('--chart <file>', 'write a chart as SVG')
  .parse()
  .opts();

// Ctrl-C ends the child that is running, which fails its row; this process stays to take the lab down.
let isInterrupted = false;
process.on('SIGINT', () => {
  isInterrupted = true;
});
await measureRows().catch(fail);

function fail(error) {
  console.error(error.message);
  process.exitCode = 1;
}

async function measureRows() {
  if (!existsSync(ORDAIN)) throw new Error(`There is no ${ORDAIN}: run "npm run build".`);
  await run([LAB_SCRIPT, 'check']);
  const peers = flags.rows.some((name) => ROWS[name].peerRounds) ? flags.peers.map((name) => PEERS[name]) : [];
  console.log('Setting up the lab and the peers, which takes a few minutes the first time.');
  const layers = peers.length > 0 ? [(await run([join(ROOT, 'bench/peers/install.sh')])).output.trim()] : [];
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
  const rows = [];
  for (const name of flags.rows) {
    if (isInterrupted) break;
    const { measure, ...usual } = ROWS[name];
    const [rounds, peerRounds] = [flags.rounds ?? usual.rounds, flags.peerRounds ?? usual.peerRounds];
    const row = await measure({ rounds, peerRounds, peers, layers }).catch(fail);
    if (!row) continue;
    rows.push(row);
    printRow(row);
    if (flags.chart) writeFileSync(flags.chart, chartOf(rows));
    if (row.figures.some(({ met }) => met === false)) process.exitCode ??= 2;
  }
}
