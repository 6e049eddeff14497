import { expect, it, vi } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { MIRROR_LAB, Mirror } from './mirror.ts';
import { Site } from './site.ts';

const PASSWORD = 'QXZJ  pa\\ss#word';
const GREETING = 'two  spaces, "quotes" and $HOME é\\';

vi.setConfig({ testTimeout: 600_000 });

describeLab('debconf', { ...MIRROR_LAB, init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  const mirror = new Mirror(site);
  const answers = (): string => site.sh('debconf-get-selections | grep ^lab-asks || true');
  const subscribe = (): void => {
    mirror.serve();
    site.sh('echo "deb [trusted=yes] file:/var/www/mirror/deb stable main" >>/etc/apt/sources.list; apt-get -q update');
  };

  it('answers before the install, keeps a password secret, and does not put back one that the package cleared', () => {
    subscribe();
    const state = {
      package: { 'lab-asks': 'present' },
      debconf: {
        'lab-asks/greeting': { value: GREETING },
        'lab-asks/loud': { value: true },
        'lab-asks/password': { password: PASSWORD },
      },
    };
    const rolledBack = site.rollBack(state);
    expect([rolledBack.left, answers()]).toEqual([[], '']);
    const applied = site.apply(state, {}, ['-vvv']);
    expect(site.sh('cat /etc/lab-asks'), applied.text).toBe(`${GREETING}\ntrue\n${PASSWORD}`);
    expect(site.plan(state).status).toBe('unchanged');
    expect(site.sh('grep -rl QXZJ /var/cache/debconf/*.dat /var/log /var/lib/ordain/ledger || true')).toBe('');
    const revoked = site.revoke();
    expect([revoked.did[0], answers()]).toEqual(['package.remove lab-asks', expect.not.stringContaining('spaces')]);
    expect(rolledBack.text + applied.text + revoked.text).not.toContain('QXZJ');
  });

  it('gives back the answers of an installed package, and their types stay', () => {
    subscribe();
    site.sh('apt-get install -qy lab-asks; echo "SET lab-asks/greeting by hand" | debconf-communicate');
    const entries = (): string => site.sh('debconf-show lab-asks | sort; cat /var/cache/debconf/templates.dat');
    const before = entries();
    const state = { debconf: { 'lab-asks/greeting': { value: ['a', 'b'] }, 'lab-asks/loud': { value: true } } };
    site.rollBack(state);
    expect(entries()).toBe(before);
    site.converge(state);
    expect(answers()).toMatch(/greeting\tstring\ta, b\n.*loud\tboolean\ttrue/);
    site.revoke();
    expect(entries()).toBe(before);
    expect(site.refusal({ debconf: { 'lab-asks/password': { value: 'open' } } })).toContain('as `password`');
  });
});
