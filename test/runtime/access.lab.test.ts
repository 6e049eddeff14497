import { expect, test } from 'vitest';
import { HOOKED, pauseAt, removeHook, resume } from '../faults/hooks.ts';
import { describeLab, finished, SUDO_PASSWORD } from '../support/lab.ts';
import { reportOf } from '../support/web-role.ts';

const sshd = (content: string, more: object = {}) => ({
  name: 'sshd',
  state: {
    file: { '/etc/ssh/sshd_config.d/role.conf': { content } },
    service: { ssh: { watch: ['file:/etc/ssh/*'] } },
  },
  ...more,
});
const motd = (content: string) => ({ name: 'motd', state: { file: { '/etc/issue.net': { content } } } });

describeLab('reaching a host, and not losing it', {}, (lab) => {
  const apply = (role: object, ...args: string[]) => {
    const run = lab
      .write({ 'role.yaml': role })
      .ordain(['apply', 'role.yaml', '--yes', '--json', ...args], { input: `${SUDO_PASSWORD}\n` });
    return { code: run.code, text: run.text, ...reportOf(run) };
  };

  test('sudo: with no password, with one, and with one that is not needed', () => {
    for (const flags of ['-u deploy -b', '-u careful -b -K', '-u deploy -b -K']) {
      const report = apply(motd(flags), '-vv', ...flags.split(' '));
      expect(report, report.text).toMatchObject({ code: 0, user: 'root', stateDir: '/var/lib/ordain' });
      expect(report.text).not.toContain(SUDO_PASSWORD);
      expect(lab.sh('h1', 'cat /etc/issue.net')).toBe(flags);
    }
  });

  test('sudo with a password, where /tmp is noexec and the login script talks', () => {
    lab.sh('h1', 'mount -t tmpfs -o noexec tmpfs /tmp; echo "printf welcome; echo note >&2" >/home/careful/.bashrc');
    const report = apply(motd('noexec'), '-u', 'careful', '-b', '-K');
    lab.sh('h1', 'umount /tmp');
    expect(report, report.text).toMatchObject({ code: 0, status: 'changed' });
  });

  test('an account that has no shell is shown with its own words', () => {
    lab.sh('h1', 'usermod -s /usr/sbin/nologin plain');
    const report = apply(motd('never'), '-u', 'plain');
    lab.sh('h1', 'usermod -s /bin/bash plain');
    expect(report).toMatchObject({ code: 6, problems: [{ details: ['This account is currently not available.'] }] });
  });

  test('sudo: a missing or wrong password, or no right to it, is said plainly', () => {
    for (const flags of ['-u careful -b', '-u careful -b -e ansible_become_password=wrong', '-u plain -b']) {
      expect(apply(motd('never'), ...flags.split(' '))).toMatchObject({
        code: 6,
        problems: [{ kind: 'become_failed' }],
      });
    }
  });

  test('a change after which no login works is rolled back', () => {
    const before = lab.fingerprint('h1');
    expect(apply(sshd('Port 2222\n'))).toMatchObject({ code: 4, problems: [{ kind: 'locked_out' }] });
    expect(apply(sshd('DenyUsers root\n'))).toMatchObject({ code: 4, problems: [{ kind: 'locked_out' }] });
    expect(lab.changesSince('h1', before)).toEqual([]);
    expect(lab.ordain(['status']).code).toBe(0);
  });

  test('also where the connection is shared, so that a second ssh would not log in at all', () => {
    const sharing = `ansible_ssh_extra_args='-o ControlMaster=auto -o ControlPersist=5 -o ControlPath=${lab.folder.path('shared')}'`;
    expect(apply(sshd('DenyUsers root\n'), '-e', sharing)).toMatchObject({
      code: 4,
      problems: [{ kind: 'locked_out' }],
    });
  });

  test('so is a change after which sudo fails', () => {
    const role = {
      name: 'sudo',
      state: { file: { '/etc/sudoers.d/zz': { content: 'deploy ALL=(ALL) !ALL\n', mode: '0440' } } },
    };
    expect(apply(role, '-u', 'deploy', '-b')).toMatchObject({ code: 4, problems: [{ kind: 'locked_out' }] });
    expect(lab.trySh('h1', 'test -e /etc/sudoers.d/zz').code).toBe(1);
  });

  test('under sudo too, the host rolls itself back when the controller dies', async () => {
    const before = lab.fingerprint('h1');
    pauseAt(lab, 'after run-1');
    const controller = lab
      .write({ 'role.yaml': motd('half done') })
      .spawnOrdain(['apply', 'role.yaml', '--yes', '-u', 'deploy', '-b', ...HOOKED]);
    await lab.until('h1', 'test -d /run/lab-paused');
    controller.kill('SIGKILL');
    resume(lab);
    await lab.until('h1', 'flock -n /var/lib/ordain/lock true');
    expect(lab.changesSince('h1', before)).toEqual([]);
    expect([lab.ordain(['recover']).code, lab.ordain(['recover']).code]).toEqual([0, 0]);
  });

  test('when the answer to a commit is lost, it reconnects and asks', async () => {
    const hook =
      '#!/bin/sh\n[ "$*" != "before commit" ] || { pkill -STOP -f "^sshd: root@"; (sleep 2; pkill -KILL -f "^sshd: root@") & }\n';
    lab.sh('h1', 'printf %s "$1" >/run/lab-hook', hook);
    const report = apply(motd('committed unheard'), ...HOOKED);
    removeHook(lab);
    expect(report, report.text).toMatchObject({
      code: 0,
      status: 'changed',
      notes: [expect.stringMatching(/answer to the commit was lost/)],
    });
  });

  test('ten controllers that race never interleave', async () => {
    const runs = Array.from({ length: 10 }, (_, n) => {
      const mark = (name: string) => ({
        run: `echo ${n} >>/srv/order; sleep 0.2; touch /srv/${name}${n}`,
        creates: `/srv/${name}${n}`,
      });
      lab.write({
        [`racer${n}.yaml`]: {
          name: `racer${n}`,
          state: { command: { [`a${n}`]: mark('a'), [`b${n}`]: { ...mark('b'), requires: [`command:a${n}`] } } },
        },
      });
      return finished(
        lab.spawnOrdain(['apply', `racer${n}.yaml`, '--yes', '--lock-wait', '200'], { timeout: 280_000 }),
      );
    });
    expect((await Promise.all(runs)).map(({ code }) => code)).toEqual(Array(10).fill(0));
    expect(lab.sh('h1', "uniq -c /srv/order | awk '{ printf $1 }'")).toBe('2'.repeat(10));
    expect(reportOf(lab.ordain(['status', '--json'])).roles.filter(({ id }) => id.startsWith('racer'))).toHaveLength(
      10,
    );
  }, 300_000);

  test('a new port that a socket-activated sshd ignores is rolled back', () => {
    const swap = (from: string, to: string) => lab.sh('h1', `systemctl stop ${from}; systemctl start ${to}`);
    swap('ssh.service', 'ssh.socket');
    const report = apply(sshd('Port 2222\n', { login: { port: 2222 } }));
    swap('ssh.socket ssh.service', 'ssh.service');
    expect(report, report.text).toMatchObject({ code: 4, problems: [{ kind: 'locked_out' }] });
  });

  test('a role that moves sshd says where to log in, even where restarting sshd kills all in its service', () => {
    lab.sh(
      'h1',
      `mkdir -p /etc/systemd/system/ssh.service.d; printf '[Service]\\nKillMode=mixed\\n' >/etc/systemd/system/ssh.service.d/kill.conf
      sed -i /pam_systemd/d /etc/pam.d/common-session; systemctl daemon-reload`,
    );
    const report = apply(sshd('Port 2222\n', { login: { port: 2222 } }));
    expect(report, report.text).toMatchObject({ code: 0, notes: [expect.stringContaining('ansible_port=2222')] });
    expect(lab.ordain(['check', 'role.yaml', '-e', 'ansible_port=2222']).code).toBe(0);
    expect(reportOf(lab.ordain(['check', 'role.yaml', '--json'])).status).toBe('unreachable');
  });
});
