import { expect, test } from 'vitest';
import type { Report } from '../../index.ts';
import { describeLab } from '../support/lab.ts';

const UNIT = `[Service]
ExecStart=/bin/sleep infinity
ExecStartPost=/bin/sh -c 'echo $(date +%%s%%N) up >>/var/log/shop'
ExecStop=/bin/sh -c 'echo $(date +%%s%%N) down >>/var/log/shop'
`;

describeLab('a rollout over real services', { hosts: 2 }, (lab) => {
  const ordain = (release: string, args: string[], more: object = {}, least = 1) => {
    const state = {
      file: { '/etc/systemd/system/shop.service': { content: UNIT }, '/etc/shop.conf': { content: release } },
      service: { shop: { running: true, watch: ['file:/etc/shop.conf'] } },
      ...more,
    };
    lab.write({
      'ordain.yaml': {
        name: 'shop',
        always: { serves: { hosts: 'lab', at_least: least, where: '.service.shop.running' } },
      },
      'group_vars/lab.yml': { ordain_roles: { shop: {} } },
      'roles/shop/role.yaml': { state, checks: { healthy: '! grep -q "bad for $(uname -n)" /etc/shop.conf' } },
    });
    const { code, stdout, text } = lab.ordain([...args, '--json']);
    return { code, text, ...(JSON.parse(stdout) as Report) };
  };
  const events = () => lab.hosts.flatMap((host) => lab.sh(host, 'cat /var/log/shop').split('\n')).sort();

  test('restarts take turns, also while an atomic rollout is undone', () => {
    const first = ordain('1', ['apply', '-y']);
    expect([first.code, first.rollout?.order], first.text).toEqual([0, [['h1', 'h2']]]);

    const bad = ordain('bad for h2', ['apply', '-y', '--atomic']);
    expect([bad.code, bad.hosts.h1?.problems[0]?.kind], bad.text).toEqual([4, 'undone']);
    expect(lab.hosts.map((host) => lab.sh(host, 'cat /etc/shop.conf'))).toEqual(['1', '1']);
    expect(
      events()
        .map((line) => line.split(' ')[1])
        .join(' '),
    ).toBe(`up up${' down up'.repeat(4)}`);
  });

  test('a package that may restart the service is taken to do so', () => {
    const { code, hosts, text } = ordain('1', ['plan'], { package: { 'lab-conf': 'present' } }, 2);
    expect([code, hosts.h1?.problems[0]?.details?.[1]], text).toEqual([3, expect.stringContaining('package.install')]);
  });
});
