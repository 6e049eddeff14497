import { describe, expect, test } from 'vitest';
import { Board } from '../../cli/progress/board.ts';
import { FleetLog } from '../../cli/progress/fleet-log.ts';
import { Tally } from '../../cli/progress/tally.ts';
import { causesOf } from '../../cli/render/causes.ts';
import { outcomeLines } from '../../cli/render/outcome.ts';
import { planLines } from '../../cli/render/plan.ts';
import { fitted, widthOf } from '../../cli/render/text.ts';
import type { HostReport, Progress } from '../../index.ts';
import { hostsOf, look, refused, report, step, write } from '../support/reports.ts';

describe('like plans', () => {
  const listening = (n: number): string => `@@ -4,2 +4,2 @@\n workers 4\n-listen *\n+listen 10.0.0.${n}\n`;
  const fleet = report(
    hostsOf(148, (n, name) => ({
      steps: [
        write(1, '/etc/app', n === 140 ? `${listening(n)}-precious\n` : listening(n)),
        write(2, `/etc/ssl/${name}.pem`, '+same\n'),
      ],
    })),
  );

  test('are shown once though their contents differ, and the odd host is not lost', () => {
    expect(planLines(fleet, look).join('\n')).toBe(`148 hosts: web1, web2, web3, …
  1. ~ file:/etc/app  write
       because role r declares it
       on web1:
       │ @@ -4,2 +4,2 @@
       │  workers 4
       │ -listen *
       │ +listen 10.0.0.1
       on web2, the same but for:
       │ +listen 10.0.0.2
       on web3, the same but for:
       │ +listen 10.0.0.3
       on web140:
       │ @@ -4,2 +4,2 @@
       │  workers 4
       │ -listen *
       │ +listen 10.0.0.140
       │ -precious
       … and 144 more versions; -v shows all
  2. ~ file:/etc/ssl/‹host›.pem  write
       because role r declares it
       │ +same

Plan: 296 steps on 148 hosts.`);
  });

  test("-v shows every host's content", () => {
    expect(planLines(fleet, { ...look, verbose: true }).filter((line) => line.includes('+listen'))).toHaveLength(148);
  });

  test('an irreversible step is never taken for a reversible one', () => {
    const hosts = report(hostsOf(3, (n) => ({ steps: [step({ irreversible: n === 2 })] })));
    expect(planLines(hosts, look).join('\n')).toMatch(/^web1, web3\n.*stop\n.*\n\nweb2\n.*stop {2}irreversible\n/);
  });
});

describe('failures', () => {
  const failed = (message: string, ...details: string[]): Partial<HostReport> => ({
    status: 'rolled_back',
    problems: [{ kind: 'step_failed', message, details, sources: [] }],
  });

  test('that differ by name, address, port, time or step number have one cause', () => {
    const addresses = ['10.0.0.1', '2001:db8::7', '::1', 'ec2-1.example', 'web5', '10.0.0.1'];
    const hosts = {
      ...hostsOf(6, (n) => refused(addresses[n - 1] ?? '', 2200 + n)),
      ...hostsOf(
        3,
        (n, name) => failed(`Step ${n}, a, failed.`, `Dec 25 10:00:0${n} ${name} app[7${n}]: no fe80::${n}`),
        'db',
      ),
      full: failed('Step 1, a, failed.', 'No space left'),
      exit: failed('Step 1, a, failed.', 'exit 2'),
      other: failed('Step 1, a, failed.', 'exit 3'),
    };
    expect(causesOf(report(hosts).hosts).map(({ names }) => names.length)).toEqual([6, 3, 1, 1, 1]);
  });

  test('that follow from another come after it, and are shown once', () => {
    const problems = [{ kind: 'halted', message: 'The rollout halted.', sources: [] }];
    const skipped = hostsOf(9, (_, name) => ({ status: 'skipped', stateDir: `/state/${name}`, problems }));
    const text = outcomeLines(report({ ...skipped, canary: failed('Bad.') }), undefined, look).join('\n');
    expect(text).toMatch(/^9 hosts: .*\n {2}reason: The rollout halted.\n/);
    expect(text).toMatch(/by cause:\n {2}1 host rolled back: canary\n.*\n {2}9 hosts skipped/);
  });

  test('close the outcome, grouped by cause', () => {
    const hosts = hostsOf(200, (n) =>
      n > 50 ? refused(`10.0.0.${n}`) : n > 1 ? { status: 'changed' } : failed('Bad.'),
    );
    const lines = outcomeLines(report(hosts), undefined, look);
    expect(lines.length).toBeLessThan(20);
    expect(lines.slice(-7)).toEqual([
      'Failures by cause:',
      '  150 hosts unreachable: web51, web52, web53, …',
      '    ssh: connect to host ‹address› port ‹port›: Connection refused',
      '  1 host rolled back: web1',
      '    Bad.',
      '',
      'Not done: 49 hosts changed, 150 hosts unreachable, 1 host rolled back.',
    ]);
  });
});

describe('progress of 500 hosts', () => {
  const hosts = Object.entries(
    report(hostsOf(500, (n) => (n % 10 === 0 ? refused(`10.0.1.${n / 10}`) : { status: 'changed' }))).hosts,
  );
  const reached = hosts.filter(([, { status }]) => status === 'changed');
  const planning = hosts.flatMap(([host, ended]): Progress[] => [
    { host, type: 'phase', phase: 'connecting' },
    ended.status === 'changed' ? { host, type: 'planned' } : { host, type: 'finished', report: ended },
  ]);
  const starting = reached.map(([host]): Progress => ({ host, type: 'phase', phase: 'running' }));
  const ending = reached.flatMap(([host, ended]): Progress[] => [
    { host, type: 'step', state: 'done', step: step() },
    { host, type: 'finished', report: ended },
  ]);

  test.each([1, 2, 5, 16])('fits %i rows', (rows) => {
    const tally = new Tally(500);
    const board = new Board(tally, look.style);
    for (const event of [...planning, ...starting.slice(0, 100)]) for (const view of [tally, board]) view.update(event);
    const lines = board.lines({ rows, columns: 80 }, 0);
    expect(lines.length).toBeLessThanOrEqual(rows);
    expect(lines[0]).toContain('50 of 500 hosts: 50 unreachable, 100 at work, 350 waiting');
    expect(lines.some((line) => line.includes('50 hosts unreachable: ssh: '))).toBe(rows > 2);
  });

  test('a line is cut to the columns, whatever its characters', () => {
    expect(widthOf(fitted('名前'.repeat(50), 21))).toBeLessThanOrEqual(21);
    expect(fitted('\x1b[1mabcdef\x1b[22mgh', 4)).toBe('\x1b[1mabc…\x1b[22m');
  });

  test('is a terse log without a terminal', () => {
    const tally = new Tally(500);
    const log = new FleetLog(tally, look.style);
    const lines = [...planning, ...starting, ...ending].flatMap((event) => {
      tally.update(event);
      return log.lines(event);
    });
    expect(lines.length).toBeLessThan(25);
    expect(lines.filter((line) => line.includes('refused'))).toHaveLength(1);
    expect(lines.at(-1)).toBe('500 of 500 hosts: 450 changed, 50 unreachable');
  });
});
