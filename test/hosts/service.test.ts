import { expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { Site } from './site.ts';

const INSTALL = '[Install]\nWantedBy=multi-user.target\n';
const SLEEP = '[Service]\nExecStart=/bin/sleep infinity\n';
/** It copies its configuration when it starts or reloads, and does not start with a bad one. */
const APP = `${SLEEP}ExecStartPre=/bin/sh -c 'cp /etc/app.conf /run/loaded; ! grep -q bad /run/loaded'
ExecReload=/bin/cp /etc/app.conf /run/loaded\n${INSTALL}`;

describeLab('service', {}, (lab) => {
  const site = new Site(lab);
  const define = (unit: string, text: string): string =>
    site.sh('printf %s "$2" >"/lib/systemd/system/$1"; systemctl daemon-reload', unit, text);
  const show = (property: string, unit = 'app'): string => site.sh('systemctl show -P "$1" -- "$2"', property, unit);
  const loaded = (): string => site.sh('cat /run/loaded');
  const startApp = (): void => {
    define('app.service', APP);
    site.sh('echo old >/etc/app.conf; systemctl enable --now app');
  };
  const configured = (content: string, app: object = {}) => ({
    file: { '/etc/app.conf': { content } },
    service: { app: { running: true, watch: ['file:/etc/app.conf'], ...app } },
  });

  it('adopts a running service without a restart, and restarts or reloads it for a change', () => {
    startApp();
    const pid = show('MainPID');
    expect(site.converge(configured('old\n')).did).toEqual([]);
    expect(site.converge(configured('new\n', { on_change: 'reload' })).did.at(-1)).toBe('service.reload app');
    expect([show('MainPID'), loaded()]).toEqual([pid, 'new']);
    expect(site.converge(configured('newer\n')).did.at(-1)).toBe('service.restart app');
    expect([show('MainPID') === pid, loaded()]).toEqual([false, 'newer']);
    site.revoke();
    expect(loaded()).toBe('old');
  });

  it.each([
    ['new', {}],
    ['new', { on_change: 'reload' }],
    ['bad', { running: false }],
  ])('runs the old configuration after a rollback of a %s one: %j', (content, app) => {
    startApp();
    expect(site.rollBack(configured(content, app)).left).toEqual([]);
    expect(loaded()).toBe('old');
  });

  it('restarts for a watched file that must itself wait for the service', () => {
    startApp();
    const { service } = configured('');
    const state = { service, file: { '/etc/app.conf': { content: 'new\n', requires: 'service:app' } } };
    expect([site.rollBack(state).left, loaded()]).toEqual([[], 'old']);
    site.sh('systemctl stop app');
    expect(site.converge(state).did).toEqual(['service.start app', 'file.write /etc/app.conf', 'service.restart app']);
    expect(loaded()).toBe('new');
  });

  it.each([
    ['to run', { running: true }],
    ['only to watch', { running: undefined }],
  ])('restarts a service declared %s, which another started before its file was written', (_, app) => {
    startApp();
    define('parent.service', `[Unit]\nWants=app.service\nAfter=app.service\n${SLEEP}`);
    site.sh('systemctl stop app');
    const state = {
      file: { '/etc/app.conf': { content: 'new\n', requires: 'service:parent' } },
      service: { ...configured('', app).service, parent: { running: true } },
    };
    expect(site.converge(state).did.at(-1)).toBe('service.restart app');
    expect(loaded()).toBe('new');
    site.revoke();
    site.sh('systemctl stop parent');
  });

  it('tells a socket from the services that are observed with it', () => {
    startApp();
    define('door.socket', '[Socket]\nListenStream=/run/door\n');
    const service = { 'door.socket': { running: false }, app: { running: true, enabled: true } };
    expect(site.converge({ service }).did).toEqual([]);
  });

  it('stops again, on revoking, a service that another had started before its own step', () => {
    define('child.service', SLEEP);
    define('parent.service', `[Unit]\nWants=child.service\nAfter=child.service\n${SLEEP}`);
    site.converge({ service: { parent: { running: true }, child: { running: true, requires: 'service:parent' } } });
    site.revoke();
    expect(show('ActiveState', 'child')).toBe('inactive');
  });

  it('shows why a restart failed, and brings the old service back', () => {
    startApp();
    const changes = site.watch();
    const outcome = site.apply(configured('bad\n'));
    expect([outcome.code, changes(), loaded()], outcome.text).toEqual([4, [], 'old']);
    expect(outcome.said).toContain('app.service is failed after its restart');
  });

  it('fails a service that dies at once', () => {
    define('app.service', '[Service]\nExecStart=/bin/sh -c "echo no such port; exit 1"\n');
    const changes = site.watch();
    const outcome = site.apply({ service: { app: { running: true } } });
    expect([outcome.code, changes()]).toEqual([4, []]);
    expect(outcome.said).toContain('no such port');
  });

  it('restarts for a change that an earlier run did not get to act on', () => {
    startApp();
    site.converge(configured('old\n'));
    site.sh('echo new >/etc/app.conf');
    expect(site.converge(configured('new\n')).did).toEqual(['service.restart app']);
  });

  it('does not start a stopped service to restart it', () => {
    startApp();
    site.sh('systemctl stop app');
    site.converge({ ...configured('new\n'), service: { app: { watch: ['file:/etc/app.conf'] } } });
    expect(show('ActiveState')).toBe('inactive');
  });

  it('may reload, and may not restart, what must always run', () => {
    startApp();
    const always = { always: { serving: '.service.app.running == true' } };
    expect(site.refusal(configured('new\n'), always)).toContain('serving');
    site.converge(configured('new\n', { on_change: 'reload' }), always);
  });

  it('stops, disables and masks in one run, and goes back the other way', () => {
    startApp();
    const off = { service: { 'app.service': { running: false, enabled: false, masked: true } } };
    expect(site.rollBack(off).left).toEqual([]);
    const changes = site.watch();
    expect(site.converge(off).steps.at(-1)?.action).toBe('service.mask');
    expect(site.refusal({ service: { app: { running: true } } })).toContain('masked');
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it('masks a unit that the host lacks, and refuses to start one', () => {
    const changes = site.watch();
    site.converge({ service: { telnet: { running: false, enabled: false, masked: true } } });
    site.revoke();
    expect(changes()).toEqual([]);
    expect(site.refusal({ service: { ngnix: { running: true } } })).toContain('ngnix');
  });

  it('explains the units that cannot be enabled or kept running, and gets round one that cannot reload', () => {
    define('fixed.service', SLEEP);
    define('group.service', `${SLEEP}[Install]\nAlso=fixed.service\n`);
    define('brief.service', '[Service]\nType=oneshot\nExecStart=/bin/true\n');
    const enabled = { enabled: true };
    const said = site.refusal({
      service: { fixed: enabled, group: enabled, brief: { running: true }, sshd: { enabled: false } },
    });
    for (const words of ['fixed is static', 'group is indirect', 'brief is a oneshot', 'another name for ssh']) {
      expect(said).toContain(words);
    }
    site.sh('systemctl start fixed');
    const reloading = { watch: ['file:/etc/motd'], on_change: 'reload' };
    expect(site.plan({ file: { '/etc/motd': { content: 'x' } }, service: { fixed: reloading } }).did.slice(1)).toEqual([
      'service.stop fixed',
      'service.start fixed',
    ]);
    expect(site.plan({ service: { fixed: { enabled: false }, sshd: enabled } }).status).toBe('unchanged');
  });

  it('enables for good a unit that is enabled only until the next boot', () => {
    define('app.service', SLEEP + INSTALL);
    site.sh('systemctl enable --runtime app');
    site.converge({ service: { app: { enabled: true } } });
    expect(show('UnitFileState')).toBe('enabled');
  });

  it('enables and disables an init script', () => {
    const header =
      '### BEGIN INIT INFO\n# Provides: old\n# Required-Start:\n# Required-Stop:\n# Default-Start: 2 3 4 5\n# Default-Stop: 0 1 6\n### END INIT INFO\n';
    site.sh(
      'printf "#!/bin/sh\\n%s" "$1" >/etc/init.d/old; chmod +x /etc/init.d/old; update-rc.d old defaults',
      header,
    );
    const state = { service: { old: { enabled: false } } };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    site.converge({ service: { old: { enabled: true } } });
  });

  it('runs a declared unit as a declared user, and takes all of it off again', () => {
    const state = {
      service: { 'job@one': { running: true, enabled: true }, app: { running: true, enabled: true } },
      file: {
        '/etc/systemd/system/app.service': { content: `${SLEEP}User=app\n${INSTALL}` },
        '/etc/systemd/system/job@.service': { content: SLEEP + INSTALL },
      },
      user: { app: { system: true } },
    };
    const changes = site.watch();
    expect(site.plan(state).status).toBe('planned');
    expect(site.rollBack(state).left).toEqual([]);
    expect(show('LoadState')).toBe('not-found');
    site.converge(state);
    expect(site.sh('ps -o user= "$1"', show('MainPID'))).toBe('app');
    expect([site.revoke().kept, changes(), show('LoadState')]).toEqual([[], [], 'not-found']);
  });

  it('refuses to start a unit whose user is missing', () => {
    define('app.service', `${SLEEP}User=ghost\n`);
    expect(site.refusal({ service: { app: { running: true } } })).toContain('ghost');
  });

  it('has systemd read a changed unit, after undo too', () => {
    startApp();
    const state = {
      file: { '/lib/systemd/system/app.service': { content: `[Unit]\nDescription=new\n${APP}` } },
      service: { app: { running: true } },
    };
    site.rollBack(state);
    expect(show('Description')).toBe('app.service');
    expect(site.converge(state).did.at(-1)).toBe('service.reread app');
    expect(show('Description')).toBe('new');
  });

  it('brings back the services that stopped with one, and stops those that started with one', () => {
    define('base.service', SLEEP);
    define('top.service', `[Unit]\nRequires=base.service\n${SLEEP}`);
    expect(site.rollBack({ service: { top: { running: true } } }).left).toEqual([]);
    site.sh('systemctl start top');
    expect(site.rollBack({ service: { base: { running: false } } }).left).toEqual([]);
  });

  it('says when a socket listens for a service', () => {
    define('app.socket', `[Socket]\nListenStream=127.0.0.1:9999\n${INSTALL}`);
    define('app.service', APP);
    site.sh('echo old >/etc/app.conf');
    site.converge({ service: { 'app.socket': { running: true, enabled: true } } });
    expect(site.converge(configured('new\n')).notes.join()).toContain('app.socket listens for app.service');
  });

  it('holds odd names, or refuses them', () => {
    const name = '-a\\x2db:c';
    define(`${name}.service`, SLEEP + INSTALL);
    const state = { service: { [name]: { running: true, enabled: true } } };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    const bad = ['a b', '$(reboot)', 'ss*', 'job@', 'é'];
    const text = site.rejection({ service: Object.fromEntries(bad.map((each) => [each, { running: false }])) });
    expect(text.match(/cannot be the name of a service/g)?.length).toBeGreaterThanOrEqual(bad.length);
  });
});
