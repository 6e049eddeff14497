import { expect, test } from 'vitest';
import type { ReportWith, Verification } from '../../index.ts';
import { builtInSystems } from '../../systems/index.ts';
import { describeLab } from '../support/lab.ts';

/** The actions that no example can lead to, and why. */
const OUT_OF_REACH: Readonly<Record<string, string>> = {
  'download.put_back': 'it takes what only a ledger remembers',
  'reboot.boot': 'it happens only after a commit',
};

/** No package has two versions on every host, so this example is the lab's own. */
const VERSIONS = {
  system: 'versions',
  extends: 'package',
  examples: [{ key: 'lab-conf', states: [{ version: '1.0' }, { version: '2.0' }] }],
};

const NAMES = builtInSystems.filter((system) => !system.implements).map(({ system }) => system);

describeLab('the built-in systems pass verify on Debian', { packages: ['postgresql'] }, (lab) => {
  test.each(NAMES)('%s', { timeout: 900_000 }, (name) => {
    lab.write({ 'systems/versions.yaml': VERSIONS });
    // A running server writes its data by itself, so no fingerprint is taken beside one.
    const needsServer = name.startsWith('postgres_');
    lab.sh('h1', needsServer ? 'systemctl start postgresql' : 'systemctl stop postgresql "postgresql@*"');
    const before = needsServer ? undefined : lab.fingerprint('h1');
    const run = lab.ordain(['verify', name, '-l', 'h1', '--yes', '--json'], { timeout: 880_000 });
    const report: ReportWith<Verification> = JSON.parse(run.stdout);
    expect(report.hosts.h1, run.text).toBeDefined();
    const { problems = [], warnings = [], actions = [] } = report.hosts.h1 ?? {};
    const untried = actions.filter(({ action, verdict }) => verdict !== 'passed' && !(action in OUT_OF_REACH));
    const changes = before ? lab.changesSince('h1', before) : [];
    const faults = [...problems, ...warnings, ...untried, ...changes];
    expect(faults).toEqual([]);
  });
});
