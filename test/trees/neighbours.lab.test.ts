import { expect, it } from 'vitest';
import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { publicKey } from '../systems/edits/wishes.ts';
import { PATIENT } from './support.ts';

describeLab('a tree among the goals of other systems', { init: 'sshd' }, (lab) => {
  const site = new Site(lab);

  it('leaves them their files, and enters no mount', PATIENT, () => {
    site.sh(`mkdir -p /srv/real '/srv/tree/by hand' /srv/own/bound; useradd -m -d /srv/tree/ada ada; useradd -m bob
      touch /srv/real/data /srv/tree/ada/letter /srv/tree/stray /etc/apt/sources.list.d/stray.list
      mount --bind /srv/real '/srv/tree/by hand'; mount --bind /srv/real /srv/own/bound`);
    const changes = site.watch();
    const exact = { exact: true };
    const state = {
      directory_tree: {
        '/etc/apt/sources.list.d': exact,
        '/home/bob': exact,
        '/srv/tree': exact,
        '/srv/own': { owner: 'bob' },
      },
      repository: { vendor: { url: 'file:/srv/repo', suites: ['./'], trusted: true, verify: false } },
      authorized_key: { laptop: { user: 'bob', key: publicKey('a') } },
      mount: { '/srv/tree/declared': { source: '/srv/real', type: 'none', options: 'bind' } },
      user: { ada: 'present' },
    };
    const outcome = site.apply(state);
    expect(outcome.code, outcome.text).toBe(0);
    expect(site.apply(state).status).toBe('unchanged');
    expect(
      site.sh('ls /etc/apt/sources.list.d; find /home/bob -type f; cd /srv; ls -d tree/*/*; stat -c %U real/data'),
    ).toBe(
      'vendor.sources\n/home/bob/.ssh/authorized_keys\ntree/ada/letter\ntree/by hand/data\ntree/declared/data\nroot',
    );
    expect(site.sh('ls /srv/tree | grep -c stray || true')).toBe('0');
    site.revoke();
    expect(changes()).toEqual([]);
  });
});
