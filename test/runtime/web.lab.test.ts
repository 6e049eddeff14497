import { expect, test } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { reportOf, unlisted, webRole } from '../support/web-role.ts';

describeLab('a web role on a real host', {}, (lab) => {
  const run = (...args: string[]) => lab.ordain([...args, '--json']);
  const served = (path: string) => lab.sh('h1', `curl -fsS localhost:8080${path}`);
  let bare: ReturnType<typeof lab.fingerprint>;

  test('plan on the bare host succeeds, and leaves nothing', () => {
    lab.write({ 'web.yaml': webRole() });
    bare = lab.fingerprint('h1');
    const plan = run('plan', 'web.yaml');
    const report = reportOf(plan);
    expect([plan.code, report.status]).toEqual([0, 'planned']);
    expect(report.steps.map((step) => step.action)).toEqual(['package.install']);
    expect(report.deferred.map((goal) => goal.address)).toContain('service:nginx');
    expect(lab.changesSince('h1', bare)).toEqual([]);
    expect(lab.trySh('h1', 'ls -d /var/lib/ordain /run/ordain.*').stdout).toBe('');
  });

  test('one run converges, and nginx serves the page', () => {
    const apply = run('apply', 'web.yaml', '--yes');
    expect(reportOf(apply), apply.text).toMatchObject({ status: 'changed' });
    expect(served('/index.html')).toBe('page one');
    expect(lab.sh('h1', 'stat -c %U:%G /srv/shop/pages/index.html; stat -c %a /var/lib/ordain')).toBe(
      'shop:shoppers\n700',
    );
  });

  test('a second run has no steps, and adds nothing to the history', () => {
    expect(reportOf(run('apply', 'web.yaml', '--yes'))).toMatchObject({ status: 'unchanged', steps: [] });
    expect(reportOf(run('history')).transactions).toHaveLength(1);
    expect(run('check', 'web.yaml').code).toBe(0);
  });

  test('check sees drift, and apply mends it and reloads', () => {
    lab.sh('h1', 'sed -i s/one/edited/ /etc/nginx/conf.d/shop.conf; systemctl reload nginx');
    expect(run('check', 'web.yaml').code).toBe(2);
    const steps = reportOf(run('apply', 'web.yaml', '--yes')).steps;
    expect(steps.map((step) => step.action).at(-1)).toBe('service.reload');
    return lab.until('h1', '[ "$(curl -s localhost:8080/release)" = one ]');
  });

  test('a restart that was missed is not lost: the file was put right by hand', async () => {
    lab.write({ 'two.yaml': webRole('two') });
    lab.sh('h1', 'sed -i s/one/two/ /etc/nginx/conf.d/shop.conf');
    expect(reportOf(run('apply', 'two.yaml', '--yes')).steps.map((step) => step.action)).toContain('service.reload');
    await lab.until('h1', '[ "$(curl -s localhost:8080/release)" = two ]');
  });

  test('revoking leaves only what the report lists as kept', () => {
    lab.sh('h1', 'test -e /etc/nginx/conf.d/shop.conf');
    const revoke = run('revoke', 'web', '--yes');
    const report = reportOf(revoke);
    expect(report, revoke.text).toMatchObject({ status: 'changed' });
    expect(unlisted(lab.changesSince('h1', bare), report.kept), JSON.stringify(report.kept)).toEqual([]);
    expect(lab.trySh('h1', 'id shop || getent group shoppers || ls /srv/shop /usr/sbin/nginx').stdout).toBe('');
    expect(reportOf(run('status')).roles).toEqual([]);
  });
});
