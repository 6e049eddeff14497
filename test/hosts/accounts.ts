import type { Case } from '../conformance/suite.ts';
import type { Site } from './site.ts';

/** Of the password "password". */
export const HASH = '$6$salt$IxDD3jeSOb5eB1CX5LBsqZFVkJdido3OUILO5Ifz5iwMuTS4XMS130MTSuDDl3aCI6WouIL9AjRbLCelDCy.g.';

/** The cases for the host's own files, which are asked and changed with what any host has. */
export function localCases(implementation: string): Case[] {
  return [
    {
      system: 'user',
      implementation,
      title: 'a new user, a changed one and a removed one',
      prepare: `echo old:x:3000:3000::/nonexistent:/bin/sh >>/etc/passwd; echo old:x:3000: >>/etc/group
        echo "old:*:$(($(date +%s) / 86400)):0:99999:7:::" >>/etc/shadow
        [ ! -f /etc/gshadow ] || echo 'old:!::' >>/etc/gshadow`,
      state: {
        user: {
          ada: { uid: 2001, groups: ['users'], shell: '/bin/sh', comment: 'Ada L.', password: HASH },
          nobody: { comment: 'No one', groups: ['users'] },
          old: 'absent',
        },
      },
      holds: `test "$(id -u ada) $(id -Gn ada) $(stat -c %U /home/ada/.profile)" = '2001 ada users ada'
        grep -qx 'ada:x:2001:2001:Ada L.:/home/ada:/bin/sh' /etc/passwd; grep -qF 'ada:${HASH}:' /etc/shadow
        grep -q '^nobody:.*:No one:' /etc/passwd; id -Gn nobody | grep -qw users; ! id old`,
      drift: "sed -i 's/Ada L./Someone/' /etc/passwd; sed -i 's/^ada:[^:]*/ada:!/' /etc/shadow",
      // A user who comes back gets new subordinate ids and a new date of the password's last change.
      kept: [/^~ \/etc\/(sub[ug]id|shadow) \((-"old:[^"]*"; )?\+"old:[^"]*"\)$/],
    },
    {
      system: 'group',
      implementation,
      title: 'two new groups',
      state: { group: { crew: { gid: 2500 }, robots: { system: true } } },
      holds: "grep -qx crew:x:2500: /etc/group; grep -qx 'robots:x:[1-9][0-9][0-9]:' /etc/group",
      drift: "for file in /etc/group /etc/gshadow; do [ ! -f $file ] || sed -i '/^crew:/d' $file; done",
    },
  ];
}

export const DIRECTORY_PACKAGES = ['slapd', 'ldap-utils', 'libnss-ldapd'];
export const BIND_PASSWORD = "bind 'pa$$' 7Qx";
const [BASE, ADMIN] = ['dc=lab', 'cn=admin,dc=lab'];

export const DIRECTORY_SETTINGS = {
  use: 'ldap',
  uri: 'ldap://localhost',
  base: BASE,
  bind_dn: ADMIN,
  password: BIND_PASSWORD,
};

const START = `mkdir -p /run/directory /run/nslcd; chown nslcd /run/nslcd
printf %s "$1" >/run/directory/password; chmod 600 /run/directory/password
cat >/run/directory/slapd.conf <<END
$(printf 'include /etc/ldap/schema/%s.schema\\n' core cosine nis inetorgperson)
moduleload back_mdb
database mdb
directory /run/directory
suffix ${BASE}
rootdn ${ADMIN}
rootpw $(slappasswd -T /run/directory/password)
access to attrs=userPassword by anonymous auth by * none
access to * by * read
END
slapadd -f /run/directory/slapd.conf <<END
dn: ${BASE}
objectClass: domain
dc: lab

dn: ou=people,${BASE}
objectClass: organizationalUnit
ou: people

dn: ou=groups,${BASE}
objectClass: organizationalUnit
ou: groups

dn: cn=team,ou=groups,${BASE}
objectClass: posixGroup
cn: team
gidNumber: 10500
memberUid: grace

dn: cn=Grace Hopper,ou=people,${BASE}
objectClass: inetOrgPerson
objectClass: posixAccount
cn: Grace Hopper
sn: Hopper
mail: grace@lab
jpegPhoto:: /9j/4AAQ
uid: grace
uidNumber: 10007
gidNumber: 10500
homeDirectory: /home/grace
userPassword: $(slappasswd -s cobol)
END
slapd -f /run/directory/slapd.conf -h ldap://localhost >/dev/null 2>&1
printf '%s\\n' 'uid nslcd' 'gid nslcd' 'uri ldap://localhost' 'base ${BASE}' >/etc/nslcd.conf
sed -i -E 's/^(passwd|group):.*/\\1: files ldap/' /etc/nsswitch.conf
nslcd >/dev/null 2>&1`;

const BOUND = `-x -H ldap://localhost -D ${ADMIN} -y /run/directory/password`;

/** Debian's slapd on the site's host, which also looks its users up there. */
export class Directory {
  constructor(private readonly site: Site) {}

  async start(): Promise<void> {
    this.site.sh(START, BIND_PASSWORD);
    await this.site.lab.until('h1', 'id grace');
  }

  /** Every entry, in an order of its own. */
  dump(): string[] {
    const entries = this.site.sh(`ldapsearch ${BOUND} -LLL -o ldif-wrap=no -b ${BASE}`).split('\n\n');
    return entries.map((entry) => entry.split('\n').sort().join('\n')).sort();
  }

  change(ldif: string): void {
    this.site.sh(`printf '%s\\n' "$1" | ldapmodify ${BOUND}`, ldif);
  }
}
