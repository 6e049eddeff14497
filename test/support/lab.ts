import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { type Files, PROJECT_ROOT, type Run, type RunOptions, Scratch } from './cli.ts';
import { difference, type Fingerprint, takeFingerprint } from './fingerprint.ts';

const SCRIPT = join(PROJECT_ROOT, 'test/lab/lab.sh');
const CACHE = process.env.ORDAIN_LAB_CACHE ?? '/var/cache/ordain-lab';

/** Of the user `careful`. `deploy` needs none for sudo, and `plain` may not use sudo. */
export const SUDO_PASSWORD = 'lab-sudo-password';

const check = spawnSync(SCRIPT, ['check'], { encoding: 'utf8' });
/** Why the lab cannot run here, if it cannot. */
export const labObstacle = check.status === 0 ? undefined : check.stderr?.trim() || 'it needs Linux';

export interface LabOptions {
  readonly hosts?: number;
  /** Hosts that run only sshd start faster, and have no service manager. `busybox` has only that and dropbear. */
  readonly init?: 'systemd' | 'sshd' | 'busybox';
  /** The size of each host's disk, such as `64m`, so that a test can fill it. */
  readonly disk?: string;
  /** Installed on every host from the start, from the offline repository. Each set is a layer, built once. */
  readonly packages?: readonly string[];
}

/** Real Debian hosts h1..hN, and a scratch folder whose `hosts.ini` names them. */
export class Lab {
  readonly name = `ordain-${randomBytes(4).toString('hex')}`;
  readonly hosts: readonly string[];
  readonly sshConfig = join(CACHE, 'run', this.name, 'ssh_config');
  /** Runs the rest of a command line on the hosts' network. */
  readonly prefix = ['nsenter', `--net=/run/netns/${this.name}`];
  private running?: { readonly folder: Scratch; readonly keeper: ChildProcess };

  constructor(private readonly options: LabOptions = {}) {
    this.hosts = Array.from({ length: options.hosts ?? 1 }, (_, index) => `h${index + 1}`);
  }

  get folder(): Scratch {
    if (!this.running) throw new Error('The lab is not running.');
    return this.running.folder;
  }

  /** For `ansible_ssh_common_args`. The default key exchange would cost most of a short run's time. */
  get sshArguments(): string {
    return `-F ${this.sshConfig} -o KexAlgorithms=curve25519-sha256`;
  }

  async start(): Promise<this> {
    // The keeper takes the lab down when its stdin closes, so even if this process is killed.
    const keeper = spawn('sh', ['-c', 'read -r _; exec "$0" down', SCRIPT], {
      env: this.environment(),
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const inventory = `[lab]\n${this.hosts.join('\n')}\n[all:vars]\nansible_ssh_common_args='${this.sshArguments}'\n`;
    this.running = { keeper, folder: new Scratch().write({ 'hosts.ini': inventory }) };
    await this.control('up', String(this.hosts.length), this.options.init ?? 'systemd');
    return this;
  }

  async stop(): Promise<void> {
    if (!this.running) return;
    const { keeper, folder } = this.running;
    this.running = undefined;
    keeper.stdin?.end();
    await once(keeper, 'exit');
    folder.remove();
  }

  /** Runs shell as root, without SSH, so also while the link is cut. Gives its output, trimmed; throws if it fails. */
  sh(host: string, script: string, ...args: string[]): string {
    const { code, stdout, text } = this.trySh(host, script, ...args);
    if (code !== 0) throw new Error(`On ${host}, this exited with ${code}: ${script}\n${text}`);
    return stdout.trim();
  }

  trySh(host: string, script: string, ...args: string[]): Run {
    const command = ['enter', host, 'sh', '-ec', script, 'sh', ...args];
    const settings = { env: this.environment(), encoding: 'utf8', maxBuffer: 1 << 28 } as const;
    const { status, stdout, stderr } = spawnSync(SCRIPT, command, settings);
    return { code: status, stdout, stderr, text: stdout + stderr };
  }

  /** Waits until the shell succeeds. */
  async until(host: string, script: string): Promise<void> {
    const deadline = Date.now() + 90_000;
    while (this.trySh(host, script).code !== 0) {
      if (Date.now() > deadline) throw new Error(`On ${host}, this never succeeded: ${script}`);
      await new Promise((resolve) => setTimeout(resolve, 250));
    }
  }

  /** Puts files in the folder in which `ordain` runs. */
  write(files: Files): this {
    this.folder.write(files);
    return this;
  }

  /** Runs the built command on the hosts' network. Unless `args` name an inventory, it is `hosts.ini`. */
  ordain(args: readonly string[], options: RunOptions = {}): Run {
    return this.folder.run(withInventory(args), { ...options, prefix: this.prefix });
  }

  /** The same, as a process that a test can signal; `finished` collects its result. */
  spawnOrdain(args: readonly string[], options: Omit<RunOptions, 'input'> = {}): ChildProcess {
    return this.folder.start(withInventory(args), { ...options, prefix: this.prefix });
  }

  /** Puts a fresh host in its place. */
  replace(host: string): Promise<void> {
    return this.control('replace', host);
  }

  /** Kills every process of the host at once. Its disk stays. */
  crash(host: string): Promise<void> {
    return this.control('crash', host);
  }

  boot(host: string): Promise<void> {
    return this.control('boot', host);
  }

  /** Packets vanish, and neither side is told. */
  cutLink(host: string): Promise<void> {
    return this.control('link', host, 'down');
  }

  restoreLink(host: string): Promise<void> {
    return this.control('link', host, 'up');
  }

  /** The whole host, as seen without Ordain. */
  fingerprint(host: string): Fingerprint {
    const read = (name: string): string => readFileSync(join(CACHE, 'run', this.name, name), 'utf8').trim();
    return takeFingerprint({
      sh: (script, ...args) => this.sh(host, script, ...args),
      root: `/proc/${read(`${host}/pid`)}/root`,
      layers: read('layers').split(':'),
      isDebian: this.options.init !== 'busybox',
    });
  }

  /** How the host differs now from an earlier fingerprint, a line for each thing. */
  changesSince(host: string, before: Fingerprint): string[] {
    return difference(before, this.fingerprint(host));
  }

  private environment(): NodeJS.ProcessEnv {
    const { disk, packages } = this.options;
    return { ...process.env, ORDAIN_LAB: this.name, ORDAIN_LAB_DISK: disk, ORDAIN_LAB_PACKAGES: packages?.join(' ') };
  }

  private async control(...args: string[]): Promise<void> {
    const { code, text } = await finished(spawn(SCRIPT, args, { env: this.environment() }));
    if (code !== 0) throw new Error(`lab.sh ${args.join(' ')} failed:\n${text}`);
  }
}

/** A suite with a lab of its own. Where the lab cannot run, the suite is skipped and its title says why. */
export function describeLab(title: string, options: LabOptions, body: (lab: Lab) => void): void {
  describe.skipIf(labObstacle)(labObstacle ? `${title} (no lab: ${labObstacle})` : title, () => {
    const lab = new Lab(options);
    // The first suite on a machine builds the tree.
    beforeAll(async () => void (await lab.start()), 1_200_000);
    afterAll(() => lab.stop());
    body(lab);
  });
}

export async function finished(child: ChildProcess): Promise<Run> {
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      output[stream] += text;
    });
  }
  const [code] = await once(child, 'close');
  return { code, ...output, text: output.stdout + output.stderr };
}

function withInventory(args: readonly string[]): readonly string[] {
  return args.includes('-i') || args.includes('--inventory') ? args : [...args, '-i', 'hosts.ini'];
}
