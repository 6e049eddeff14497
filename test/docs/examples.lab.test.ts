import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';
import { blockWith, readPage } from './manual.ts';
import { follow } from './session.ts';

const RELEASE = `mkdir -p /srv/releases/hello-1.0; cd /srv/releases
  printf '#!/bin/sh\\necho hello\\n' >hello-1.0/hello
  printf 'install:\\n\\tinstall hello /usr/local/bin\\nuninstall:\\n\\trm -f /usr/local/bin/hello\\n' >hello-1.0/Makefile
  tar -czf hello-1.0.tar.gz hello-1.0; sha256sum <hello-1.0.tar.gz | cut -d' ' -f1`;

describeLab("the manual's examples", {}, (lab) => {
  const succeeds = (...args: string[]): void => {
    const run = lab.ordain([...args, '--yes']);
    expect(run.code, run.text).toBe(0);
  };

  test('docs/getting-started.md, followed from top to bottom', () => {
    const login = { ansible_host: 'h1', ansible_user: 'deploy', ansible_ssh_common_args: lab.sshArguments };
    const folder = scratch({ 'host_vars/web1.yml': login });
    const served: string[] = [];
    const after = (line: string): void => {
      // The role's own check has waited for the port.
      const port = served.length === 0 ? 8080 : 8081;
      if (line.includes('--yes')) served.push(lab.trySh('h1', `curl -fsS localhost:${port}`).stdout);
    };
    follow(readPage('docs/getting-started.md').blocks, { folder, prefix: lab.prefix, after });
    expect(served).toEqual(['Shop on web1\n', 'Shop on web1\n', '']);
    expect(lab.trySh('h1', 'test -e /srv/shop || test -e /usr/sbin/nginx').code).toBe(1);
  });

  test('the role of docs/roles.md serves its page', () => {
    lab.write({
      'roles/shop/role.yaml': blockWith('docs/roles.md', 'nginx keeps serving').text,
      'roles/shop/templates/shop.conf.j2': 'server { listen {{ port }}; return 200 shop; }\n',
      'roles/base/role.yaml': { state: {} },
    });
    succeeds('apply', 'roles/shop');
    expect(lab.sh('h1', 'id -nG ada; curl -fsS localhost:8080')).toBe('ada www-data\nshop');
  });

  test('docs/systems/archive.md installs a program from source', () => {
    const sha256 = lab.sh('h1', RELEASE);
    const { text } = blockWith('docs/systems/archive.md', 'make install');
    lab.write({
      'hello.yaml': `name: hello\n${text.replace('https://example.org', 'file:///srv/releases')}`,
      'host_vars/h1.yml': { ordain_roles: { hello: { version: '1.0', sha256 } } },
    });
    succeeds('apply', 'hello.yaml');
    expect(lab.sh('h1', '/usr/local/bin/hello')).toBe('hello');
    succeeds('revoke', 'hello');
    expect(lab.trySh('h1', 'test -e /usr/local/bin/hello || test -e /usr/local/src/hello').code).toBe(1);
  });

  test('docs/implementations.md makes a banner of a file', () => {
    lab.write({
      'systems/banner.yaml': blockWith('docs/implementations.md', '# systems/banner.yaml').text,
      'systems/motd.yaml': blockWith('docs/implementations.md', '# systems/motd.yaml').text,
      'welcome.yaml': { name: 'welcome', state: { banner: { shop: { text: 'Welcome' } } } },
    });
    succeeds('apply', 'welcome.yaml');
    expect(lab.sh('h1', 'cat /etc/motd.d/shop')).toBe('Welcome');
  });
});
