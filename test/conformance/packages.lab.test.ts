import { APT_MIRROR, DNF_MIRROR, MIRROR_LAB, Mirror } from '../hosts/mirror.ts';
import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

describeLab('packages', { ...MIRROR_LAB, init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  const mirror = new Mirror(site);
  const giveKey = (): unknown => lab.write({ 'vendor.asc': mirror.key('vendor') });

  conforms(site, {
    system: 'package',
    implementation: 'apt',
    title: 'a held package with a dependency',
    state: { package: { 'lab-app': { version: '1.0', held: true } } },
    holds: 'dpkg-query -s lab-lib && apt-mark showhold | grep -x lab-app',
    drift: 'apt-mark unhold lab-app; dpkg --purge lab-app',
  });

  conforms(site, {
    system: 'package',
    implementation: 'dnf',
    title: 'a held package with a dependency',
    prepare: () => mirror.subscribeFedora(),
    state: { package: { 'lab-app': { version: '1.0-1', held: true } } },
    holds: 'rpm -V lab-lib lab-app-1.0-1 && [ -z "$(dnf -q repoquery lab-app)" ]',
    drift: 'rpm -e lab-app',
  });

  conforms(site, {
    system: 'repository',
    implementation: 'apt',
    title: 'a signed repository',
    prepare: () => [mirror.serve(), giveKey()],
    state: { repository: { vendor: { ...APT_MIRROR, key_file: 'vendor.asc' } } },
    holds: 'apt-get -q update --error-on=any && apt-get install -qy --download-only lab-signed',
    drift: 'cp /var/www/mirror/keys/stranger.asc /etc/apt/keyrings/ordain-vendor.asc',
  });

  conforms(site, {
    system: 'repository',
    implementation: 'dnf',
    title: 'a signed repository',
    prepare: () => [mirror.serveFedora(), giveKey()],
    state: { repository: { vendor: { ...DNF_MIRROR, key_file: 'vendor.asc', options: { repo_gpgcheck: 1 } } } },
    holds: 'dnf -qy install --setopt=tsflags=test lab-signed',
    drift: 'sed -i s/enabled=1/enabled=0/ /etc/yum.repos.d/vendor.repo',
  });

  conforms(site, {
    system: 'debconf',
    title: 'an answer for a package that is yet to come',
    state: { debconf: { 'lab-asks/greeting': { value: 'good day' } } },
    holds: 'debconf-show lab-asks | grep -x ". lab-asks/greeting: good day"',
    drift: 'echo SET lab-asks/greeting other | debconf-communicate',
  });
});
