import { expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { HASH } from './accounts.ts';
import { Site } from './site.ts';

const OTHER_HASH = HASH.replace('IxDD', 'Zq8Y');

describeLab('user and group', {}, (lab) => {
  const site = new Site(lab);
  const entry = (database: string, name: string): string => site.sh('getent "$1" -- "$2" || true', database, name);
  const runAs = (user: string, unit: string): string =>
    site.sh(
      `printf '[Service]\\nUser=%s\\nExecStart=/bin/sleep infinity\\n' "$1" >"/etc/systemd/system/$2.service"; systemctl start "$2"`,
      user,
      unit,
    );

  it('makes a user with every field, and takes it back on a failure and on revocation', () => {
    const ada = { uid: 2001, groups: ['staff', 'crew'], shell: '/bin/bash', home: '/srv/homes/ada', password: HASH };
    const state = {
      user: { ada: { ...ada, comment: 'Ada L.' }, bot: { system: true } },
      group: { crew: { gid: 2500 } },
    };
    expect(site.rollBack(state).left).toEqual([]);
    const changes = site.watch();
    site.converge(state);
    expect(entry('passwd', 'ada')).toBe('ada:x:2001:2001:Ada L.:/srv/homes/ada:/bin/bash');
    expect(entry('shadow', 'ada')).toContain(`ada:${HASH}:`);
    expect(site.sh('id -Gn ada; stat -c %U /srv/homes/ada/.profile; ls /home')).toBe(
      'ada staff crew\nada\ncareful\ndeploy\nplain',
    );
    expect(site.revoke().kept).toEqual([]);
    expect(changes()).toEqual([]);
  });

  it('restores a changed and a removed account to the byte', () => {
    site.sh(`groupadd one; groupadd two; useradd -m -G one,two gone; useradd last; usermod -aG one plain; usermod -aG one last
      gpasswd -A gone,plain two; install -m 4755 -o plain -g plain /dev/null /home/plain/tool; install -o 3000 /dev/null /home/plain/other`);
    const plain = {
      uid: 3000,
      group: 'staff',
      home: '/srv',
      shell: '/bin/sh',
      comment: 'x',
      password: HASH,
      locked: true,
    };
    const state = {
      user: { plain: { ...plain, groups: { $exact: ['adm'] } }, gone: 'absent' },
      group: { two: 'absent', last: { gid: 3100 } },
    };
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    expect(entry('passwd', 'plain')).toBe('plain:x:3000:50:x:/srv:/bin/sh');
  });

  it('adds a group and keeps the others; an exact list shows what it takes away', () => {
    site.sh('usermod -aG sudo plain');
    site.converge({ user: { plain: { groups: ['adm'] } } });
    expect(site.sh('id -Gn plain')).toBe('plain adm sudo');
    expect(site.plan({ user: { plain: { groups: { $exact: ['adm'] } } } }).steps[0]?.changes).toMatchObject([
      { field: 'groups', from: ['adm', 'sudo'], to: ['adm'] },
    ]);
    site.revoke();
    expect(site.sh('id -Gn plain')).toBe('plain sudo');
  });

  it('leaves alone what is not declared, also while the user has processes', () => {
    runAs('www-data', 'worker');
    const changes = site.watch();
    expect(site.converge({ user: { 'www-data': { comment: 'Web' } } }).did).toEqual(['user.modify www-data']);
    expect(changes()).toEqual([expect.stringMatching(/^~ \/etc\/passwd .*\+"www-data:x:33:33:Web:\/var\/www:/)]);
  });

  it("stops the user's service to change the uid, and starts it again", () => {
    runAs('plain', 'worker');
    const state = { user: { plain: { uid: 3000 } } };
    expect(site.rollBack(state).left).toEqual([]);
    expect(site.converge(state).did).toEqual(['service.stop worker', 'user.set_uid plain', 'service.start worker']);
    expect(site.sh('ps -o uid= "$(systemctl show -P MainPID worker)"')).toBe('3000');
  });

  it('stops a service whose workers alone run as the user', () => {
    site.sh('apt-get install -qy nginx; systemctl start nginx');
    expect(site.plan({ user: { 'www-data': { uid: 3000 } } }).did).toEqual([
      'service.stop nginx',
      'user.set_uid www-data',
      'service.start nginx',
    ]);
  });

  it('names the processes that are in the way', () => {
    site.sh('setsid -f setpriv --reuid plain sleep 600 >/dev/null 2>&1');
    expect(site.refusal({ user: { plain: { uid: 3000 } } })).toMatch(/plain has processes.*sleep \(pid \d+\)/);
    expect(site.refusal({ user: { plain: 'absent' } })).toContain('sleep');
  });

  it('refuses a number that is taken, and a group that is missing or in use', () => {
    expect(site.refusal({ user: { ada: { uid: 1000 } } })).toMatch(/1000.*deploy/s);
    expect(site.refusal({ user: { ada: { uid: 3000 }, bob: { uid: 3000 } } })).toContain('3000');
    expect(site.refusal({ group: { crew: { gid: 50 } } })).toMatch(/50.*staff/s);
    expect(site.refusal({ user: { ada: { group: 'crwe' } } })).toContain('crwe');
    expect(site.refusal({ user: { plain: { groups: ['crwe'] } } })).toContain('crwe');
    expect(site.refusal({ group: { plain: 'absent' } })).toContain('plain is the primary group of plain');
  });

  it('gives a uid to one user once another has left it', () => {
    site.converge({ user: { ada: { uid: 1002 }, plain: { uid: 3000 } } });
    expect(site.sh('id -u ada; id -u plain')).toBe('1002\n3000');
  });

  it('does not give away a number that another new account declares', () => {
    site.converge({
      user: { a: 'present', b: { uid: 1003, group: 'late' } },
      group: { early: 'present', late: { gid: 1003 } },
    });
  });

  it("makes the home before the files in it, which may have the user's own group", () => {
    const owned = { owner: 'ada', group: 'ada' };
    const file = {
      '/home/ada/.ssh': { type: 'directory', ...owned },
      '/home/ada/.profile': { content: 'x\n', ...owned },
    };
    const changes = site.watch();
    site.converge({ file, user: { ada: 'present' } });
    expect(site.sh('stat -c %U /home/ada /home/ada/.bashrc')).toBe('ada\nada');
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it("refuses a mistyped owner before it makes a role's other users", () => {
    expect(site.refusal({ user: { ada: 'present' }, file: { '/srv/x': { content: '', owner: 'aad' } } })).toContain(
      'aad',
    );
  });

  it("keeps a home's data, and a group that did not come with the user", () => {
    site.sh('groupadd bob');
    site.converge({ user: { ada: 'present', bob: 'present' } });
    site.sh('echo data >/home/ada/notes');
    expect(site.revoke().kept.map(({ what }) => what)).toEqual(['file:/home/ada']);
    expect([entry('group', 'ada'), entry('group', 'bob'), site.sh('cat /home/ada/notes')]).toEqual([
      '',
      'bob:x:1003:',
      'data',
    ]);
  });

  it('keeps the private group where a role wants it', () => {
    site.converge({ user: { plain: 'absent' }, group: { plain: 'present' } });
    expect(entry('group', 'plain')).toBe('plain:x:1002:');
  });

  it('brings a removed user back on revocation', () => {
    site.sh('groupadd -g 3500 old; useradd -m -u 3000 -g old -G adm -p "$1" old', HASH);
    const changes = site.watch();
    site.converge({ user: { old: 'absent' } });
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it('shows no hash, and never leaves an account without a password', () => {
    site.sh('useradd fresh; usermod -p "$1" plain', OTHER_HASH);
    const changes = site.watch();
    const state = { user: { plain: { password: HASH, locked: true }, fresh: { password: HASH } } };
    const { code, text } = lab.ordain(['apply', ...site.role(state), '--yes', '-vv']);
    expect([code, text.includes('IxDD'), text.includes('Zq8Y')]).toEqual([0, false, false]);
    expect(site.sh('getent shadow plain fresh | cut -d: -f2')).toBe(`!${HASH}\n${HASH}`);
    site.revoke();
    expect(site.sh('getent shadow plain fresh | cut -d: -f2')).toBe(`${OTHER_HASH}\n!`);
    expect(changes().filter((change) => !change.startsWith('~ /etc/shadow'))).toEqual([]);
    expect(site.rejection({ user: { plain: { password: 'hunter2-in-the-clear' } } })).not.toContain('hunter2');
  });

  it('serves a run without root that only names an owner, and tells it to use -b for more', () => {
    const flags = ['-u', 'plain'];
    const file = { '/home/plain/x': { content: '', owner: 'plain', group: 'plain' } };
    expect(site.apply({ file, user: { plain: { shell: '/bin/bash' } } }, {}, flags).status).toBe('changed');
    expect(site.refusal({ user: { ada: 'present' } }, {}, flags)).toContain('-b');
    expect(site.refusal({ user: { plain: { locked: false } } }, {}, flags)).toContain('-b');
  });

  it('holds odd names and comments, or refuses them', () => {
    const names = ["o'brien", '$(reboot)', 'jürgen', 'a"b*', '1e3'];
    const comment = `-x "q" 'r' $(touch /pwned) \\n ü`;
    const state = {
      user: Object.fromEntries(names.map((name) => [name, { comment, groups: ['g;`id`'] }])),
      group: { 'g;`id`': 'present' },
    };
    expect(site.rollBack(state).left).toEqual([]);
    const changes = site.watch();
    site.converge(state);
    expect(names.map((name) => entry('passwd', name).split(':')[4])).toEqual(names.map(() => comment));
    site.revoke();
    expect(changes()).toEqual([]);
    const bad = ['-r', 'a b', 'a:b', 'a\nb', '../x', '1000', 'x'.repeat(33)];
    const text = site.rejection({ user: Object.fromEntries(bad.map((name) => [name, 'present'])) });
    expect(text.match(/cannot be the name of a user/g)?.length).toBeGreaterThanOrEqual(bad.length);
    expect(site.rejection({ user: { ada: { comment: 'a:b' } } })).toContain('colon');
  });
});
