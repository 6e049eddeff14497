import type { LabOptions } from '../support/lab.ts';

/** It copies its configuration when it starts or reloads, and does not start with a bad one. */
export const LSB_SCRIPT = `#!/bin/sh
### BEGIN INIT INFO
# Provides: app
# Required-Start:
# Required-Stop:
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
. /lib/lsb/init-functions
case $1 in
  start)
    cp /etc/app.conf /run/loaded
    if grep bad /run/loaded; then exit 1; fi
    start-stop-daemon --start --background --make-pidfile --pidfile /run/app.pid --exec /bin/sleep -- infinity ;;
  stop) start-stop-daemon --stop --oknodo --retry 5 --remove-pidfile --pidfile /run/app.pid ;;
  restart) "$0" stop && "$0" start ;;
  reload) cp /etc/app.conf /run/loaded ;;
  status) status_of_proc -p /run/app.pid /bin/sleep app ;;
  *) exit 3 ;;
esac
`;

export const nativeScript = (more = ''): string => `#!/sbin/openrc-run
command=/bin/sleep
command_args=infinity
command_background=yes
pidfile=/run/$RC_SVCNAME.pid
${more}
`;

export const OPENRC_SCRIPT = nativeScript(`extra_started_commands=reload
start_pre() { cp /etc/app.conf /run/loaded; ! grep bad /run/loaded; }
reload() { cp /etc/app.conf /run/loaded; }`);

export const SYSV_HOST: LabOptions = { init: 'sshd', packages: ['insserv', 'sysv-rc'] };
export const OPENRC_HOST: LabOptions = { init: 'sshd', packages: ['openrc'] };

/** Has OpenRC enter its default runlevel, with nothing in it: the lab's sshd is running already. */
export const BOOT_OPENRC = `rm /etc/runlevels/*/*; mkdir -p /run/openrc; echo default >/run/openrc/softlevel
openrc default >/dev/null 2>&1`;
