// How a host's ledger scales: a run with nothing to change, for 1,000 claims and for 10,000, on this machine in a
// temporary folder. Usage: node bench/ledger.mjs
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const ORDAIN = resolve(import.meta.dirname, '..', process.env.ORDAIN_DIST ?? 'dist', 'ordain.js');
const ROUNDS = 3;

function measure(claims) {
  const dir = mkdtempSync(join(tmpdir(), 'ordain-bench-'));
  const ordain = (...args) => {
    const started = performance.now();
    const env = { ...process.env, ORDAIN_STATE_DIR: join(dir, 'state') };
    const run = spawnSync(process.execPath, [ORDAIN, ...args, '--json'], { cwd: dir, env, maxBuffer: 1 << 30 });
    if (run.status !== 0) throw new Error(`ordain ${args.join(' ')} exited with ${run.status}: ${run.stdout}`);
    return (performance.now() - started) / 1000;
  };
  const median = (...args) => Array.from({ length: ROUNDS }, () => ordain(...args)).sort((a, b) => a - b)[ROUNDS >> 1];
  try {
    // The files are there already, so that what is timed is the ledger, and not the writing of files.
    mkdirSync(join(dir, 'files'));
    const paths = Array.from({ length: claims }, (_, index) => join(dir, 'files', `${index}`));
    for (const path of paths) writeFileSync(path, path);
    const file = Object.fromEntries(paths.map((path) => [path, { content: path }]));
    writeFileSync(join(dir, 'role.yaml'), JSON.stringify({ name: 'many', state: { file } }, null, 1));
    return {
      'claiming (s)': ordain('apply', 'role.yaml', '--yes'),
      'nothing to change (s)': median('apply', 'role.yaml', '--yes'),
      'status (s)': median('status'),
      'ledger (MB)': statSync(join(dir, 'state', 'ledger')).size / 1e6,
      'revoking (s)': ordain('revoke', 'many', '--yes'),
    };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

const [small, large] = [measure(1000), measure(10_000)];
const round = (number) => Number(number.toFixed(2));
const rows = Object.keys(small).map((name) => [
  name,
  { '1,000': round(small[name]), '10,000': round(large[name]), ratio: round(large[name] / small[name]) },
]);
console.table(Object.fromEntries(rows));
