import { expect, it } from 'vitest';
import { factsFrom } from '../../systems/host/index.ts';
import { canonicalLocale } from '../../systems/locale/names.ts';
import { describeLab } from '../support/lab.ts';
import { Site } from './site.ts';

it('spells each locale one way', () => {
  const names = ['de_DE.utf8', 'de_DE.iso885915@euro', 'ja_JP.eucjp', 'ru_RU.KOI8-R', 'C.utf8', 'eo'];
  expect(names.map(canonicalLocale).join(' ')).toBe(
    'de_DE.UTF-8 de_DE.ISO-8859-15@euro ja_JP.EUC-JP ru_RU.KOI8-R C.UTF-8 eo',
  );
});

it('reads the settings as people write them', () => {
  const output = `== /etc/hostname\n# set by hand\n web1 \r\n== localtime\n../usr/share/zoneinfo/posix/Europe/Oslo
== /etc/default/locale\n# LANG=C\n== /etc/locale.conf\n export LANG="nb_NO.utf8" # ours\n`;
  expect(factsFrom(Buffer.from(output))).toMatchObject({
    static_hostname: 'web1',
    timezone: 'Europe/Oslo',
    locale: 'nb_NO.UTF-8',
  });
});

describeLab('the settings of a host without systemd', { init: 'sshd' }, (lab) => {
  const site = new Site(lab);
  const host = (self: Record<string, string | string[]>) => ({ host: { self } });

  it('gives templates the new name, and takes everything back', () => {
    const content = '{{ ansible_hostname }} {{ facts.fqdn }} {{ facts.timezone }}';
    const state = {
      ...host({ hostname: 'web1.example.org', timezone: 'Europe/Oslo', locale: 'C.utf8' }),
      file: { '/etc/name': { content }, '/etc/family': { content: '{{ facts.os_family }}' } },
    };
    const changes = site.watch();
    expect([site.rollBack(state).left, site.sh('hostname')]).toEqual([[], 'h1']);
    expect(site.plan(state).deferred.map(({ address }) => address)).toEqual(['file:/etc/name']);
    const { did } = site.converge(state);
    expect(did.filter((step) => step.endsWith('/etc/name'))).toHaveLength(1);
    expect(site.sh('cat /etc/name')).toBe('web1 web1.example.org Europe/Oslo');
    expect(site.sh('hostname; cat /etc/hostname /etc/timezone /etc/default/locale').split('\n')).toEqual([
      'web1.example.org',
      'web1.example.org',
      'Europe/Oslo',
      'LANG=C.UTF-8',
    ]);
    expect([site.revoke().kept, changes(), site.sh('hostname')]).toEqual([[], [], 'h1']);
  });

  it('installs the package first, and generates the locale that LANG names already', () => {
    site.sh(`echo 'LANG="fo_FO"' >/etc/default/locale`);
    expect(site.refusal(host({ locale: 'fo_FO' }))).toContain('declare the package locales');
    site.converge({ ...host({ locale: 'fo_FO' }), package: { locales: { when: "facts.os_family == 'Debian'" } } });
    expect(site.sh('LANG=fo_FO locale charmap; grep ^fo /etc/locale.gen')).toBe('ISO-8859-1\nfo_FO ISO-8859-1');
    expect(site.revoke().kept.map(({ what }) => what)).not.toContain('host:self');
    expect(site.sh('locale -a')).not.toContain('fo_FO');
  });

  it('puts back a zone that was a copy, and a name that was not saved', () => {
    site.sh('rm /etc/localtime /etc/hostname; cp /usr/share/zoneinfo/Etc/UTC /etc/localtime');
    const state = host({ hostname: 'web1', timezone: 'Asia/Tokyo' });
    expect(site.rollBack(state).left).toEqual([]);
    site.converge(state);
    site.revoke();
    expect(site.sh('date +%Z; hostname; test ! -e /etc/hostname')).toBe('UTC\nh1');
  });

  it('refuses what cannot be a setting', () => {
    expect(site.refusal(host({ timezone: 'Europe/Atlantis' }))).toContain('no time zone Europe/Atlantis');
    expect(site.refusal(host({ timezone: 'Europe' }))).toContain('no time zone Europe');
    expect(site.refusal(host({ hostname: 'web1' }), {}, ['-u', 'plain'])).toContain('run with -b');
    const bad = [{ hostname: 'a b' }, { hostname: '-a' }, { timezone: '../../etc/shadow' }, { locale: 'a;b' }];
    const text = site.rejection({ host: { self: bad, web1: { hostname: 'web1' } } });
    for (const words of ['a b', '-a', 'a time zone', 'a locale', 'calls itself']) expect(text).toContain(words);
  });
});
