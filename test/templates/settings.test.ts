import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';

test('a template sees ansible_managed and the login user of ansible.cfg and the flags', () => {
  const folder = scratch({
    'ansible.cfg': '[defaults]\nremote_user = deploy\nansible_managed = Ours: {file} of %Y\n',
    'role.yaml': { name: 'r', state: { file: { '/srv/motd': { template: 'motd.j2' } } } },
    'templates/motd.j2': '{{ ansible_managed }}, {{ ansible_user }}, {{ hostvars.web1.ansible_user is defined }}',
  });
  utimesSync(folder.path('templates/motd.j2'), new Date('2020-06-01'), new Date('2020-06-01'));
  const render = (...flags: string[]): string => folder.run(['render', 'role.yaml', '-i', 'web1,', ...flags]).text;
  expect(render()).toContain('Ours: motd.j2 of 2020, deploy, False');
  expect(render('-u', 'ada', '-e', 'ansible_managed=Mine')).toContain('Mine, ada, False');
});
