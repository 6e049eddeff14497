import { copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { ORDAIN, PROJECT_ROOT, type Run } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';
import { SHOP_IS_ENABLED, WEB_ROLE } from './role.ts';

// The controller runs on a lab host, so "this machine" is one with a real systemd that a fault could reach.
describeLab('a chroot', {}, (lab) => {
  let home = '';
  let count = 0;
  let tree = '';
  const inside = (path: string): string => {
    const pid = readFileSync(join(dirname(lab.sshConfig), 'h1/pid'), 'utf8').trim();
    return `/proc/${pid}/root${path}`;
  };
  const ordain = (...args: string[]): Run =>
    lab.trySh('h1', `cd ${home}; NO_COLOR=1 LEAKED=yes ./node dist/ordain.js "$@"`, ...args);
  const apply = (role: object, ...args: string[]): Run => {
    writeFileSync(inside(`${home}/role.yaml`), JSON.stringify(role));
    return ordain('apply', 'role.yaml', '-c', 'chroot', '-i', `${tree},`, '--yes', ...args);
  };
  const machine = (): string =>
    lab.sh(
      'h1',
      `hostname; cat /proc/sys/net/ipv4/tcp_keepalive_probes; ip -o link show lo
      grep -E '/srv|/root/(proc|dev) ' /proc/mounts || true
      systemctl is-active ssh shop lab-daemon || true
      grep -lsaE 'sleep.(100[0]|infinit[y])' /proc/[0-9]*/cmdline || true`,
    );

  beforeAll(() => {
    home = lab.sh('h1', 'mkdir /mnt/home; mount -t tmpfs home /mnt/home; echo /mnt/home');
    copyFileSync(process.execPath, inside(`${home}/node`));
    cpSync(dirname(ORDAIN), inside(`${home}/dist`), { recursive: true });
    for (const name of ['node_modules/ajv/dist/runtime', 'node_modules/fast-deep-equal'])
      cpSync(join(PROJECT_ROOT, name), inside(`${home}/${name}`), { recursive: true });
    writeFileSync(inside(`${home}/package.json`), '{"type": "module"}');
  });

  beforeEach(() => {
    tree = `${home}/image${++count}/root`;
    lab.sh(
      'h1',
      `mkdir -p ${tree}; cd ${tree}/..; mkdir upper work
      mount -t overlay image -o lowerdir=/,upperdir=upper,workdir=work root`,
    );
  });

  it.each([
    ['nothing mounted in it', ''],
    ['the /proc, /sys, /dev and /run of the machine', 'proc sys dev run'],
  ])('takes the role of a running host, with %s', (_, bound) => {
    lab.sh('h1', `for part in ${bound}; do mount --rbind /$part ${tree}/$part; done`);
    const role = { ...WEB_ROLE, state: { ...WEB_ROLE.state, host: { self: { hostname: 'golden' } } } };
    const before = machine();
    const first = apply(role);
    expect(first.code, first.text).toBe(0);
    expect(first.stdout).toContain('service:shop is enabled, and not started.');
    expect(first.stdout).toContain('The check "shop answers" is not run.');
    expect(machine()).toBe(before);
    const built = lab.sh(
      'h1',
      `cd ${tree}; test -L ${SHOP_IS_ENABLED}; cat etc/hostname etc/fstab etc/sysctl.d/99-ordain.conf`,
    );
    expect(built).toMatch(/^golden\n.*\/srv\/cache.*tcp_keepalive_probes ?= ?3/s);
    expect(JSON.parse(apply(role, '--json').stdout).hosts[tree].status).toBe('unchanged');

    const revoked = ordain('revoke', 'web', '-c', 'community.general.chroot', '-i', `${tree},`, '--yes');
    expect(revoked.code, revoked.text).toBe(0);
    lab.sh('h1', `cd ${tree}; test ! -L ${SHOP_IS_ENABLED}; test ! -e etc/shop.conf; test "$(cat etc/hostname)" = h1`);
    expect(machine()).toBe(before);
  });

  it("keeps a role's own scripts off the machine, and ends what they leave running", () => {
    lab.sh('h1', `for part in proc run; do mount --rbind /$part ${tree}/$part; done`);
    const before = machine();
    const run = `hostname golden || true; echo 2 >/proc/sys/net/ipv4/tcp_keepalive_probes || true
      SYSTEMD_OFFLINE=0 systemctl stop ssh || true; mount -t tmpfs x /srv || true; ip link set lo down || true
      setsid -f sleep 1000 >/dev/null 2>&1; echo "\${LEAKED-no}" >/etc/done`;
    const { code, text } = apply({ name: 'own', state: { command: { setup: { run, check: 'test -e /etc/done' } } } });
    expect(code, text).toBe(0);
    expect(machine()).toBe(before);
    expect(lab.sh('h1', `cat ${tree}/etc/done`)).toBe('no');
  });

  it('needs no sudo to become the user that it is', () => {
    const role = { name: 'who', state: { command: { note: { run: 'env >/etc/done', check: 'test -e /etc/done' } } } };
    expect(apply(role, '-b').code).toBe(0);
    expect(lab.sh('h1', `cat ${tree}/etc/done; rm ${tree}/etc/done ${tree}/usr/bin/sudo`)).not.toContain('SUDO_');
    expect(apply(role, '-b').code).toBe(0);
    expect(apply(role, '-b', '-e', 'ansible_become_user=plain').text).toContain('sudo could not become plain');
    const local = `chroot ${tree} /mnt/node /mnt/dist/ordain.js query .host.self.user_id -b`;
    expect(lab.sh('h1', `mount --bind ${home} ${tree}/mnt; mount --rbind /dev ${tree}/dev; ${local}`)).toContain(
      'root',
    );
  });

  it('rolls back, and keeps its history in a folder that is bound from outside', () => {
    const state = `${tree}/var/lib/ordain`;
    lab.sh('h1', `mkdir -m 700 ${home}/state ${state}; mount --bind ${home}/state ${state}`);
    const service = { shop: { enabled: true }, ssh: { enabled: false } };
    const role = { name: 'bad', state: { file: WEB_ROLE.state.file, service }, checks: { never: 'false' } };
    const { code, text } = apply(role);
    expect(code, text).toBe(4);
    lab.sh('h1', `umount ${state}; rmdir ${state}; test -d ${home}/state/history`);
    lab.sh(
      'h1',
      `cd ${tree}; test ! -L ${SHOP_IS_ENABLED}; test -L etc/systemd/system/multi-user.target.wants/ssh.service`,
    );
  });

  it('rolls itself back when the controller is killed', async () => {
    const run = 'touch /tmp/began; until test -e /tmp/go; do sleep 0.1; done; touch /etc/done';
    const slow = { run, check: 'test -e /etc/done', undo: 'rm -f /etc/done', requires: ['file:/etc/shop.conf'] };
    const role = { name: 'slow', state: { file: WEB_ROLE.state.file, command: { slow } } };
    writeFileSync(inside(`${home}/role.yaml`), JSON.stringify(role));
    const command = `./node dist/ordain.js apply role.yaml -c chroot -i ${tree}, --yes`;
    const pid = lab.sh('h1', `cd ${home}; ${command} >/dev/null 2>&1 </dev/null & echo $!`);
    await lab.until('h1', `test -e ${tree}/tmp/began`);
    lab.sh('h1', `kill -KILL ${pid}; touch ${tree}/tmp/go`);
    await lab.until('h1', `test -e ${tree}/var/lib/ordain/journal/settled`);
    lab.sh('h1', `cd ${tree}; test ! -e etc/shop.conf; test ! -e etc/done`);
  });

  it('leaves claims that the same role takes over once an init runs', () => {
    const { file, service, mount } = WEB_ROLE.state;
    const sysctl = { 'net.ipv4.tcp_keepalive_probes': { value: 3 } };
    lab.write({ 'role.yaml': { name: 'web', state: { file, mount, sysctl, service: { shop: service.shop } } } });
    const before = machine();
    expect(lab.ordain(['apply', 'role.yaml', '--yes', '-e', 'ordain_image=true']).code).toBe(0);
    expect(machine()).toBe(before);
    const { h1 } = JSON.parse(lab.ordain(['apply', 'role.yaml', '--yes', '--json']).stdout).hosts;
    expect(h1).toMatchObject({ status: 'changed', undeclared: [], warnings: [] });
    lab.sh('h1', 'systemctl is-active shop; mountpoint /srv/cache; grep -x 3 /proc/sys/net/ipv4/tcp_keepalive_probes');
  });

  it('says that it needs root', () => {
    const plan = `./node dist/ordain.js query .host -c chroot -i ${tree},`;
    expect(lab.trySh('h1', `cd ${home}; runuser -u plain -- ${plan}`).text).toContain('A chroot needs root');
  });

  it.each([
    ['/', "is this machine's own root"],
    ['/nowhere', 'is not a folder'],
    ['/srv', 'has no /bin/sh'],
  ])('refuses %s', (path, reason) => {
    tree = path;
    const { code, text } = apply({ name: 'none', state: {} });
    expect([code, text]).toEqual([6, expect.stringContaining(reason)]);
  });
});
