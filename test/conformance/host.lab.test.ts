import { Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

describeLab('host', { packages: ['locales'] }, (lab) => {
  conforms(new Site(lab), {
    system: 'host',
    also: ['locale'],
    title: "a name, a time zone and a locale that must be generated, as systemd's tools see them",
    state: { host: { self: { hostname: 'web1.example.org', timezone: 'Asia/Tokyo', locale: 'fo_FO' } } },
    holds: `[ "$(hostname) $(hostnamectl --static)" = 'web1.example.org web1.example.org' ] &&
      [ "$(timedatectl show --value -p Timezone) $(date +%Z)" = 'Asia/Tokyo JST' ] &&
      localectl status | grep 'LANG=fo_FO$' && [ "$(LANG=fo_FO locale charmap)" = ISO-8859-1 ]`,
    drift: 'hostname other; timedatectl set-timezone Europe/Oslo; rm /usr/lib/locale/locale-archive',
  });
});
