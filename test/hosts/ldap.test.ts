import { beforeEach, expect, it } from 'vitest';
import type { JsonObject } from '../../core/json.ts';
import { describeLab } from '../support/lab.ts';
import { BIND_PASSWORD, DIRECTORY_PACKAGES, DIRECTORY_SETTINGS, Directory, HASH } from './accounts.ts';
import { Site } from './site.ts';

describeLab('users and groups in a directory', { init: 'sshd', packages: DIRECTORY_PACKAGES }, (lab) => {
  const site = new Site(lab);
  const directory = new Directory(site);
  const choose = (settings: JsonObject = {}): unknown =>
    lab.write({ 'host_vars/h1.yml': { ordain_implementations: { user: { ...DIRECTORY_SETTINGS, ...settings } } } });
  beforeEach(async () => {
    choose();
    await directory.start();
  });

  it('chooses free numbers, holds odd names, lets its users own files, and shows no secret', () => {
    const odd = 'a+b=(c)*"';
    const state = {
      user: { ada: { password: HASH, groups: ['team', odd] }, [odd]: { group: 'users' }, bob: { uid: 10502 } },
      group: { [odd]: 'present' },
      file: { '/srv/ada': { content: '', owner: 'ada', group: 'ada' }, '/srv/root': { content: '', owner: 'root' } },
    };
    const [before, changes] = [directory.dump(), site.watch()];
    const { code, text } = lab.ordain(['apply', ...site.role(state), '--yes', '-vv']);
    expect([code, text.includes('IxDD'), text.includes(BIND_PASSWORD.slice(-3))], text).toEqual([0, false, false]);
    expect(site.sh('stat -c %U:%G /srv/ada; id -Gn ada | grep -ow team')).toBe('ada:ada\nteam');
    expect(directory.dump().find((entry) => entry.includes(`uid: ${odd}`))).toContain('gidNumber: 100\n');
    expect(site.sh('getent passwd | cut -d: -f3 | sort | uniq -d; getent group | cut -d: -f3 | sort | uniq -d')).toBe(
      '',
    );
    expect(site.revoke().kept).toEqual([]);
    expect([directory.dump(), changes()]).toEqual([before, []]);
  });

  it('puts back a changed entry, and a removed one with all its attributes', () => {
    const before = directory.dump();
    const grace = {
      uid: 10100,
      group: 'crew',
      home: '/srv',
      password: HASH,
      locked: true,
      groups: { $exact: ['crew'] },
    };
    const state = { user: { grace }, group: { crew: 'present' } };
    site.rollBack({ user: { grace: 'absent' }, group: { team: 'absent' } });
    site.rollBack(state);
    expect(directory.dump()).toEqual(before);
    site.converge(state);
    expect(site.sh('id -u grace; id -Gn grace')).toBe('10100\ncrew');
    site.revoke();
    expect(directory.dump()).toEqual(before);
  });

  it('leaves alone an entry that another host made after the plan', () => {
    const entry = 'dn: cn=crew,ou=groups,dc=lab\nobjectClass: posixGroup\ncn: crew\ngidNumber: 12000\n';
    const run = 'printf %s "$entry" | ldapadd -x -D cn=admin,dc=lab -y /run/directory/password';
    const outcome = site.apply({
      command: { rival: { run, env: { entry }, check: 'getent group crew', undo: 'true' } },
      group: { crew: { gid: 12500, requires: ['command:rival'] } },
    });
    expect(outcome.said).toContain('Already exists');
    expect(site.sh('getent group crew | cut -d: -f3')).toBe('12000');
  });

  it('refuses by name what a directory cannot do', () => {
    const text = site.rejection({
      user: { ada: { create_home: true }, bot: { system: true }, eve: { comment: 'Ève' } },
    });
    for (const field of ['create_home', 'system', 'comment']) expect(text).toContain(`cannot do \`${field}\``);
    const said = site.refusal({
      user: { ada: { groups: ['sudo'] }, plain: { shell: '/bin/sh' }, bob: { uid: 10007 }, Grace: 'present' },
      group: { team: { gid: 12000 } },
    });
    for (const words of [/`groups` for sudo/, /plain is in \/etc\/passwd/, /10007.*grace/s, /another case/, /`gid`/])
      expect(said).toMatch(words);
  });

  it('takes a directory that does not answer as unknown, and not as empty', () => {
    choose({ password: 'not-the-password' });
    expect(site.refusal({ user: { grace: 'absent' } })).toContain('Invalid credentials');
    choose({ start_tls: true });
    expect(site.refusal({ user: { ada: 'present' } })).toContain('ldap_start_tls');
  });
});
