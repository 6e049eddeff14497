import { expect, test } from 'vitest';
import { describeLab } from '../support/lab.ts';

describeLab('undo on a real host', {}, (lab) => {
  const succeeds = (...args: string[]) => {
    const run = lab.ordain(args);
    expect(run.code, run.text).toBe(0);
  };

  test('undoing a revocation starts the service that went with its package', () => {
    const state = { package: { 'lab-daemon': 'present' }, service: { 'lab-daemon': { running: true } } };
    lab.write({ 'role.yaml': { name: 'daemon', state } });
    succeeds('apply', 'role.yaml', '--yes');
    succeeds('revoke', 'daemon', '--yes');
    succeeds('undo', '--yes');
    succeeds('check', 'role.yaml');
  });

  test.each([
    [{ version: '2.0' }, true],
    [{ exists: false, purge: true }, true],
    [{ exists: false, purge: true }, false],
  ])('%j is undone with its edited conffile (the repository is gone: %s)', (goal, isGone) => {
    lab.sh('h1', 'dpkg --purge lab-conf; apt-get install -y lab-conf=1.0; echo mine >>/etc/lab-conf/main.conf');
    const look = () => lab.sh('h1', 'dpkg -s lab-conf; apt-mark showauto; cd /etc/lab-conf; cat main.conf other.conf');
    const before = look();
    lab.write({ 'role.yaml': { name: 'conf', state: { package: { 'lab-conf': goal } } } });
    succeeds('apply', 'role.yaml', '--yes');
    if (isGone) lab.sh('h1', 'mv /srv/repo /srv/gone; apt-get update || true');
    const undo = lab.ordain(['undo', '--yes']);
    if (isGone) lab.sh('h1', 'mv /srv/gone /srv/repo; apt-get update');
    expect([undo.code, look()], undo.text).toEqual([0, before]);
  });

  test('a removed user comes back with a home from another file system', () => {
    lab.sh('h1', 'mkdir /mnt/homes; mount -t tmpfs -o mode=755 tmpfs /mnt/homes; useradd -md /mnt/homes/ada ada');
    const look = () => lab.sh('h1', 'id ada; cd /mnt/homes; find . -printf "%p %U %G %m\\n" | sort; cat ada/.profile');
    const before = look();
    lab.write({
      'role.yaml': { name: 'leaver', state: { user: { ada: 'absent' }, file: { '/mnt/homes/ada': 'absent' } } },
    });
    succeeds('apply', 'role.yaml', '--yes');
    succeeds('undo', '--yes');
    expect(look()).toBe(before);
  });
});
