import type { Example } from '../../../core/definition.ts';

/** A service with no daemon: it runs while a file exists. */
const SCRIPT = `#!/bin/sh
### BEGIN INIT INFO
# Provides: ordain-example
# Required-Start:
# Required-Stop:
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
case $1 in
  start | restart | reload) touch /run/ordain-example ;;
  stop) rm -f /run/ordain-example ;;
  status) [ -e /run/ordain-example ] || exit 3 ;;
esac
`;

export const EXAMPLE: Example = {
  key: 'ordain-example',
  given: { file: { '/etc/init.d/ordain-example': { content: SCRIPT, mode: '0755' } } },
  states: [{ running: true, enabled: true }, { running: false, enabled: false }, { running: true }],
};
