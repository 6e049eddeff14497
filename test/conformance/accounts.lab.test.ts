import { DIRECTORY_PACKAGES, DIRECTORY_SETTINGS, Directory, HASH, localCases } from '../hosts/accounts.ts';
import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

describeLab("accounts by shadow's tools", { init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  for (const each of localCases('shadow')) conforms(site, each);
});

describeLab('accounts on a BusyBox host', { init: 'busybox' }, (lab) => {
  const site = new Site(lab);
  for (const each of localCases('busybox')) conforms(site, each);
});

describeLab('accounts in a directory', { init: 'sshd', packages: DIRECTORY_PACKAGES }, (lab) => {
  const site = new Site(lab);
  const directory = new Directory(site);
  const shared = {
    implementation: 'ldap',
    prepare: () => directory.start(),
    vars: { ordain_implementations: { user: DIRECTORY_SETTINGS } },
  };

  conforms(site, {
    ...shared,
    system: 'user',
    also: ['uid/ldap', 'user_activity/ldap'],
    title: 'a new user who can bind, and a changed one',
    state: {
      user: { ada: { uid: 12001, groups: ['team'], comment: 'Ada L.', password: HASH }, grace: { shell: '/bin/bash' } },
    },
    holds: `test "$(getent passwd ada | cut -d: -f3-) $(id -Gn ada)" = '12001:12001:Ada L.:/home/ada:/bin/sh ada team'
      ldapwhoami -x -H ldap://localhost -D uid=ada,ou=people,dc=lab -w password
      getent passwd grace | grep -q ':/bin/bash$'`,
    drift: () =>
      directory.change('dn: cn=team,ou=groups,dc=lab\nchangetype: modify\ndelete: memberUid\nmemberUid: ada'),
  });

  conforms(site, {
    ...shared,
    system: 'group',
    also: ['gid/ldap'],
    title: 'two new groups',
    state: { group: { crew: { gid: 12500 }, guests: 'present' } },
    holds: 'test "$(getent group crew | cut -d: -f3)" = 12500; getent group guests',
    drift: () => directory.change('dn: cn=crew,ou=groups,dc=lab\nchangetype: modify\nreplace: gidNumber\ngidNumber: 7'),
  });
});
