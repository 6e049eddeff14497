// Times `ordain apply` of web-100 with nothing to change, beside its floor, and counts round trips.
// Needs the lab (root on Debian) and a build:  node bench/web-100.mjs [--hosts N] [--rounds N]
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { floorScript, manyFilesRole, roleFiles } from './web-100-workload.mjs';

const SELF = fileURLToPath(import.meta.url);
const ROOT = dirname(dirname(SELF));
const DIST = resolve(ROOT, process.env.ORDAIN_DIST ?? 'dist');
const LARGEST_RATIO = 2;

/** The default exchange is slow on some OpenSSH versions, and a slow login flatters the ratio. */
const KEY_EXCHANGES = { default: [], curve25519: ['-o', 'KexAlgorithms=curve25519-sha256'] };

const { values: flags } = parseArgs({
  options: {
    hosts: { type: 'string', default: '1' },
    rounds: { type: 'string', default: '15' },
    // Set on the second start of this script, which is on the lab's network.
    folder: { type: 'string' },
  },
});
const hosts = Array.from({ length: Number(flags.hosts) }, (_, index) => `h${index + 1}`);

process.exitCode = flags.folder === undefined ? startLab() : await measure(flags.folder);

function startLab() {
  // NODE_EXTRA_CA_CERTS alone makes `node -e 0` several times slower, which would raise the floor.
  const plain = Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_'));
  const env = { ...Object.fromEntries(plain), ORDAIN_LAB: `web-100-${process.pid}` };
  const lab = (...args) => spawnSync(join(ROOT, 'test/lab/lab.sh'), args, { env, stdio: 'inherit' }).status ?? 1;
  if (lab('check') !== 0) return 1;
  const folder = mkdtempSync(join(tmpdir(), 'web-100-'));
  // Ctrl-C ends the child; this process stays to take the lab down.
  process.on('SIGINT', () => {});
  const status =
    lab('up', flags.hosts) || lab('ctl', process.execPath, SELF, ...process.argv.slice(2), '--folder', folder);
  lab('down');
  rmSync(folder, { recursive: true });
  return status;
}

async function measure(folder) {
  process.chdir(folder);
  writeFiles({ ...roleFiles, 'files-10.yaml': manyFilesRole(10), 'files-1000.yaml': manyFilesRole(1000) });
  console.log(
    `${hosts.length} host(s), ${flags.rounds} rounds; Node ${process.version}, ${cpus().length} x ${cpus()[0].model}; load ${loadavg()[0].toFixed(1)}`,
  );
  useSsh([]);
  console.log(`first run: ${(await seconds(() => apply('changed'))).toFixed(2)} s`);
  const ratios = {};
  for (const [name, options] of Object.entries(KEY_EXCHANGES)) {
    const ssh = useSsh(options);
    const [floor, ours] = await interleavedMedians([() => runFloor(ssh), () => apply('unchanged')]);
    ratios[name] = ours / floor;
    console.log(
      `no change, ${name} key exchange: ${ours.toFixed(3)} s, floor ${floor.toFixed(3)} s, ratio ${ratios[name].toFixed(2)}`,
    );
  }
  const [few, many] = [await roundTrips('files-10.yaml'), await roundTrips('files-1000.yaml')];
  console.log(`round trips to create 10 files: ${few.first}; 1,000 files: ${many.first}`);
  console.log(`round trips with no change, 10 files: ${few.second}; 1,000 files: ${many.second}`);
  return ratios.default <= LARGEST_RATIO && many.second <= few.second ? 0 : 1;
}

function writeFiles(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

function useSsh(options) {
  const cache = process.env.ORDAIN_LAB_CACHE ?? '/var/cache/ordain-lab';
  const ssh = ['-F', join(cache, 'run', process.env.ORDAIN_LAB, 'ssh_config'), ...options];
  writeFiles({ 'hosts.ini': `${hosts.join('\n')}\n[all:vars]\nansible_ssh_common_args='${ssh.join(' ')}'\n` });
  return ssh;
}

function run(file, args) {
  return promisify(execFile)(file, args, { maxBuffer: 1 << 28 });
}

async function apply(expected) {
  const args = ['apply', 'role.yaml', '-i', 'hosts.ini', '-l', 'all', '-f', flags.hosts, '--yes', '--json'];
  const { stdout } = await run(process.execPath, [join(DIST, 'ordain.js'), ...args]);
  for (const [name, { status }] of Object.entries(JSON.parse(stdout).hosts)) {
    if (status !== expected) throw new Error(`${name} is ${status}, not ${expected}.`);
  }
}

async function runFloor(ssh) {
  await run(process.execPath, ['-e', '0']);
  await Promise.all(hosts.map((host) => run('ssh', [...ssh, host, floorScript])));
}

async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The contestants take turns, so that other load on the machine falls on all alike. */
async function interleavedMedians(contestants) {
  const times = contestants.map(() => []);
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [index, work] of contestants.entries()) times[index].push(await seconds(work));
  }
  return times.map((all) => all.sort((a, b) => a - b)[Math.floor(all.length / 2)]);
}

async function roundTrips(roleFile) {
  const { openProject } = await import(pathToFileURL(join(DIST, 'index.js')).href);
  const countRequests = async (expected) => {
    let requests = 0;
    const onProgress = (event) => {
      if (event.type === 'trace' && event.direction === 'sent') requests++;
    };
    const project = await openProject({ roleFile, inventory: ['hosts.ini'], limit: 'h1' });
    const { status } = (await project.apply({ trace: true, onProgress })).hosts.h1;
    if (status !== expected) throw new Error(`${roleFile} ended ${status}, not ${expected}.`);
    return requests;
  };
  return { first: await countRequests('changed'), second: await countRequests('unchanged') };
}
