import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { PROJECT_ROOT } from './cli.ts';
import type { Lab } from './lab.ts';

const LOOP = `while read -r pid <"$1" && tail --pid="$pid" -s 0.2 -f /dev/null && kill -0 "$PPID"; do
  "$0" crash "$2" && rm "$1" || exit
  "$0" boot "$2" &
  until [ -s "$1" ]; do kill -0 "$!" && sleep 0.1 || exit; done
done`;

/** A reboot only ends a lab host's init. Until the test ends, this boots the host whenever that happens. */
export function bootAfterReboots(lab: Lab, host: string): void {
  const args = [join(PROJECT_ROOT, 'test/lab/lab.sh'), join(dirname(lab.sshConfig), host, 'pid'), host];
  const env = { ...process.env, ORDAIN_LAB: lab.name };
  const { pid } = spawn('sh', ['-c', LOOP, ...args], { env, detached: true, stdio: 'ignore' });
  onTestFinished(() => void (pid && process.kill(-pid)));
}
