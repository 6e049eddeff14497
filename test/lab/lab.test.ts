import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';

describeLab('the lab', { packages: ['tree'] }, (lab) => {
  const canLogIn = (): boolean => {
    const [command = '', ...rest] = lab.prefix;
    return (
      spawnSync(command, [...rest, 'ssh', '-F', lab.sshConfig, '-o', 'ConnectTimeout=3', 'h1', 'true']).status === 0
    );
  };

  it('has hosts without Python, Node or a route out', () => {
    expect(lab.sh('h1', 'which python3 python node || true; ip route show default')).toBe('');
  });

  it('has the packages that were asked for, and network settings of its own', () => {
    expect(lab.sh('h1', 'which tree; sysctl -w net.ipv4.ip_default_ttl=63')).toMatch(/bin\/tree\n.* = 63$/);
    expect(lab.sh('h1', 'test -w /proc/sys/vm/swappiness || echo shared')).toBe('shared');
  });

  it('sees each kind of change, and nothing in a file that is written back as it was', () => {
    const before = lab.fingerprint('h1');
    lab.sh('h1', 'cp /etc/issue /run/issue; echo x >/etc/issue; cp /run/issue /etc/issue');
    expect(lab.changesSince('h1', before)).toEqual([]);
    lab.sh('h1', 'echo more >>/etc/issue; chmod 600 /etc/motd; rm /etc/issue.net; : >/srv/new; apt-mark auto curl');
    lab.sh('h1', 'setfacl -m u:plain:r /etc/hosts; systemctl stop ssh');
    expect(lab.changesSince('h1', before)).toEqual([
      '~ /etc/issue (+"more\\n")',
      '- /etc/issue.net (f 644 0:0)',
      '~ /etc/motd (f 644 0:0 -> f 600 0:0)',
      '+ /srv/new (f 644 0:0)',
      expect.stringContaining('+ attributes of /etc/hosts'),
      '+ auto curl (automatic)',
      '- unit ssh.service (active)',
    ]);
  });

  it('keeps the disk through a crash, and drops it with a replaced host', async () => {
    await lab.replace('h1');
    const fresh = lab.fingerprint('h1');
    lab.sh('h1', ': >/srv/kept; : >/run/lost');
    await lab.crash('h1');
    await lab.boot('h1');
    expect(lab.trySh('h1', 'test -e /run/lost').code).toBe(1);
    expect(lab.changesSince('h1', fresh)).toEqual(['+ /srv/kept (f 644 0:0)']);
  });

  it('cuts and restores a link', async () => {
    await lab.cutLink('h1');
    expect(canLogIn()).toBe(false);
    await lab.restoreLink('h1');
    await expect.poll(canLogIn, { timeout: 30_000 }).toBe(true);
  });
});
