#!/usr/bin/env node
// How planning grows with the number of goals. Each case runs in a fresh process, and the best of its runs
// counts. The largest is long enough to even out noise, and runs once.
// Usage: node bench/planner.mjs [RUNS]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const runs = Number(process.argv[2] ?? 3);
const root = fileURLToPath(new URL('..', import.meta.url));
const cache = join(root, 'node_modules/.cache');
mkdirSync(cache, { recursive: true });
const folder = mkdtempSync(join(cache, 'planner-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

const outfile = join(folder, 'case.mjs');
await build({
  entryPoints: [join(root, 'bench/planner-case.ts')],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  loader: { '.sh': 'text' },
});

function measure(shape, size, expected) {
  const results = Array.from({ length: size > 10_000 ? 1 : runs }, () =>
    JSON.parse(execFileSync(process.execPath, ['--expose-gc', outfile, shape, size], { encoding: 'utf8' })),
  );
  const best = results.sort((a, b) => a.cpu - b.cpu)[0];
  if (best.status !== expected) throw new Error(`${shape} ${size} is ${best.status}, not ${expected}`);
  const figures = `${best.cpu.toFixed(2)} s CPU, ${best.wall.toFixed(2)} s wall, ${best.megabytes.toFixed(0)} MB`;
  console.log(
    `${shape.padEnd(10)} ${String(size).padStart(6)} goals ${String(best.steps).padStart(6)} steps  ${figures}`,
  );
  return best;
}

function hold(what, ratio, limit) {
  console.log(`${what}: ${ratio.toFixed(1)} times (at most ${limit})`);
  if (ratio > limit) process.exitCode = 1;
}

const [small, medium, large] = [1000, 10_000, 100_000].map((size) => measure('host', size, 'planned'));
measure('chain', 10_000, 'planned');
const impossible = measure('impossible', 10_000, 'impossible');

for (const [figure, name] of [
  ['cpu', 'CPU time'],
  ['wall', 'wall time'],
  ['megabytes', 'memory'],
]) {
  hold(`${name}, 1,000 to 10,000`, medium[figure] / small[figure], 12);
  hold(`${name}, 10,000 to 100,000`, large[figure] / medium[figure], 12);
  if (figure !== 'megabytes') hold(`${name}, explaining against planning`, impossible[figure] / medium[figure], 2);
}
console.log(`10,000 goals take ${medium.wall.toFixed(2)} s (the aim is 1 s)`);
