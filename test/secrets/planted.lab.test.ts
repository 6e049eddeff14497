import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeLab, finished, SUDO_PASSWORD } from '../support/lab.ts';

const SOURCE = 'QXZJsource\nQXZJsecond line\n';
const VAULTS = {
  'group_vars/all/vault.yml': {
    ansible_become_password: SUDO_PASSWORD,
    in_file: `QXZJfile'x"y$z`,
    in_line: 'QXZJline',
    in_env: 'QXZJenv',
    in_check: 'QXZJcheck',
    login: 'QXZJlogin',
    db: { user: 'QXZJuser', code: 73914682 },
  },
  'host_vars/h1.yml': { own: 'QXZJonly-h1' },
  'host_vars/h2.yml': { own: 'QXZJonly-h2' },
  'roles/app/files/key': SOURCE,
};
const ROLE = `
params: {db: {type: object}}
defaults: {fail: never}
state:
  file:
    /etc/app.conf: {template: app.j2}
    /etc/app.key: {source: key}
  line:
    token: {path: /etc/environment, line: "TOKEN={{ in_line | lower }}", match: ^TOKEN=}
    own: {path: /etc/environment, line: "OWN={{ own }}"}
  user:
    ada: {password: "{{ login | password_hash('sha512', 'QXZJsalt') }}"}
  command:
    seed:
      run: set -x; echo "$E $db"; cat /etc/app.* /etc/environment; sleep 0.3; test $FAIL != step; touch /tmp/seeded
      creates: /tmp/seeded
      undo: echo "$E"; rm -f /tmp/seeded
      user: plain
      env: {E: "{{ in_env }}", FAIL: "{{ fail }}"}
      requires: ["file:*", "line:*"]
checks:
  answers:
    run: echo "$C $db"; grep ada /etc/shadow; sleep 0.3; test $FAIL != check
    env: {C: "{{ in_check }}", FAIL: "{{ fail }}"}
`;
const DERIVED = [btoa('QXZ'), createHash('sha256').update(SOURCE).digest('hex')];
const PLANTED = new RegExp(['QXZJ', '73914682', SUDO_PASSWORD, ...DERIVED].join('|'), 'i');

function leaksIn(text: string): string[] {
  return text.split('\n').filter((line) => PLANTED.test(line));
}

/** The lab's processes are among this machine's. Another suite may name the sudo password, so only our mark counts. */
function markedArguments(): string[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      return [readFileSync(`/proc/${pid}/cmdline`, 'utf8')].filter((line) => /QXZJ/i.test(line));
    } catch {
      return [];
    }
  });
}

describeLab('planted secrets', { hosts: 2, init: 'sshd' }, (lab) => {
  const run = async (command: string, code = 0): Promise<string> => {
    const seen = new Set<string>();
    const watch = setInterval(() => markedArguments().map((line) => seen.add(line)), 150);
    const result = await finished(lab.spawnOrdain([...command.split(' '), '-vv']));
    clearInterval(watch);
    const leaks = [...leaksIn(result.text), ...seen];
    expect({ command, code: result.code, leaks }, result.stdout.slice(-2000)).toEqual({ command, code, leaks: [] });
    return result.text;
  };

  it('are in no plan, saved plan or snapshot', { timeout: 400_000 }, async () => {
    lab.write({
      ...VAULTS,
      password: 'QXZJvault\n',
      'ansible.cfg':
        '[defaults]\nremote_user=careful\nvault_password_file=password\n[privilege_escalation]\nbecome=1\n',
      'copy.yml': { in_line: "{{ query('.user.ada.password')[3:] }}" },
      'ordain.yaml': { name: 'shop' },
      'group_vars/lab.yml': { ordain_roles: { app: { db: '{{ db }}' } } },
      'roles/app/role.yaml': ROLE,
      'roles/app/templates/app.j2': 'password = {{ in_file }}\nencoded = {{ in_file | b64encode }}\n',
    });
    expect(lab.folder.run(['vault', 'encrypt', ...Object.keys(VAULTS)]).code).toBe(0);
    await run('plan --out plan.json');
    expect(leaksIn(lab.folder.read('plan.json'))).toEqual([]);
    await run('check -l h1 --json', 2);
    for (const command of ['why', 'why --json', 'render', 'render --json', 'graph']) await run(`${command} -l h1`);
  });

  it('are not shown by a step or a check that prints them and fails', { timeout: 400_000 }, async () => {
    expect(await run('apply -y -l h1 -e fail=step', 4)).toContain('+ echo ********');
    await run('apply -y -l h1 -e fail=check --json', 4);
  });

  it('reach only their own host, and not its ledger or its logs', { timeout: 400_000 }, async () => {
    await run('apply -y --plan plan.json');
    expect(lab.sh('h1', 'cat /etc/environment')).toContain('OWN=QXZJonly-h1');
    const search = 'grep -rlsF -e "$1" -e "$2" -e "$3" /etc /home /root /run /tmp /var/lib/ordain /var/log || true';
    expect(lab.sh('h1', search, 'QXZJonly-h2', 'QXZJvault', SUDO_PASSWORD)).toBe('');
    expect(leaksIn(lab.sh('h1', 'cat /var/lib/ordain/ledger; find /var/log -type f -exec cat {} +'))).toEqual([]);
  });

  it('are not shown by what reads them back, or takes them off', { timeout: 400_000 }, async () => {
    const readers = ['status', 'status --owner user:ada', 'history', 'snapshot', 'query .user.ada', 'undo --check'];
    for (const command of readers) await run(`${command} -l h1 --json`);
    await run('query .user.ada.password[3:] -l h1');
    await run('render -l h1 -e @copy.yml');
    await run('plan -l h1 -e own=new -e in_file=new -e in_line=new --prune');
    await run('undo -y -l h2');
    lab.write({ 'group_vars/lab.yml': {} });
    await run('revoke app -y -l h1');
    await run('history -l h1');
  });
});
