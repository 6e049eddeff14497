import { expect, it } from 'vitest';
import { Site } from '../../hosts/site.ts';
import { describeLab } from '../../support/lab.ts';
import { publicKey } from './wishes.ts';

const [KEY, OTHER] = [publicKey('a'), publicKey('b')];
const TIME = { timeout: 600_000 };

describeLab('edits on a host', { init: 'sshd', packages: ['cron'] }, (lab) => {
  const site = new Site(lab);

  it("follows no link in a user's home, and refuses what cannot work", TIME, () => {
    site.sh(`
      for name in folder file hard; do useradd -m $name; done
      mkdir /home/file/.ssh /home/hard/.ssh; chown file /home/file/.ssh; chown hard /home/hard/.ssh
      su folder -c 'ln -s /root/.ssh ~/.ssh'; su file -c 'ln -s /etc/shadow ~/.ssh/authorized_keys'
      ln /etc/shadow /home/hard/.ssh/authorized_keys
      printf '#Ansible: twice\n@daily a\n#Ansible: twice\n@daily b\n' | crontab -u plain -`);
    const { said, code } = site.plan({
      authorized_key: Object.fromEntries(
        ['folder', 'file', 'hard', 'nobody', 'typo'].map((user) => [user, { user, key: KEY }]),
      ),
      cron: { twice: { user: 'plain', schedule: '@daily', job: 'c' } },
      sysctl: { 'net.ipv4.ip_froward': { value: 1 } },
      mount: { '/run': { source: '/dev/x', type: 'ext4' } },
    });
    expect(code, said).toBe(3);
    const reasons = [/folder\/\.ssh is a link/, /authorized_keys is a link/, /hard links/, /\/nonexistent/, /typo/];
    for (const reason of [...reasons, /several jobs/, /no readable parameter/, /something else is mounted/]) {
      expect(said).toMatch(reason);
    }
  });

  it('lets two roles share keys, a crontab and a file of cron.d', TIME, () => {
    site.sh(`useradd -m -d /var/lib/db db; printf '# mine\n5 4 * * * old\n1  2 * * * save\n' | crontab -u db -`);
    const [table, changes] = [site.sh('crontab -l -u db'), site.watch()];
    const role = (name: string, key: string, jobs: object): void => {
      const cron = { [name]: { path: 'shared', schedule: '@daily', job: name }, ...jobs };
      expect(site.apply({ authorized_key: { k: { user: 'db', key } }, cron }, { name }).code).toBe(0);
    };
    role('one', KEY, {
      save: { user: 'db', minute: 1, hour: 2, job: 'save' },
      old: { user: 'db', schedule: '5 4 * * *', job: 'old', exists: false },
    });
    role('two', OTHER, {});
    expect(site.sh('crontab -l -u db')).toBe('# mine\n#Ordain: save\n1 2 * * * save');
    site.revoke('one');
    expect(site.sh('cd ~db; stat -c "%U %a" .ssh .ssh/*; cat .ssh/* /etc/cron.d/shared')).toBe(
      `db 700\ndb 600\n${OTHER}\n#Ordain: two\n@daily root two`,
    );
    site.revoke('two');
    expect(site.sh('crontab -l -u db')).toBe(table);
    // crontab writes the time into the spool file.
    expect(changes().filter((change) => !change.includes('/var/spool/cron/crontabs/db'))).toEqual([]);
  });

  it('gives a key to a new user whose home is named', TIME, () => {
    site.converge({ user: { eve: { home: '/home/e', uid: 4321 } }, authorized_key: { k: { user: 'eve', key: KEY } } });
    expect(site.sh('cat /home/e/.ssh/authorized_keys')).toBe(KEY);
  });

  it('takes keys beside a declared .ssh, and gives back those that exclusive keys removed', TIME, () => {
    site.sh(
      `useradd -m ada; useradd -m bob; su bob -c 'mkdir ~/.ssh; printf "no-pty ${OTHER} old" >~/.ssh/authorized_keys'`,
    );
    const changes = site.watch();
    const state = {
      file: { '/home/ada/.ssh': { type: 'directory', owner: 'ada', mode: '0750' } },
      authorized_key: { ada: { user: 'ada', key: KEY }, bob: { user: 'bob', key: [KEY], exclusive: true } },
    };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    expect(site.sh('cat /home/ada/.ssh/* /home/bob/.ssh/*')).toBe(`${KEY}\n${KEY}`);
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it('remounts, replaces and unmounts, and takes all that back', TIME, () => {
    site.sh(`mkdir /mnt/a /mnt/b /mnt/c /mnt/d
      printf 'tmpfs\t/mnt/a\ttmpfs\tsize=1m,nodev\nold /mnt/b tmpfs size=1m 0 0\n/s1 none swap sw\n/s2 none swap sw\n' >/etc/fstab
      mount /mnt/a; mount /mnt/b; mount -t tmpfs hand /mnt/c; mount -t tmpfs -o size=3m hand /mnt/d; echo kept >/mnt/a/data`);
    const look = (): string => site.sh('grep /mnt/ /proc/mounts | sort -k2; cat /etc/fstab /mnt/a/data');
    const before = look();
    const state = {
      mount: {
        '/mnt/a': { options: 'size=2m,noexec' },
        '/mnt/b': { source: 'new' },
        '/mnt/c': { source: 'hand', type: 'tmpfs', options: 'nosuid' },
        '/mnt/d': 'absent',
        '/mnt/e': { source: 'brief', type: 'tmpfs', persist: false },
        '/s1': { type: 'swap', exists: false, live: false },
      },
    };
    site.rollBack(state);
    expect(look()).toBe(before);
    site.converge(state);
    expect(look()).toMatch(/a tmpfs rw,noexec,\S*size=2048k.*\nnew \/mnt\/b .*\n.*c tmpfs rw,nosuid.*\nbrief /);
    expect(site.sh('grep -c swap /etc/fstab')).toBe('1');
    site.revoke();
    expect(look()).toBe(before);
  });
});

describeLab('edits with BusyBox', { init: 'busybox' }, (lab) => {
  const site = new Site(lab);

  it('are made, rolled back and revoked', TIME, () => {
    const state = {
      block: { db: { path: '/etc/hosts', block: '10.0.0.2 db' } },
      setting: { 'a.b': { path: '/etc/app/app.json', value: 1, create: true } },
      authorized_key: { k: { user: 'root', key: KEY } },
      cron: { tick: { schedule: '@daily', job: 'true' } },
      mount: { '/mnt/scratch': { source: 'tmpfs', type: 'tmpfs', options: 'size=1m,noexec' } },
      sysctl: { 'net.ipv4.tcp_syn_retries': { value: 3 } },
    };
    site.sh('mkdir -p /var/spool/cron/crontabs');
    // In cron.update, crontab tells crond what has changed.
    const others = (left: string[]): string[] => left.filter((change) => !change.includes('/cron.update '));
    const changes = site.watch();
    expect(others(site.rollBack(state).left)).toEqual([]);
    site.converge(state);
    site.sh('crontab -l | grep -q @daily; grep -q scratch /proc/mounts; grep -qx 3 /proc/sys/net/ipv4/tcp_syn_retries');
    site.revoke();
    expect(others(changes())).toEqual([]);
  });
});
