// A lab of the benchmark's own, and the running of shell on its network and in its hosts.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const LAB_SCRIPT = join(ROOT, 'test/lab/lab.sh');

const CACHE = process.env.ORDAIN_LAB_CACHE ?? '/var/cache/ordain-lab';
// NODE_EXTRA_CA_CERTS alone makes `node -e 0` several times slower, which would raise the floor.
const PLAIN = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')));
const IN_HOST = ['env', '-i', 'HOME=/root', 'LANG=C.UTF-8', 'PATH=/usr/sbin:/usr/bin'];

let labCount = 0;

/** Runs a program to its end, and times it. An exit status that is not among `codes` is thrown. */
export function run([file, ...args], { cwd, env, codes = [0] } = {}) {
  return new Promise((resolve, reject) => {
    const start = performance.now();
    const child = spawn(file, args, { cwd, env: { ...PLAIN, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    const [out, err] = [[], []];
    child.stdout.on('data', (chunk) => out.push(chunk));
    child.stderr.on('data', (chunk) => err.push(chunk));
    child.on('error', reject).on('close', (code, signal) => {
      const seconds = (performance.now() - start) / 1000;
      const [output, errors] = [out, err].map((chunks) => Buffer.concat(chunks).toString());
      if (codes.includes(code)) resolve({ seconds, code, output, errors });
      else reject(new Error(`${[file, ...args].join(' ')} ended with ${code ?? signal}:\n${output}${errors}`));
    });
  });
}

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o600 });
  }
}

/** Starts `count` hosts with `layers` over the lab's tree, for as long as `work` lasts. */
export async function withLab(count, layers, work) {
  const lab = new Lab(`bench-${process.pid}-${++labCount}`, layers);
  try {
    await lab.command('up', String(count));
    return await work(lab);
  } finally {
    await lab.command('down');
    rmSync(lab.folder, { recursive: true });
  }
}

class Lab {
  /** The controller's files. */
  folder = mkdtempSync(join(tmpdir(), 'ordain-bench-'));

  constructor(name, layers) {
    this.name = name;
    this.env = { ORDAIN_LAB: name, ORDAIN_LAB_LAYERS: layers.join(':') };
    this.sshConfig = join(CACHE, 'run', name, 'ssh_config');
  }

  command(...args) {
    return run([LAB_SCRIPT, ...args], { env: this.env });
  }

  /** Runs shell on this machine, on the hosts' network. */
  onController(line, options) {
    return run(['nsenter', `--net=/run/netns/${this.name}`, 'sh', '-c', line], { cwd: this.folder, ...options });
  }

  /** Runs shell in a host, without SSH. */
  inHost(host, line, options) {
    return run(['nsenter', '--target', this.pidOf(host), '--all', ...IN_HOST, 'sh', '-c', line], options);
  }

  /** The host's files, as this machine reaches them. */
  rootOf(host) {
    return `/proc/${this.pidOf(host)}/root`;
  }

  /** All that has been written on a host, as a layer for others. */
  changesOf(host) {
    return join(dirname(this.sshConfig), host, 'upper');
  }

  pidOf(host) {
    return readFileSync(join(dirname(this.sshConfig), host, 'pid'), 'utf8').trim();
  }

  /** Lets one host log in to the others, as this machine does. */
  giveKeys(host) {
    const files = {};
    const config = readFileSync(this.sshConfig, 'utf8').replace(/(\w+File) (.*)/g, (_, keyword, path) => {
      files[keyword] = readFileSync(path);
      return `${keyword} /root/.ssh/${keyword}`;
    });
    writeFiles(join(this.rootOf(host), 'root/.ssh'), { ...files, config });
  }
}
