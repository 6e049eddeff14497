import type { Target } from '../../core/target.ts';
import chrootText from './chroot.sh';
import type { Launch } from './launch.ts';

/** Systems and users' scripts go by the first. With the second, systemd's tools work on files alone. */
const AS_IMAGE = 'export ORDAIN_IMAGE=yes SYSTEMD_OFFLINE=1';
const HAS_INIT = '[ -d /run/systemd/system ] || [ -e /run/openrc/softlevel ] || grep -qsx init /proc/1/comm';
const ONLY_AS_ROOT =
  '[ "$(id -u)" = 0 ] || { echo "A chroot needs root: run Ordain under sudo." >&2; exit 1; }; exec "$@"';

/** All else in the controller's environment describes this machine, or is secret. */
const PASSED_ON = /^(PATH|SOURCE_DATE_EPOCH|(https?|ftp|no|all)_proxy)$/i;

/** The script, after what tells the host's shell that it builds an image. */
export function markedAsImage({ image }: Target, script: string): string {
  if (image === undefined) return script;
  return `${image === 'without_init' ? `${HAS_INIT} || ` : ''}${AS_IMAGE}; ${script}`;
}

export function inChroot({ address, chrootExecutable = 'chroot' }: Target, command: readonly string[]): Launch {
  const unshare = ['sh', '-c', ONLY_AS_ROOT, 'sh', 'unshare', '--mount', '--pid', '--uts', '--ipc', '--fork'];
  const withheld = Object.keys(process.env).filter((name) => !PASSED_ON.test(name));
  return {
    argv: [...unshare, 'sh', '-c', chrootText, 'chroot', address, chrootExecutable, ...command],
    env: {
      ...Object.fromEntries(withheld.map((name) => [name, undefined])),
      PATH: `${process.env.PATH ?? '/usr/bin:/bin'}:/usr/sbin:/sbin`,
    },
    detached: true,
  };
}
