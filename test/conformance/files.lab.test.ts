import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

describeLab('files, lines and commands', { init: 'sshd' }, (lab) => {
  const site = new Site(lab);

  conforms(site, {
    system: 'file',
    title: 'a new file in a new folder, a link, a replaced file and a removed one',
    prepare: 'echo old >/srv/replaced; chmod 600 /srv/replaced; echo stale >/srv/removed',
    state: {
      file: {
        '/srv/shop/conf/shop.conf': { content: 'port = 80\n', owner: 'plain', mode: '0640' },
        '/srv/current': { type: 'link', target: '/srv/shop' },
        '/srv/replaced': { content: 'new\n', mode: '0644' },
        '/srv/removed': 'absent',
      },
    },
    holds: `test "$(cat /srv/current/conf/shop.conf /srv/replaced | xargs)" = 'port = 80 new'
      test "$(stat -c '%U %a' /srv/shop/conf/shop.conf /srv/replaced | xargs)" = 'plain 640 root 644'
      test ! -e /srv/removed`,
    drift: 'echo "port = 81" >/srv/shop/conf/shop.conf; chmod 666 /srv/replaced; ln -sfn /etc /srv/current',
  });

  conforms(site, {
    system: 'line',
    title: 'a replaced line and a new one',
    prepare: 'printf "# shop\\nport 80\\nuser shop\\n" >/srv/shop.conf',
    state: {
      line: {
        port: { path: '/srv/shop.conf', line: 'port 8080', match: '^port ' },
        log: { path: '/srv/shop.conf', line: 'log on' },
      },
    },
    holds: `test "$(xargs </srv/shop.conf)" = '# shop port 8080 user shop log on'`,
    drift: 'sed -i "s/8080/9090/; /^log/d" /srv/shop.conf',
  });

  conforms(site, {
    system: 'command',
    title: 'one with a check and an undo',
    state: {
      command: { seed: { run: 'mkfifo /srv/seeded', check: 'test -p /srv/seeded', undo: 'rm -f /srv/seeded' } },
    },
    holds: 'test -p /srv/seeded',
    drift: 'rm /srv/seeded',
  });
});
