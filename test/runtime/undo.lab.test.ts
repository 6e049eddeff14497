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
