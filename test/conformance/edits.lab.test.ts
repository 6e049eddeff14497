import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { publicKey } from '../systems/edits/wishes.ts';
import { conforms } from './suite.ts';

const SSHD = '/etc/ssh/sshd_config';
const sshdHas = (wanted: string): string => `sshd -T -C user=plain,host=h,addr=10.0.0.1 | grep -qx '${wanted}'`;

/** The role reads the key that the host makes for itself, and the host logs in to itself with it. */
const LOGIN = `ssh -i /root/trial -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null ada@127.0.0.1`;

describeLab('edits of files', { init: 'sshd', packages: ['cron'] }, (lab) => {
  const site = new Site(lab);

  conforms(site, {
    system: 'block',
    title: 'a Match block, as sshd reads it',
    state: {
      block: { plain: { path: SSHD, block: 'Match User plain\n  MaxSessions 3\n', validate: 'sshd -t -f %s' } },
    },
    holds: sshdHas('maxsessions 3'),
    drift: `sed -i 's/MaxSessions 3/MaxSessions 4/' ${SSHD}`,
  });

  conforms(site, {
    system: 'setting',
    title: 'a new key stays ahead of the Match blocks, as sshd reads it',
    prepare: `printf 'Match User deploy\n  X11Forwarding no\n' >>${SSHD}`,
    state: {
      setting: {
        MaxAuthTries: { path: SSHD, value: 4, validate: 'sshd -t -f %s' },
        RekeyLimit: { path: SSHD, value: '1G 1h' },
        MaxSessions: { path: SSHD, section: 'Match User plain', value: 2 },
      },
    },
    holds: [sshdHas('maxauthtries 4'), sshdHas('rekeylimit 1073741824 3600'), sshdHas('maxsessions 2')].join(' && '),
    drift: `sed -i 's/^MaxAuthTries 4/maxauthtries=5/' ${SSHD}`,
  });

  conforms(site, {
    system: 'authorized_key',
    title: 'a new user logs in with the key, under its options',
    prepare: () => {
      const key = site.sh("ssh-keygen -q -t ed25519 -N '' -f /root/trial && cat /root/trial.pub");
      lab.write({ 'host_vars/h1.yml': { trial_key: key } });
    },
    state: {
      user: { ada: { password: false } },
      authorized_key: {
        trial: { user: 'ada', key: '{{ trial_key }}', options: 'from="10.9.9.9,127.0.0.1",command="echo \\"a, b\\""' },
        other: { user: 'ada', key: publicKey('b') },
      },
    },
    holds: `[ "$(${LOGIN} true)" = 'a, b' ]`,
    drift: "sed -i 's/,127.0.0.1//' /home/ada/.ssh/authorized_keys",
  });

  conforms(site, {
    system: 'cron',
    title: 'cron runs the jobs of a crontab and of cron.d',
    state: {
      cron: {
        WORD: { user: 'plain', value: 'two words' },
        greet: { user: 'plain', schedule: '@reboot', job: 'echo "$WORD" >/run/lock/greeted' },
        whoami: { user: 'deploy', path: 'trial', schedule: '@reboot', job: 'id -un >/run/lock/who' },
      },
    },
    // A cron that finds no mark of an earlier one takes it for a boot.
    holds: `crontab -l -u plain | grep -q '^@reboot' || exit 1
      rm -f /run/crond.reboot /run/lock/greeted /run/lock/who
      cron -f >/dev/null 2>&1 &
      for _ in $(seq 600); do [ -s /run/lock/greeted ] && [ -s /run/lock/who ] && break; sleep 0.1; done
      kill $! && wait $! || true
      [ "$(cat /run/lock/greeted /run/lock/who)" = "two words\ndeploy" ]`,
    drift: "crontab -l -u plain | sed 's/^@reboot/@yearly/' | crontab -u plain -",
  });

  conforms(site, {
    system: 'mount',
    title: 'one mount inside another, a bind mount, and a file on them',
    state: {
      mount: {
        '/srv/a b/data': { source: 'tmpfs', type: 'tmpfs', options: 'size=2m,noexec' },
        '/srv/a b/data/inner': { source: 'tmpfs', type: 'tmpfs', options: 'size=1m' },
        '/srv/view': { source: '/srv/origin', type: 'none', options: 'bind,ro' },
      },
      file: { '/srv/a b/data/inner/note': { content: 'hello\n' }, '/srv/origin': { type: 'directory' } },
    },
    holds: `findmnt -O noexec '/srv/a b/data' && findmnt -O ro /srv/view && findmnt --fstab '/srv/a b/data/inner' &&
      [ "$(findmnt -no SIZE -T '/srv/a b/data/inner/note' | tr -d ' ')" = 1M ]`,
    drift: "mount -o remount,exec '/srv/a b/data' && umount /srv/view",
  });

  conforms(site, {
    system: 'sysctl',
    title: 'the kernel drifts from the file, and a value has several parts',
    state: {
      sysctl: { 'net.ipv4.ip_local_port_range': { value: '20000   40000' }, 'net/ipv4/tcp_syn_retries': { value: 3 } },
    },
    holds: `[ "$(xargs </proc/sys/net/ipv4/ip_local_port_range)" = '20000 40000' ] && grep -qx 3 /proc/sys/net/ipv4/tcp_syn_retries`,
    drift: 'echo 5 >/proc/sys/net/ipv4/tcp_syn_retries',
  });
});
