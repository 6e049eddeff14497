import { BOOT_OPENRC, LSB_SCRIPT, OPENRC_HOST, OPENRC_SCRIPT, SYSV_HOST } from '../hosts/init-scripts.ts';
import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

const UNIT = '[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n';

const definedBy = (path: string, content: string, mode: string) => ({
  file: { [path]: { content, mode }, '/etc/app.conf': { content: 'good\n' } },
  service: { app: { running: true, enabled: true, watch: ['file:/etc/app.conf'] } },
});

describeLab('service with systemd', {}, (lab) => {
  conforms(new Site(lab), {
    system: 'service',
    implementation: 'systemd',
    title: 'a declared unit',
    state: definedBy('/etc/systemd/system/app.service', UNIT, '0644'),
    holds: 'systemctl is-active app && systemctl is-enabled app',
    drift: 'systemctl disable --now app',
  });
});

describeLab('service with OpenRC', OPENRC_HOST, (lab) => {
  conforms(new Site(lab), {
    system: 'service',
    implementation: 'openrc',
    title: 'a declared script',
    prepare: BOOT_OPENRC,
    state: definedBy('/etc/init.d/app', OPENRC_SCRIPT, '0755'),
    holds: 'rc-service app status && rc-update show default | grep -w app',
    drift: 'rc-service app stop; rc-update delete app default',
  });
});

describeLab('service with SysV scripts', SYSV_HOST, (lab) => {
  conforms(new Site(lab), {
    system: 'service',
    implementation: 'sysvinit',
    title: 'a declared script',
    prepare: 'insserv -f 2>/dev/null',
    state: definedBy('/etc/init.d/app', LSB_SCRIPT, '0755'),
    holds: 'service app status && ls /etc/rc2.d/S??app',
    drift: 'service app stop; update-rc.d app disable',
  });
});
