import { expect, test } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { reportOf, unlisted, webRole } from '../support/web-role.ts';
import { failAt, HOOKED, pointsPassed, recordPoints } from './hooks.ts';

const FAILING = { checks: { 'never passes': { run: 'false' } } };

describeLab('a failure at each step in turn', { disk: '256m' }, (lab) => {
  const apply = (role: string) => lab.ordain(['apply', role, '--yes', '--json', ...HOOKED]);

  /** Fails each call before and after its work; a failing check first shows which calls there are. */
  async function failEverywhere(release: string, stillServes: () => Promise<void>) {
    lab.write({ 'web.yaml': webRole(release), 'failing.yaml': webRole(release, FAILING) });
    const found = lab.fingerprint('h1');
    const ledger = () => lab.trySh('h1', 'cat /var/lib/ordain/ledger').stdout;
    const claims = ledger();
    const expectAsFound = async (run: ReturnType<typeof apply>, point: string) => {
      const report = reportOf(run);
      expect([run.code, report.status], `${point}: ${JSON.stringify(report.problems)}`).toEqual([4, 'rolled_back']);
      expect(unlisted(lab.changesSince('h1', found), report.kept), point).toEqual([]);
      expect(ledger(), point).toBe(claims);
      await stillServes();
    };
    recordPoints(lab);
    await expectAsFound(apply('failing.yaml'), 'the check');
    const points = pointsPassed(lab).filter((point) => / run-/.test(point));
    expect(points.length).toBeGreaterThanOrEqual(12);
    for (const point of points) {
      failAt(lab, point);
      const run = apply('web.yaml');
      expect(reportOf(run).problems[0].kind, point).toBe('step_failed');
      await expectAsFound(run, point);
    }
    recordPoints(lab);
  }

  test('on a bare host, it ends bare', { timeout: 900_000 }, () =>
    failEverywhere('one', async () => expect(lab.trySh('h1', 'pgrep nginx').stdout).toBe('')),
  );

  test('on a host that serves, nginx runs the old configuration', { timeout: 900_000 }, async () => {
    lab.write({ 'web.yaml': webRole('one') });
    expect(apply('web.yaml').code).toBe(0);
    await failEverywhere('two', () => lab.until('h1', '[ "$(curl -s localhost:8080/release)" = one ]'));
  });
});
