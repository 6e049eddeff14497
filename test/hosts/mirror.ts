import { readFileSync } from 'node:fs';
import type { LabOptions } from '../support/lab.ts';
import type { Site } from './site.ts';

/** What the mirror and a host with dnf need. */
export const MIRROR_LAB: LabOptions = { packages: ['dnf', 'rpm', 'createrepo-c', 'gnupg', 'busybox', 'debconf-utils'] };
export const MIRROR = 'http://127.0.0.1:8080';
export const APT_MIRROR = { url: `${MIRROR}/deb`, suites: ['stable'], components: ['main'] };
export const DNF_MIRROR = { url: `${MIRROR}/rpm` };

const SERVE = `mkdir -p /var/www/mirror; echo "$1" | base64 -d | tar -C /var/www/mirror -xz
  setsid -f busybox httpd -f -vv -p 127.0.0.1:8080 -h /var/www/mirror >>/var/log/mirror 2>&1
  until curl -fso /dev/null ${MIRROR}/keys/vendor.asc; do sleep 0.1; done`;

// Debian's rpm keeps its database in the home folder, and knows nothing of dpkg's shell.
const BECOME_FEDORA = `rm /etc/os-release; printf 'ID=fedora\\nNAME=Fedora\\nVERSION_ID=40\\n' >/etc/os-release
  mkdir -p /etc/rpm /etc/yum.repos.d /etc/pki/rpm-gpg; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
  echo 40 >/etc/dnf/vars/releasever
  rpm -i --nosignature /var/www/mirror/rpm/noarch/lab-base-*`;

/** The signed repositories of mirror.sh, served on the host's loopback. They are built once for a test file. */
export class Mirror {
  private archive?: string;

  constructor(private readonly site: Site) {}

  serve(): void {
    const build = readFileSync(new URL('mirror.sh', import.meta.url), 'utf8');
    this.archive ??= this.site.sh('sh -c "$1" >/run/mirror.tgz; base64 -w 0 /run/mirror.tgz', build);
    this.site.sh(SERVE, this.archive);
  }

  /** Serves, and makes the host one whose facts name dnf. */
  serveFedora(): void {
    this.serve();
    this.site.sh(BECOME_FEDORA);
  }

  /** The same, with the repository configured by hand and its index fetched. */
  subscribeFedora(): void {
    this.serveFedora();
    const definition = `[mirror]\nname=mirror\nbaseurl=${DNF_MIRROR.url}\n`;
    this.site.sh(
      'printf %s "$1" >/etc/yum.repos.d/mirror.repo; rpm --import /var/www/mirror/keys/vendor.asc; dnf -q makecache',
      definition,
    );
  }

  key(name: string): string {
    return `${this.site.sh(`cat /var/www/mirror/keys/${name}.asc`)}\n`;
  }

  fingerprint(name: string): string {
    return this.site.sh(`cat /var/www/mirror/keys/${name}.fingerprint`);
  }

  requests(): number {
    return Number(this.site.sh('grep -c url: /var/log/mirror'));
  }
}
