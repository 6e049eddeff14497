import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { PROJECT_ROOT, Scratch } from '../support/cli.ts';
import { labObstacle } from '../support/lab.ts';
import { SHOP_IS_ENABLED, WEB_ROLE } from './role.ts';

const DOCKER = process.env.ORDAIN_DOCKER;
const obstacle = labObstacle ?? (spawnSync('podman', ['--version']).status === 0 ? undefined : 'it needs podman');

/** The first process of namespaces with no network. Podman's state, its containers and its socket all end with it. */
const KEEPER = `mount -t tmpfs shm /dev/shm; mount -t tmpfs run /run; mount -t tmpfs lib /var/lib
  # As on the lab's hosts, only cgroup2: crun does not run on a mixture.
  mount -t sysfs -o ro sysfs /sys; mount -t cgroup2 cgroup2 /sys/fs/cgroup
  for name in podman docker; do
    mkdir $name $name.upper $name.work
    mount -t overlay root -o "lowerdir=$1,upperdir=$name.upper,workdir=$name.work" $name
  done
  shift; podman "$@" system service --time=0 "unix://$PWD/api.sock" </dev/null & read -r _`;

describe.skipIf(obstacle)(`containers${obstacle ? ` (${obstacle})` : ''}`, () => {
  let folder: Scratch;
  let keeper: ChildProcess;
  let storage: string[];
  let prefix: string[];
  const podman = (...args: string[]): string =>
    execFileSync('nsenter', [...prefix.slice(1), 'podman', ...storage, ...args], { encoding: 'utf8' }).trim();

  beforeAll(async () => {
    folder = new Scratch().write({ 'role.yaml': WEB_ROLE });
    const layers = execFileSync(join(PROJECT_ROOT, 'test/lab/lab.sh'), ['build'], { encoding: 'utf8' }).trim();
    storage = [
      ...['root', 'runroot', 'tmpdir'].map((name) => `--${name}=${folder.path(name)}`),
      ...['--storage-driver=vfs', '--runtime=crun', '--cgroup-manager=cgroupfs', '--events-backend=none'],
    ];
    const apart = ['--mount', '--net', '--pid', '--fork', '--mount-proc'];
    keeper = spawn('unshare', [...apart, 'sh', '-ec', KEEPER, 'sh', layers, ...storage], {
      cwd: folder.dir,
      stdio: ['pipe', 'ignore', 'inherit'],
    });
    await vi.waitUntil(() => existsSync(folder.path('api.sock')), { timeout: 120_000, interval: 100 });
    const namespace = (flag: string, name: string): string => `--${flag}=/proc/${keeper.pid}/ns/${name}`;
    const namespaces = [namespace('mount', 'mnt'), namespace('net', 'net'), namespace('pid', 'pid_for_children')];
    prefix = ['nsenter', ...namespaces, `--wdns=${folder.dir}`];
  }, 1_200_000);

  afterAll(async () => {
    keeper.stdin?.end();
    if (keeper.exitCode === null) await once(keeper, 'exit');
    folder.remove();
  });

  function buildsAnImage(name: string, connection: string, variables: object): void {
    const limits = ['--ulimit=nofile=1024:1024', '--ulimit=nproc=1024:1024'];
    const settings = ['--network=none', '--cgroups=disabled', ...limits, `--name=${name}`];
    podman('run', '--detach', ...settings, '--rootfs', folder.path(name), 'tail', '-f', '/dev/null');
    const run = (...args: string[]): ReturnType<Scratch['run']> =>
      folder.run([...args, '-c', connection, '-i', `${name},`, '-e', JSON.stringify(variables)], { prefix });
    const first = run('apply', 'role.yaml', '--yes');
    expect(first.code, first.text).toBe(0);
    expect(first.stdout).toContain('service:shop is enabled, and not started.');
    const programs = podman('exec', name, 'sh', '-ec', `test -L /${SHOP_IS_ENABLED}; cat /proc/[0-9]*/cmdline || true`);
    expect(programs).not.toMatch(/sleep.(1000|infinity)/);
    expect(run('check', 'role.yaml').code).toBe(0);
    expect(run('query', '.host.self.user_id', '-u', 'plain').stdout).toContain('plain');
    const missing = folder.run(['status', '-c', connection, '-i', 'gone,', '-e', JSON.stringify(variables)], {
      prefix,
    });
    expect([missing.code, missing.text]).toEqual([6, expect.stringMatching(/no such container/i)]);
  }

  it('builds an image through podman exec', () => {
    buildsAnImage('podman', 'containers.podman.podman', { ansible_podman_extra_args: storage.join(' ') });
  });

  it.skipIf(!DOCKER)("builds an image through docker exec, against podman's service", () => {
    buildsAnImage('docker', 'docker', {
      ansible_docker_executable: DOCKER,
      ansible_docker_extra_args: `--config ${folder.path('client')} -H unix://${folder.path('api.sock')}`,
    });
  });
});
