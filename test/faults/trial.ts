import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { difference, type Fingerprint } from '../support/fingerprint.ts';
import { finished, type Lab } from '../support/lab.ts';
import { reportOf } from '../support/web-role.ts';
import { HOOKED, pauseAt, pointsPassed, recordPoints, removeHook, resume } from './hooks.ts';

export const FAULTS = ['controller killed', 'link cut', 'host restarted', 'disk full', 'journal torn'] as const;
export const SCENARIOS = ['install', 'upgrade'] as const;

export interface Trial {
  readonly fault: (typeof FAULTS)[number];
  readonly point: string;
  /** Milliseconds by which the fault follows the point, so that it also falls in the middle of steps. */
  readonly delay: number;
  /** A check fails, so the point may lie in the rollback. */
  readonly failing: boolean;
}

const IMPATIENT = { env: { ORDAIN_SILENCE: '6' } };
const DAEMON_CONF = '/etc/lab-daemon/daemon.conf';

function role(release: number, failing = false) {
  return {
    name: 'shop',
    state: {
      package: { 'lab-daemon': 'present', 'lab-conf': { version: `${release}.0` } },
      group: { shoppers: 'present' },
      user: {
        shop: { group: 'shoppers', comment: `Release ${release}` },
        [`clerk${release}`]: { groups: ['shoppers'] },
      },
      file: {
        [DAEMON_CONF]: { content: `greeting = release ${release}\n` },
        [`/srv/shop/${release}/index.html`]: { content: 'page\n'.repeat(3000), owner: 'shop', mode: '0640' },
        '/etc/issue.net': { content: `Release ${release}\n` },
      },
      line: { shop: { path: '/etc/hosts', line: `127.0.0.${release} shop`, match: '\\sshop$' } },
      service: { 'lab-daemon': { running: true, enabled: true, watch: ['file:/etc/lab-daemon/*'] } },
    },
    ...(failing && { checks: { 'never passes': { run: 'false' } } }),
  };
}

/** One lab host, taken again and again from a scenario's old state through a run that meets a fault. */
export class Range {
  readonly points = { passing: [] as string[], failing: [] as string[] };
  private states!: { old: Fingerprint; new: Fingerprint };
  private isOld = false;

  constructor(
    private readonly lab: Lab,
    private readonly scenario: (typeof SCENARIOS)[number],
  ) {}

  /** Learns the two states, and the points that a run passes, from runs that meet no fault. */
  async survey(): Promise<void> {
    const { lab } = this;
    const release = this.scenario === 'install' ? 1 : 2;
    lab.write({ 'first.yaml': role(1), 'passing.yaml': role(release), 'failing.yaml': role(release, true) });
    await this.reset();
    const old = lab.fingerprint('h1');
    for (const [name, code] of [
      ['failing', 4],
      ['passing', 0],
    ] as const) {
      recordPoints(lab);
      const run = await this.run('apply', `${name}.yaml`, '--yes', ...HOOKED);
      expect(run.code, run.text).toBe(code);
      this.points[name] = pointsPassed(lab);
      if (name === 'failing') expect(lab.changesSince('h1', old)).toEqual([]);
    }
    this.states = { old, new: lab.fingerprint('h1') };
    this.isOld = false;
  }

  /** Which state the host ends in. Throws if it is neither, or if the ledger does not match. */
  async attempt(trial: Trial): Promise<'old' | 'new'> {
    const { lab } = this;
    if (!this.isOld) await this.reset();
    this.isOld = false;
    const ledger = () => lab.trySh('h1', 'cat /var/lib/ordain/ledger').stdout;
    const claims = ledger();
    const told = await this.strike(trial);
    removeHook(lab);
    const recovery = await this.run('recover', '--lock-wait', '60');
    expect(recovery.code, JSON.stringify(reportOf(recovery).problems)).toBe(0);

    const now = lab.fingerprint('h1');
    const state = ledger() === claims ? 'old' : 'new';
    expect(difference(this.states[state], now), `with the ${state} ledger`).toEqual([]);
    expect(lab.trySh('h1', 'cat /run/lab-daemon/loaded').stdout).toBe(lab.trySh('h1', `cat ${DAEMON_CONF}`).stdout);
    if (told === 'changed' || told === 'rolled_back') expect(state).toBe(told === 'changed' ? 'new' : 'old');
    if (state === 'new')
      expect(reportOf(await this.run('status'))).toMatchObject({ status: 'unchanged', roles: [{ id: 'shop' }] });
    this.isOld = state === 'old';
    return state;
  }

  /** Gives the status that the controller told, if it lived to. */
  private async strike({ fault, point, delay, failing }: Trial): Promise<string | undefined> {
    const { lab } = this;
    pauseAt(lab, point);
    const controller = lab.spawnOrdain(
      ['apply', failing ? 'failing.yaml' : 'passing.yaml', '--yes', '--json', ...HOOKED],
      fault === 'link cut' ? IMPATIENT : {},
    );
    const ended = finished(controller);
    await Promise.race([lab.until('h1', `test -d /run/lab-paused || ! test -e /run/lab-hook`), ended]);
    expect(lab.trySh('h1', 'test -d /run/lab-paused').code, 'the run never came to the point').toBe(0);
    if (delay > 0) {
      resume(lab);
      await sleep(delay);
    }
    if (fault === 'controller killed') {
      controller.kill('SIGKILL');
      resume(lab);
    } else if (fault === 'link cut') {
      await lab.cutLink('h1');
      resume(lab);
      // The guardian holds the lock until it has settled the journal.
      await lab.until('h1', 'flock -n /var/lib/ordain/lock true');
      await lab.restoreLink('h1');
    } else if (fault === 'disk full') {
      lab.trySh('h1', 'cat /dev/zero >/var/cache/filler');
      resume(lab);
      await ended;
      lab.sh('h1', 'rm -f /var/cache/filler');
    } else {
      controller.kill('SIGKILL');
      await lab.crash('h1');
      await lab.boot('h1');
      if (fault === 'journal torn') lab.sh('h1', TEAR, delay > 0 ? 'moving' : point);
    }
    const run = await ended;
    return run.code === null ? undefined : reportOf(run).status;
  }

  private async reset(): Promise<void> {
    const { lab } = this;
    await lab.replace('h1');
    // What the package's scripts leave behind is made beforehand, so that the comparison needs no exceptions.
    lab.sh('h1', 'apt-get install -y lab-daemon >/dev/null 2>&1 && apt-get purge -y lab-daemon >/dev/null 2>&1');
    if (this.scenario === 'upgrade') {
      const run = await this.run('apply', 'first.yaml', '--yes');
      expect(run.code, run.text).toBe(0);
      lab.sh('h1', 'echo "edited = yes" >>/etc/lab-conf/main.conf');
    }
  }

  private run(...args: string[]) {
    return finished(this.lab.spawnOrdain([...args, '--json']));
  }
}

/**
 * Tears the journal's last write, if it had not been flushed: a file loses its second half, and an empty one is lost.
 * A mark that says "armed" or "undone" is made only after a flush, and a commit begins with one.
 */
const TEAR = `
cd /var/lib/ordain/journal 2>/dev/null || exit 0
[ "$1" != 'after commit' ] && ! grep -qs "$(ls | sed -n 's/^id-//p')" ../ledger || exit 0
last=$(find . -path ./saved -prune -o -type f -printf '%T@ %p\\n' | sort -n | tail -n 1 | cut -d' ' -f2-)
case $last in
  ./marks/armed.*) ;;
  ./marks/started.*) [ ! -d "saved/\${last##*.}" ] || rm "$last" ;;
  *) if [ -s "$last" ]; then truncate -s "$(($(wc -c <"$last") / 2))" "$last"; else rm -f "$last"; fi ;;
esac`;
