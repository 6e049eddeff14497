import { beforeEach, expect, it, vi } from 'vitest';
import { describeLab, finished } from '../support/lab.ts';
import { MIRROR_LAB, Mirror } from './mirror.ts';
import { outcomeOf, Site, unlisted } from './site.ts';

const present = (...names: string[]) => ({ package: Object.fromEntries(names.map((name) => [name, 'present'])) });

vi.setConfig({ testTimeout: 600_000 });

describeLab('package, with dnf', MIRROR_LAB, (lab) => {
  const site = new Site(lab);
  const mirror = new Mirror(site);
  beforeEach(() => mirror.subscribeFedora());
  const install = (...names: string[]): string => site.sh('dnf -qy install "$@"', ...names);
  const installed = (): string => site.sh(`rpm -qa --qf '%{NAME}=%{EVR}\n' 'lab-*' | grep -v base | sort | xargs`);
  const loseMirror = (): string => site.sh('mv /var/www/mirror/rpm /var/www/gone; dnf -q clean all');

  it('rolls back a failed install, and revokes one with the dependencies that it brought and nothing needs', () => {
    const changes = site.watch();
    const failed = site.apply(present('lab-broken', 'lab-epoch'));
    expect([failed.code, changes()], failed.text).toEqual([4, []]);
    expect(failed.said).toContain('lab-broken cannot be installed');
    site.converge({ package: { 'lab-app': 'present', 'lab-hen': 'present', 'lab-epoch': { version: '2:1.0-1' } } });
    site.apply(present('lab-tool'), { name: 'other' });
    site.revoke();
    expect(installed()).toBe('lab-lib=1.0-1 lab-tool=1.0-1');
    expect([site.revoke('other').kept, changes()]).toEqual([[], []]);
  });

  it('undoes an upgrade and a removal with no repository, to the entry in the database', () => {
    install('lab-conf-1.0-1', 'lab-daemon');
    site.sh(`cd /etc/lab-conf; echo mine >>main.conf; echo mine >>other.conf; rm /usr/share/lab-conf/version
      dnf -q mark remove lab-conf; systemctl enable --now lab-daemon`);
    const entries = (): string => site.sh('rpm -qi lab-conf lab-daemon; rpm -V lab-conf lab-daemon || true');
    const [changes, before] = [site.watch(), entries()];
    const checks = { 'loses the repository': { run: 'mv /var/www/mirror/rpm /var/www/gone; exit 1' } };
    for (const goal of [{ version: '2.0-1' }, { exists: false, purge: true }]) {
      const outcome = site.apply({ package: { 'lab-conf': goal, 'lab-daemon': 'absent' } }, { checks });
      site.sh('mv /var/www/gone /var/www/mirror/rpm');
      expect([outcome.code, changes(), entries()], outcome.text).toEqual([4, [], before]);
    }
  });

  it('puts back the files that a rolled-back package overwrote, and lists what its scripts left', () => {
    site.sh('mkdir -m 700 /etc/lab-conf; echo mine >/etc/lab-conf/main.conf; echo mine >/etc/lab-conf/other.conf');
    const outcome = site.rollBack(present('lab-conf', 'lab-daemon'));
    expect(unlisted(outcome.left, outcome)).toEqual([]);
    expect(outcome.kept.map(({ what }) => what)).toContain('user:lab-daemon');
  });

  it('undoes a committed upgrade and removal from the history, and keeps later edits', () => {
    install('lab-conf-1.0-1', 'lab-app');
    site.converge({ package: { 'lab-conf': { version: '2.0-1' }, 'lab-app': 'absent' } });
    site.sh('echo later >/etc/lab-conf/main.conf');
    loseMirror();
    const undone = outcomeOf(lab.ordain(['undo', '-l', 'h1', '--json', '--yes']));
    expect(undone.code, undone.text).toBe(0);
    expect(installed()).toBe('lab-app=1.0-1 lab-conf=1.0-1 lab-extra=2.0-1 lab-lib=1.0-1');
    expect(site.sh('cat /etc/lab-conf/*; ls /usr/share/lab-conf')).toBe('later\nuntouched = 1.0\nsince-1.0\nversion');
  });

  it('keeps edited configuration on revocation, unless it purges', () => {
    const changes = site.watch();
    for (const flags of [['--purge'], []]) {
      site.apply(present('lab-conf'));
      site.sh('echo mine >/etc/lab-conf/main.conf');
      const outcome = site.revoke('trial', ...flags);
      expect(flags.length > 0 ? changes() : unlisted(changes(), outcome), outcome.text).toEqual([]);
    }
    expect(site.sh('cat /etc/lab-conf/*')).toBe('mine');
  });

  it('counts a held package as installed, and changes it only when the goal speaks of the hold', () => {
    install('lab-conf-1.0-1');
    site.sh('echo exclude=kernel*,lab-conf >>/etc/dnf/dnf.conf');
    expect(site.plan(present('lab-conf')).status).toBe('unchanged');
    expect(site.refusal({ package: { 'lab-conf': { version: '2.0-1' } } })).toContain('lab-conf is held at 1.0-1');
    expect(site.refusal({ package: { 'lab-conf': 'absent' } })).toContain('lab-conf is held');
    const state = { package: { 'lab-conf': { version: '2.0-1', held: false }, 'lab-lib': { held: true } } };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    expect(site.sh('grep exclude /etc/dnf/dnf.conf')).toBe('exclude=kernel* lab-lib');
    site.revoke();
    expect([installed(), site.sh('grep exclude /etc/dnf/dnf.conf; dnf -q check-update')]).toEqual([
      'lab-conf=1.0-1 lab-extra=2.0-1',
      'exclude=kernel* lab-conf',
    ]);
  });

  it('meets a virtual name by its provider, and a real name only by itself', () => {
    site.converge(present('lab-virtual'));
    expect(site.converge(present('lab-virtual', 'lab-signed')).did).toEqual(['package.install lab-signed']);
    site.revoke();
    expect(installed()).toBe('');
  });

  it('removes nothing that is not declared absent', () => {
    install('lab-app');
    site.sh('rpm -i /var/www/mirror/rpm/noarch/lab-old-*; echo lab-base >/etc/dnf/protected.d/lab.conf');
    const said = site.refusal({ package: { 'lab-lib': 'absent', 'lab-heir': 'present', 'lab-base': 'absent' } });
    for (const word of ['lab-app', 'lab-old', 'essential']) expect(said).toContain(word);
    expect(site.refusal(present('lab-rival'))).toContain('lab-app');
    site.converge({ package: { 'lab-lib': 'absent', 'lab-app': 'absent', 'lab-rival': 'present' } });
    // With no index the plan cannot know, and the step refuses.
    site.sh('dnf -q clean all');
    expect(site.apply(present('lab-heir')).said).toContain('would also remove lab-old');
    expect(installed()).toBe('lab-old=1.0-1 lab-rival=1.0-1');
  });

  it('refuses what dnf does not have, or would read as something else, in any language', () => {
    site.sh('printf "LANGUAGE=de\\nLANG=C.UTF-8\\n" >>/etc/environment');
    const said = site.refusal({ package: { ngnix: 'present', 'lab-conf': { version: '3-1' }, 'lab-lib': 'present' } });
    expect([/No match.*ngnix/, /lab-conf-3-1/, /lab-lib/].map((name) => name.test(said))).toEqual([true, true, false]);
    const bad = ['-y', 'a b', '@core', 'lab*', 'tree=2.1', '/bin/sh', 'a.rpm'];
    const rejection = site.rejection(present(...bad));
    for (const name of bad) expect(rejection).toContain(`"${name}" cannot be the name of a package`);
  });

  it("waits for dnf's lock for a bounded time, and names its holder", async () => {
    site.sh(': >/run/lab-slow; setsid -f dnf -qy install lab-slow >/dev/null 2>&1');
    await lab.until('h1', 'test -e /run/lab-slow-began');
    const outcome = site.apply({ package: { 'lab-lib': { lock_timeout: 1 } } });
    expect(outcome.code, outcome.text).toBe(4);
    expect(outcome.said).toMatch(/dnf\S* \(pid \d+\) still holds dnf's lock/);
  });

  it('repairs a host that died in the middle of dnf', async () => {
    site.sh(': >/run/lab-slow');
    const changes = site.watch();
    const child = lab.spawnOrdain(['apply', ...site.role(present('lab-slow', 'lab-app', 'lab-conf')), '--yes']);
    const ended = finished(child);
    await lab.until('h1', 'test -e /run/lab-slow-began');
    child.kill('SIGKILL');
    await lab.crash('h1');
    await Promise.all([lab.boot('h1'), ended]);
    const recovery = lab.ordain(['recover', '-l', 'h1']);
    expect([recovery.code, changes()], recovery.text).toEqual([0, []]);
  });
});
