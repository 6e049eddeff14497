import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/cli.ts';
import type { Lab } from '../support/lab.ts';

/** Arguments that make a run pass through the hook. */
export const HOOKED = ['-e', `ansible_ssh_executable=${join(PROJECT_ROOT, 'test/faults/hooked-ssh')}`];

function install(lab: Lab, body: string): void {
  const script = `#!/bin/sh\necho "$*" >>/run/lab-points\n${body}\n`;
  lab.sh(
    'h1',
    'cd /run; rm -rf lab-points lab-paused lab-go lab-sabotage; printf %s "$1" >/run/lab-hook; chmod +x /run/lab-hook',
    script,
  );
}

export function recordPoints(lab: Lab): void {
  install(lab, 'true');
}

/** The points that a run has passed, such as "before run-3" and "after undo-2". */
export function pointsPassed(lab: Lab): string[] {
  return lab.sh('h1', 'cat /run/lab-points').split('\n');
}

/** The run waits at that point, once, until `resume`. */
export function pauseAt(lab: Lab, point: string): void {
  install(
    lab,
    `[ "$*" = '${point}' ] && mkdir /run/lab-paused 2>/dev/null || exit 0\nuntil [ -e /run/lab-go ]; do sleep 0.02; done`,
  );
}

export function resume(lab: Lab): void {
  lab.sh('h1', ': >/run/lab-go');
}

/** The call fails: at "before" without doing anything, at "after" having done all its work. */
export function failAt(lab: Lab, point: string): void {
  install(lab, `[ "$*" != '${point}' ]`);
  const sabotage = point.startsWith('before') ? 'ordain_script() { echo injected failure; false; }' : 'ordain_status=1';
  lab.sh('h1', 'printf %s "$1" >/run/lab-sabotage', sabotage);
}

export function removeHook(lab: Lab): void {
  lab.sh('h1', 'rm -f /run/lab-hook');
}
