import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Site, unlisted } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { checksumOf, GIT, PATIENT, type Server, startServer } from '../trees/support.ts';
import { conforms } from './suite.ts';

/** The controller, on the hosts' network. */
const ADDRESS = '10.77.0.254';
const PORT = 8080;
const URL = `http://${ADDRESS}:${PORT}`;

/** Two releases of a program, as archives and as a repository. */
const SOURCES = `${GIT}; mkdir -p www; cd www; git init -q hello.git; cd hello.git
  printf 'install:\\n\\tsed "s/@/$$(cat src/version)/" hello.in >hello\\n\\tinstall hello /usr/local/bin/hello\\n' >Makefile
  printf 'uninstall:\\n\\trm -f /usr/local/bin/hello hello\\n' >>Makefile
  printf '#!/bin/sh\\necho hello @\\n' >hello.in
  for version in 1.0 2.0; do
    release $version
    git archive --prefix=hello-$version/ $version | gzip >../hello-$version.tar.gz
  done
  echo tool >../tool; tar -cf ../hello.tar -C .. hello.git`;

describeLab('trees, downloads, archives and checkouts', { init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  let server: Server | undefined;
  beforeAll(async () => {
    expect(spawnSync('sh', ['-ec', SOURCES], { cwd: lab.folder.dir }).status).toBe(0);
    lab.write({ 'templates/site/index.html.j2': '{{ inventory_hostname }}\n', 'files/site/css/site.css': 'p {}\n' });
    server = await startServer(lab.folder.path('www'), { prefix: lab.prefix, address: ADDRESS, port: PORT });
  });
  afterAll(() => server?.stop());

  conforms(site, {
    system: 'directory_tree',
    title: "a role's folders, exact, over what was there",
    prepare: 'mkdir -p /srv/site/old /srv/site/uploads; cd /srv/site; echo old | tee index.html old/page uploads/photo',
    state: {
      directory_tree: {
        '/srv/site': { source: 'site', template: 'site', exact: true, exclude: ['/uploads'], owner: 'plain' },
        '/srv/site/uploads': { group: 'plain', mode: 'g+w' },
      },
    },
    holds: `cd /srv/site; test "$(cat index.html)" = h1
      test "$(find . -type f -printf '%P %u:%g %m\\n' | sort | xargs)" = \\
        'css/site.css plain:root 644 index.html plain:root 644 uploads/photo root:plain 664'`,
    drift: 'cd /srv/site; rm -r css; chgrp root uploads/photo',
  });

  conforms(site, {
    system: 'download',
    title: 'a new file in a new folder, and one that replaces another',
    prepare: 'echo old >/srv/replaced; chmod 600 /srv/replaced; setfacl -m u:deploy:r /srv/replaced',
    state: {
      download: {
        '/srv/bin/tool': { url: `${URL}/tool`, checksum: checksumOf('tool\n'), owner: 'plain', mode: '0755' },
        '/srv/replaced': { url: `${URL}/tool`, checksum: 'none' },
      },
    },
    holds: `test "$({ cat /srv/bin/tool /srv/replaced; stat -c '%U %a' /srv/bin/tool; } | xargs)" = 'tool tool plain 755'`,
    drift: 'echo other >/srv/replaced; chmod 700 /srv/bin/tool',
  });

  conforms(site, {
    system: 'archive',
    title: "one from a URL, over a file that was there, in another user's folder",
    prepare: 'install -d -o plain /srv/hello; echo mine >/srv/hello/Makefile',
    state: {
      archive: {
        '/srv/hello': { url: `${URL}/hello-1.0.tar.gz`, checksum: 'none', strip_components: 1, owner: 'plain' },
      },
    },
    holds: `cd /srv/hello; grep -q install Makefile; test "$(cat src/version) $(stat -c %U hello.in)" = '1.0 plain'`,
    drift: 'cd /srv/hello; rm -r src; chown root hello.in',
  });

  conforms(site, {
    system: 'git',
    title: "another user's checkout",
    prepare: 'apt-get install -qy --no-install-recommends git',
    state: {
      git: { '/srv/hello': { repository: `${URL}/hello.git`, version: '1.0', owner: 'plain', force: true } },
    },
    holds: `cd /srv/hello; test "$(runuser -u plain -- git describe --dirty)" = 1.0; test -z "$(find . ! -user plain)"`,
    drift: 'cd /srv/hello; runuser -u plain -- git checkout -q 2.0; echo edited >>Makefile',
  });

  it('installs git before it clones over SSH, and removes it last', PATIENT, () => {
    site.sh(`curl -fsS ${URL}/hello.tar | tar -xC /srv
      ssh-keygen -qt ed25519 -N '' -f '/root/deploy key'; cat '/root/deploy key.pub' >>/root/.ssh/authorized_keys`);
    const goal = {
      repository: 'root@127.0.0.1:/srv/hello.git',
      key_file: '/root/deploy key',
      accept_new_host_key: true,
    };
    const git = { '/srv/hello': { ...goal, version: '1.0' } };
    expect(site.refusal({ git })).toContain('Install git');
    site.converge({ git, package: { git: 'present' } });
    expect(site.sh('cat /srv/hello/src/version')).toBe('1.0');
    const revoked = site.revoke();
    expect(site.sh('ls -d /srv/hello*; ! command -v git'), revoked.text).toBe('/srv/hello.git');
  });

  it('installs a program from source, upgrades it, and revokes it', PATIENT, () => {
    const source = '/usr/local/src/hello';
    const state = (version: string) => ({
      package: { make: 'present' },
      download: {
        '/usr/local/src/hello.tar.gz': {
          url: `${URL}/hello-${version}.tar.gz`,
          checksum: checksumOf(readFileSync(lab.folder.path(`www/hello-${version}.tar.gz`))),
        },
      },
      archive: { [source]: { from: '/usr/local/src/hello.tar.gz', strip_components: 1 } },
      command: {
        'install hello': {
          ...{ cwd: source, run: 'make install', undo: 'make uninstall' },
          ...{ creates: '/usr/local/bin/hello', watch: [`archive:${source}`] },
        },
      },
    });
    const checks = { 'the server is there': { port: PORT, host: ADDRESS }, answers: { http: `${URL}/tool` } };
    const changes = site.watch();
    site.converge(state('1.0'), { checks });
    expect(site.sh('hello')).toBe('hello 1.0');
    expect(site.rollBack(state('2.0')).left).toEqual([]);
    site.converge(state('2.0'));
    expect(site.sh('hello')).toBe('hello 2.0');
    const revoked = site.revoke();
    expect(unlisted(changes(), revoked), revoked.text).toEqual([]);
    expect(lab.trySh('h1', `test -e ${source} || command -v hello make`).code).not.toBe(0);
  });
});
