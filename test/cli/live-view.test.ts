import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { quote } from '../../core/script.ts';
import { ORDAIN, scratch } from '../support/cli.ts';

const hasTmux = spawnSync('tmux', ['-V']).status === 0;

test.runIf(hasTmux)('the live view fits a small terminal, and leaves nothing behind', async () => {
  const folder = scratch({
    'role.yaml': { name: 'nothing', state: {} },
    ssh: '#!/bin/sh\ncase $* in *slow*) while [ -e gate ]; do sleep 0.2; done;; esac\necho refused >&2; exit 255\n',
    gate: '',
  });
  chmodSync(folder.path('ssh'), 0o755);
  folder.write({ hosts: `quick[1:30]\nslow[1:12]\n[all:vars]\nansible_ssh_executable=${folder.path('ssh')}\n` });
  const env = { ...process.env, SHELL: '/bin/sh', TERM: 'xterm', TMUX: undefined };
  const tmux = (...args: string[]): string =>
    spawnSync('tmux', ['-u', '-f', '/dev/null', '-S', folder.path('socket'), ...args], { env, encoding: 'utf8' })
      .stdout;
  const command = [process.execPath, ORDAIN, 'plan', 'role.yaml', '-i', 'hosts', '-T', '500'].map(quote).join(' ');
  tmux('new-session', '-d', '-x', '60', '-y', '12', '-c', folder.dir, `${command}; echo "exit $?"; sleep 600`);
  onTestFinished(() => void tmux('kill-server'));
  const shows = (pattern: RegExp): Promise<void> =>
    vi.waitFor(() => expect(tmux('capture-pane', '-p', '-S', '-').trim()).toMatch(pattern), {
      timeout: 180_000,
      interval: 300,
    });

  await shows(
    /^\S+ 30 of 42 hosts: 30 unreachable, 12 at work\n.*30 hosts unreachable: refused\n(.* slow.*\n){5} +and 7 more$/,
  );
  rmSync(folder.path('gate'));
  await shows(/^42 hosts: quick1, .*\n.*\n.*refused\n\nNo plan: 42 hosts unreachable.\nexit 6$/);
});
