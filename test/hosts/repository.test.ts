import { expect, it, vi } from 'vitest';
import { dearmor, fingerprintsOf } from '../../systems/repository/openpgp.ts';
import { describeLab } from '../support/lab.ts';
import { APT_MIRROR, DNF_MIRROR, MIRROR, MIRROR_LAB, Mirror } from './mirror.ts';
import { outcomeOf, Site } from './site.ts';

const MANY = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`lab-many-${index + 1}`, 'present']));

/** Each call of these programs is logged, and then made. */
const LOG_CALLS = `for program in apt-get dnf; do
  printf '#!/bin/sh\\necho "$*" >>/var/log/calls\\nexec /usr/bin/%s "$@"\\n' $program >/usr/local/bin/$program
  chmod +x /usr/local/bin/$program
done`;

vi.setConfig({ testTimeout: 600_000 });

describeLab('repository', { ...MIRROR_LAB, init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  const mirror = new Mirror(site);
  const signedBy = (owner: string, file = `${owner}.asc`) => ({
    key_url: `${MIRROR}/keys/${file}`,
    fingerprint: mirror.fingerprint(owner),
  });
  const managers = [
    { manager: 'apt', source: APT_MIRROR, serve: () => mirror.serve(), changing: /--assume-yes.*--no-remove install/ },
    { manager: 'dnf', source: DNF_MIRROR, serve: () => mirror.serveFedora(), changing: /--assumeyes.* install/ },
  ];

  it.each(managers)(
    'with $manager, installs fifty packages in one call after their repository, and then leaves the server alone',
    ({ source, serve, changing }) => {
      serve();
      site.sh(LOG_CALLS);
      const calls = (): string[] => site.sh('cat /var/log/calls; : >/var/log/calls').split('\n');
      const state = { package: MANY, repository: { vendor: { ...source, ...signedBy('vendor') } } };
      const outcome = site.apply(state);
      expect([outcome.code, outcome.did[0], outcome.did.length], outcome.text).toEqual([
        0,
        'repository.write vendor',
        51,
      ]);
      const made = calls();
      expect(made.filter((call) => changing.test(call)).map((call) => call.match(/lab-many/g)?.length)).toEqual([50]);
      expect(made.length, made.join('\n')).toBeLessThan(20);

      // An index that has long expired must not tempt it either.
      site.sh('find /var/cache/dnf /var/lib/apt/lists -exec touch -d 2020-01-01 {} + || true');
      const requests = mirror.requests();
      expect(site.apply(state).status).toBe('unchanged');
      expect(mirror.requests()).toBe(requests);
      expect(calls().filter((call) => call && !call.includes('--disablerepo=*'))).toEqual([]);
      expect(site.revoke().did.slice(49)).toEqual([
        expect.stringContaining('package.remove'),
        'repository.remove vendor',
      ]);
    },
  );

  it.each(managers)(
    'with $manager, installs no key but the one that is named, and nothing that it did not sign',
    (given) => {
      given.serve();
      site.sh('cd /var/www/mirror/keys; cat vendor.asc stranger.asc >both.asc; echo "<html>" >page.asc');
      const changes = site.watch();
      const failure = (key: object): string => {
        const vendor = { ...given.source, ...key };
        const outcome = site.apply({ repository: { vendor }, package: { 'lab-signed': 'present' } });
        expect([outcome.code, changes()], outcome.text).toEqual([4, []]);
        return outcome.said;
      };
      expect(failure(signedBy('vendor', 'both.asc'))).toContain(mirror.fingerprint('stranger'));
      expect(failure(signedBy('vendor', 'page.asc'))).toContain('not an OpenPGP public key');
      expect(failure({ key: mirror.key('stranger') })).toMatch(/NO_PUBKEY|GPG check FAILED/);
    },
  );

  it("takes a role's binary key, upgrades from the new source, and gives the old list back", () => {
    mirror.serve();
    site.sh(`apt-get install -qy lab-conf=1.0; echo '# by hand' >/etc/apt/sources.list.d/vendor.list`);
    const key = mirror.key('vendor');
    expect(fingerprintsOf(dearmor(key))).toEqual([mirror.fingerprint('vendor')]);
    lab.write({ 'vendor.gpg': dearmor(key) });
    const changes = site.watch();
    const state = {
      repository: { vendor: { ...APT_MIRROR, key_file: 'vendor.gpg' } },
      package: { 'lab-conf': { version: '3.0' } },
    };
    site.converge(state);
    expect(site.sh('ls /etc/apt/sources.list.d')).toBe('vendor.sources');
    site.revoke();
    expect(changes()).toEqual([]);
  });

  it('changes a key, and undoes that without the server', () => {
    mirror.serve();
    site.sh('cd /var/www/mirror/keys; cat vendor.gpg stranger.gpg >both.gpg; mv /usr/bin/curl /usr/bin/gpg /run');
    site.converge({ repository: { vendor: { ...APT_MIRROR, ...signedBy('vendor') } } });
    const changes = site.watch();
    expect(site.apply({ repository: { vendor: { ...APT_MIRROR, ...signedBy('stranger') } } }).said).toContain(
      'NO_PUBKEY',
    );
    const fingerprint = ['vendor', 'stranger'].map((owner) => mirror.fingerprint(owner));
    site.converge({ repository: { vendor: { ...APT_MIRROR, key_url: `${MIRROR}/keys/both.gpg`, fingerprint } } });
    site.sh('mv /var/www/mirror /var/www/gone');
    const undone = outcomeOf(lab.ordain(['undo', '-l', 'h1', '--json', '--yes']));
    expect([undone.code, changes()], undone.text).toEqual([0, []]);
  });

  it('refuses what cannot be a repository, all at once', () => {
    const said = site.rejection({
      repository: {
        '../a': APT_MIRROR,
        b: { url: 'http://127.0.0.1/\nTrusted: yes', suites: ['./'] },
        c: { ...APT_MIRROR, key_url: `${MIRROR}/key` },
        d: { ...APT_MIRROR, key_url: `${MIRROR}/key`, fingerprint: 'ABCD1234' },
        f: { ...APT_MIRROR, options: { Types: 'deb\nTrusted: yes' } },
      },
    });
    const words = ['cannot be the name', 'not a URL', 'needs its', 'not a fingerprint', 'one line'];
    for (const word of words) expect(said).toContain(word);
    expect(site.rejection({ repository: { e: { ...APT_MIRROR, components: [] } } })).toContain('A suite needs');
  });
});
