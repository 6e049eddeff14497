// Times `ordain inventory --list` beside ansible-inventory, and as the inventory grows.
// Needs a build, and ansible-core 2.20 in $ORDAIN_ANSIBLE_BIN:  node bench/inventory.mjs [--without-ansible]
import { deepStrictEqual } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const ORDAIN = resolve(fileURLToPath(new URL('..', import.meta.url)), process.env.ORDAIN_DIST ?? 'dist', 'ordain.js');
const ANSIBLE = join(process.env.ORDAIN_ANSIBLE_BIN ?? '', 'ansible-inventory');
const HOSTS = 10_000;
const LEAST_SPEEDUP = 5;
/** Four times the hosts and groups may take this many times as long. */
const MOST_GROWTH = 5;

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** A group for every 20 hosts. Each host is in a rack, under a zone, and in a service; every tenth has host_vars. */
function write(folder, hosts, format) {
  const [racks, zones, services] = [0.035, 0.005, 0.01].map((share) => Math.round(hosts * share));
  const groups = new Map([
    ...range(zones).map((i) => [
      `zone${i}`,
      { hosts: [], children: range(racks / zones).map((j) => `rack${j * zones + i}`) },
    ]),
    ...range(racks).map((i) => [`rack${i}`, { hosts: [], children: [] }]),
    ...range(services).map((i) => [`service${i}`, { hosts: [], children: [] }]),
  ]);
  for (const name of ['group_vars', 'host_vars']) mkdirSync(join(folder, name), { recursive: true });
  for (const i of range(hosts)) {
    const name = `h${i}.example.com`;
    groups
      .get(`rack${i % racks}`)
      .hosts.push([name, { ansible_host: `10.${i >> 16}.${(i >> 8) & 255}.${i & 255}`, slot: i }]);
    groups.get(`service${Math.floor(i / 7) % services}`).hosts.push([name, {}]);
    if (i % 10 === 0) writeFileSync(join(folder, 'host_vars', `${name}.yml`), `owner: team${i}\ndisks: [sda, sdb]\n`);
  }
  writeFileSync(
    join(folder, 'group_vars/all.yml'),
    range(10)
      .map((i) => `setting${i}: value ${i}\n`)
      .join(''),
  );
  const lines = [];
  for (const [name, { hosts: members, children }] of groups) {
    writeFileSync(
      join(folder, 'group_vars', `${name}.yml`),
      `${name.replace(/\d+/, '')}: {name: ${name}, ports: [80, 443]}\nowner: ${name}\n`,
    );
    if (format === 'ini') {
      const words = (variables) => Object.entries(variables).map((pair) => pair.join('='));
      lines.push(
        `[${name}]`,
        ...members.map(([host, variables]) => [host, ...words(variables)].join(' ')),
        `[${name}:children]`,
        ...children,
      );
    } else {
      const rows = (variables) => Object.entries(variables).map(([key, value]) => `      ${key}: ${value}`);
      lines.push(
        `${name}:`,
        '  hosts:',
        ...members.flatMap(([host, variables]) => [`    ${host}:`, ...rows(variables)]),
      );
      lines.push('  children:', ...children.map((child) => `    ${child}:`));
    }
  }
  writeFileSync(join(folder, `hosts.${format}`), `${lines.join('\n')}\n`);
  return ['-i', join(folder, `hosts.${format}`), '--list'];
}

/** The quickest of some runs, and what it printed. */
function time(cwd, rounds, program, ...args) {
  const runs = range(rounds).map(() => {
    const started = performance.now();
    const run = spawnSync(program, args, {
      cwd,
      encoding: 'utf8',
      maxBuffer: 2 ** 29,
      env: { ...process.env, LC_ALL: 'C.UTF-8' },
    });
    if (run.status !== 0) throw new Error(`${program} failed: ${run.error ?? run.stderr}`);
    return { seconds: (performance.now() - started) / 1000, output: run.stdout };
  });
  return runs.sort((a, b) => a.seconds - b.seconds)[0];
}

const root = mkdtempSync(join(tmpdir(), 'ordain-bench-'));
process.on('exit', () => rmSync(root, { recursive: true }));
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}; ${HOSTS} hosts in ${HOSTS / 20} groups`);
for (const format of ['ini', 'yml']) {
  const [args, largeArgs] = [1, 4].map((scale) => write(join(root, `${format}${scale}`), HOSTS * scale, format));
  const [ours, large] = [args, largeArgs].map((each) => time(root, 3, process.execPath, ORDAIN, 'inventory', ...each));
  const growth = large.seconds / ours.seconds;
  console.log(
    `${format}: ordain ${ours.seconds.toFixed(2)} s; 4 times the size takes ${growth.toFixed(1)} times as long`,
  );
  if (growth > MOST_GROWTH) process.exitCode = 1;
  if (process.argv.includes('--without-ansible')) continue;
  const theirs = time(root, 1, ANSIBLE, ...args);
  deepStrictEqual(JSON.parse(ours.output), JSON.parse(theirs.output));
  const speedup = theirs.seconds / ours.seconds;
  console.log(
    `${format}: ansible-inventory ${theirs.seconds.toFixed(2)} s for the same listing, ${speedup.toFixed(1)} times as long`,
  );
  if (speedup < LEAST_SPEEDUP) process.exitCode = 1;
}
