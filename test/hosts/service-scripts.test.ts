import { beforeEach, expect, it } from 'vitest';
import type { JsonObject } from '../../core/json.ts';
import { EXAMPLE } from '../../systems/service/scripts/example.ts';
import { describeLab } from '../support/lab.ts';
import { BOOT_OPENRC, LSB_SCRIPT, nativeScript, OPENRC_HOST, OPENRC_SCRIPT, SYSV_HOST } from './init-scripts.ts';
import { Site } from './site.ts';

const configured = (content: string, app: JsonObject = {}): JsonObject => ({
  file: { '/etc/app.conf': { content } },
  service: { app: { running: true, watch: ['file:/etc/app.conf'], ...app } },
});

function define(site: Site, name: string, text: string): void {
  site.sh('printf %s "$2" >"/etc/init.d/$1"; chmod +x "/etc/init.d/$1"; echo old >/etc/app.conf', name, text);
}

/** What holds under either manager. */
function followsItsFiles(site: Site, script: string, tool: string): void {
  const start = (): void => {
    define(site, 'app', script);
    site.sh(`${tool} app start >/dev/null 2>&1`);
  };
  const [pid, loaded] = [() => site.sh('cat /run/app.pid'), () => site.sh('cat /run/loaded')];

  it('reloads or restarts for a change, and again when it is revoked', () => {
    start();
    const first = pid();
    expect(site.apply(configured('new\n', { on_change: 'reload' })).did.at(-1)).toBe('service.reload app');
    expect([pid(), loaded()]).toEqual([first, 'new']);
    expect(site.converge(configured('newer\n')).did.at(-1)).toBe('service.restart app');
    expect([pid() === first, loaded()]).toEqual([false, 'newer']);
    site.revoke();
    expect(loaded()).toBe('old');
  });

  it('runs its old configuration after a restart that fails, and starts again after its daemon has died', () => {
    start();
    const outcome = site.apply(configured('bad\n'));
    expect([outcome.code, loaded()], outcome.text).toEqual([4, 'old']);
    site.sh('kill "$1"; while kill -0 "$1" 2>/dev/null; do sleep 0.1; done', pid());
    expect(site.converge(configured('old\n')).did).toEqual(['service.start app']);
    expect(site.sh('grep SigIgn "/proc/$1/status"', pid())).toMatch(/\s0+$/);
  });

  it('refuses by name what only systemd can do', () => {
    define(site, 'app', script);
    expect(site.refusal({ service: { app: { masked: true } } })).toMatch(/app cannot be `masked`: .* has no masks/);
    const off = { running: false };
    const text = site.rejection({ service: { 'backup.timer': off, reboot: off } });
    expect(text).toMatch(/only systemd has units of that type.*a part of init itself/s);
  });
}

describeLab('service with SysV scripts', SYSV_HOST, (lab) => {
  const site = new Site(lab);
  beforeEach(() => void site.sh('insserv -f 2>/dev/null'));
  followsItsFiles(site, LSB_SCRIPT, 'service');

  it('gives a script its earlier runlevels back, or none', () => {
    define(site, 'app', LSB_SCRIPT);
    site.sh('update-rc.d dbus disable 4 5 2>/dev/null');
    const changes = site.watch();
    const state = { service: { 'app.service': { enabled: true }, dbus: { enabled: false } } };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    expect(site.sh('ls /etc/rc2.d')).toMatch(/K\d\ddbus.*S\d\dapp/s);
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it('never runs a script that has no status action, and says what it cannot do with it', () => {
    define(site, 'bare', '#!/bin/sh\n# No status) here.\ntouch /ran\n');
    expect(site.refusal({ service: { bare: { running: false } } })).toContain('has no status action');
    expect(site.refusal({ service: { bare: { enabled: true } } })).toContain('no Default-Start');
    const { stdout } = lab.ordain(['query', '.service | map_values(.running)', '-l', 'h1']);
    expect(JSON.parse(stdout)).toMatchObject({ bare: null, dbus: false });
    site.sh('test ! -e /ran');
  });
});

describeLab('service with OpenRC', OPENRC_HOST, (lab) => {
  const site = new Site(lab);
  beforeEach(() => void site.sh(BOOT_OPENRC));
  followsItsFiles(site, OPENRC_SCRIPT, 'rc-service');

  it("gives a script its earlier runlevel back, and runs a package's LSB script", () => {
    define(site, 'app', OPENRC_SCRIPT);
    site.sh('rc-update add app boot; rc-update add sudo default; dbus-uuidgen --ensure');
    const changes = site.watch();
    const state = {
      service: { app: { enabled: false }, sudo: { enabled: false }, dbus: { running: true, enabled: true } },
    };
    site.converge(state);
    site.sh('update-rc.d sudo defaults 2>/dev/null; test -L /run/openrc/started/dbus; rc-service dbus status');
    expect(site.sh('rc-update show').match(/\w+(?= \|)/g)).toEqual(['dbus']);
    site.revoke();
    expect(changes().filter((change) => !change.includes('/.depend.'))).toEqual([]);
    site.sh('! rc-service dbus status');
  });

  it('brings back the services that stopped with one, and stops those that started with one', () => {
    define(site, 'app', OPENRC_SCRIPT);
    define(site, 'top', nativeScript('depend() { need app; }'));
    site.sh('rc-update -u 2>&1');
    const started = (): string => site.sh('ls /run/openrc/started | xargs');
    site.rollBack({ service: { top: { running: true } } });
    expect(started()).toBe('');
    site.sh('rc-service top start >/dev/null 2>&1');
    site.rollBack({ service: { app: { running: false } } });
    expect(started()).toBe('app top');
    expect([site.apply(configured('bad\n')).code, started()]).toEqual([4, 'app top']);
  });
});

describeLab('service and host with nothing but BusyBox', { init: 'busybox' }, (lab) => {
  const site = new Site(lab);

  it('runs a declared script through the implementation that the inventory chooses', () => {
    lab.write({ 'host_vars/h1.yml': { ordain_implementations: { service: 'sysvinit' } } });
    const state = {
      ...EXAMPLE.given,
      service: { [EXAMPLE.key]: { running: true } },
      host: { self: { hostname: 'tiny', locale: 'C.UTF-8' } },
    };
    const changes = site.watch();
    site.converge(state);
    expect(site.sh('hostname; cat /etc/locale.conf; ls /run/ordain-example')).toBe(
      'tiny\nLANG=C.UTF-8\n/run/ordain-example',
    );
    expect(site.refusal({ ...state, service: { [EXAMPLE.key]: { enabled: true } } })).toContain('no update-rc.d');
    expect([site.revoke().kept, changes(), site.sh('hostname; test ! -e /run/ordain-example')]).toEqual([[], [], 'h1']);
  });
});
