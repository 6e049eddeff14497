import { expect, test } from 'vitest';
import type { Run } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';
import { exits, failingAfter } from './workbench.ts';

describeLab('files, lines and commands on a real host', { init: 'sshd' }, (lab) => {
  const sh = (script: string): string => lab.sh('h1', script);
  let roles = 0;
  const run = (command: string, state: object, ...flags: string[]): Run => {
    const name = `role${++roles}`;
    const yes = command === 'apply' ? ['--yes'] : [];
    return lab
      .write({ [`${name}.yaml`]: { name, state } })
      .ordain([command, `${name}.yaml`, '-l', 'h1', ...yes, ...flags]);
  };
  const rollBack = (state: Record<string, object>): string => {
    const all = Object.entries(state).flatMap(([system, goals]) => Object.keys(goals).map((key) => `${system}:${key}`));
    return exits(run('apply', { ...state, command: failingAfter(...all) }), 4);
  };

  test('owners by name and by number, with setuid surviving', () => {
    sh('mkdir /own; cd /own; echo >tool; chmod 6755 tool; echo >orphan; chown 4321:4321 orphan; ln -s tool link');
    const look = (): string => sh('cd /own; stat -c "%n %U:%G %a" *');
    const before = look();
    const file = {
      '/own/link': { target: 'tool', owner: 'deploy' },
      '/own/new': { content: 'x', owner: 'newcomer', group: 0, mode: '4750' },
      '/own/orphan': { owner: 'plain' },
      '/own/tool': { owner: 'plain', group: 'plain', mode: '6755' },
    };
    const state = { file, user: { newcomer: { create_home: false } } };
    rollBack(state);
    expect(look()).toBe(before);
    exits(run('apply', state), 0);
    expect(look()).toBe(
      'link deploy:root 777\nnew newcomer:root 4750\norphan plain:UNKNOWN 644\ntool plain:plain 6755',
    );
    exits(lab.ordain(['revoke', `role${roles}`, '--yes']), 0);
    expect(look()).toBe(before);
    exits(run('apply', { file: { '/own/tool': { owner: 'deploy' } } }), 0);
    expect(sh('stat -c %a /own/tool')).toBe('6755');
    expect(exits(run('plan', { file: { '/own/tool': { group: 'plain' } } }), 3)).toMatch(/declare its mode/);
  });

  test('a bind mount is written in place, and that is said', () => {
    sh('echo old >/outside; : >/mounted; mount --bind /outside /mounted');
    const state = { line: { x: { path: '/mounted', line: 'new' } } };
    rollBack(state);
    expect(sh('cat /outside')).toBe('old');
    expect(exits(run('apply', state), 0)).toMatch(/in place/);
    expect(sh('cat /outside; ls -A / | grep ordain || true')).toBe('old\nnew');
  });

  test('a full disk is named, and leaves the old content and no temporary file', () => {
    sh(
      'mkdir /full; mount -t tmpfs -o size=64k,mode=755 tmpfs /full; echo old >/full/conf; cat /dev/zero >/full/rest || true',
    );
    expect(exits(run('apply', { file: { '/full/conf': { content: 'new' } } }), 4)).toMatch(/\/full\/conf: no space/);
    expect(sh('cat /full/conf; ls -A /full')).toBe('old\nconf\nrest');
  });

  test('a disk that fills after the write does not stop the rollback', () => {
    sh('mkdir /filling; mount -t tmpfs -o size=64k,mode=755 tmpfs /filling; echo old >/filling/conf');
    const fill = {
      run: 'cat /dev/zero >/filling/rest',
      check: 'false',
      undo: 'true',
      requires: ['file:/filling/conf'],
    };
    exits(run('apply', { file: { '/filling/conf': { content: 'new' } }, command: { fill } }), 4);
    expect(sh('cat /filling/conf')).toBe('old');
  });

  test("a tree on another file system than the journal's comes back; one with a mount in it stays", () => {
    sh(
      'mkdir /other; mount -t tmpfs -o mode=755 tmpfs /other; mkdir -p /other/t/m; echo x >/other/t/x; chown plain /other/t/x',
    );
    rollBack({ file: { '/other/t': 'absent' } });
    expect(sh('cd /other; find . -printf "%p %u,"')).toMatch(/t\/x plain/);
    sh('mount -t tmpfs tmpfs /other/t/m');
    expect(exits(run('apply', { file: { '/other/t': 'absent' } }), 4)).toMatch(/mounted at \/other\/t\/m/);
  });

  test.each<[string, string, object]>([
    ['at the path', 'ln -s /vault/key it', { file: { '/home/plain/it': { content: 'x' } } }],
    ['under a mode', 'ln -s /vault/key it', { file: { '/home/plain/it': { owner: 'plain' } } }],
    ['as a directory', 'ln -s /vault it', { file: { '/home/plain/it': { type: 'directory', owner: 'plain' } } }],
    ['on the way', 'ln -s /vault it', { file: { '/home/plain/it/key': 'absent' } }],
    ["behind root's link", 'ln -s /vault it', { file: { '/trusted/key': { content: 'x' } } }],
    ['under a line', 'ln -s /vault/key it', { line: { x: { path: '/home/plain/it', line: 'x' } } }],
  ])("a user's link %s is refused at planning", (_, plant, state) => {
    sh('mkdir -p /vault; echo secret >/vault/key; ln -sfn /home/plain/it /trusted; rm -rf /home/plain/it');
    sh(`cd /home/plain; runuser -u plain -- ${plant}`);
    const text = exits(run('apply', state), 3);
    expect(text).toMatch(/could plant/);
    expect(text).not.toContain('secret');
  });

  test('a link that appears after planning is refused when the step runs', () => {
    sh('mkdir -p /vault; echo secret >/vault/key; cd /home/plain; rm -rf it; runuser -u plain -- mkdir it');
    const swap = {
      run: 'rmdir it; ln -s /vault it',
      undo: 'rm it; mkdir it',
      check: 'test -L it',
      user: 'plain',
      cwd: '/home/plain',
    };
    const file = { '/home/plain/it/key': { content: 'x', requires: ['command:swap'] } };
    expect(exits(run('apply', { file, command: { swap } }), 4)).toMatch(/could plant/);
    expect(sh('cat /vault/key')).toBe('secret');
  });

  test("a hard link in a user's folder is refused", () => {
    sh('mkdir -p /vault; echo secret >/vault/key; ln /vault/key /home/plain/hard');
    expect(exits(run('plan', { file: { '/home/plain/hard': { owner: 'plain' } } }), 3)).toMatch(/hard links/);
    expect(exits(run('plan', { line: { x: { path: '/home/plain/hard', line: 'x' } } }), 3)).toMatch(/hard links/);
  });

  test('an ordinary user manages their own files', () => {
    const file = { '/home/plain/own/ro': { content: 'x', mode: '0400', owner: 'plain' } };
    const command = { mark: { run: 'touch mark', creates: 'mark', cwd: '/home/plain', user: 'plain' } };
    exits(
      run('apply', { file, command, line: { x: { path: '/home/plain/.profile', line: '# x' } } }, '-u', 'plain'),
      0,
    );
    expect(sh('cd /home/plain; stat -c "%U %a" own/ro; ls mark; tail -n 1 .profile')).toBe('plain 400\nmark\n# x');
  });

  test.each<[object, RegExp]>([
    [{ file: { '/etc/new/x': { content: '' } } }, /may not write in \/etc/],
    [{ file: { '/etc/passwd': { mode: '0600' } } }, /belongs to root/],
    [{ file: { '/root/x': 'absent' } }, /may not enter \/root/],
    [{ file: { '/home/plain/x': { content: '', owner: 'root' } } }, /only root/],
    [{ file: { '/home/plain/x': { content: '', group: 'root' } } }, /not in the group root/],
    [{ line: { x: { path: '/etc/passwd', line: 'x' } } }, /may not change/],
    [{ command: { x: { run: 'true', check: 'true', user: 'root' } } }, /could not be run as root/],
  ])('an ordinary user is refused %j at planning', (state, message) => {
    expect(exits(run('plan', state, '-u', 'plain'), 3)).toMatch(message);
  });

  test("sshd's words are shown when it rejects a line, and a port stays out of Match blocks", () => {
    const path = '/etc/ssh/sshd_config';
    sh(`printf 'Match User a\\n  X11Forwarding no\\nMatch User b\\n  X11Forwarding no\\n' >>${path}`);
    const before = sh(`cat ${path}`);
    const port = { path, line: 'Port 22', validate: '/usr/sbin/sshd -t -f %s' };
    expect(exits(run('apply', { line: { port } }), 4)).toMatch(/'Port' is not allowed within a Match block/);
    expect(sh(`cat ${path}`)).toBe(before);
    exits(run('apply', { line: { port: { ...port, before: '^Match ' } } }), 0);
    expect(sh(`cat ${path}`)).toContain('Port 22\nMatch User a');
  });

  test("a command's variables are in no process's arguments, as another user too", () => {
    const look = 'cat /proc/[0-9]*/cmdline >>/tmp/arguments 2>/dev/null || true';
    const job = { run: `${look}; echo "$(id -un) $HOME $TOKEN" >/tmp/job`, check: `${look}; test -e /tmp/job` };
    exits(run('apply', { command: { job: { ...job, user: 'www-data', env: { TOKEN: 'hunter2' } } } }), 0);
    expect(sh('cat /tmp/job; grep -c hunter2 /tmp/arguments || true')).toBe('www-data /var/www hunter2\n0');
  });
});
