import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';

describeLab('channels', { init: 'sshd' }, (lab) => {
  const project = (channel: object, variables = ''): void =>
    lab.write({
      'ordain.yaml': { name: 'own', channels: { own: channel } },
      'hosts.ini': `h1 ansible_connection=own ${variables}\n`,
      'role.yaml': { name: 'motd', state: { file: { '/etc/motd': { content: "it's {{ facts.hostname }}" } } } },
    });

  test.each([
    [
      'takes arguments',
      () => ({
        command: [`${PROJECT_ROOT}test/lab/lab.sh`, 'enter', '{{ inventory_hostname }}'],
        env: { ORDAIN_LAB: lab.name },
      }),
    ],
    ['takes a line', () => ({ command: ['ssh', '-F', lab.sshConfig, '{{ inventory_hostname }}'], joins: true })],
  ])("a project's channel whose program %s carries a role there and back", (_, channel) => {
    const before = lab.fingerprint('h1');
    project(channel());
    const run = lab.ordain(['apply', 'role.yaml', '-l', 'h1', '--yes']);
    expect([run.code, lab.sh('h1', 'cat /etc/motd')], run.text).toEqual([0, "it's h1"]);
    expect(lab.ordain(['revoke', 'motd', '--yes']).code).toBe(0);
    expect(lab.changesSince('h1', before)).toEqual([]);
  });

  test.each([
    [{ command: ['no-such-program'] }, '', 6, /no-such-program/],
    [{ command: ['true', '{{ box }}'] }, 'box=--rm', 1, /begins with a dash.*ordain\.yaml/s],
    [{ command: ['true', '{{ bx }}'] }, 'box=a', 1, /bx.*ordain\.yaml/s],
  ])('%j is turned down', (channel, variables, code, said) => {
    project(channel, variables);
    expect(lab.ordain(['plan', 'role.yaml', '-l', 'h1'])).toMatchObject({ code, text: expect.stringMatching(said) });
  });

  test.each([
    ['10.77.0.1', /10\.77\.0\.1|careful|QXZJ/],
    ['h1', /careful|QXZJ/],
  ])("vaulted settings for the address %s stay out of ssh's arguments", (address, secrets) => {
    const options = `${lab.sshArguments} -o SetEnv=TOKEN=QXZJ`;
    lab.write({
      'ordain.yaml': { name: 'own' },
      'hosts.ini': `box ansible_ssh_executable=${lab.folder.path('spy')}\n`,
      'host_vars/box.yml': { ansible_host: address, ansible_user: 'careful', ansible_ssh_common_args: options },
      password: 'pw',
      spy: `#!/bin/sh\nprintf '%s\\n' "$@" >${lab.folder.path('arguments')}\nexec ssh "$@"\n`,
    });
    chmodSync(lab.folder.path('spy'), 0o755);
    const vault = ['--vault-password-file', 'password'];
    expect(lab.folder.run(['vault', 'encrypt', 'host_vars/box.yml', ...vault]).code).toBe(0);
    const run = lab.ordain(['query', '.host.self.user_uid > 0', '-l', 'box', ...vault]);
    expect([run.code, run.stdout], run.text).toEqual([0, expect.stringContaining('true')]);
    const words = readFileSync(lab.folder.path('arguments'), 'utf8');
    expect(words).not.toMatch(secrets);
    expect(existsSync(words.split('\n')[1])).toBe(false);
  });
});
