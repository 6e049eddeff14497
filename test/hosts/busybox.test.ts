import { expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { HASH } from './accounts.ts';
import { Site } from './site.ts';

describeLab('a host with nothing but BusyBox and dropbear', { init: 'busybox' }, (lab) => {
  const site = new Site(lab);

  it('takes a role of files, lines and users, rolls it back, and gives it back', () => {
    expect(site.sh('find / -xdev -type f -perm -100 ! -name "*.so*" | sort')).toBe(
      '/usr/bin/busybox\n/usr/sbin/dropbear',
    );
    site.sh(`mkdir -p /srv/old/deep; echo data >/srv/old/deep/rows; ln -s deep /srv/old/link
      printf 'port 80\\r\\nuser shop' >/etc/shop.conf; chown nobody /etc/shop.conf; echo old >/etc/motd`);
    const owned = { owner: 'ada', group: 'crew' };
    const state = {
      group: { crew: { gid: 2500 } },
      user: {
        ada: { groups: ['crew', 'wheel'], password: HASH },
        shop: { system: true },
        nobody: { shell: '/bin/sh' },
      },
      file: {
        '/srv/shop/shop.conf': { content: 'a = 1\n', ...owned, mode: '0640', validate: 'grep -q = %s' },
        '/srv/current': { type: 'link', target: '/srv/shop' },
        '/home/ada/.ssh': { type: 'directory', ...owned, mode: '0700' },
        '/home/ada/.ssh/authorized_keys': { content: site.sh('cat /root/.ssh/authorized_keys'), ...owned },
        '/etc/motd': { content: 'Shop\n', mode: '0600' },
        '/etc/inittab': { mode: '0600' },
      },
      line: {
        database: { path: '/etc/hosts', line: '10.0.0.1 db' },
        port: { path: '/etc/shop.conf', line: 'port 8080', match: '^port ' },
      },
      command: {
        greet: { run: 'id -un >/tmp/who', creates: '/tmp/who', undo: 'rm -f /tmp/who', user: 'ada' },
      },
    };
    expect(site.rollBack({ ...state, file: { ...state.file, '/srv/old': 'absent' } }).left).toEqual([]);
    const changes = site.watch();
    site.converge(state);
    expect(site.sh('id -Gn ada; stat -c "%U:%G %a" /srv/current/shop.conf; cat /tmp/who /etc/shop.conf')).toBe(
      'ada wheel crew\nada:crew 640\nada\nport 8080\r\nuser shop',
    );
    expect(site.plan({ file: { '/home/ada/.profile': 'present' } }, {}, ['-u', 'ada']).status).toBe('unchanged');
    expect(changes().length).toBeGreaterThan(10);
    expect(site.revoke().kept).toEqual([]);
    expect(changes()).toEqual([]);
  });

  it('holds odd names, changes lists of groups, and keeps a home with data', () => {
    const comment = `-x "q" 'r' $(touch /pwned) \\n & ü`;
    const names = ["o'brien", '$(reboot)', '1e3', 'a"b*'];
    const users = Object.fromEntries(names.map((name) => [name, { comment, groups: ['g;`id`'] }]));
    const changes = site.watch();
    site.converge({ user: { ...users, root: { groups: { $exact: ['users'] } } }, group: { 'g;`id`': 'present' } });
    expect(site.sh('id -Gn root; tail -n 4 /etc/passwd | cut -d: -f5 | uniq')).toBe(`root users\n${comment}`);
    site.sh('echo data >/home/1e3/notes');
    expect(site.revoke().kept.map(({ what }) => what)).toEqual(['file:/home/1e3']);
    expect(changes().filter((change) => !change.startsWith('+ /home/1e3'))).toEqual([]);
  });

  it('refuses by name the fields that it cannot change', () => {
    const said = site.refusal({
      user: { nobody: { uid: 3000 }, root: { group: 'users' } },
      group: { users: { gid: 7 } },
    });
    for (const field of ['uid', 'group', 'gid'])
      expect(said).toContain(
        `busybox, which implements ${field === 'gid' ? 'group' : 'user'} on this host, cannot change \`${field}\``,
      );
  });
});
