import { expect, it } from 'vitest';
import { describeLab, finished } from '../support/lab.ts';
import { outcomeOf, Site, unlisted } from './site.ts';

const present = (...names: string[]) => ({ package: Object.fromEntries(names.map((name) => [name, 'present'])) });

describeLab('package', {}, (lab) => {
  const site = new Site(lab);
  const install = (...names: string[]): string => site.sh('apt-get install -qy "$@"', ...names);
  const installed = (): string =>
    site.sh(
      `dpkg-query -W -f '\${db:Status-Abbrev}\${Package}=\${Version}\n' 'lab-*' 2>/dev/null | grep -v ^.n || true`,
    );
  const aptCalls = (): number =>
    Number(site.sh('cat /var/log/apt/history.log 2>/dev/null | grep -c ^Start-Date || true'));

  it('installs all in one call, rolls that back by purging, and revokes it with the dependencies', () => {
    const state = present('lab-app', 'tree', 'jq');
    expect(site.rollBack(state).left).toEqual([]);
    const [changes, calls] = [site.watch(), aptCalls()];
    site.converge(state);
    expect([aptCalls() - calls, site.sh('apt-mark showauto lab-lib lab-app')]).toEqual([1, 'lab-lib']);
    expect([site.revoke().kept, changes()]).toEqual([[], []]);
  });

  it('plans a web server on a bare host without changing it, converges in one run, and lists what revoking keeps', () => {
    const state = {
      service: { nginx: { running: true, enabled: true, watch: ['file:/etc/nginx/*'], on_change: 'reload' } },
      file: { '/etc/nginx/conf.d/a.conf': { content: 'server { listen 8080; return 200 hello; }\n' } },
      ...present('nginx'),
    };
    const changes = site.watch();
    expect(site.plan(state).deferred.map(({ address }) => address)).toContain('service:nginx');
    expect(changes()).toEqual([]);
    const failed = site.rollBack(state);
    expect(unlisted(failed.left, failed)).toEqual([]);
    const changesSince = site.watch();
    site.converge(state);
    expect(site.sh('curl -fsS localhost:8080')).toBe('hello');
    const revoked = site.revoke();
    expect(unlisted(changesSince(), revoked)).toEqual([]);
    expect(revoked.kept.map(({ what }) => what)).toContain('file:/etc/nginx/nginx.conf');
  });

  it("starts nothing, and puts the host's own policy back, after a failure too", () => {
    site.sh('printf "#!/bin/sh\\nexit 0\\n" >/usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d');
    const changes = site.watch();
    const outcome = site.apply(present('lab-broken', 'tree'));
    expect([outcome.code, changes()], outcome.text).toEqual([4, []]);
    expect(outcome.said).toContain('lab-broken cannot be configured');
    site.converge(present('lab-daemon'));
    expect(site.sh('systemctl is-active lab-daemon || true')).toBe('inactive');
    expect(changes().join()).not.toContain('policy-rc.d');
  });

  it('lets a package start its service with `start`, and a rollback stops it', () => {
    const checks = { 'fails once it runs': { run: 'systemctl is-active lab-daemon >/run/seen; exit 1' } };
    expect(site.apply({ package: { 'lab-daemon': { start: true } } }, { checks }).code).toBe(4);
    expect(site.sh('cat /run/seen; systemctl is-active lab-daemon || true')).toBe('active\ninactive');
  });

  it('stops a declared service that its package started, before revoking the package', () => {
    site.converge({ package: { 'lab-daemon': { start: true } }, service: { 'lab-daemon': { running: true } } });
    expect(lab.ordain(['revoke', 'trial', '-l', 'h1', '--check']).text).toMatch(/service:lab-daemon +stop/);
  });

  it('lists what the scripts of a rolled-back package left behind', () => {
    const outcome = site.rollBack({ ...present('lab-daemon'), service: { 'lab-daemon': { running: true } } });
    expect(unlisted(outcome.left, outcome)).toEqual([]);
    expect(outcome.kept.map(({ what }) => what)).toEqual(
      expect.arrayContaining(['user:lab-daemon', 'file:/var/lib/lab-daemon']),
    );
  });

  it('does not purge where that would delete a file that was there before', () => {
    site.sh('mkdir /etc/lab-daemon; echo mine >/etc/lab-daemon/mine.conf');
    const outcome = site.rollBack(present('lab-daemon'));
    expect([unlisted(outcome.left, outcome), site.sh('cat /etc/lab-daemon/mine.conf')]).toEqual([[], 'mine']);
  });

  it.each([{ version: '2.0' }, { exists: false }, { exists: false, purge: true }])(
    'undoes %j with no repository, and the edited conffile still counts as edited',
    (goal) => {
      install('lab-conf=1.0');
      site.sh('echo mine >>/etc/lab-conf/main.conf; apt-mark auto lab-conf');
      const [changes, entry] = [site.watch(), site.sh('dpkg -s lab-conf')];
      const checks = { 'loses the repository': { run: 'mv /srv/repo /run/repo; exit 1' } };
      const outcome = site.apply({ package: { 'lab-conf': goal } }, { checks });
      site.sh('mv /run/repo /srv/repo');
      expect([outcome.code, changes(), site.sh('dpkg -s lab-conf')], outcome.text).toEqual([4, [], entry]);
    },
  );

  it('undoes the removal of a running server, a deleted conffile and a diversion included', () => {
    install('nginx');
    site.sh(`systemctl start nginx; rm /etc/nginx/koi-win; echo '# mine' >>/etc/nginx/nginx.conf
      dpkg-divert --rename /usr/share/nginx/html/index.html`);
    const entries = site.sh('dpkg -s nginx nginx-common');
    expect(site.rollBack({ package: { nginx: 'absent' } }).left).toEqual([]);
    expect(site.sh('dpkg -s nginx nginx-common')).toBe(entries);
  });

  it('upgrades with an edited conffile intact, and goes back on revocation', () => {
    install('lab-conf=1.0');
    site.sh('echo mine >/etc/lab-conf/main.conf');
    site.converge({ package: { 'lab-conf': { version: '2.0' } } });
    expect(site.sh('cat /etc/lab-conf/main.conf /etc/lab-conf/other.conf')).toBe('mine\nuntouched = 2.0');
    site.revoke();
    expect(installed()).toBe('ii lab-conf=1.0');
  });

  it('counts a held package as installed, and changes it only when the goal speaks of the hold', () => {
    install('lab-conf=1.0');
    site.sh('apt-mark hold lab-conf');
    expect(site.plan(present('lab-conf')).status).toBe('unchanged');
    expect(site.refusal({ package: { 'lab-conf': { version: '2.0' } } })).toContain('lab-conf is held at 1.0');
    expect(site.refusal({ package: { 'lab-conf': 'absent' } })).toContain('lab-conf is held');
    // Explaining that must not ask apt about every package on the host.
    expect(site.plan({ package: { 'lab-conf': 'absent' } }, {}, ['-vv']).text).not.toContain('remove bash');
    const pinned = { package: { 'lab-conf': { version: '2.0', held: true } } };
    expect(site.rollBack(pinned).left).toEqual([]);
    site.converge(pinned);
    expect(installed()).toBe('hi lab-conf=2.0');
  });

  it('revokes a package that it installed and held', () => {
    const changes = site.watch();
    site.converge({ package: { tree: { held: true } } });
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it('meets a virtual name by its provider, and a real name only by itself', () => {
    site.converge(present('lab-virtual'));
    expect(installed()).toBe('ii lab-provider=1.0');
    site.sh('ln -s /bin/false /usr/local/bin/apt-cache');
    expect(site.plan(present('lab-lib')).status).toBe('undecided');
    site.sh('rm /usr/local/bin/apt-cache');
    expect(site.converge(present('lab-virtual', 'lab-lib')).did).toEqual(['package.install lab-lib']);
    site.revoke();
    expect(installed()).toBe('');
  });

  it('refuses an unknown name or version, and refreshes an index that could know it', () => {
    const said = site.refusal({
      package: { ngnix: 'present', 'lab.app': 'present', 'lab-conf': { version: '3.0' }, tree: 'present' },
    });
    expect([/ngnix/, /lab\.app/, /3\.0/, /tree/].map((name) => name.test(said))).toEqual([true, true, true, false]);
    site.sh('rm /var/lib/apt/lists/*Packages*');
    site.converge(present('tree'));
  });

  it('installs from a source that the same role adds', () => {
    site.sh('mv /etc/apt/sources.list /run; apt-get -q update');
    const file = { '/etc/apt/sources.list.d/lab.list': { content: 'deb [trusted=yes] file:/srv/repo ./\n' } };
    site.converge({ ...present('tree'), file });
  });

  it('removes nothing that is not declared absent', () => {
    install('lab-app');
    expect(site.refusal({ package: { 'lab-lib': 'absent' } })).toContain('lab-app');
    expect(site.refusal(present('lab-rival'))).toContain('lab-app');
    expect(site.refusal({ package: { coreutils: 'absent' } })).toContain('essential');
    const state = { package: { 'lab-lib': 'absent', 'lab-app': 'absent', 'lab-rival': 'present' } };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    expect(installed()).toBe('ii lab-rival=1.0');
  });

  it('keeps a dependency that was there before, or that something else needs or declares', () => {
    install('libonig5');
    site.sh('apt-mark auto libonig5');
    const changes = site.watch();
    site.converge(present('jq', 'lab-app'));
    site.converge(present('lab-tool', 'libjq1'), { name: 'other' });
    site.revoke();
    expect([installed(), site.sh('dpkg-query -W -f "\\${Package} " libjq1 libonig5')]).toEqual([
      'ii lab-lib=1.0\nii lab-tool=1.0',
      'libjq1 libonig5',
    ]);
    const outcome = site.revoke('other');
    expect(unlisted(changes(), outcome).filter((change) => !change.includes('libjq'))).toEqual([]);
  });

  it('credits a link to the package of its batch that it leads to, and lists it only when that one goes', () => {
    const link = 'file:/etc/systemd/system/multi-user.target.wants/lab-daemon.service';
    site.converge(present('lab-daemon', 'lab-slow'));
    site.converge(present('lab-daemon'), { name: 'other' });
    expect(site.revoke().kept.map(({ what }) => what)).not.toContain(link);
    expect(site.revoke('other').kept).toContainEqual({ what: link, why: 'it came with lab-daemon' });
  });

  it('says what purging deletes, and then deletes it', () => {
    site.converge(present('lab-daemon'));
    const preview = lab.ordain(['revoke', 'trial', '-l', 'h1', '--purge', '--check']).text;
    expect(preview).toContain('/etc/lab-daemon/daemon.conf');
    expect(preview).toContain('rm -rf /etc/lab-daemon');
    site.revoke('trial', '--purge');
    expect([installed(), site.sh('ls /etc | grep -c lab-daemon || true')]).toEqual(['', '0']);
  });

  it('purges what an earlier removal left', () => {
    install('lab-conf');
    site.sh('dpkg -r lab-conf');
    const state = { package: { 'lab-conf': { exists: false, purge: true } } };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    expect(installed()).toBe('');
  });

  it("waits for dpkg's lock for a bounded time, and names its holder", async () => {
    site.sh(': >/run/lab-slow; setsid -f apt-get install -qy lab-slow >/dev/null 2>&1');
    await lab.until('h1', 'test -e /run/lab-slow-began');
    const outcome = site.apply({ package: { tree: { lock_timeout: 1 } } });
    expect(outcome.code, outcome.text).toBe(4);
    expect(outcome.said).toMatch(/(apt-get|dpkg) \(pid \d+\) still holds dpkg's lock/);
    const waiting = finished(lab.spawnOrdain(['apply', ...site.role(present('tree')), '--yes']));
    await lab.until('h1', 'grep -rqs "waited for" /var/lib/ordain /tmp /run /dev/shm --include "out.*"');
    site.sh('rm /run/lab-slow');
    expect(outcomeOf(await waiting).notes.join()).toContain('waited for');
  });

  it('repairs a host that died in the middle of dpkg', async () => {
    install('lab-conf=1.0');
    site.sh(': >/run/lab-slow');
    const changes = site.watch();
    const state = { package: { 'lab-slow': 'present', 'lab-app': 'present', tree: 'present' } };
    const child = lab.spawnOrdain(['apply', ...site.role(state), '--yes']);
    await lab.until('h1', 'test -e /run/lab-slow-began');
    child.kill('SIGKILL');
    await lab.crash('h1');
    await lab.boot('h1');
    const recovery = lab.ordain(['recover', '-l', 'h1']);
    expect([recovery.code, changes()], recovery.text).toEqual([0, []]);
    install('bc');
  });

  it('is not misled by a translated apt', () => {
    site.sh('printf "LANGUAGE=de\\nLANG=C.UTF-8\\n" >>/etc/environment');
    expect(site.refusal(present('ngnix'))).toContain('Unable to locate');
    site.converge(present('tree'));
  });

  it('refuses names that apt would read as something else', () => {
    const bad = ['tree-', '-y', 'a b', '$(reboot)', 'lab*', 'tree=2.1', '?installed'];
    expect(site.rejection(present(...bad)).match(/cannot be the name of a package/g)?.length).toBeGreaterThanOrEqual(
      bad.length,
    );
  });
});
