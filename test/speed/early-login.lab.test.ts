import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import type { Run } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';

const GOOD = { name: 'motd', state: { file: { '/etc/motd': { content: 'hello\n' } } } };
const BROKEN = { name: 'motd', state: { file: { '/etc/motd': { contnet: 'hello\n' } } } };

describeLab('the login that begins while the roles are read', { init: 'sshd' }, (lab) => {
  const notes = (): string[] => (existsSync(lab.folder.path('notes')) ? lab.folder.read('notes').split(/\s+/) : []);
  const countOf = (note: string): number => notes().filter((each) => each === note).length;

  /** `hasPerson` gives ssh somebody to ask, as a terminal does. */
  function run(args: string[], sshOptions: string, hasPerson: boolean, variables = ''): Run {
    const noting = `-o PermitLocalCommand=yes -o 'LocalCommand=echo login >>notes'`;
    const options = `${sshOptions} ${noting} ${lab.sshArguments}`;
    lab.write({ 'own.ini': `h1 ${variables}\n[all:vars]\nansible_ssh_common_args="${options}"\n` });
    const env = hasPerson ? { SSH_ASKPASS: lab.folder.path('askpass'), SSH_ASKPASS_REQUIRE: 'force' } : {};
    return lab.ordain([...args, '-i', 'own.ini', '-l', 'h1'], { env });
  }

  beforeAll(() => {
    lab.write({ 'good.yaml': GOOD, 'broken.yaml': BROKEN, askpass: '#!/bin/sh\necho asked >>notes; echo sesame\n' });
    chmodSync(lab.folder.path('askpass'), 0o755);
    execFileSync('ssh-keygen', ['-qt', 'ed25519', '-a', '1', '-N', 'sesame', '-f', lab.folder.path('locked')]);
    const key = readFileSync(lab.folder.path('locked.pub'), 'utf8');
    lab.sh('h1', 'printf %s "$1" >/home/plain/.ssh/authorized_keys', key);
  });
  beforeEach(() => rmSync(lab.folder.path('notes'), { force: true }));

  it('leaves nothing on the host, and says only what is wrong, if a role is broken', () => {
    const { code, stdout, stderr } = lab.ordain(['apply', 'broken.yaml', '-l', 'h1', '--yes']);
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toBe(lab.ordain(['render', 'broken.yaml', '-l', 'h1']).stderr);
    expect(lab.sh('h1', 'ls -d /var/lib/ordain /run/ordain.* 2>/dev/null || true')).toBe('');
  });

  it.each([
    ['plain variables', false, ''],
    ['a template among them', false, `who=root ansible_user="{{ who }}"`],
    ['a person at hand, whom it need not ask', true, ''],
  ])('is the only one, with %s', (_, hasPerson, variables) => {
    const { code, text } = run(['plan', 'good.yaml'], '', hasPerson, variables);
    expect([code, countOf('login'), countOf('asked')], text).toEqual([0, 1, 0]);
  });

  it('asks for a passphrase once, and only when the roles are good', () => {
    const locked = `-l plain -i locked -o BatchMode=no -o IdentityAgent=none`;
    expect([run(['plan', 'broken.yaml'], locked, true).code, notes()]).toEqual([1, []]);
    const { text } = run(['plan', 'good.yaml'], locked, true);
    expect([countOf('asked'), countOf('login')], text).toEqual([1, 1]);
  });

  it('starts no proxy, which might ask a person, until the roles are known to be good', () => {
    lab.write({ proxy: `echo proxy >>notes; exec ssh ${lab.sshArguments} -W 127.0.0.1:22 h1\n` });
    const proxied = `-o 'ProxyCommand=sh proxy'`;
    expect([run(['plan', 'broken.yaml'], proxied, true).code, notes()]).toEqual([1, []]);
    const { code, text } = run(['plan', 'good.yaml'], proxied, true);
    expect([code, countOf('proxy'), countOf('login')], text).toEqual([0, 1, 1]);
  });
});
