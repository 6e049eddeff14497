import { expect, test } from 'vitest';
import { describeLab } from '../support/lab.ts';
import { reportOf, unlisted } from '../support/web-role.ts';

const sharing = (name: string, group: string) => ({
  name,
  state: {
    package: { 'lab-app': 'present', 'lab-conf': 'present' },
    user: { plain: { groups: ['adm', group] } },
    file: { '/srv/shared': { type: 'directory' }, [`/srv/shared/${name}`]: { content: name } },
    line: {
      common: { path: '/etc/hosts', line: '10.0.0.1 common' },
      own: { path: '/etc/hosts', line: `10.0.0.2 ${name}` },
    },
  },
});

const app = (user: string) => ({
  name: 'app',
  state: {
    user: { [user]: { system: true } },
    file: {
      '/etc/systemd/system/app.service': {
        content: `[Service]\nUser=${user}\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n`,
      },
      '/opt/app/app.conf': { content: 'x', owner: user },
    },
    service: {
      app: { running: true, enabled: true, watch: ['file:/opt/app/*', 'file:/etc/systemd/system/app.service'] },
    },
  },
});

describeLab('revoking on a real host', {}, (lab) => {
  const change = (...args: string[]) => {
    const run = lab.ordain([...args, '--yes', '--json']);
    expect(run.code, run.text).toBe(0);
    return reportOf(run);
  };

  test('of two roles that share a folder, a package, a membership and lines, one goes and the other stays whole', () => {
    lab.sh('h1', 'apt-get install -y lab-conf >/dev/null 2>&1');
    const original = lab.fingerprint('h1');
    lab.write({ 'a.yaml': sharing('a', 'audio'), 'b.yaml': sharing('b', 'video') });
    change('apply', 'b.yaml');
    const onlyB = lab.fingerprint('h1');
    change('revoke', 'b');
    change('apply', 'a.yaml');
    change('apply', 'b.yaml');
    change('revoke', 'a');
    expect(lab.changesSince('h1', onlyB)).toEqual([]);
    change('revoke', 'b');
    expect(lab.changesSince('h1', original)).toEqual([]);
  }, 300_000);

  test('a service of its own making, moved to another user and then revoked, leaves nothing', () => {
    const original = lab.fingerprint('h1');
    lab.write({ 'first.yaml': app('first'), 'second.yaml': app('second') });
    change('apply', 'first.yaml');
    change('apply', 'second.yaml', '--prune');
    expect(lab.trySh('h1', 'ps -o user= -C sleep | grep -x -e first -e second; id first').stdout).toBe('second\n');
    expect(change('revoke', 'app').kept).toEqual([]);
    expect(lab.changesSince('h1', original)).toEqual([]);
  }, 300_000);

  test('a user of its own making leaves the groups that are pruned, and a group made for that goes', () => {
    const team = (group: object, groups: string[]) => ({ name: 'team', state: { group, user: { ada: { groups } } } });
    lab.write({ 'more.yaml': team({ crew: 'present' }, ['adm', 'audio', 'crew']), 'less.yaml': team({}, ['audio']) });
    change('apply', 'more.yaml');
    expect(change('apply', 'less.yaml', '--prune').kept).toEqual([]);
    expect(lab.trySh('h1', 'id -Gn ada; getent group crew').stdout).toBe('ada audio\n');
    change('revoke', 'team');
  });

  test('the plan warns when a package goes whose service another role watches', () => {
    const watching = { 'lab-daemon': { watch: ['file:/etc/lab-daemon/*'] } };
    const state = { package: { 'lab-daemon': 'present' }, service: { 'lab-daemon': { running: true } } };
    lab.write({
      'daemon.yaml': { name: 'daemon', state },
      'watcher.yaml': { name: 'watcher', state: { service: watching } },
    });
    change('apply', 'daemon.yaml');
    change('apply', 'watcher.yaml');
    expect(change('revoke', 'daemon', '--purge').warnings).toMatchObject([{ kind: 'may_go_along' }]);
    change('revoke', 'watcher');
  }, 300_000);

  test('a service that was there before runs its old configuration again', () => {
    lab.sh('h1', 'apt-get install -y lab-daemon >/dev/null 2>&1');
    const original = lab.fingerprint('h1');
    const state = {
      file: { '/etc/lab-daemon/daemon.conf': { content: 'ours\n' } },
      service: { 'lab-daemon': { running: true, watch: ['file:/etc/lab-daemon/*'] } },
    };
    lab.write({ 'tuned.yaml': { name: 'tuned', state } });
    change('apply', 'tuned.yaml');
    expect(lab.sh('h1', 'cat /run/lab-daemon/loaded')).toBe('ours');
    change('revoke', 'tuned');
    expect([lab.sh('h1', 'cat /run/lab-daemon/loaded'), lab.changesSince('h1', original)]).toEqual([
      'greeting = stock',
      [],
    ]);
  });

  test('packages are removed and their configuration is listed as kept; --purge says first what it deletes', () => {
    lab.sh('h1', 'apt-get purge -y lab-conf >/dev/null 2>&1');
    const original = lab.fingerprint('h1');
    lab.write({ 'conf.yaml': { name: 'conf', state: { package: { 'lab-conf': 'present' } } } });
    change('apply', 'conf.yaml');
    expect(lab.ordain(['revoke', 'conf', '--purge', '--check']).stdout).toContain('/etc/lab-conf/main.conf');
    change('revoke', 'conf', '--purge');
    expect(lab.changesSince('h1', original)).toEqual([]);
    change('apply', 'conf.yaml');
    const { kept } = change('revoke', 'conf');
    expect(lab.sh('h1', 'ls /etc/lab-conf')).toContain('main.conf');
    expect(unlisted(lab.changesSince('h1', original), kept), JSON.stringify(kept)).toEqual([]);
  }, 300_000);
});
