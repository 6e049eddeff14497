import { afterEach, expect, test, vi } from 'vitest';
import { Secrets } from '../../core/secrets.ts';
import type { Target } from '../../core/target.ts';
import { type ConnectionFlags, targetOf } from '../../project/target.ts';
import { complaints, load, varsOf } from './support.ts';

function target(line: string, flags: ConnectionFlags = {}, config = '', secrets = new Secrets()): Target {
  const inventory = load({ hosts: line, 'ansible.cfg': config });
  const [host] = inventory.select();
  if (!host) throw new Error('There is no host.');
  return targetOf(host, inventory, (name) => varsOf(inventory, host.name)[name], flags, secrets);
}

afterEach(() => vi.unstubAllEnvs());

test('a bare host is reached over ssh by its name', () => {
  expect(target('web1')).toStrictEqual({ name: 'web1', channel: 'ssh', address: 'web1', sshArgs: [] });
});

test('a variable outranks a flag, and a flag ansible.cfg', () => {
  const config = '[defaults]\nremote_user = configured';
  expect(target('h', {}, config).user).toBe('configured');
  expect(target('h', { user: 'flag' }, config).user).toBe('flag');
  expect(target('h ansible_user=variable', { user: 'flag' }, config).user).toBe('variable');
  expect(target('h ansible_ssh_user=alias ansible_user=variable').user).toBe('alias');
  expect(target('h ansible_become=no', { become: true }).become).toBeUndefined();
  expect(target('h', { becomeUser: 'app' }).become).toBeUndefined();
});

test('connection and become variables arrive, and their passwords become secrets', () => {
  const secrets = new Secrets();
  const variables = [
    `h:2222 ansible_host=192.0.2.1 ansible_ssh_pass=hunter2 ansible_ssh_private_key_file=/k ansible_timeout=5`,
    `ansible_ssh_common_args='-o ProxyCommand="ssh -W %h:%p jump"' ansible_ssh_extra_args=-4`,
    `ansible_become=yes ansible_become_pass=123456 ansible_become_flags="-H -S -n" ordain_state_dir=/state`,
  ];
  expect(target(variables.join(' '), { becomeUser: 'app' }, '', secrets)).toStrictEqual({
    name: 'h',
    channel: 'ssh',
    address: '192.0.2.1',
    port: 2222,
    privateKey: '/k',
    password: 'hunter2',
    sshArgs: ['-o', 'ProxyCommand=ssh -W %h:%p jump', '-4'],
    timeout: 5,
    become: { user: 'app', password: '123456', flags: ['-H'] },
    stateDir: '/state',
  });
  expect(secrets.mask('hunter2 123456')).toBe('******** ********');
});

test('ORDAIN_STATE_DIR holds for this machine only', () => {
  vi.stubEnv('ORDAIN_STATE_DIR', '/here');
  expect(target('h ansible_connection=ansible.builtin.local')).toMatchObject({ channel: 'local', stateDir: '/here' });
  expect(target('h').stateDir).toBeUndefined();
});

test('containers and chroots are reached by the variables of their plugins', () => {
  const variables = 'ansible_docker_host=c1 ansible_docker_privileged=yes ansible_docker_extra_args="-H x"';
  const docker = target(`h ${variables} ansible_docker_extra_env="{'A': 'b'}"`, { connection: 'docker', user: 'u' });
  expect(docker.own).toEqual({
    argv: ['docker', '-H', 'x', 'exec', '-i', '--user=u', '--privileged', '--env=A', 'c1'],
    env: { A: 'b' },
    joins: false,
  });
  expect(target('h ansible_connection=podman ordain_image=no', { connection: 'ssh' })).not.toHaveProperty('image');
  expect(target('h ansible_connection=chroot ansible_host=/i')).toMatchObject({ address: '/i', image: 'always' });
  expect(target('h ordain_image=yes')).toMatchObject({ channel: 'ssh', image: 'always' });
});

test.each(['chroot', 'community.docker.docker', 'podman'])('-c %s never means this machine', (connection) => {
  expect(complaints(() => target('h ansible_connection=local', { connection }))).toEqual([
    expect.stringMatching(/^hosts:1 h is this machine/),
  ]);
  expect(target('h ansible_connection=ssh', { connection }).channel).toBe('ssh');
});

test.each([
  ['h ansible_connection=docker ansible_docker_host=--privileged', /^hosts:1 .*begins with a dash/],
  ['h ansible_connection=podman ansible_podman_extra_env=A', /^hosts:1 .*must map/],
  ['-oProxyCommand', /begins with a dash/],
  ['h ansible_host=-oProxyCommand=x', /^hosts:1 .*begins with a dash/],
  ['h ansible_host="a$(b)"', /^hosts:1 .*shell/],
  ['h ansible_user=-l', /^hosts:1 .*begins with a dash/],
  ['h ansible_become=1 ansible_become_user=-s', /^hosts:1 .*begins with a dash/],
  ['h ansible_connection=winrm', /^hosts:1 .*"winrm" is not supported/],
  ['h ansible_become=1 ansible_become_method=su', /^hosts:1 .*only sudo/],
  ['h ansible_become=maybe', /^hosts:1 .*true or false/],
  ['h ansible_port=ssh', /^hosts:1 .*whole number/],
  ['h ansible_ssh_common_args="-o ProxyCommand=ssh jump"', /^hosts:1 .*"jump", which is not an option/],
  ['h ansible_ssh_extra_args=-J', /^hosts:1 .*lacks its argument/],
  ['h ordain_state_dir=state', /^hosts:1 .*absolute/],
])('%s is refused', (line, message) => {
  expect(complaints(() => target(line))).toEqual([expect.stringMatching(message)]);
});
