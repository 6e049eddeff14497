// The rows in which Ordain meets the floor and its peers on web-100.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mitogen } from '../peers/ansible.mjs';
import { floor, plainScript, trustingScript } from './floors.mjs';
import { run, withLab } from './lab.mjs';
import { ordain, runOrdain } from './ordain.mjs';
import { atLeast, atMost, expecting, median, seriesOf, takeTurns } from './turns.mjs';
import { JINJA, range } from './web-100.mjs';

const FORKS = 25;
const NAMES = 1000;
/** OpenSSH's default exchange is slow in some versions, and a slow login flatters the ratio. */
const QUICK_LOGIN = '-o KexAlgorithms=curve25519-sha256';

/** Calls `work` with `count` hosts. Where peers log in over SSH, one more host is their controller. */
export function withScene(count, { peers, layers }, work) {
  const peersController = peers.some(({ overSsh }) => overSsh) ? `h${count + 1}` : undefined;
  return withLab(peersController ? count + 1 : count, layers, (lab) => {
    if (peersController) lab.giveKeys(peersController);
    return work({ lab, hosts: range(count, (i) => `h${i + 1}`), peersController, forks: FORKS, sshOptions: '' });
  });
}

export async function converge(scene) {
  await ordain.prepare(scene, 0);
  await expecting(true, ordain, scene);
}

/** The hosts share the kernel's inotify instances. Each takes five, and would take two more for these units. */
const IDLE_WATCHERS = 'systemd-ask-password-console.path systemd-ask-password-wall.path';

function requireWatchers(count) {
  const needed = 6 * count;
  if (Number(readFileSync('/proc/sys/fs/inotify/max_user_instances', 'utf8')) >= needed) return;
  throw new Error(`For ${count} hosts, raise a limit first: sysctl fs.inotify.max_user_instances=${needed}`);
}

/** Hosts that start as copies of one that has web-100, which saves installing its packages on each. */
async function withFleet(count, settings, work) {
  requireWatchers(count);
  const image = mkdtempSync(join(tmpdir(), 'ordain-image-'));
  try {
    await withScene(1, { ...settings, peers: [] }, async (scene) => {
      await converge(scene);
      await scene.lab.inHost('h1', `systemctl mask ${IDLE_WATCHERS}`);
      await scene.lab.command('crash', 'h1');
      await run(['cp', '-aT', scene.lab.changesOf('h1'), image]);
    });
    return await withScene(count, { ...settings, layers: [image, ...settings.layers] }, async (scene) => {
      await converge({ ...scene, sshOptions: QUICK_LOGIN });
      return work(scene);
    });
  } finally {
    rmSync(image, { recursive: true });
  }
}

/** All of them must find nothing to change on hosts that Ordain has made. */
async function unchanged(contestants, scene, settings) {
  for (const contestant of contestants) await contestant.prepare(scene, 0);
  return takeTurns(contestants, settings, (contestant) => expecting(false, contestant, scene));
}

const overFloor = (series, base = floor) => series.get(ordain).seconds / series.get(base).seconds;

/** How many times faster Ordain is than each peer that ran. */
function leads(series, { peers }, least) {
  return peers
    .filter((peer) => series.has(peer))
    .map((peer) => atLeast(least(peer), 1 / overFloor(series, peer), `times faster than ${peer.name}`));
}

export function noChange(settings) {
  return withScene(1, settings, async (scene) => {
    await converge(scene);
    const series = await unchanged([floor, ordain, ...settings.peers], scene, settings);
    const quick = await unchanged([floor, ordain], { ...scene, sshOptions: QUICK_LOGIN }, settings);
    return {
      title: 'web-100, nothing to change',
      isCharted: true,
      series: [
        ...series.values(),
        ...[...quick.values()].map((each) => ({ ...each, name: `${each.name}, curve25519`, isAside: true })),
      ],
      figures: [
        atMost(1.4, overFloor(series), 'times the floor'),
        { what: 'times the floor, with curve25519', value: overFloor(quick) },
        ...leads(series, settings, (peer) => (peer === mitogen ? 12 : 1)),
      ],
    };
  });
}

export function firstRun(settings) {
  return withScene(1, settings, async (scene) => {
    const contestants = [plainScript, trustingScript, ordain, ...settings.peers];
    const series = await takeTurns(contestants, settings, async (contestant) => {
      await scene.lab.command('replace', 'h1');
      await contestant.prepare(scene, 0);
      // Ordain makes its changes durable, and would pay for writing out what came before it.
      await run(['sync']);
      const result = await expecting(true, contestant, scene);
      await requireWeb100(contestant, scene);
      return result;
    });
    return {
      title: 'web-100, first run',
      isCharted: true,
      series: [...series].map(([contestant, each]) => ({ ...each, isAside: contestant === trustingScript })),
      figures: [
        atMost(1.5, overFloor(series, plainScript), 'times the plain script'),
        { what: 'times the plain script, without enabling', value: overFloor(series, trustingScript) },
        ...leads(series, settings, () => 1),
      ],
    };
  });
}

/** Every contestant must have done the whole job. */
async function requireWeb100({ name }, scene) {
  await ordain.prepare(scene, 0);
  const { output } = await runOrdain({ ...scene, sshOptions: QUICK_LOGIN }, 'plan role.yaml');
  const { steps } = JSON.parse(output).hosts.h1;
  if (steps.length > 0) throw new Error(`${name} left these to do: ${steps.map(({ address }) => address).join(', ')}`);
}

export function oneChange(settings) {
  return withScene(1, settings, async (scene) => {
    await converge(scene);
    let revision = 0;
    const reloads = async () => (await scene.lab.inHost('h1', 'systemctl show -p ExecReload nginx')).output;
    const series = await takeTurns([floor, ordain, ...settings.peers], settings, async (contestant) => {
      if (contestant === floor) return floor.run(scene);
      await contestant.prepare(scene, ++revision);
      const before = await reloads();
      await run(['sync']);
      const result = await expecting(true, contestant, scene);
      if ((await reloads()) === before) throw new Error(`${contestant.name} did not reload the service.`);
      return result;
    });
    return {
      title: 'web-100, one file changed and the service reloaded',
      isCharted: true,
      series: [...series.values()],
      figures: [atMost(2.5, overFloor(series), 'times the floor'), ...leads(series, settings, () => 1)],
    };
  });
}

export function smallFleet(settings) {
  const peers = settings.peers.filter(({ overSsh, isSlow }) => overSsh && !isSlow);
  return withFleet(25, settings, async (scene) => {
    const series = await unchanged([floor, ordain, ...peers], scene, settings);
    return {
      title: '25 hosts, nothing to change',
      isCharted: true,
      series: [...series.values()],
      figures: [
        { what: 'times the floor', value: overFloor(series) },
        ...leads(series, settings, (peer) => (peer === mitogen ? 20 : 1)),
      ],
    };
  });
}

export function largeFleet(settings) {
  const count = 150;
  return withFleet(count, { ...settings, peers: [], layers: [] }, async (scene) => {
    const series = await unchanged([floor, ordain], { ...scene, usage: true }, settings);
    const { results } = series.get(ordain);
    const msPerHost = (figure) => (1000 * median(results.map((each) => each[figure]))) / count;
    const crowd = await underManyNames(scene);
    return {
      title: `${count} hosts, ${FORKS} at a time, nothing to change`,
      series: [...series.values(), seriesOf(`Ordain, ${NAMES} names, curve25519`, [crowd])],
      figures: [
        atMost(1.6, overFloor(series), 'times the floor'),
        atMost(300, Math.max(...results.map(({ megabytes }) => megabytes)), 'MB in the controller'),
        { what: "ms of Ordain's CPU for each host", value: msPerHost('cpuSeconds') },
        { what: "ms of ssh's CPU for each host", value: msPerHost('sshSeconds') },
        { what: `MB in the controller, for ${NAMES} names`, value: crowd.megabytes },
        { what: `ms of Ordain's CPU for each of ${NAMES} names`, value: (1000 * crowd.cpuSeconds) / NAMES },
        { what: `ms of ssh's CPU for each of ${NAMES} names`, value: (1000 * crowd.sshSeconds) / NAMES },
      ],
    };
  });
}

/** More hosts than a lab holds: each has several names, and the controller logs in and plans for every name. */
function underManyNames(scene) {
  const hosts = range(NAMES, (i) => `name${i} ansible_host=${scene.hosts[i % scene.hosts.length]}`);
  ordain.prepare(scene, 0, { ...JINJA, host: '{{ ansible_host }}' });
  const apply = () =>
    runOrdain({ ...scene, hosts, sshOptions: QUICK_LOGIN, usage: true }, 'apply role.yaml --yes --lock-wait 60');
  return expecting(false, { name: ordain.name, run: apply });
}
