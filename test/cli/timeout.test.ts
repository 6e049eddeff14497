import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { type Scratch, scratch } from '../support/cli.ts';
import { finished } from '../support/lab.ts';
import { hasTerminal, Terminal } from './terminal.ts';

const PLAN = ['plan', 'role.yaml', '-i', 'hosts.ini'];
const ROLE = { 'role.yaml': { name: 'nothing', state: {} } };

/** A port on which connections are accepted, told `greeting`, and left waiting. */
async function hangingPort(greeting: string): Promise<number> {
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .write(greeting),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** The host variable that has a script take the place of ssh. */
function sshIs(folder: Scratch, name: string, script: string): string {
  chmodSync(folder.write({ [name]: `#!/bin/sh\n${script}\n` }).path(name), 0o755);
  return `ansible_ssh_executable=${folder.path(name)}`;
}

test('a host that hangs anywhere in the login is unreachable, and the others are planned', async () => {
  const folder = scratch({
    ...ROLE,
    'ordain.yaml': { name: 'p', channels: { stuck: { command: ['sh', '-c', 'exec sleep 500', 'sh'] } } },
    'ansible.cfg': '[defaults]\ntimeout = 600\n',
  });
  const ssh = "ansible_host=127.0.0.1 ansible_ssh_args='-F none'";
  const hosts = [
    `mute ${ssh} ansible_port=${await hangingPort('')}`,
    `banner ${ssh} ansible_port=${await hangingPort('SSH-2.0-OpenSSH_9.2\r\n')}`,
    `login ${sshIs(folder, 'login', 'exec sleep 500')}`,
    `greeted ${sshIs(folder, 'greeted', 'echo ordain-is-ready; exec sleep 500')} ansible_ssh_timeout=2`,
    'channel ansible_connection=stuck',
    'fine ansible_connection=local ansible_timeout=300',
  ];
  const { code, stdout } = await finished(
    folder.write({ 'hosts.ini': hosts.join('\n') }).start([...PLAN, '-T', '1', '--json']),
  );
  const { mute, banner, login, greeted, channel, fine } = JSON.parse(stdout).hosts;
  expect([code, fine.status]).toEqual([6, 'unchanged']);
  for (const host of [mute, banner, login, greeted, channel]) {
    expect(host.status).toBe('unreachable');
    expect(JSON.stringify(host.problems)).toContain('timed out');
  }
  expect(channel.problems[0].message).toContain('within 1 second.');
  expect(greeted.problems[0].message).toContain('within 2 seconds.');
});

test.runIf(hasTerminal)('a person who is asked for a passphrase outlasts the limit', async () => {
  const folder = scratch(ROLE);
  const ask =
    'exec 3<>/dev/tty; printf "Passphrase: " >&3; read -r _ <&3; exec 3>&-; for last; do :; done; exec sh -c "$last"';
  const hosts = [
    `asks ${sshIs(folder, 'asks', ask)} ordain_state_dir=${folder.stateDir} ansible_timeout=8`,
    `hangs ${sshIs(folder, 'hangs', 'exec sleep 500')} ansible_timeout=10`,
  ];
  const terminal = new Terminal(folder.write({ 'hosts.ini': hosts.join('\n') }), PLAN, { NO_COLOR: '1' });
  await terminal.shows('Passphrase: ');
  await terminal.shows('1 unreachable');
  expect(await terminal.type('open sesame\r').exitCode()).toBe(6);
  expect(terminal.output).toContain('1 host up to date, 1 host unreachable');
});

test.each(['0', 'soon', '70000'])('-T %s is refused', (seconds) => {
  const { code, stderr } = scratch(ROLE).run(['plan', 'role.yaml', '-T', seconds]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('1 to 65535')]);
});

test("on run, -T is the login's limit and --timeout the command's", () => {
  expect(scratch().run(['run', '--yes', '-T', '300', '--timeout', '5m', '--', 'true']).code).toBe(0);
});
